/* A check of values that the sweep itself passes from point to point. */
#include "two_grids.h"
#include <assert.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 1; i < n; i++) {
		b[1][i] = 0.5 * b[1][i - 1] + a[1][i];
		assert(b[1][i] < 9); /* { dg-warning "its error check uses values of 'b'" } */
	}
}
