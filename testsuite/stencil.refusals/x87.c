/* The x87 rounds a value only when it leaves a register. Integers are not affected. */
/* { dg-options "-O2 -mfpmath=387" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int *counts = random_ints(n);

#pragma stencil
	for (int i = 1; i < n; i++)
		b[1][i] = 0.3 * (a[1][i - 1] + a[1][i]); /* { dg-warning "it computes on the x87" } */
#pragma stencil
	for (int i = 0; i < n; i++)
		counts[i] += i;
	PRINT_ARRAY(counts, n);
}

/* { dg-final { ran-generated-code } } */
/* { dg-final { fix-works -mfpmath=sse } } */
