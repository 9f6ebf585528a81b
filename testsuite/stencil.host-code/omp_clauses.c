/* The user's own OpenMP loops become nests, whatever their usual clauses. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" "-O2" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int i, j;
	double x;

#pragma stencil
	for (int t = 0; t < steps; t++) {
#pragma omp parallel for collapse(2) schedule(static)
		EACH_INNER_CELL(i, j, n) b[i][j] = AVERAGE(a, i, j);
#pragma omp parallel for private(j, x) firstprivate(t) shared(a, b, n) default(none)
		for (i = 1; i < n - 1; i++)
			for (j = 1; j < n - 1; j++) {
				x = AVERAGE(b, i, j);
				a[i][j] = x * x + t;
			}
#pragma omp parallel for schedule(dynamic, 2)
		for (int i = 1; i < n - 1; i++) {
#pragma omp simd
			for (int j = 1; j < n - 1; j++)
				b[i][j] = 1 / (3 + AVERAGE(a, i, j));
		}
#pragma omp parallel for simd collapse(2) if (n > 8)
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j];
	}
}

/* { dg-final { scan-notes {stencil: time-tiled}; scan-notes-not {sequential|not time-tiled} } } */
