/* Each thread counts its own iterations. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
#pragma omp parallel for firstprivate(steps) /* { dg-warning "its own 'steps'" } */
	for (int i = 0; i < n; i++)
		b[1][i] = a[1][i] * steps++;
}
