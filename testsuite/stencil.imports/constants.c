/* The plain build calls libm where a constant passes between files, and may fold its own. */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
/* { dg-options "-O3 -fplugin-arg-stencil-routines" } */
/* { dg-args "200 1" } */
#include "other/gas.h"
#include "two_grids.h"

#include <math.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		b[i][j] = power(a[i][j], 2); /* { dg-warning "'pow' on a constant" } */
		EACH_INNER_CELL(i, j, n)
		b[i][j] += power(2 + a[i][j], j > 3 ? 2 : 1.5); /* { dg-warning "'pow' on a" } */
		EACH_INNER_CELL(i, j, n)
		b[i][j] += pow(a[i][j], share()); /* { dg-warning "'pow' on a constant" } */
		EACH_INNER_CELL(i, j, n)
		b[i][j] += times_root(a[i][j], 0.7); /* { dg-warning "'cbrt' on a constant" } */
		EACH_INNER_CELL(i, j, n) a[i][j] = power(2 + a[i][j], 1.4) + log_of_own(a[i][j]);
	}
}

/* { dg-final { took-kernel-path; imported power log_of_own } } */
