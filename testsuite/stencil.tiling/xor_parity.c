/* The colour of a cell may be spelled with an exclusive or, also of negative numbers. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = -3; t < steps; t++)
		for (int i = 1; i < n - 1; i++)
			for (int j = 1 + (((i - 5) ^ t) & 1); j < n - 1; j += 2)
				a[i][j] = AVERAGE(a, i, j) + b[i][j];
#pragma stencil
	for (int t = 0; t < steps; t++)
		EACH_INNER_CELL(i, j, n) if ((i ^ j ^ t) & 1) b[i][j] = AVERAGE(b, i, j);
}

/* { dg-final { runs-everywhere "3 2" "37 4" "70 9" } } */
/* { dg-final { scan-notes {:8:.*'i' parallel}; scan-notes {:13:.*'i' parallel} } } */
