/* Nests that add to their neighbours become parallel, and each cell gets its terms in order. */
/* { dg-options -O1 "-O2 -fchecking" } */
/* { dg-additional-options -fplugin-arg-stencil-report=all } */
#include "harness.h"

#include <math.h>

static void fluxes(int n, int steps, double (*u)[n], double (*w)[n])
{
	double fastest = 0, f = 0;
	int i = 0, j = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (i = 1; i < n; i++)
			for (j = 1; j < n; j++) {
				double g = 0.3 * (u[i][j] - u[i - 1][j]);

				f = 0.7 * (u[i][j] - u[i][j - 1]);
				fastest = fabs(f) > fastest ? fabs(f) : fastest;
				w[i][j - 1] += f;
				w[i][j] -= f + g;
				if (g > 0)
					w[i - 1][j] += g;
			}
		for (int y = 0; y < n; y++)
			for (int x = 0; x < n; x++)
				u[y][x] = 0.5 * u[y][x] + 0.1 * w[y][x];
	}
	printf("%a %a %d %d\n", fastest, f, i, j);
}

/* Each element adds to its four corners. */
static void assemble(unsigned char n, const double *u, double **w)
{
#pragma stencil
	for (unsigned char i = 0; i < n; i++)
		for (unsigned char j = 0; j < n; j++)
			for (int corner = 0; corner < 4; corner++)
				w[i + corner / 2][j + corner % 2] += u[i * n + j] / (3 + corner);
}

/* Here a flux uses what the one before has added. */
static void chain(int n, double (*w)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		for (int j = 0; j + 1 < n; j++) {
			double f = 0.3 * w[i][j];

			w[i][j] -= f;
			w[i][j + 1] += f;
		}
}

static void diffuse(int n, double (*u)[n], double (*w)[n])
{
#pragma stencil
	for (int t = 0; t < 8; t++) {
		for (int i = 0; i + 1 < n; i++)
			for (int j = 0; j + 1 < n; j++) {
				double f = u[i][j + 1] - u[i][j], g = u[i + 1][j] - u[i][j];

				w[i][j] += f + g;
				w[i][j + 1] -= f;
				w[i + 1][j] -= g;
			}
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++) {
				u[i][j] += 0.1 * w[i][j];
				w[i][j] = 0;
			}
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67);
	double *u = random_doubles(n * n), *w = random_doubles(n * n), *rows[n];

	for (int i = 0; i < n; i++)
		rows[i] = w + i * n;
	fluxes(n, 8, (void *)u, (void *)w);
	assemble(n - 1, u, rows);
	chain(n, (void *)w);
	diffuse(n, (void *)u, (void *)w);
	PRINT_ARRAY(u, n * n);
	PRINT_ARRAY(w, n * n);
}

/* { dg-args 1 2 67 } */
/* { dg-final { runs-everywhere 3 67 256 } } */
/* { dg-final { scan-notes {:15:\d+: note: .*loops aligned} } } */
/* { dg-final { scan-notes {:37:\d+: note: .*loops aligned} } } */
/* { dg-final { scan-notes-not {:47:\d+: note: .*loops aligned} } } */
/* { dg-final { with-runs 200 {{}} { scan-report {:58: .* threads=3 tile_steps=[4-8]} } } } */
