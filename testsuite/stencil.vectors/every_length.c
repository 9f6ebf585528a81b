/* The first and last vectors overlap the others, yet an update in place must count once. */
/* { dg-options "-O2" "-O2 -DTYPE=double" "-O2 -DTYPE=short" } */
#include "harness.h"

#ifndef TYPE
#define TYPE float
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, -100, 100)

static void sweep(int m, TYPE (*a)[m], TYPE (*b)[m], TYPE (*c)[m])
{
	TYPE top = -100;

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int i = 0; i < 3; i++)
			for (int j = 1; j < m - 1; j++)
				b[i][j] = (a[i][j - 1] - a[i][j + 1]) / 2;
		for (int i = 1; i < 3; i++)
			for (int j = 0; j < m; j++)
				a[i][j] += b[i - 1][j] / 4 + 1;
		for (int i = 0; i < 3; i++)
			for (int j = 1; j < m; j++)
				if (c[i][j] < a[i][j - 1])
					c[i][j] += 7;
		for (int i = 0; i < 3; i++)
			for (int j = 0; j < m; j++) {
				TYPE old = b[i][j];

				b[i][j] = c[i][j] - 1;
				c[i][j] = old;
				top = old > top ? old : top;
			}
	}
	printf("%d %a\n", m, (double)top);
}

int main(void)
{
	for (int m = 1; m < 300; m++) {
		size_t cells = 3 * (size_t)m;
		TYPE *a = random_cells(cells), *b = random_cells(cells), *c = random_cells(cells);

		sweep(m, (void *)a, (void *)b, (void *)c);
		PRINT_ARRAY(a, cells);
		PRINT_ARRAY(b, cells);
		PRINT_ARRAY(c, cells);
		free(a);
		free(b);
		free(c);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
