/* One loop sweeps a whole grid, with neighbours a row or a plane away. */
#include "two_grids.h"

static void in_space(int n, int steps)
{
	int row = n / 3 + 1, plane = row * (row + 2), cells = plane * (n + 2);
	double *u = random_doubles(cells), *v = random_doubles(cells);

#pragma stencil tile(4)
	for (int t = 0; t < steps; t++) {
		for (int c = plane + 1; c < cells - plane - row; c++)
			v[c] = (u[c - 1] + u[c + row] + u[c - plane - 1] + u[c + plane + row]) / 4;
		for (int c = 5; c < cells; c++)
			u[c] = (u[c] + v[c]) / 2;
	}
	PRINT_ARRAY(u, cells);
	free(u), free(v);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *u = *a, *v = *b;

#pragma stencil tile(4)
	for (int t = 0; t < steps; t++) {
		for (int c = n + 1; c < n * n - n - 1; c++)
			v[c] = (u[c - n - 1] + u[c + n + 1] + u[c - 1] + u[c + n]) / 4;

		double *old = u;

		u = v;
		v = old;
	}
	in_space(n, steps);
}
