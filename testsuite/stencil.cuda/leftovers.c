/* Leftover steps use the kernel that is there. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

/* { dg-args "20 2" } */
/* { dg-final { with-runs {"300 23"} [list [on-cuda STANDIN_CUDA_TRACE=1 STENCIL_CACHE=/dev/null]] {streamed-deep; scan-stderr { compilations=2 }} } } */
