/* The region starts one team around its time loop. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" "-O2" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	long positive = 0;

#pragma stencil
#pragma omp parallel
	for (int t = 0; t < steps; t++) {
#pragma omp for
		SWEEP(b, a);
#pragma omp single
		{
			double(*kept)[n] = a;

			a = b;
			b = kept;
			if (t % 4 == 0)
				printf("%d %a\n", t, a[1][1]);
		}
		if (t % 5 == 4) {
#pragma omp for reduction(+ : positive)
			EACH_INNER_CELL(i, j, n) positive += a[i][j] > 0;
		}
	}
	printf("%ld\n", positive);
}
