/* A real that goes through an integer comes back with no negative zero. */
/* { dg-options "-O2" "-O3 -march=native -ffp-contract=off" } */
#include "harness.h"

DEFINE_RANDOM_ARRAY(random_reals, double, -2, 2)
DEFINE_RANDOM_ARRAY(random_singles, float, -2, 2)

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 203), *whole = calloc(n, sizeof *whole);
	double *x = random_reals(n), *y = random_reals(n), *z = random_reals(n);
	float *single = random_singles(n);

#pragma stencil
	for (int i = 0; i < n; i++) {
		y[i] = (int)x[i];
		single[i] = (float)(int)single[i];
	}
#pragma stencil
	for (int i = 1; i < n; i++) {
		whole[i] = (int)(x[i] + z[i - 1] / 8);
		z[i] = whole[i];
	}
	PRINT_ARRAY(y, n);
	PRINT_ARRAY(z, n);
	PRINT_ARRAY(single, n);
}

/* { dg-final { runs-everywhere 203 5 } } */
