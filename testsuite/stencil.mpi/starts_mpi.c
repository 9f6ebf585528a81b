/* A program that starts MPI itself is told to use `halo`. */
#include "two_grids.h"

#include <mpi.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	MPI_Init(NULL, NULL);
#pragma stencil distribute
	SWEEP(b, a);
	MPI_Finalize();
}

/* { dg-env RANKS=2 } */
/* { dg-final { fails-with {starts MPI itself; use 'halo} } } */
