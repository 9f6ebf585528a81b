/* Each rank keeps its block on its own GPU, and only ghosts and faces cross the link. */
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
#pragma stencil halo(u, v) comm(cart) target(cuda)
	for (int t = 0; t < steps; t++) {
		EACH_OWNED(i, j) v[i][j] = 0.5 * (u[i - 1][j] + u[i + 1][j]);
		EACH_OWNED(i, j) u[i][j] = v[i][j];
	}
}

/* { dg-args "20 12 5" } */
/* { dg-env "RANKS=2 STENCIL_TARGET=" } */
/* { dg-final { with-runs {"20 12 5"} [list [on-cuda RANKS=2]] {used-all-ranks; ran-on-cuda; copied-bytes {8 * 12 * (12 + 4)} {8 * 12 * (20 + 4)}} } } */
/* { dg-final { with-runs {"20 12 5"} [list [on-cuda RANKS=3 STANDIN_CUDA_CARDS=4 STANDIN_CUDA_TRACE=1]] {foreach card {0 1 2} {scan-stderr "retain card=$card"}} } } */
