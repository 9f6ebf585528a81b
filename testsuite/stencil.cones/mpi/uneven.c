/* Each rank's queue ends at steps of its own, so each waits for the other until they keep time. */
#include "ring.h"

#include <unistd.h>

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
	for (int stretch = 0; stretch < 2; stretch++) {
#pragma stencil
		for (int t = 0; t < steps; t++) {
			MPI_Sendrecv(u[1], n + 2, MPI_DOUBLE, before, 1, u[n + 1], n + 2,
				     MPI_DOUBLE, after, 1, WORLD, MPI_STATUS_IGNORE);
			SWEEP;
			SWAP;
			if (t % (after ? 9 : 13) == 8)
				usleep(20000);
		}
	}
}

/* { dg-env RANKS=2 RANKS=3 } */
/* { dg-args "600 100" } */
/* { dg-final { scan-report { cadence=[1-9]} } } */
