/* The user knows that the loop is parallel, since the two halves never meet; the compiler does not. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *x = b[1];

#pragma stencil
#pragma omp parallel for /* { dg-warning "not provably parallel" } */
	for (int i = 1; i < n; i++)
		x[i] = steps < 0 && a[1][i] > 0 ? x[i - 1] : a[1][i];
}
