/* Loops with a step of two: flags, mixed widths, and pairs. */
#include "harness.h"

enum { ROWS = 5 };

static void sweep(int m, float (*u)[m], double (*w)[m], const char (*flag)[m], short (*level)[m])
{
#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 1; i < ROWS - 1; i++)
			for (int j = 1 + (i + t) % 2; j < m - 1; j += 2)
				if (flag[i][j])
					u[i][j] = 0.25f * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
							   u[i][j + 1]);
		for (int i = 1; i < ROWS; i++)
			for (int j = 0; j < m - 1; j += 2) {
				w[i][j] += w[i][j + 1] + u[i][j] + u[i - 1][j] + u[i][j + 1];
				level[i][j] += level[i][j + 1] + flag[i][j];
			}
		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m - 1; j += 2) {
				double re = w[i][j], im = w[i][j + 1];

				w[i][j] = 0.6 * re - 0.8 * im;
				w[i][j + 1] = 0.8 * re + 0.6 * im;
			}
	}
}

int main(void)
{
	for (int m = 3; m < 90; m++) {
		float *u = random_floats(ROWS * (size_t)m);
		double *w = random_doubles(ROWS * (size_t)m);
		char flag[ROWS][m];
		short level[ROWS][m];

		for (int i = 0; i < ROWS; i++)
			for (int j = 0; j < m; j++) {
				flag[i][j] = (char)(noise() > 0.2);
				level[i][j] = (short)(100 * noise());
			}
		sweep(m, (void *)u, (void *)w, flag, level);
		PRINT_ARRAY(u, ROWS * m);
		PRINT_ARRAY(w, ROWS * m);
		PRINT_ARRAY(level[0], ROWS * m);
		free(u);
		free(w);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-notes ":11:.*avx2 kernel.*every other idle"; scan-notes ":21:.*avx2 kernel.* interleaved" } } */
