/* A nest with few points is not too small if each is a long loop. */
/* { dg-options "-O2" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 12);
	double *a = random_doubles(2 * (size_t)n), *b = random_doubles(2);

#pragma stencil
	for (int t = 0; t < 3000; t++)
		for (int i = 0; i < 2; i++) {
			double sum = b[i];

			for (int j = 0; j < n; j++)
				sum = 0.5 * sum + a[i * n + j];
			b[i] = sum;
		}
	PRINT_ARRAY(b, 2);
}

/* { dg-final { with-runs {12} {STENCIL_TARGET=} { fell-back "too small" } } } */
/* { dg-final { with-runs {8000} {STENCIL_TARGET=} { scan-report-not "too small" } } } */
