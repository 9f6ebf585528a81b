/* A clause that only tunes says that it is missing, and the region still runs on the CPU. */
/* { dg-do run } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	SWEEP(b, a);
#pragma stencil target(csl) /* { dg-warning "target 'csl' is not implemented yet" .:24 } */
	SWEEP(a, b);
#pragma stencil chunks(2) /* { dg-warning "'chunks' is not implemented yet; the region runs on the CPU" .:17 } */
	SWEEP(a, b);
#pragma stencil resident(a, b)
	for (int t = 0; t < steps; t++) {
#pragma stencil
		SWEEP(b, a);
	}
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { scan-report {:15: target=cpu runs=9 } } } */
