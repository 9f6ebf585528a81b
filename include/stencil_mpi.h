/* What libstencil_mpi lends to libstencil, which has no MPI of its own. The two are built together.
 */
#ifndef STENCIL_MPI_H
#define STENCIL_MPI_H

#include <stdbool.h>

#include "stencil_runtime.h"

/* The ranks of a private communicator. */
struct stencil_group {
	int rank, size;
	/* This rank's place among those of its node, and its share of that node's cores. */
	int rank_on_node, cores;
	/* Of a Cartesian one. */
	int axes, ranks[STENCIL_MAX_RANK], periodic[STENCIL_MAX_RANK], at[STENCIL_MAX_RANK];
};

/* A failure of MPI ends all ranks. */
struct stencil_transport {
	/* STENCIL_ABI. It stays the first member. */
	int64_t abi;
	/* Starts MPI. Null if the program has done that. */
	struct stencil_group *(*start)(void);
	void (*stop)(void);
	/* The group of the program's MPI_Comm; or null, and why. It is collective at first. */
	struct stencil_group *(*join)(intptr_t communicator, const char **why);
	/* Returns only if MPI is not running. */
	void (*abort)(void);

	void (*post)(struct stencil_group *group, bool sends, int peer, char *message, int bytes);
	/* For all that is posted; with SPARES_SENDS, but for the sends since the last wait. False
	   if a message was not of the size that its receiver posted.  */
	bool (*wait)(struct stencil_group *group, bool spares_sends);

	/* These are collective. */
	void (*maximum)(struct stencil_group *group, int64_t *values, int count);
	/* Rank 0 gives COUNTS[R] of ALL to rank R. The others sleep until then. Each frees its
	 * words. */
	stencil_word *(*deal)(struct stencil_group *group, const stencil_word *all,
			      const int *counts, int *count);
	/* Rank 0 gets each rank's COUNT words in ALL. */
	void (*collect)(struct stencil_group *group, const stencil_word *mine, int count,
			stencil_word *all);
};

/* Registers a region. Under `distribute`, only rank 0 returns from the first call. */
STENCIL_API void stencil_attach(const struct stencil_transport *transport,
				struct stencil_region *region);

#endif
