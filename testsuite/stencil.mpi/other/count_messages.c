/* Counts a rank's point-to-point sends through MPI's profiling interface. */
#include <mpi.h>
#include <stdio.h>

static long messages, bytes;

int MPI_Isend(const void *data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
	      MPI_Request *request)
{
	int size;

	MPI_Type_size(type, &size);
	messages++;
	bytes += (long)count * size;
	return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

int MPI_Finalize(void)
{
	fprintf(stderr, "sent %ld messages of %ld bytes\n", messages, bytes);
	return PMPI_Finalize();
}
