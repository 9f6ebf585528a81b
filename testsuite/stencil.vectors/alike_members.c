/* Cells whose members all get one formula run as a row of scalars. The later nests only look so. */
/* { dg-options "-O2" "-O2 -DTYPE=short" } */
/* { dg-additional-options -fplugin-arg-stencil-report=all } */
/* { dg-args "" "3" "4" "300" } */
#include "harness.h"

#ifndef TYPE
#define TYPE double
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, -100, 100)

enum { ROWS = 5, K = 3 };

#define EACH(cell)                                  \
	for (int i = 1; i < ROWS - 1; i++)          \
		for (int j = 1; j < n - 1; j++)     \
			for (int m = 0; m < K; m++) \
	cell

static void sweep(int n, int shift, TYPE (*u)[n][K], TYPE (*v)[n][K], TYPE (*w)[n][K],
		  const TYPE *c)
{
#pragma stencil
	for (int t = 0; t < 3; t++) {
		EACH(v[i][j][m] =
			     (u[i - 1][j][m] + u[i][j - 1][m] - u[i][j + shift][m]) / 4 + c[i]);
		EACH(w[i][j][m] += v[i + 1][j + 1][m] / 2);
		EACH(u[i][j][m] = w[i - 1][j][m] / 2 + c[m]);
		EACH(v[i][j][m] = u[i + 1][j][m] / 2 + u[i - 1][j][1]);
		EACH(w[i][j][m] = v[i - 1][j][m] / 2 + j);
		EACH(u[i][j][m] = w[i + 1][j][(m + 1) % K] / 2);
		EACH(v[i][j][m] = (u[i - 1][j][m] + v[i][j - 1][m]) / 2);
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37), cells = ROWS * n * K;
	TYPE *u = random_cells(cells), *v = random_cells(cells), *w = random_cells(cells);

	sweep(n, argc > 0, (void *)u, (void *)v, (void *)w, random_cells(ROWS));
	PRINT_ARRAY(u, cells);
	PRINT_ARRAY(v, cells);
	PRINT_ARRAY(w, cells);
}

/* { dg-final { runs-everywhere 37 } } */
/* { dg-final { scan-notes "the 3 members of each cell along 'j' run as one row" } } */
