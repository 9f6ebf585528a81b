/* An address that is computed as an integer. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		*(double *)((uintptr_t)&b[1][i] & ~(uintptr_t)15) = a[1][i]; /* { dg-warning "an address is not a fixed array" } */
}
