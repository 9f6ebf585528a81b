/* With a window on the grid, a message may tell another rank to store into any cell. */
/* { dg-env RANKS=2 } */
#include "ring.h"

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
	MPI_Win window;

	if (steps < 0)
		MPI_Win_create(u, sizeof *u, 1, MPI_INFO_NULL, WORLD, &window);
#pragma stencil
	for (int t = 0; t < steps; t++) {
		MPI_Sendrecv(u[1], n + 2, MPI_DOUBLE, before, 0, u[n + 1], n + 2, MPI_DOUBLE, after,
			     0, WORLD, MPI_STATUS_IGNORE);
		SWEEP;
		SWAP;
	}
}

/* { dg-final { scan-report {tile_steps=1\M}; scan-report-not cones= } } */
