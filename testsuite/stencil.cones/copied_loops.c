/* A host loop's copy without fences sees the sizes of variable-length arrays, and has its own
   labels. It may declare variables and arrays.  */
/* { dg-options "-O0 -g -fchecking" "-O2 -g -fchecking -fopenmp" } */
/* { dg-additional-options -w } */
#include "two_grids.h"

static volatile double damping = 0.9;

static void scatter(int n, int steps, double a[n][n], double b[n][n], double levels[2][n][n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		EACH_INNER_CELL(i, j, n)
		levels[t % 2][i][j] += (j == 3 ? damping : b[i][j]) * levels[1 - t % 2][i][j] / 9;
		SWEEP(a, b);
		EACH_INNER_CELL(i, j, n)
		{
			double pair[2] = { levels[t % 2][i][j], a[i][j] };

			switch (j % 3) {
			case 0:
				a[i][j] = damping * pair[i % 2];
				break;
			case 1: {
				double row[n];

				row[i] = pair[t % 2];
				levels[1 - t % 2][j][i] = row[i] / 2;
			}
			}
		}
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *levels = random_doubles((size_t)2 * n * n);

	scatter(n, steps, a, b, (void *)levels);
	PRINT_ARRAY(levels, 2 * n * n);
	free(levels);
}
