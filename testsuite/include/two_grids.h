/* A main program for tests that define only `run`. Its arguments are the grids' side and the steps.
 */
#ifndef TWO_GRIDS_H
#define TWO_GRIDS_H

#include "harness.h"

#define EACH_INNER_CELL(i, j, n)        \
	for (int i = 1; i < (n)-1; i++) \
		for (int j = 1; j < (n)-1; j++)

#define AVERAGE(a, i, j) (0.25 * (a[(i)-1][j] + a[(i) + 1][j] + a[i][(j)-1] + a[i][(j) + 1]))

/* One nest, over the grids of side `n`. */
#define SWEEP(to, from) EACH_INNER_CELL(i, j, n) to[i][j] = AVERAGE(from, i, j)

void run(int n, int steps, double (*a)[n], double (*b)[n]);

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37);
	double *a = random_doubles((size_t)n * n), *b = random_doubles((size_t)n * n);

	run(n, arg(argc, argv, 2, 9), (void *)a, (void *)b);
	PRINT_ARRAY(a, n * n);
	PRINT_ARRAY(b, n * n);
	free(a);
	free(b);
	return 0;
}

#endif
