/* At -O0, GCC never looks at the body of an inline definition. The region does. */
/* { dg-options -O0 } */
/* { dg-additional-sources other/inline_helper.c } */
#include "two_grids.h"

inline double half(double x)
{
	return 0.5 * x;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	EACH_INNER_CELL(i, j, n) a[i][j] = half(b[i][j]);
	a[0][0] = half(steps);
}
