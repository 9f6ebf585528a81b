/* A sweep over arrays far larger than the caches streams its stores, which other threads then read.
 */
/* { dg-options "-O2" } */
/* { dg-env "OMP_NUM_THREADS=2" } */
#include "harness.h"

int main(void)
{
	enum { N = 3001 };
	double(*a)[N] = random_doubles((size_t)N * N), (*b)[N] = calloc(N, sizeof *b), top = 0;

#pragma stencil
	for (int i = 1; i < N - 1; i++)
		for (int j = 1; j < N - 1; j++) {
			double mean = (a[i][j - 1] + a[i][j + 1] + a[i - 1][j]) / 3;

			b[i][j] = mean;
			top = mean > top ? mean : top;
		}
#pragma stencil
	for (int i = 1; i < N - 1; i++)
		for (int j = 1; j < N - 1; j++)
			a[i][j] = b[i][j - 1] - b[i][j + 1] + b[i + 1][j] * top;
	PRINT_ARRAY(a, N);
}

/* { dg-final { with-runs {{}} {STENCIL_ISA=avx2} took-kernel-path } } */
/* { dg-final { scan-dump kernels {stream \*} } } */
