/* Counters and coefficients that are globals, which the host reads and changes. */
#include "two_grids.h"

int i, j, t, sweeps;
double rate = 0.5;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (t = 0; t < steps; t++) {
		for (i = 1; i < n - 1; i++)
			for (j = 1; j < n - 1; j++)
				b[i][j] = rate * AVERAGE(a, i, j) + t;
		printf("%d %d %d\n", i, j, ++sweeps);
		rate *= 0.9;
		for (i = n - 2; i > 0; i--)
			for (j = 1; j < n - 1; j++)
				a[i][j] = rate * b[i][j] + sweeps;
	}
	printf("%d %d %d %a\n", t, i, j, rate);
}

/* { dg-final { scan-notes {stencil: time-tiled} } } */
