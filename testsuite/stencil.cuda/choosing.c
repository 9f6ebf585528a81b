/* Where a region runs when the user does not force it, and why. */
#include "two_grids.h"

#include <fenv.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	if (steps == 3)
		fesetround(FE_UPWARD);
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
	}
}

/* { dg-env "" } */
/* { dg-final { scan-report {target=cpu runs=1 .*reason="STENCIL_TARGET names another target"} } } */
/* { dg-final { with-runs {100} [list [on-cuda STENCIL_TARGET=]] {scan-report {target=cpu runs=1 .*too small to repay}} } } */
/* { dg-final { with-runs {"20 3"} [list [on-cuda]] {scan-report {target=cpu runs=1 .*only rounds to nearest}} } } */
/* A problem that repays the move asks for the GPU. That its first steps did not is then no reason.
 */
/* { dg-final { with-runs {"1500 900"} [list [on-cuda STENCIL_TARGET= OMP_NUM_THREADS=1 STANDIN_CUDA_FAULT=init STANDIN_CUDA_TRACE=1]] {scan-stderr {^standin-cuda: }; scan-report {target=cpu runs=1 .*reason=}; scan-report-not "too small"} } } */

/* An empty file hides any driver that this machine has. */
/* { dg-final { close [open $::built(folder)/libcuda.so.1 w]; set none LD_LIBRARY_PATH=$::built(folder) } } */
/* { dg-final { with-runs {100} [list "$none STENCIL_TARGET="] {scan-report {target=cpu runs=1 .*no CUDA driver}} } } */
/* { dg-final { with-runs {100} [list "$none STENCIL_TARGET=cuda"] {fails-with {STENCIL_TARGET=cuda, but there is no CUDA driver}} } } */
