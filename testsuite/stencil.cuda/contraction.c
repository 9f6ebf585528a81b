/* Multiply-add follows the user's option. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil target(cuda)
	SWEEP(b, a);
}

/* { dg-options -O2 "-O2 -ffp-contract=fast" } */
/* { dg-final { set ::fused [expr {[string match *=fast* $::built(options)] ? "true" : "false"}] } } */
/* { dg-final { with-runs {{}} [list [on-cuda STANDIN_CUDA_TRACE=1 STENCIL_CACHE=/dev/null]] {scan-stderr "--fmad=$::fused (.*\\n)+.*launch run_"} } } */
