/* A ring of cells that each row fills anew, and a ring of rows. */
/* { dg-args "" "40 1" "40 4" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *ring = random_doubles(steps), (*lines)[n] = random_doubles(3 * (size_t)n);
	int newest = 0;

#pragma stencil
	for (int i = 0; i < n; i++) {
		int at = 0;

		for (int k = 0; k < steps; k++)
			ring[k] = k;
		for (int j = 0; j < n; j++) {
			double old = ring[at];

			ring[at] = a[i][j];
			at = at + 1 < steps ? at + 1 : 0;
			a[i][j] -= old;
		}
	}
#pragma stencil
	for (int i = 1; i < n - 1; i++) {
		for (int j = 0; j < n; j++)
			lines[i % 3][j] = b[i][j];
		for (int j = 1; j < n - 1; j++)
			b[i][j] = 0.3 * (lines[(i + 2) % 3][j] + lines[i % 3][j - 1] + b[i + 1][j]);
	}
#pragma stencil
	for (int i = 0; i < n; i++) {
		int oldest = newest;

		newest = (newest + 1) % 3;
		for (int j = 0; j < n; j++)
			lines[newest][j] = a[i][j];
		for (int j = 1; j < n; j++)
			a[i][j] = lines[oldest][j] + lines[newest][j - 1];
	}
	PRINT_ARRAY(ring, steps);
	PRINT_ARRAY(lines, 3);
	free(ring);
	free(lines);
}

/* { dg-final { scan-notes {each thread has its own 'ring'} } } */
/* { dg-final { scan-dump-not kernels {max\(at_} } } */
