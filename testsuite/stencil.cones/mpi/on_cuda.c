/* On a device, only the rows and columns of the messages move at each step. */
#include "ring.h"

static void run(int n, int steps, double (*u)[n + 2], double (*v)[n + 2])
{
	MPI_Datatype column;

	MPI_Type_vector(n, 1, n + 2, MPI_DOUBLE, &column);
	MPI_Type_commit(&column);
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		MPI_Request requests[2];

		MPI_Sendrecv(&u[1][1], n, MPI_DOUBLE, before, 0, &u[n + 1][1], n, MPI_DOUBLE, after,
			     0, WORLD, MPI_STATUS_IGNORE);
		MPI_Irecv(&u[1][0], 1, column, before, 1, WORLD, &requests[0]);
		MPI_Isend(&u[1][n], 1, column, after, 1, WORLD, &requests[1]);
		MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
		SWEEP;
		SWAP;
	}
}

/* { dg-env "RANKS=2 STENCIL_TARGET=" } */
/* Up go one array with its ghosts, the other's ghosts, and eight more pairs of messages. Down come
   both arrays, and eight more pairs that share a corner.  */
/* { dg-final { with-runs {"30 10"} [list [on-cuda RANKS=2]] {ran-on-cuda; copied-bytes {8 * (1020 + 120 + 8 * 60)} {8 * (1800 + 8 * 59)}} } } */
