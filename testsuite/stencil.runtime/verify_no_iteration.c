/* After a simd loop with no iteration its counters have no value, which is no difference. */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-args 1 9 } */
/* { dg-env STENCIL_VERIFY=1 } */
#include "harness.h"

int main(int argc, char **argv)
{
	long n = arg(argc, argv, 1, 9), i = 77, j = 77;
	double *u = random_doubles(4 * n);

#pragma stencil
	for (int t = 0; t < 2; t++) {
		for (int k = 0; k < 4 * n; k++)
			u[k] += 1;
#pragma omp parallel for simd collapse(2)
		for (i = 2; i < n; i++)
			for (j = 0; j < 4; j++)
				u[i * 4 + j] /= 2;
	}
	PRINT_ARRAY(u, 4 * n);
}

/* { dg-final { took-kernel-path } } */
