/* A computed subscript that depends on what the loop has written. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *table = a[0], *x = b[1];

#pragma stencil
	for (int i = 1; i < n; i++)
		x[i] = table[(int)(8 + 8 * x[i - 1])]; /* { dg-warning "computed subscript of 'table'" } */
}
