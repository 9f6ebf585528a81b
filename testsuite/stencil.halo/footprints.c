/* Only the fields, sides and widths that are read travel, and only when they are stale. */
/* { dg-additional-sources ../stencil.mpi/other/count_messages.c } */
#define G 3
#include "blocks.h"

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	GRID(w) = calloc(n + 2 * G, sizeof *w);

#pragma stencil halo(u, v, w) comm(cart)
	for (int t = 0; t < steps; t++) {
		EACH_OWNED(i, j) w[i][j] = u[i - 2][j] + v[i][j + 1];
		EACH_OWNED(i, j) w[i][j] += u[i - 1][j];
		EACH_OWNED(i, j) u[i][j] = 0.25 * w[i][j];
	}
	free(w);
}

/* { dg-args "20 12 5" } */
/* { dg-env RANKS=4 } */
/* Two ranks send two rows of u at each step, and two send a column of v once. */
/* { dg-final { used-all-ranks; sent {2 * 5 + 2} {8 * (2 * 5 * 2 * 6 + 2 * 10)} } } */
