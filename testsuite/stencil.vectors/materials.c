/* Coefficients by material. A vector of one material takes one load, and any other one for each
   lane. The tables have no slack, and a cell that is skipped has a material beyond them.  */
/* { dg-options "-O2" "-O3 -march=native -masm=intel" } */
#include "two_grids.h"

enum { KINDS = 5, WALL = 100 };

/* Runs of every length up to 40; in TYPE, from LEAST on. */
#define RELAX(type, least, real)                                                            \
	{                                                                                   \
		type *id = allocate((size_t)n * n * sizeof *id);                            \
		real *table = allocate(KINDS * KINDS * sizeof *table);                      \
		real *keep = table - (least), *w = allocate((size_t)n * n * sizeof *w);     \
                                                                                            \
		for (int k = 0; k < KINDS * KINDS; k++)                                     \
			table[k] = noise();                                                 \
		for (int c = 0, left = 0, kind = 0; c < n * n; c++, left--) {               \
			if (left <= 0) {                                                    \
				left = 40 * noise();                                        \
				kind = (KINDS + 1) * noise();                               \
			}                                                                   \
			id[c] = kind == KINDS ? WALL : kind + (least);                      \
			w[c] = noise();                                                     \
		}                                                                           \
		_Pragma("stencil") for (int t = 0; t < steps; t++) EACH_INNER_CELL(i, j, n) \
		{                                                                           \
			int m = id[i * n + j], below = id[(i + 1) * n + j];                 \
                                                                                            \
			if (m != WALL)                                                      \
				w[i * n + j] = keep[m] * w[i * n + j] + m;                  \
			if (m != WALL && below != WALL)                                     \
				w[i * n + j] += keep[(m - (least)) * KINDS + below];        \
		}                                                                           \
		PRINT_ARRAY(w, n *n);                                                       \
		free(id);                                                                   \
		free(table);                                                                \
		free(w);                                                                    \
	}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	unsigned char *shade = random_bytes((size_t)n * n);
	double *gamma = random_doubles(256);

	for (int c = 0; c < n * n / 2; c++)
		shade[c] = 250 - c / 37 % 200;
	RELAX(signed char, -2, float)
	RELAX(unsigned char, 200, double)
	RELAX(short, -3, double)
	RELAX(int, 0, float)
	RELAX(long, 1, double)
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = AVERAGE(a, i, j) * gamma[shade[i * n + j]];
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j] + gamma[255 - shade[i * n + j + 1]];
	}
	free(shade);
	free(gamma);
}

/* { dg-final { runs-everywhere "9 3" "37 4" "130 5" } } */
/* { dg-final { scan-notes {avx2 kernel: 8 lanes.* 2 gathered} } } */
