/* A static function that is one small nest, with a region of its own, joins its caller's. */
/* { dg-options -O0 -O2 } */
#include "harness.h"

static void blur(int n, double *out, const double *in)
{
#pragma stencil
	for (int i = 1; i < n - 1; i++)
		out[i] = 0.5 * (in[i - 1] + in[i + 1]);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	double *a = random_doubles(n), *b = random_doubles(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		blur(n, b, a);
		blur(n, a, b);
	}
	PRINT_ARRAY(a, n);
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {"900000 12"} {{}} tiled-in-time } } */
