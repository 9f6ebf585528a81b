/* A short leading subscript picks a variable, and a local row is each inner iteration's own. */
#include "two_grids.h"

static void in_space(int n, int steps)
{
	double(*u)[n][n] = random_doubles(n * n * n), (*v)[n][n] = random_doubles(n * n * n);
	double ring[100];

#pragma stencil tile(4, 3, 5)
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(k, j, n)
		{
			for (int i = 0; i < n; i++)
				ring[i] = u[k - 1][j][i] + u[k][j + 1][i];
			for (int i = 1; i < n - 1; i++)
				v[k][j][i] = (ring[i - 1] + ring[i + 1]) / 4;
		}

		void *old = u;

		u = v;
		v = old;
	}
	PRINT_ARRAY(u, n);
	free(u), free(v);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double(*q)[n][n] = random_doubles(3 * n * n), (*flux)[n][n] = random_doubles(3 * n * n);

#pragma stencil tile(4, 0, 5, 16)
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		{
			flux[0][i][j] = q[1][i][j] - q[2][i - 1][j];
			flux[1][i][j] = q[2][i][j] - q[0][i][j + 1];
			flux[2][i][j] = q[0][i][j] * q[1][i][j];
		}
		for (int v = 0; v < 3; v++)
			EACH_INNER_CELL(i, j, n)
		q[v][i][j] += (flux[v][i + 1][j] - flux[v][i][j]) / 9;
	}
	PRINT_ARRAY(q, 3);
	free(q), free(flux);
	in_space(n / 4 + 2, steps);
}

/* { dg-final { with-runs {"90 8"} STENCIL_SCHEDULES=1 {scan-stderr {block=allx5x16\n(.* lag=0x.*\n){8}}} } } */
/* { dg-final { scan-notes {'k' parallel, 'j' parallel} } } */
