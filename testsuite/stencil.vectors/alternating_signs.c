/* GCC 12.2's vectoriser fuses a product with sums of alternating signs, even under
   -ffp-contract=off. It must not do so in a kernel.  */
/* { dg-options -O1 "-O1 -march=native" } */
#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	double *a = random_doubles(2 * n), *b = random_doubles(2 * n), *c = random_doubles(2 * n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++) {
			double re = b[2 * i] * c[2 * i] - b[2 * i + 1] * c[2 * i + 1];
			double im = b[2 * i] * c[2 * i + 1] + b[2 * i + 1] * c[2 * i];

			a[2 * i] = re;
			a[2 * i + 1] = im;
		}
		for (int i = 0; i < n; i++) {
			double even = a[2 * i] * c[2 * i] - b[2 * i];
			double odd = a[2 * i + 1] * c[2 * i + 1] + b[2 * i + 1];

			b[2 * i] = even;
			b[2 * i + 1] = odd;
		}
	}
	PRINT_ARRAY(a, 2 * n);
	PRINT_ARRAY(b, 2 * n);
}

/* { dg-final { with-runs {67 3} {STENCIL_ISA=portable STENCIL_ISA=avx2 STENCIL_ISA=avx512} took-kernel-path } } */
