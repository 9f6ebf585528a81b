/* Sweeps that do more than one loop in each row, also with a scratch row that all steps share. The
   run with no target has the usual thresholds, for which a row must count with all its cells.  */
/* { dg-final { with-runs {"1200 8"} {"STENCIL_TARGET= OMP_NUM_THREADS=1"} { scan-report-not { tile_steps=1\M} } } } */
#include "flat_grids.h"

static void with_walls(int n, const double *u, double *v)
{
	for (int i = 1; i < n - 1; i++) {
		v[i * n] = u[i * n + 1];
		for (int j = 1; j < n - 1; j++)
			v[i * n + j] = MEAN(u, i * n + j);
		v[i * n + n - 1] = v[i * n + n - 2];
	}
}

static void through_line(int n, int rows, const double *u, double *v, double *line)
{
	for (int i = 1; i < rows - 1; i++) {
		for (int j = 0; j < n; j++)
			line[j] = u[i * n + j - n] + u[i * n + j + n];
		for (int j = 1; j < n; j++)
			v[i * n + j] = 0.25 * (line[j - 1] + line[j]);
	}
}

void run(int n, int steps, double *u, double *v)
{
	double *line = random_doubles(n);

	STEPS(with_walls(n, u, v))
	STEPS(through_line(n, n, u, v, line))
	PRINT_ARRAY(line, n);
	free(line);
}
