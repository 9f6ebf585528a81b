/* A row that each iteration fills before it reads is private to a thread. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double flux[n];

#pragma stencil
	for (int t = 0; t < steps; t++) {
#pragma omp parallel for private(flux)
		for (int i = 1; i < n - 1; i++) {
			for (int j = 0; j < n; j++)
				flux[j] = a[i + 1][j] - a[i - 1][j];
			for (int j = 1; j < n; j++)
				b[i][j] = flux[j] - flux[j - 1];
		}
		for (int i = 1; i < n - 1; i++) {
			double squares[n];

			for (int j = 0; j < n; j++)
				squares[j] = b[i][j] * b[i - 1][j];
			for (int j = 1; j < n - 1; j++)
				a[i][j] = 0.1 * (squares[j - 1] + squares[j + 1]) + 0.5;
		}
	}
}

/* { dg-final { scan-notes {stencil: time-tiled}; scan-notes-not {'i' sequential} } } */
/* { dg-final { runs-everywhere "3 2" "67 5" } } */
