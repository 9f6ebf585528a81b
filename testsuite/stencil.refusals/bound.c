/* A bound that is quadratic in an outer counter, in a loop that must keep its threads. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
#pragma omp parallel for
	for (int i = 0; i < 6; i++)
		for (int j = 0; j < i * i; j++) /* { dg-warning "bound is not linear" } */
			b[i][0] += a[i][j];
}
