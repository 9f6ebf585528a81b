/* One counter for all cells: over three axes, from the middle of a row, and around a torus. */
/* { dg-args "" "64 3" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *u = a[0], *v = b[0];
	int depth = n / 4, cells = n * n;
	long high = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int c = 0; c < 4 * depth * n; c++) {
			int z = c / (depth * n), y = c % (depth * n) / n, x = c % n;

			if (z > 0 && y + 1 < depth && x > 0)
				v[c] = 0.3 * (u[c - depth * n] + u[c + n] + u[c - 1]) + z;
		}
		for (int c = n + 1; c < cells - n - 1; c++)
			if (c % n != 0) {
				u[c] = 0.4 * (v[c - n] + v[c + 1]) + 1e-3 * (c / n);
				high += u[c] > 1;
			}
	}
#pragma stencil
	for (unsigned c = 0; c < (unsigned)cells; c++) {
		unsigned row = c / n, column = c - row * n;

		v[c] = u[row * n + (column + 1) % n] + u[(row + 1) % n * n + column];
	}
	printf("%ld\n", high);
}

/* { dg-final { scan-notes {'c / n / depth' parallel, 'c / n % depth' parallel, 'c % n' parallel} } } */
/* { dg-final { scan-notes-not sequential } } */
