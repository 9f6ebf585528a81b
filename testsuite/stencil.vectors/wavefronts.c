/* Rows of a sweep in place advance together, in either direction. Its steps share time tiles, and
   threads, as do those of a sweep with a sum in source order. A table's first row is never read
   here, and may be absent.  */
/* { dg-args "" "3 2" "11 1" "19 3" } */
#include "harness.h"

static void relax(int n, int steps, double u[n][n], double v[n][n])
{
	double most = 0, sum = 0;

#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				u[i][j] = (u[i - 1][j + 1] + u[i][j - 1] + u[i + 1][j - 1] +
					   v[i][j]) /
					  4;
#pragma stencil
	for (int i = n - 2; i > 0; i--)
		for (int j = n - 2; j > 0; j--) {
			u[i][j] = (u[i + 1][j] + u[i][j + 1] + u[i - 1][j]) / 3;
			most = u[i][j] * u[i][j] > most ? u[i][j] * u[i][j] : most;
		}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		sum = 0;
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++) {
				v[i][j] = (u[i - 1][j] + u[i + 1][j] + u[i][j + 1]) / 3;
				sum += v[i][j] * v[i][j];
			}
		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				u[i][j] = v[i][j];
	}
	printf("%a %a\n", most, sum);
}

static void fill_table(int n, int **best, const double *a)
{
#pragma stencil
	for (int y = 1; y < n; y++)
		for (int x = 1; x < n; x++)
			if (a[y] > a[x])
				best[y][x] = best[y - 1][x - 1] + 1;
			else
				best[y][x] = best[y][x - 1];
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 211), steps = arg(argc, argv, 2, 7);
	double *u = random_doubles(n * n), *v = random_doubles(n * n);
	int *cells = calloc(n * n, sizeof *cells), *best[n];

	relax(n, steps, (void *)u, (void *)v);
	for (int i = 0; i < n; i++)
		best[i] = i ? cells + i * n : NULL;
	v[1] = -9;
	fill_table(n, best, v);
	PRINT_ARRAY(u, n * n);
	PRINT_ARRAY(cells, n * n);
	free(u);
	free(v);
	free(cells);
}

/* { dg-final { scan-notes "wavefront: 8 rows along 'i'.* skew of 2"; scan-notes "wavefront: 8 rows along 'i'.* skew of 1" } } */
/* { dg-final { scan-notes "wavefront: 4 rows along 'y'" } } */
/* { dg-final { with-runs {"211 7"} {OMP_NUM_THREADS=3} {foreach line {11 24} {scan-report ":$line: .* tile_steps=3"}} } } */
/* { dg-final { scan-notes {time-tiled, in slabs}; scan-notes-not {\(null\)} } } */
