/* Puts fused nests in place of their members. The members have passed all their own checks by now,
   and they run after all wherever a fused nest may not.  */
#ifndef STENCIL_FUSIONS_H
#define STENCIL_FUSIONS_H

#include "coherence/context.h"

/* Holds the stages that fuse_batch returns, until the next call. All zeros is an empty one. */
struct fuser {
	char *memory;
	int64_t capacity;
	/* Some fused nest has run. */
	bool has_fused;
};

struct fusion_request {
	/* For the bind routines. */
	struct stencil_frame *frame;
	const struct context *context;
	struct batch batch;
	bool on_device;
	/* The region is ending, so its `temp` arrays are no longer wanted. */
	bool is_last;
};

struct batch fuse_batch(struct fuser *fuser, const struct fusion_request *request);

#endif
