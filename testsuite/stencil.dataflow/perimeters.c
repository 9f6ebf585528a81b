/* One loop sets the rows and the columns of a border. */
/* { dg-options "-O2 -DWALLS=copy" "-O2 -DWALLS=wrap" "-O2 -DWALLS=mirror" "-O2 -DWALLS=flagged" } */
#include "harness.h"

#define AT(i, j) ((i) * (n + 4) + (j))

static inline void copy(int n, double *u)
{
	for (int k = 2; k < n + 2; k++) {
		u[AT(1, k)] = u[AT(2, k)];
		u[AT(k, 1)] = u[AT(k, 2)];
		u[AT(n + 2, k)] = u[AT(n + 1, k)];
		u[AT(k, n + 2)] = u[AT(k, n + 1)];
	}
	u[AT(1, 1)] = 0.5 * (u[AT(1, 2)] + u[AT(2, 1)]);
}

static inline void wrap(int n, double *u)
{
	for (int k = n; k > 0; k--) {
		u[AT(k + 1, 1)] = u[AT(k + 1, n + 1)];
		u[AT(k + 1, n + 2)] = u[AT(k + 1, 2)];
		u[AT(1, k + 1)] = u[AT(n + 1, k + 1)];
		u[AT(n + 2, k + 1)] = u[AT(2, k + 1)];
	}
}

/* The second wall runs backwards. */
static inline void mirror(int n, double *u)
{
	for (int k = 2; k < n + 2; k++) {
		double wall = 1.0 / k;

		u[AT(1, k)] = wall - u[AT(2, k)];
		u[AT(n + 3 - k, 1)] = wall * u[AT(n + 3 - k, 2)];
	}
}

static inline void flagged(int n, double *u)
{
	for (int k = 2; k < n + 2; k += 2) {
		if (u[AT(2, k)] > 0.4)
			u[AT(1, k)] += u[AT(2, k - 1)];
		if (n & 1 || k > 9)
			u[AT(k, n + 2)] = -u[AT(k, n + 1)];
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 61), steps = arg(argc, argv, 2, 9), cells = (n + 4) * (n + 4);
	double *u = random_doubles(cells), *v = random_doubles(cells);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		WALLS(n, u);
		for (int i = 2; i < n + 2; i++)
			for (int j = 2; j < n + 2; j++)
				v[AT(i, j)] =
					0.2 * (u[AT(i - 1, j - 1)] + u[AT(i - 1, j)] +
					       u[AT(i + 1, j)] + u[AT(i, j - 1)] + u[AT(i, j + 1)]);

		double *old = u;

		u = v;
		v = old;
	}
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
}
