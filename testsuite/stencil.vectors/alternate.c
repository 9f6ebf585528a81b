/* A step of two runs at full width, and must leave the other colour's cells alone. */
/* { dg-options "-O2" "-O2 -DTYPE=double" "-O2 -masm=intel" } */
#include "harness.h"

#ifndef TYPE
#define TYPE float
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, -1, 1)

static void relax(int m, TYPE (*u)[m], TYPE (*f)[m])
{
#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int colour = 0; colour < 2; colour++)
			for (int i = 1; i < 8; i++)
				for (int j = 1 + (i + colour) % 2; j < m - 1; j += 2)
					u[i][j] += (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] +
						    u[i][j + 1] - f[i][j]) /
						   5;
		for (int i = 0; i < 9; i++)
			for (int j = 0; j < m; j += 2)
				f[i][j] = u[i][j] / 3;
	}
}

int main(void)
{
	for (int m = 60; m < 200; m++) {
		TYPE *u = random_cells(9 * (size_t)m), *f = random_cells(9 * (size_t)m);

		relax(m, (void *)u, (void *)f);
		PRINT_ARRAY(u, 9 * m);
		PRINT_ARRAY(f, 9 * m);
		free(u);
		free(f);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
/* { dg-final { scan-notes "avx512 kernel.*every other idle"; scan-notes ":17:.*avx2 kernel.*every other idle" } } */
