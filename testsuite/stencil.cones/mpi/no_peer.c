/* A message to or from MPI_PROC_NULL touches nothing, however much it names. */
#include "ring.h"

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		MPI_Sendrecv(u, (n + 2) * n / 2, MPI_DOUBLE, MPI_PROC_NULL, 0, u[n / 2 + 1],
			     (n + 2) * n / 2, MPI_DOUBLE, MPI_PROC_NULL, 0, WORLD,
			     MPI_STATUS_IGNORE);
		MPI_Sendrecv(u[1], n + 2, MPI_DOUBLE, before, 1, u[n + 1], n + 2, MPI_DOUBLE,
			     MPI_ANY_SOURCE, 1, WORLD, MPI_STATUS_IGNORE);
		SWEEP;
		SWAP;
	}
}

/* { dg-env RANKS=2 } */
/* { dg-final { kept-tiles 6 } } */
