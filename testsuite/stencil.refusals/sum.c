/* A real sum alone gains nothing, unless it may be reordered. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double sum = 0;

#pragma stencil
	for (int i = 0; i < n; i++) /* { dg-warning "it only computes 'sum'" } */
		sum += a[1][i];
	printf("%a\n", sum);
	sum = 0;
#pragma stencil reassociate
	for (int i = 0; i < n; i++)
		sum += (int)(100 * a[1][i]);
	printf("%a\n", sum);
}

/* { dg-final { took-kernel-path } } */
