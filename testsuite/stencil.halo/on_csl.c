/* Each rank computes its block on a simulated wafer of its own. */
#define REAL float
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
#pragma stencil halo(u, v) comm(cart) target(csl)
	for (int t = 0; t < steps; t++) {
		EACH_OWNED(i, j) v[i][j] = 0.5f * (u[i - 1][j] + u[i + 1][j + 1]) - u[i][j - 1];
		EACH_OWNED(i, j) u[i][j] = 0.5f * (v[i + 1][j] + v[i][j]);
	}
}

/* { dg-args "13 9 3" } */
/* { dg-env "RANKS=2 STENCIL_TARGET=" } */
/* { dg-final { with-runs {"13 9 3"} [list [on-csl RANKS=2] [on-csl RANKS=2 STENCIL_CSL_ARCH=wse2]] {used-all-ranks; ran-on-csl} } } */
