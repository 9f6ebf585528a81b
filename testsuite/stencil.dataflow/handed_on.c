/* Scalars that hand a value to the next iteration, or take two values in turn, carry nothing. */
/* { dg-final { scan-notes-not {keeps its order} } } */
#include "flat_grids.h"

static void fluxes(int n, double *u, double *v, double inflow)
{
	for (int i = 1; i < n - 1; i++) {
		double left = inflow;

		for (int j = 0; j < n - 1; j++) {
			double right = 0.1 * (u[i * n + j + 1] - u[i * n + j]);

			v[i * n + j] = 0.5 * (u[i * n + j] + u[i * n + j - n]) + right - left;
			left = right;
		}
	}
}

static void columns_of_three(int n, double *u, double *v)
{
	for (int i = 1; i < n - 1; i++) {
		const double *row = u + i * n;
		double west = row[-n] + row[n], here = row[1 - n] + row[1 + n];

		for (int j = 1; j < n - 1; j++) {
			double east = row[j + 1 - n] + row[j + 1 + n];

			v[i * n + j] = (west + here + east) / 6;
			west = here;
			here = east;
		}
	}
}

static void rolling_rows(int n, double *u, double *v)
{
	const double *above = u, *here = u + n, *below = u + 2 * n;

	for (int i = 1; i < n - 1; i++) {
		for (int j = 1; j < n - 1; j++)
			v[i * n + j] = 0.25 * (above[j] + below[j] + here[j - 1] + here[j + 1]);
		above = here;
		here = below;
		below += n;
	}
}

static void around_torus(int n, double *u, double *v)
{
	const double *above = u + (n - 1) * n, *here = u;

	for (int i = 0; i < n; i++, above = here, here += n)
		for (int j = 0, west = n - 1; j < n; west = j++)
			v[i * n + j] = 0.5 * (above[j] + here[west]);
}

static void two_colours(int n, double *u)
{
	for (int pass = 0, first = 1; pass < 2; pass++, first = 3 - first)
		for (int i = 1, start = first; i < n - 1; i++, start = 3 - start)
			for (int j = start; j < n - 1; j += 2)
				u[i * n + j] = MEAN(u, i * n + j);
}

static void signs(int n, double *u, double *v)
{
	int odd = 0;

	for (int i = 1; i < n - 1; i++, odd = !odd) {
		double sign = 0.01;

		for (int j = 1; j < n - 1; j++, sign = -sign)
			v[i * n + j] = MEAN(u, i * n + j) + sign * odd;
	}
}

void run(int n, int steps, double *u, double *v)
{
	STEPS(fluxes(n, u, v, 0.01 * steps))
	STEPS(columns_of_three(n, u, v))
	STEPS(rolling_rows(n, u, v))
	STEPS(around_torus(n, u, v))
	STEPS(two_colours(n, u))
	STEPS(signs(n, u, v))
}
