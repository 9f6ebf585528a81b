/* Each thread of a team enters the region alone, on its own rows. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" "-O2" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma omp parallel for
	for (int i = 0; i < n; i++) {
#pragma stencil
		for (int t = 0; t < steps; t++) {
			for (int j = 1; j < n - 1; j++)
				b[i][j] = a[i][j - 1] + a[i][j + 1];
			for (int j = 1; j < n - 1; j++)
				a[i][j] = 0.5 * b[i][j];
		}
	}
}

/* { dg-final { with-runs {"20 4"} {{}} {scan-report { runs=20 }} } } */
