/* What the parts of libstencil_mpi share. */
#ifndef STENCIL_MPI_GROUP_H
#define STENCIL_MPI_GROUP_H

#include <mpi.h>

#include "stencil_mpi.h"

struct group {
	struct stencil_group public;
	MPI_Comm communicator;
	/* What is posted. A send expects -1 bytes. */
	MPI_Request *requests;
	int *expected;
	/* The first SPARED are sends from before the last wait. */
	int posted, spared;
};

/* groups.c */
struct stencil_group *start_job(void);
void stop_job(void);
struct stencil_group *join_communicator(intptr_t communicator, const char **why);
void abort_job(void);
/* Ends the job unless MPI's thread level lets this thread call it. */
void check_thread(void);
/* Zeroed, or else all ranks end. */
void *allocate_or_abort(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
