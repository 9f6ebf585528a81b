/* A call of the program's own printf is an error check. When it is reached, the loops run as
 * written. */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
/* { dg-args "20 3" } */
#include "other/gas.h"
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = checked(a[i][j]);
		SWEEP(a, b);
		if (t == 5)
			a[4][4] = 2e3;
	}
}

/* { dg-final { took-kernel-path; imported checked } } */
/* { dg-final { with-runs {"20 9"} {OMP_NUM_THREADS=3} {ran-generated-code; scan-stdout {is large}} } } */
