/* The places other than the CPU where a process can run a batch. */
#ifndef STENCIL_DEVICE_H
#define STENCIL_DEVICE_H

#include "replicas.h"

/* Its functions run under the replicas' lock. The reasons that they give outlive the call. */
struct device {
	/* Null if it keeps no fields between batches. */
	const struct memory_space *space;
	/* Why it cannot be had, or null. It may be called many times. */
	const char *(*open)(void);
	/* Why the CPU would be faster for BATCH, or null. May itself be null. */
	const char *(*weigh)(struct context *context, struct batch batch);
	/* Runs stages from the first on, and moves BATCH past them; a last one's state ends in its
	   arguments. The CPU then runs the next, and why is returned. If *FAILED is set, the CPU
	   runs all the rest, from data that must be intact.  */
	const char *(*run)(struct context *context, struct batch *batch, bool *failed);
};

#endif
