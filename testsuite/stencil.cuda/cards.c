/* Cards that are unlike the usual one. */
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
/* The memory's clock and bus, the cost of doubles, the clock, and the processors. */
/* { dg-final { with-runs {"20 2"} [lmap n {36 37 87 13 16} {on-cuda STANDIN_CUDA_MISSING=$n}] ran-on-cuda } } */
/* { dg-final { with-runs {"20 2"} [list [on-cuda STANDIN_CUDA_ARCH=150 STANDIN_CUDA_TRACE=1]] {ran-on-cuda; scan-stderr {architecture=compute_121}} } } */
/* { dg-final { with-runs {"20 2"} [list [on-cuda STANDIN_CUDA_ARCH=61]] {fails-with {older than .* 7.0}} } } */
/* { dg-final { with-runs {"20 2"} [list [on-cuda STANDIN_CUDA_CARDS=4 SLURM_LOCALID=6 STANDIN_CUDA_TRACE=1]] {scan-stderr {retain card=2}} } } */
