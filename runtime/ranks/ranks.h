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

/* halo.c */
/* Starts the exchange that the bound NEST needs. */
void refresh_ghosts(struct stencil_frame *frame, const struct stencil_nest *nest,
		    const stencil_word *args);
/* Ends it, if there is one. */
void await_ghosts(struct stencil_frame *frame);
/* overlap.c: the same, but it runs the queue's only stage meanwhile if it can. */
void overlap_ghosts(struct stencil_frame *frame);
void free_halo(struct halo *halo);

#endif
