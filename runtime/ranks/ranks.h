/* What the rest of libstencil sees of `distribute` and `halo`. */
#ifndef STENCIL_RANKS_H
#define STENCIL_RANKS_H

#include "device/choose.h"
#include "stencil_mpi.h"

/* job.c. Each is null until a region needs it; JOB also once it has ended. */
extern const struct stencil_transport *transport;
extern struct stencil_group *job;
/* Takes this rank's share of its node. */
void settle_on_node(const struct stencil_group *group);

/* spread.c: false if this process must run BATCH by itself. */
bool run_on_ranks(struct context *context, struct batch batch, const struct device *device);

/* The queue in which a `halo` region's exchanges wait. */
struct halo_queue {
	void (*flush)(struct stencil_frame *frame);
	struct stencil_frame *frame;
	const int64_t *stage_count;
	/* The exchanges that it has room for, or -1 if none may wait. */
	int64_t room;
};

/* halo.c. OLD is what the region's last entry had, or null. ARGS are stencil_own_block's. */
struct halo *open_halo(struct halo *old, const struct stencil_region *region,
		       const stencil_word *args, struct halo_queue queue);
void free_halo(struct halo *halo);
/* Queues the exchange that NEST needs. */
void refresh_ghosts(struct halo *halo, const struct stencil_nest *nest, const stencil_word *args,
		    const struct stencil_binding *binding);
/* overlap.c: runs the queue with its exchanges. */
void run_with_ghosts(struct halo *halo, struct context *context, struct batch batch,
		     const struct device *device);

#endif
