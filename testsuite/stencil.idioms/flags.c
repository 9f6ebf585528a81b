/* Flags that a sweep raises or lowers keep no order, and a row's maximum joins the whole one. */
#include "two_grids.h"
#include <math.h>
#include <stdbool.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int settled = 7, state = 3;
	bool is_hot = false;
	double most = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		settled = 1;
		EACH_INNER_CELL(i, j, n)
		{
			b[i][j] = AVERAGE(a, i, j);
			if (fabs(b[i][j] - a[i][j]) > 0.5)
				settled = 0;
			if (b[i][j] > 9)
				state = 5;
			is_hot = is_hot || b[i][j] > 0.8;
		}
		most = 0;
#pragma omp parallel for
		for (int i = 1; i < n - 1; i++) {
			double own = 0;

			for (int j = 1; j < n - 1; j++) {
				a[i][j] = AVERAGE(b, i, j);
				if (fabs(a[i][j]) > own)
					own = fabs(a[i][j]);
			}
#pragma omp critical(largest)
			if (own > most)
				most = own;
		}
		printf("%d %d %d %a\n", settled, state, is_hot, most);
	}
}

/* { dg-final { scan-notes-not {sequential|order of the points} } } */
