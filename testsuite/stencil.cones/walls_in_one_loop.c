/* Nests that touch several walls, and that no tile can hold. */
/* { dg-options "-O2 -DWALLS=corners" "-O2 -DWALLS=sponge" "-O2 -DWALLS=scan" "-O2 -DWALLS=corners -DTABLE" } */
#include "harness.h"

#ifdef TABLE
#define AT(u, i, j) (u)[i][j]
typedef double **grid;
#else
#define AT(u, i, j) (u)[(i)*n + (j)]
typedef double *grid;
#endif

static inline void corners(int n, grid u)
{
	for (int k = 0; k < n; k++) {
		AT(u, 0, k) = AT(u, 1, k) + 1;
		AT(u, n - 1, k) = AT(u, n - 2, k);
		AT(u, k, 0) = AT(u, k, 1) - 2;
		AT(u, k, n - 1) = AT(u, k, n - 2);
	}
}

static inline void sponge(int n, grid u)
{
	for (int k = 0; k < 2; k++) {
		double damping = 0.8 + 0.1 * k;

		for (int j = 0; j < n; j++) {
			AT(u, k, j) *= damping;
			AT(u, n - 1 - k, j) *= damping;
		}
		for (int i = 0; i < n; i++) {
			AT(u, i, k) *= damping;
			AT(u, i, n - 1 - k) *= damping;
		}
	}
}

static inline void scan(int n, grid u)
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			if (i == 0)
				AT(u, i, j) = AT(u, 1, j);
			else if (i == n - 1)
				AT(u, i, j) = AT(u, n - 2, j);
			else if (j == 0)
				AT(u, i, j) = AT(u, i, 1);
}

static grid new_grid(int n)
{
	double *cells = random_doubles((size_t)n * n);
#ifdef TABLE
	grid rows = malloc(n * sizeof *rows);

	for (int i = 0; i < n; i++)
		rows[i] = cells + (size_t)(n - 1 - i) * n;
	return rows;
#else
	return cells;
#endif
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 400), steps = arg(argc, argv, 2, 8);
	grid u = new_grid(n), v = new_grid(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				AT(v, i, j) = 0.25 * (AT(u, i - 1, j - 1) + AT(u, i + 1, j) +
						      AT(u, i, j - 1) + AT(u, i, j + 1));
		WALLS(n, v);

		grid old = u;

		u = v;
		v = old;
	}
	for (int i = 0; i < n; i++)
		PRINT_ARRAY(&AT(u, i, 0), n);
}

/* { dg-final { with-runs {"4 3" "9 5" "400 8"} {OMP_NUM_THREADS=1 OMP_NUM_THREADS=3} took-kernel-path } } */
/* { dg-final { with-runs {"400 8"} {OMP_NUM_THREADS=1} {scan-report { tile_steps=[4-9].* cones=}} } } */
