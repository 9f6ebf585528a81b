/* A region that is entered again before it is left, as in a multigrid cycle. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	{
		SWEEP(b, a);
		if (steps > 0)
			run(n, steps - 1, b, a);
		SWEEP(a, b);
	}
}

/* { dg-final { with-runs {"20 4"} {{}} {scan-report { runs=5 }} } } */
