/* A program that was built for another MPI is told so. This one only claims to be. */
#include "two_grids.h"

#include <mpi.h>
#include <string.h>

int MPI_Get_library_version(char *version, int *length)
{
	*length = (int)strlen(strcpy(version, "Open MPI and MPICH"));
	return MPI_SUCCESS;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil distribute
	SWEEP(b, a);
}

/* { dg-env RANKS=2 } */
/* { dg-final { fails-with {uses another MPI than libstencil_mpi} } } */
