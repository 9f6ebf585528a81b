/* One array is both the input and the output of a pointwise update. */
/* { dg-additional-sources other/parts.c } */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
#include "two_grids.h"
#include "other/parts.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *rows[2][n], (*levels)[n][n] = random_doubles(2 * n * n);

	for (int i = 0; i < n; i++)
		rows[0][i] = a[n - 1 - i], rows[1][i] = b[i];
#pragma stencil
	for (int t = 0; t < steps; t++) {
		add_blur(n, *a, *a, *b);
		add_blur(n, *b, *b, *a);
		/* Its neighbours are the array too, so the order matters. */
		if (n == 41)
			add_blur(n, *a, *a, *a);
	}
#pragma stencil
	for (int t = 0; t < steps; t++)
		add_to_rows(n, rows[t % 2], rows[t & 1], rows[!(t & 1)]);
#pragma stencil
	for (int t = 0; t < steps; t++)
		EACH_INNER_CELL(i, j, n)
	levels[t % 2][i][j] = levels[t & 1][i][j] / 2 - AVERAGE(levels[(t + 1) % 2], i, j);
	PRINT_ARRAY(levels, 2);
	free(levels);
}

/* { dg-final { with-runs {"41 2"} {{}} {fell-back "overlaps another array"} } } */
