/* A stage of a Runge-Kutta step may be given one array as its input and its output. */
#include "two_grids.h"

#pragma stencil routine
__attribute__((noipa)) static void blend(int n, double (*to)[n], double (*from)[n],
					 double (*rate)[n])
{
	EACH_INNER_CELL(i, j, n) to[i][j] = 0.75 * from[i][j] + 0.25 * rate[i][j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		/* The first use of B on the device both fills and reads it. */
		blend(n, b, b, a);
		SWEEP(a, b);
		blend(n, b, a, a);
		blend(n, a, a, b);
	}
}

/* { dg-additional-options "-fplugin-arg-stencil-target=cuda" } */
/* { dg-args "40 6" } */
/* { dg-final { ran-on-cuda; copied-bytes {8 * (2 * 38 * 38 + 4 * 38)} {8 * 2 * 38 * 38} } } */
/* { dg-final { with-runs {"150 3"} [list [on-cuda] [on-cuda STENCIL_VERIFY=1]] ran-on-cuda } } */
/* { dg-final { with-runs {"150 3"} [list [on-cuda STENCIL_TARGET=cpu]] took-kernel-path } } */
