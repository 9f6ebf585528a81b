/* Two helpers share a static array, and one counts its calls. The host uses both between sweeps. */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
#include "other/gas.h"
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) record(i, j, counted(a[i][j]) - 0.5 * *scratch_at(i, j));
		*scratch_at(1, 1) += count_calls() % 5;
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j] + 0.5 * *scratch_at(i, j - 1);
	}
	printf("%d %a\n", count_calls(), *scratch_at(1, 1));
}

/* { dg-final { took-kernel-path; imported record counted scratch_at } } */
