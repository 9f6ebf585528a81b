/* A tridiagonal solver whose work arrays are allocated once, and keep the last row's values. */
/* { dg-final { scan-notes {'i' parallel}; scan-notes {lanes across 'i'} } } */
#include "flat_grids.h"

static void solve(int n, double *diagonal, double *right, double *x)
{
	for (int j = 1; j < n; j++) {
		double factor = -0.5 / diagonal[j - 1];

		diagonal[j] += 0.5 * factor;
		right[j] -= factor * right[j - 1];
	}
	x[n - 1] = right[n - 1] / diagonal[n - 1];
	for (int j = n - 2; j >= 0; j--)
		x[j] = (right[j] + 0.5 * x[j + 1]) / diagonal[j];
}

static void solve_rows(int n, int length, const double *u, double *v, double *const *work)
{
	double *diagonal = work[0], *right = work[1], *x = work[2];

	for (int i = 1; i < n - 1; i++) {
		for (int j = 0; j < n; j++) {
			diagonal[j] = 2;
			right[j] = 0.5 * (u[i * n + j - n] + u[i * n + j + n]);
		}
		solve(length, diagonal, right, x);
		for (int j = 0; j < n; j++)
			v[i * n + j] = x[j];
	}
}

void run(int n, int steps, double *u, double *v)
{
	double *work[] = { random_doubles(n), random_doubles(n), random_doubles(n) };

	STEPS(solve_rows(n, arg(0, NULL, 1, n), u, v, work))
	for (int k = 0; k < 3; k++) {
		PRINT_ARRAY(work[k], n);
		free(work[k]);
	}
}
