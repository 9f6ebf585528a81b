/* Code that runs as a scope or the program ends sees the grids up to date. */
/* { dg-options "-O0" "-O2 -fexceptions" } */
#include "two_grids.h"

static const double *watched;

static void show_at_exit(void)
{
	printf("at exit %a\n", *watched);
}

static void show_cell(double **cell)
{
	printf("cleanup %a\n", **cell);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	static const void *const exits[] = { &&even, &&odd };

#pragma stencil
	for (int t = 0;; t++) {
		SWEEP(b, a);
		if (t == steps)
			goto *exits[t % 2];
		SWEEP(a, b);
	}
even:
	PRINT_ARRAY(a, n);
odd:
	PRINT_ARRAY(b, n);
	watched = &b[1][1];
	atexit(show_at_exit);
#pragma stencil
	for (int t = 0;; t++) {
		__attribute__((cleanup(show_cell))) double *cell = &a[1][1];

		SWEEP(b, a);
		if (t == steps)
			exit(0);
		SWEEP(a, b);
	}
}
