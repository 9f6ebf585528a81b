/* A helper's only call gives way to its copy, which still names the helper's static objects. */
#include "two_grids.h"

#include <assert.h>

static void check(int n, double (*a)[n])
{
	static const int three = 3, *const weight = &three;
	static int calls;

	assert(n > 0);
	printf("%s %d %a\n", __func__, calls += *weight, a[n / 2][n / 2]);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		check(n, a);
	}
}
