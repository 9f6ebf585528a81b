/* The first and last vectors overlap the others, yet each cell must reach an accumulator once. */
/* { dg-options "-O2" "-O2 -DTYPE=double" "-O2 -DTYPE=char" } */
/* { dg-additional-options "-fopenmp" } */
#include "harness.h"

#ifndef TYPE
#define TYPE float
#endif

DEFINE_RANDOM_ARRAY(random_cells, TYPE, 0, 100)

static void measure(int m, TYPE (*a)[m], TYPE (*b)[m], TYPE (*ones)[m])
{
	TYPE top = 0, least = 127;
	long rises = 0;
	double cells = 0;

#pragma stencil
	{
		for (int i = 0; i < 3; i++)
			for (int j = 1; j < m - 1; j++) {
				TYPE mean = (a[i][j - 1] + a[i][j + 1]) / 2;

				b[i][j] = mean;
				top = mean > top ? mean : top;
				least = mean < least ? mean : least;
			}
		for (int i = 0; i < 3; i++)
			for (int j = 1; j < m; j++)
				rises += b[i][j] > b[i][j - 1];
				/* Its terms are whole numbers, so any order gives the same bits. */
#pragma omp parallel for reduction(+ : cells)
		for (int i = 0; i < 3; i++)
			for (int j = 1; j < m - 1; j++)
				cells += ones[i][j - 1] + ones[i][j + 1];
	}
	printf("%d %a %a %ld %a\n", m, (double)top, (double)least, rises, cells);
}

int main(void)
{
	for (int m = 1; m < 700; m += m < 200 ? 1 : 7) {
		size_t cells = 3 * (size_t)m;
		TYPE *a = random_cells(cells), *b = random_cells(cells),
		     *ones = random_cells(cells);

		for (size_t i = 0; i < cells; i++)
			ones[i] = 1;
		measure(m, (void *)a, (void *)b, (void *)ones);
		PRINT_ARRAY(b, cells);
		free(a);
		free(b);
		free(ones);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
