/* log sets EDOM or ERANGE, and the last point to fail decides which is left. */
#include "two_grids.h"

#include <errno.h>
#include <math.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	a[1][n - 1] = 0;
	errno = 0;
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = isnan(log(a[1][i])); /* { dg-warning "this call of 'log'" } */
	printf("%d\n", errno);
}

/* { dg-final { fix-works -fno-math-errno } } */
