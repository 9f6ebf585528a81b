/* A V-cycle: the routine calls itself, with work arrays that end at each return. */
/* { dg-options "-O0" "-O2" "-O2 -fstack-reuse=none" } */
/* { dg-additional-options -fplugin-arg-stencil-report } */
#include "two_grids.h"

static double cycle(int n, double (*u)[n], double (*spare)[n])
{
	SWEEP(spare, u);
	SWEEP(u, spare);
	if (n < 8)
		return u[n / 2][n / 2];

	int m = n / 2;
	double coarse[m][m], other[m][m];

	for (int i = 0; i < m; i++)
		for (int j = 0; j < m; j++)
			coarse[i][j] = other[i][j] = u[2 * i][2 * j];

	double middle = cycle(m, coarse, other);

	EACH_INNER_CELL(i, j, m) u[2 * i][2 * j] += middle * coarse[i][j];
	return middle;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		printf("%a\n", cycle(n, a, b));
}

/* { dg-final { ran-generated-code; nests-accepted 4 } } */
