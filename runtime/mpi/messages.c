/* The transport, in standard MPI calls. Only the fields' cells go from point to point. */
#include "group.h"

#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* A rank that has had no order for this long sleeps between looks, and leaves its core to rank 0.
 */
#define EAGER_SECONDS 0.005
#define NAP_NANOSECONDS 500000

static MPI_Comm communicator_of(const struct stencil_group *group)
{
	check_thread();
	return ((const struct group *)group)->communicator;
}

static void post(struct stencil_group *public, bool sends, int peer, char *message, int bytes)
{
	struct group *group = (struct group *)public;
	MPI_Request *request = &group->requests[group->posted];

	check_thread();
	group->expected[group->posted++] = sends ? -1 : bytes;
	if (sends)
		MPI_Isend(message, bytes, MPI_BYTE, peer, 0, group->communicator, request);
	else
		MPI_Irecv(message, bytes, MPI_BYTE, peer, 0, group->communicator, request);
}

static bool wait_for_all(struct stencil_group *public, bool spares_sends)
{
	struct group *group = (struct group *)public;
	bool as_expected = true;
	int spared = 0;

	check_thread();
	MPI_Comm_set_errhandler(group->communicator, MPI_ERRORS_RETURN);
	for (int i = 0; i < group->posted && as_expected; i++) {
		if (spares_sends && i >= group->spared && group->expected[i] < 0) {
			group->requests[spared] = group->requests[i];
			group->expected[spared++] = -1;
			continue;
		}

		MPI_Status status;
		int bytes = -1, error = MPI_Wait(&group->requests[i], &status), kind = MPI_SUCCESS;

		if (error != MPI_SUCCESS)
			MPI_Error_class(error, &kind);
		if (kind != MPI_SUCCESS && kind != MPI_ERR_TRUNCATE) {
			MPI_Comm_set_errhandler(group->communicator, MPI_ERRORS_ARE_FATAL);
			MPI_Comm_call_errhandler(group->communicator, error);
		}
		if (kind == MPI_SUCCESS && group->expected[i] >= 0)
			MPI_Get_count(&status, MPI_BYTE, &bytes);
		as_expected = bytes == group->expected[i];
	}
	MPI_Comm_set_errhandler(group->communicator, MPI_ERRORS_ARE_FATAL);
	group->posted = group->spared = spared;
	return as_expected;
}

static void maximum(struct stencil_group *group, int64_t *values, int count)
{
	MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_MAX, communicator_of(group));
}

static void doze_until(MPI_Request request)
{
	double since = MPI_Wtime();

	for (int done; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done;)
		if (MPI_Wtime() - since < EAGER_SECONDS)
			sched_yield();
		else
			nanosleep(&(struct timespec){ 0, NAP_NANOSECONDS }, NULL);
}

static stencil_word *deal(struct stencil_group *group, const stencil_word *all, const int *counts,
			  int *count)
{
	int *starts = allocate_or_abort((size_t)group->size, sizeof *starts);
	MPI_Request request;

	MPI_Iscatter(counts, 1, MPI_INT, count, 1, MPI_INT, 0, communicator_of(group), &request);
	doze_until(request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);

	stencil_word *mine = allocate_or_abort((size_t)*count, sizeof *mine);

	for (int rank = 1; rank < group->size && counts; rank++)
		starts[rank] = starts[rank - 1] + counts[rank - 1];
	MPI_Scatterv(all, counts, starts, MPI_INT64_T, mine, *count, MPI_INT64_T, 0,
		     communicator_of(group));
	free(starts);
	return mine;
}

static void collect(struct stencil_group *group, const stencil_word *mine, int count,
		    stencil_word *all)
{
	MPI_Gather(mine, count, MPI_INT64_T, all, count, MPI_INT64_T, 0, communicator_of(group));
}

void stencil_mpi_register(struct stencil_region *region)
{
	static const struct stencil_transport transport = {
		STENCIL_ABI, start_job, stop_job, join_communicator, abort_job, post, wait_for_all,
		maximum,     deal,	collect
	};

	stencil_attach(&transport, region);
}
