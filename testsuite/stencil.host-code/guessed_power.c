/* The host calls a pointer's guessed target directly, and must still leave its square to libm. */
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
	for (int t = 0; t < 5000; t++) {
		printf("%a\n", law(1 + t * 0.000731, 2));
		if (t < steps)
			SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path } } */
