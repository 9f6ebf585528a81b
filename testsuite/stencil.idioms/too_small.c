/* Thousands of tiny nests in a row run as written, unless the user insists. */
/* { dg-options "-O2" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 12);
	double *a = random_doubles(n), *b = random_doubles(n);

#pragma stencil
	for (int t = 0; t < 5000; t++) {
		for (int i = 1; i < n - 1; i++)
			b[i] = 0.5 * (a[i - 1] + a[i + 1]) + t;
		for (int i = 1; i < n - 1; i++)
			a[i] = b[i] - t;
	}
	PRINT_ARRAY(a, n);
}

/* { dg-final { with-runs {12} {STENCIL_TARGET=} { fell-back "too small" } } } */
/* { dg-final { with-runs {2000} {STENCIL_TARGET=} { scan-report-not "too small" } } } */
