/* Restriction, a coarse sweep and interpolation share the fine grid's tiles. */
/* { dg-additional-sources other/parts.c } */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
#include "two_grids.h"
#include "other/parts.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int m = n / 2;
	double *coarse = random_doubles(2 * m * m), *rows[2][n], *coarse_rows[2][m];

#pragma stencil tile(4, 6, 16)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		restrict_to(m, n, *b, coarse);
		add_blur(m, coarse + m * m, coarse + m * m, coarse);
		interpolate(m, n, coarse + m * m, *b);
		SWEEP(a, b);
	}
	for (int i = 0; i < n; i++)
		rows[0][i] = a[i], rows[1][i] = b[i];
	for (int i = 0; i < m; i++)
		coarse_rows[0][i] = coarse + i * m, coarse_rows[1][i] = coarse + (m + i) * m;
#pragma stencil tile(4, 6, 16)
	for (int t = 0; t < steps; t++) {
		SWEEP(rows[1], rows[0]);
		restrict_rows(m, rows[1], coarse_rows[0]);
		add_to_rows(m, coarse_rows[1], coarse_rows[1], coarse_rows[0]);
		interpolate_rows(m, coarse_rows[1], rows[1]);
		SWEEP(rows[0], rows[1]);
	}
	PRINT_ARRAY(coarse, 2 * m * m);
	free(coarse);
}
