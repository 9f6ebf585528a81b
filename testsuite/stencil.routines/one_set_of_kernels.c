/* A helper with many calls is compiled once. One whose constant shapes its loops is copied in. */
/* { dg-options "-O0" "-O2 -fopenmp" } */
/* { dg-additional-options -fplugin-arg-stencil-report } */
#include "two_grids.h"

static void blend(int n, double (*to)[n], double (*from)[n], double weight, int mode)
{
	if (mode == 1)
		EACH_INNER_CELL(i, j, n) to[i][j] = weight * AVERAGE(from, i, j);
	else
		EACH_INNER_CELL(i, j, n) to[i][j] += weight * from[i][j + 1];
}

static void stages(int n, double (*a)[n], double (*b)[n], double weight)
{
	blend(n, b, a, weight / 3, 1);
	blend(n, a, b, weight / 2, 2);
	blend(n, b, a, weight, 2);
}

static void shift(int n, double (*to)[n], double (*from)[n], int rows)
{
	for (int i = 2; i < n - rows; i++)
		for (int j = 0; j < n; j++)
			to[i][j] -= 0.1 * from[i + rows][j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		stages(n, a, b, 0.5);
		stages(n, b, a, 0.4);
		shift(n, a, b, 1);
		shift(n, b, a, 2);
	}
}

/* { dg-final { took-kernel-path; nests-accepted 3; with-runs {"900 6"} {{}} tiled-in-time } } */
/* { dg-final { scan-dump-not region {nest at line 9(.|\n)*nest at line 9} } } */
/* { dg-final { scan-dump region {nest at line 23(.|\n)*nest at line 23} } } */
