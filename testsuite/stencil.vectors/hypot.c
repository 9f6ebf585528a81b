/* The hypot of floats, with special values, and roots that lie halfway between two floats. */
/* { dg-options "-O2" "-O3 -march=native" } */
#include "harness.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

static __attribute__((noinline)) void lengths(int n, const float *x, const float *y, float *length)
{
#pragma stencil
	for (int i = 0; i < n; i++)
		length[i] = (float)hypot(x[i], y[i]);
}

int main(int argc, char **argv)
{
	static const float special[] = {
		0, -0.0F, 1, -3, FLT_MAX, FLT_MIN, 0x1p-149F, INFINITY, NAN
	};
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_DOWNWARD };
	enum { SPECIAL = sizeof special / sizeof *special };
	int n = arg(argc, argv, 1, 20000);
	float *x = random_floats(n), *y = random_floats(n), *length = random_floats(n);

	for (int i = 0; i < SPECIAL * SPECIAL; i++) {
		x[i] = special[i / SPECIAL];
		y[i] = special[i % SPECIAL];
	}
	/* Pythagorean triples whose legs are floats, and whose odd hypotenuse needs 25 bits. */
	for (int i = 100, q = 1001; i < 200; i++, q += 2) {
		x[i] = (float)(4000 * 4000 - q * q);
		y[i] = (float)(2 * 4000 * q);
	}
	for (int m = 0; m < 3; m++) {
		fesetround(modes[m]);
		lengths(n, x, y, length);
		fesetround(FE_TONEAREST);
		PRINT_ARRAY(length, n);
	}
	return 0;
}

/* { dg-final { runs-everywhere 203 20000; scan-dump kernels sqrt } } */
