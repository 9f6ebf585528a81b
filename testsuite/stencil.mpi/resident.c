/* Under `resident`, blocks stay on their ranks between regions, even as the regions' boxes grow. */
/* { dg-additional-sources other/count_messages.c } */
#include "two_grids.h"

static void scale(int n, int rows, double (*a)[n])
{
#pragma stencil distribute(2)
	for (int i = 0; i < rows; i++)
		for (int j = 0; j < n; j++)
			a[i][j] = 0.5 * a[i][j] + 1;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil resident(a)
	for (int t = 0; t < abs(steps); t++)
		scale(n, steps < 0 ? 3 * t : n, a);
}

/* { dg-args "20 6" } */
/* { dg-env RANKS=2 } */
/* { dg-final { used-all-ranks; sent 2 {2 * 8 * 10 * 20} } } */
/* { dg-final { with-runs {"20 -6"} RANKS=2 used-all-ranks } } */
