/* { dg-additional-sources "other/weight.c" } */
#include "two_grids.h"

double weigh_cell(double x);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		EACH_INNER_CELL(i, j, n)
	a[i][j] = weigh_cell(b[i][j]); /* { dg-warning "'weigh_cell', which another file defines" } */
}

/* { dg-final { fix-works -fplugin-arg-stencil-routines } } */
