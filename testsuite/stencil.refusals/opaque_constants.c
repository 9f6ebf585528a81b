/* Behind a pointer the plain build calls libm, whose square is not always that of a product. */
/* { dg-args "200 1" } */
#include "two_grids.h"

#include <math.h>

static double power(double x, double exponent)
{
	return pow(x, exponent);
}

double (*law)(double, double) = power;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		b[i][j] = law(a[i][j], 2); /* { dg-warning "'pow' on a constant" 9 } */
		EACH_INNER_CELL(i, j, n) a[i][j] = law(2 + a[i][j], 1.4) + pow(a[i][j], 2);
	}
}

/* { dg-final { took-kernel-path } } */
