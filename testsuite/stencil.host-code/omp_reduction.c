/* Reduction clauses. The real sum is of small integers, so any order gives the same bits. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double sum = t, most = -1;
		long positive = 0;

#pragma omp parallel for reduction(+ : sum, positive) reduction(max : most)
		EACH_INNER_CELL(i, j, n)
		{
			b[i][j] = AVERAGE(a, i, j);
			sum += (int)(100 * b[i][j]);
			positive += b[i][j] > 0;
			most = b[i][j] > most ? b[i][j] : most;
		}
		printf("%a %a %ld\n", sum, most, positive);
		SWEEP(a, b);
	}
}

/* { dg-final { scan-notes {reduction on 'sum', reordered as allowed} } } */
/* { dg-final { scan-notes {reduction on 'positive', exact in any order} } } */
