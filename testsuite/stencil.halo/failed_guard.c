/* The exchange happens though one rank's check fails and its loops run as written. */
#include "blocks.h"

static void sweep(MPI_Comm cart, int n, int m, GRID(to), GRID(from), GRID(weight))
{
#pragma stencil halo(to, from) comm(cart)
	EACH_OWNED(i, j) to[i][j] = from[i - 1][j] + from[i][j + 1] + (weight[i][j] > 1e9);
}

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	for (int t = 0; t < steps; t++) {
		sweep(cart, n, m, v, u, top ? u : v);
		sweep(cart, n, m, u, v, v);
	}
}

/* { dg-env RANKS=2 } */
/* { dg-final { fell-back overlaps; scan-report { fallbacks=0 } } } */
