/* A team enters the region together, and shares its orphaned loops. So does a lone thread. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" "-O2" } */
#include "two_grids.h"

static void advance(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
#pragma omp for
		EACH_INNER_CELL(i, j, n) b[i][j] += AVERAGE(a, i, j);
#pragma omp for nowait
		EACH_INNER_CELL(i, j, n) a[i][j] = 0.1 * AVERAGE(b, i, j);
#pragma omp barrier
#pragma omp master
		printf("step %d\n", t);
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma omp parallel
	advance(n, steps, a, b);
	advance(n, steps, a, b);
}

/* { dg-final { scan-report { runs=2 }; scan-notes {stencil: time-tiled} } } */
/* { dg-final { with-runs {""} {STENCIL_VERIFY=1} took-kernel-path } } */
