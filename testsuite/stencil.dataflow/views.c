/* Routines are given rows, windows and directions. */
/* { dg-additional-sources other/parts.c } */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
#include "two_grids.h"
#include "other/parts.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil tile(4, 5, 16)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		blend(n, b[0], b[1]);
		blend(n - 2, b[n - 1] + 1, b[1] + 1);
		blend(n / 2, b[n / 2] + n / 3, a[n / 2] + n / 3 + 1);
		push_window(n / 3, n / 4, n, b[n / 2] + n / 2, a[n / 2 - 1] + n / 2);
		SWEEP(a, b);
	}
#pragma stencil tile(4, 5, 16)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		shift(n, t % 3 - 1, 2, *a, *b);
		shift(n, -2, t % 2 - 1, *b, *a);
		SWEEP(a, b);
	}
}
