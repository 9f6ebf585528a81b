/* Sums, and extremes that must keep the source's choice among zeros and NaNs. */
#include "two_grids.h"

#include <math.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double largest = -1, least = 9;
	long count = 7;
	double after_nan = -9;
	int where = -1;

	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			b[i][j] = a[i][j] > 0.9 ? NAN : copysign(0, a[i][j]);
#pragma stencil target(cuda)
	{
		EACH_INNER_CELL(i, j, n) count += a[i][j] > 0.25;
		EACH_INNER_CELL(i, j, n) largest = b[i][j] >= largest ? b[i][j] : largest;
		EACH_INNER_CELL(i, j, n) least = a[i][j] < least ? a[i][j] : least;
		EACH_INNER_CELL(i, j, n) where = a[i][j] > 0.5 ? i * n + j : where;
		EACH_INNER_CELL(i, j, n)
		after_nan = after_nan >= b[i][j] + a[i][j] ? after_nan : b[i][j] + a[i][j];
	}
	printf("%ld %a %a %a %d\n", count, largest, least, fabs(after_nan), where);
}

/* { dg-args 3 37 600 } */
/* { dg-final { ran-on-cuda } } */
/* { dg-final { scan-report { bytes_from_device=0\M} } } */
