/* A nest that the GPU cannot run takes its turn on the CPU. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		EACH_INNER_CELL(i, j, n) a[i][j] = (double)(b[i][j] / 3.0L + 0.1L);
	}
}

/* { dg-warning "runs on the CPU, not the GPU: it computes in 'long double'" 9 } */
/* { dg-final { scan-report {target=cuda runs=1 fallbacks=0 .*a loop has no CUDA kernel} } } */
