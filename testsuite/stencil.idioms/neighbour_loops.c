/* Short loops between two variables, with signed and unsigned counters; and a packing loop. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *face = random_doubles(3 * (size_t)n);
	int edge = n - 2;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (size_t i = 1; i + 1 < (size_t)n; i++)
			for (int j = 0; j < n; j++) {
				double sum = 0;

				for (size_t p = i - 1; p < i + 2; p++)
					for (int q = j + 2; q >= j - 2; q--)
						if (q >= 0 && q < n)
							sum += a[p][q];
				b[i][j] = sum / 15;
			}
		for (int i = 0, at = 0; i < n; i++)
			for (int j = edge - 2; j != edge + 1; j++)
				face[at++] = b[i][j];
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j] + 0.1 * face[3 * i];
	}
	free(face);
}

/* { dg-final { scan-notes-not {'[pq]'} } } */
