/* A sum alone that fits no vector gains nothing, unless it may be reordered. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	long double sum = 0;

#pragma stencil
	for (int i = 0; i < n; i++) /* { dg-warning "it only computes 'sum'" } */
		sum += a[1][i];
	printf("%La\n", sum);
	sum = 0;
#pragma stencil reassociate
	for (int i = 0; i < n; i++)
		sum += (int)(100 * a[1][i]);
	printf("%La\n", sum);
}

/* { dg-final { took-kernel-path } } */
