/* Whatever clauses name or tune a device, the region can still run on the CPU. */
/* { dg-do run } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	SWEEP(b, a);
#pragma stencil target(csl)
	SWEEP(a, b); /* { dg-warning "runs on the CPU, not the wafer" 0 } */
#pragma stencil chunks(2)
	SWEEP(a, b);
#pragma stencil resident(a, b)
	for (int t = 0; t < steps; t++) {
#pragma stencil
		SWEEP(b, a);
	}
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { scan-report {:15: target=cpu runs=9 } } } */
