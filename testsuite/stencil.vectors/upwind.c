/* The data picks a neighbour. Each choice is a whole vector, and is read only where it is taken. */
/* { dg-options "-O2" "-O3 -march=native" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *wind = random_doubles((size_t)n * n), *u = *a, *v = *b;

	/* No cell at a wall picks a neighbour beyond it, where there is no memory. */
	for (int j = 0; j < n; j++)
		wind[j] = wind[j * n] = 0;
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n - 1; j++) {
				int donor = j + 1, row = i + 1;

				if (wind[i * n + j] > 0.5) {
					donor = j - 1;
					row = i - 1;
				}
				v[i * n + j] = 0.5 * u[i * n + donor] + 0.25 * u[row * n + j] +
					       0.25 * u[row * n + donor];
			}
		EACH_INNER_CELL(i, j, n) u[i * n + j] = v[i * n + j];
	}
	free(wind);
}

/* { dg-final { runs-everywhere "9 3" "37 4" "130 5" } } */
/* { dg-final { scan-notes {:15:\d+: .*avx2 kernel}; scan-notes-not gathered } } */
