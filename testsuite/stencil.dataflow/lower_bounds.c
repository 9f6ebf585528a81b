/* Indices that start at LOW, as Fortran's may, and components that lie one grid apart. */
#include "two_grids.h"

#define AT(c, i, j) (origin + (j) + row * (i) + grid * (c))

static void apply(int low, int high, double *out, const double *in)
{
	int row = high - low + 1, grid = row * (high - low + 1), origin = -(low + row * low) - grid;

	for (int i = low + 1; i < high; i++)
		for (int j = low + 1; j < high; j++) {
			out[AT(1, i, j)] = 0.4 * (in[AT(1, i - 1, j)] + in[AT(2, i, j + 1)]);
			out[AT(2, i, j)] = 0.4 * (in[AT(2, i + 1, j)] + in[AT(1, i, j - 1)]);
		}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *u = random_doubles((size_t)2 * n * n), *v = random_doubles((size_t)2 * n * n);
	int low = steps % 5 - 2;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		apply(low, low + n - 1, v, u);
		apply(low, low + n - 1, u, v);
	}
	PRINT_ARRAY(u, 2 * n * n);
	PRINT_ARRAY(v, 2 * n * n);
	(void)a;
	(void)b;
	free(u);
	free(v);
}
