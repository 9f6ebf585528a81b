/* A periodic communicator, two layers, swapped pointers, a helper, and a sum in the source's order.
 */
#define G 2
#define PERIODIC 1
#include "blocks.h"

static void sweep(int n, int m, GRID(to), GRID(from))
{
	WRAP(from);
#pragma omp parallel for
	EACH_OWNED(i, j)
	to[i][j] = 0.3 * (from[i - 2][j + 1] + from[i + 1][j - 2] + from[i][j + 2]);
}

static void run(MPI_Comm cart, int n, int m, int steps, GRID(u), GRID(v))
{
	double rising = 0;

#pragma stencil halo(u, v) comm(cart)
	for (int t = 0; t < steps; t++) {
		GRID(old) = u;

		sweep(n, m, v, u);
		u = v;
		v = old;
		WRAP(u);
		EACH_OWNED(i, j) rising += u[i + 1][j] > u[i][j];
	}
	MPI_Allreduce(MPI_IN_PLACE, &rising, 1, MPI_DOUBLE, MPI_SUM, cart);
	if (!top && !left)
		printf("%g\n", rising);
}

/* { dg-options -O2 "-O0 -fopenmp" } */
/* { dg-env RANKS=1 RANKS=2 RANKS=6 } */
/* { dg-final { used-all-ranks } } */
/* { dg-final { with-runs {"450 410 30"} RANKS=4 used-all-ranks } } */
