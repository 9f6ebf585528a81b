/* A loop over a few species around whole sweeps is skeleton, so that the sweeps get time tiles. */
#include "two_grids.h"

#define DIFFUSE(count)                                                                   \
	for (int s = 0; s < (count); s++) {                                              \
		EACH_INNER_CELL(i, j, n) mean[s][i][j] = AVERAGE(amount[s], i, j);       \
		EACH_INNER_CELL(i, j, n) amount[s][i][j] += a[i][j] * mean[s][i][j] - 1; \
	}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int species = 2 + steps % 2;
	double(*amount)[n][n] = (void *)random_doubles((size_t)3 * n * n);
	double(*mean)[n][n] = (void *)random_doubles((size_t)3 * n * n);

#pragma stencil
	for (int t = 0; t < steps; t++)
		DIFFUSE(2)
#pragma stencil
	for (int t = 0; t < steps; t++)
		DIFFUSE(species)
	PRINT_ARRAY(**amount, 3 * n * n);
	PRINT_ARRAY(**mean, 3 * n * n);
	(void)b;
	free(amount);
	free(mean);
}

/* { dg-final { scan-notes-not {'s' parallel} } } */
