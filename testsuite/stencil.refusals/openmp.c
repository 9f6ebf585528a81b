/* OpenMP constructs that kernels do not stand for. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double sums[2] = { 0 };

#pragma stencil
#pragma omp parallel for
	for (int i = 0; i < n; i++) {
#pragma omp critical /* { dg-warning "its critical section stores to 'b'" } */
		b[1][i] = a[1][i];
	}
#pragma stencil
#pragma omp parallel for reduction(+ : sums) /* { dg-warning "OpenMP's 'reduction' of this kind of variable" } */
	for (int i = 0; i < n; i++) {
		b[2][i] = a[2][i];
		sums[i % 2] += 1;
	}
	PRINT_ARRAY(sums, 2);
}
