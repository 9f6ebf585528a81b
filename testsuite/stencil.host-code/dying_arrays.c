/* Nests run before the arrays that they use die. */
/* { dg-options "-O0 -g" "-O2" "-O1 -fsanitize=address" } */
/* { dg-env "ASAN_OPTIONS=detect_leaks=0" } */
#include "two_grids.h"

static void through_stack(int n, double (*to)[n], double (*from)[n])
{
	double kept[n][n];

	EACH_INNER_CELL(i, j, n) kept[i][j] = AVERAGE(from, i, j);
	EACH_INNER_CELL(i, j, n) to[i][j] = kept[i][j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		{
			double fixed[80][80];

			EACH_INNER_CELL(i, j, n) fixed[i][j] = AVERAGE(a, i, j);
			EACH_INNER_CELL(i, j, n) b[i][j] = fixed[i][j];
		}
		{
			double growing[n + t][n];

			EACH_INNER_CELL(i, j, n) growing[i][j] = AVERAGE(b, i, j);
			EACH_INNER_CELL(i, j, n) a[i][j] = growing[i][j];
		}

		double(*heap)[n] = malloc(n * sizeof *heap);

		EACH_INNER_CELL(i, j, n) heap[i][j] = AVERAGE(a, i, j);
		EACH_INNER_CELL(i, j, n) b[i][j] = heap[i][j];
		free(heap);
		through_stack(n, a, b);
	}
}
