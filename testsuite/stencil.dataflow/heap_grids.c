/* Grids that each step allocates and frees, and rows that each iteration does. */
#include "flat_grids.h"

#include <string.h>

static void through_copy(int n, double *u)
{
	double *old = malloc(sizeof *old * n * n);

	if (!old)
		abort();
	memmove(old, u, sizeof *old * n * n);
	EACH_FLAT_CELL(i, j) u[i * n + j] = MEAN(old, i * n + j);
	free(old);
}

/* Its borders must be zero again in each step. */
static void through_zeros(int n, double *u)
{
	double *sum = calloc((size_t)n * n, sizeof *sum);

	EACH_FLAT_CELL(i, j) sum[i * n + j] += MEAN(u, i * n + j);
	EACH_FLAT_CELL(i, j) u[i * n + j] = MEAN(sum, i * n + j);
	free(sum);
}

static void solve(int n, double *d)
{
	double *c = malloc(n * sizeof *c);

	if (!c)
		exit(1);
	c[0] = -0.25;
	for (int j = 1; j < n; j++) {
		c[j] = -0.5 / (2 + 0.5 * c[j - 1]);
		d[j] = (d[j] + 0.5 * d[j - 1]) / (2 + 0.5 * c[j - 1]);
	}
	for (int j = n - 2; j >= 0; j--)
		d[j] -= c[j] * d[j + 1];
	free(c);
}

static void solve_rows(int n, const double *u, double *v)
{
	for (int i = 1; i < n - 1; i++) {
		double *d = calloc(n, sizeof *d);

		for (int j = 1; j < n - 1; j++)
			d[j] = MEAN(u, i * n + j);
		solve(n, d);
		memcpy(v + i * n, d, n * sizeof *d);
		free(d);
	}
}

void run(int n, int steps, double *u, double *v)
{
	double *own = random_doubles((size_t)n * n);

	STEPS(through_copy(n, u))
	STEPS(through_zeros(n, u))
	STEPS(solve_rows(n, u, v))
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double *next = malloc(sizeof *next * n * n);

		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				next[i * n + j] =
					0.5 * (own[i * n + j] + own[(i ? i - 1 : 0) * n + j]);
		free(own);
		own = next;
	}
	PRINT_ARRAY(own, n * n);
	free(own);
}
