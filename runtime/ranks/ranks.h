/* What the rest of libstencil sees of `distribute` and `halo`. */
#ifndef STENCIL_RANKS_H
#define STENCIL_RANKS_H

#include "../device.h"
#include "stencil_mpi.h"

/* job.c. Each is null until a region needs it; JOB also once it has ended. */
extern const struct stencil_transport *transport;
extern struct stencil_group *job;
/* Takes this rank's share of its node. */
void settle_on_node(const struct stencil_group *group);

/* spread.c: false if this process must run BATCH by itself. */
bool run_on_ranks(struct stencil_frame *frame, struct batch batch, const struct device *device);

/* halo.c: queues the exchange that the bound NEST needs. */
void refresh_ghosts(struct stencil_frame *frame, const struct stencil_nest *nest,
		    const stencil_word *args);
/* overlap.c: runs the queue with its exchanges. */
void run_with_ghosts(struct stencil_frame *frame, struct batch batch, const struct device *device);
void free_halo(struct halo *halo);

#endif
