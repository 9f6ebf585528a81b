/* The pragma offers one helper, with no flag. */
/* { dg-additional-sources "other/marked.c" } */
/* { dg-options "-O2" } */
#include "two_grids.h"

double blend(double a, double b);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = blend(a[i][j], a[i + 1][j]);
		SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path; imported blend } } */
