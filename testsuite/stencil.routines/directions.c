/* A helper that is called for many directions still has one set of kernels. */
/* { dg-args "" "90 4" } */
#include "two_grids.h"

#include <math.h>

static void stage(int n, int di, int dj, double (*u)[n], double (*flux)[n])
{
	EACH_INNER_CELL(i, j, n) flux[i][j] = pow(2 + u[i][j] * u[i - di][j - dj] / 9, 0.4);
	EACH_INNER_CELL(i, j, n) u[i][j] += (flux[i][j] - flux[i + di][j + dj]) / 4;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		stage(n, 0, 1, a, b);
		stage(n, 1, 0, a, b);
		stage(n, 1, 1, a, b);
		stage(n, 0, -1, a, b);
		stage(n, -1, 0, a, b);
	}
}

/* { dg-final { took-kernel-path; scan-dump-not region {nest at line 9(.|\n)*nest at line 9} } } */
/* { dg-final { with-runs {"300 4"} OMP_NUM_THREADS=1 tiled-in-time } } */
