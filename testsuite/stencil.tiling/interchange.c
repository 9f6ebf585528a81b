/* Loops that walk down columns are interchanged, unless that would reverse a dependence. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int j = 1; j < n - 1; j++) /* { dg-note "loops interchanged" } */
		for (int i = 1; i < n - 1; i++)
			b[i][j] = AVERAGE(a, i, j);
#pragma stencil
	for (int j = 1; j < n - 1; j++)
		for (int i = 1; i < n - 1; i++)
			a[i][j] = a[i + 1][j - 1] + b[i][j];
}

/* { dg-final { scan-notes-not {:11:\d+: note: .*interchanged}; runs-everywhere 3 131 } } */
