/* Counters that are offsets into a flat grid, pointers to its rows, or only count what is left. */
/* { dg-final { scan-notes-not {counters.c.*; scalar} } } */
#include "flat_grids.h"

enum { SIDE = 96 };

static void constant_side(int steps)
{
	const int n = SIDE;
	double *u = random_doubles((size_t)n * n), *v = random_doubles((size_t)n * n);

	STEPS(for (int row = SIDE; row < SIDE * (SIDE - 1);
		   row += SIDE) for (int k = row + 1; k < row + SIDE - 1; k++) v[k] = MEAN(u, k))
	PRINT_ARRAY(u, n * n);
	free(u);
	free(v);
}

void run(int n, int steps, double *u, double *v)
{
	int k = -1, row = -1, left = -1;

	STEPS(for (int i = 1; i < n - 1; i++) for (k = i * n + 1; k < (i + 1) * n - 1; k++) v[k] =
		      MEAN(u, k))
	printf("%d\n", k);
	STEPS(for (row = n * (n - 2); row > 0; row -= n) for (k = row + n - 2; k > row; k--) v[k] =
		      MEAN(u, k))
	printf("%d %d\n", k, row);
	STEPS(for (size_t first = n; first != (size_t)n * (n - 1);
		   first += n) for (size_t c = first + 1; c < first + n - 1; c++) v[c] = MEAN(u, c))
	STEPS(double *to = v + n;
	      for (const double *from = u + n; from < u + n * (n - 1);
		   from += n, to += n) for (int j = 1; j < n - 1; j++) to[j] = MEAN(from, j))
	STEPS(for (int j = 1; j < n - 1; j++) for (k = n + j; k < n * (n - 1); k += n) v[k] =
		      MEAN(u, k))
	printf("%d\n", k);
	STEPS(k = n + 1; for (row = n - 2; row > 0; row--, k += 2) for (left = n - 2; left--; k++)
				 v[k] = MEAN(u, k))
	printf("%d %d %d\n", k, row, left);
	constant_side(steps);
}
