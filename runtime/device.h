/* The places other than the CPU where a process can run a batch. */
#ifndef STENCIL_DEVICE_H
#define STENCIL_DEVICE_H

#include "replicas.h"

/* Its functions run under the replicas' lock. The reasons that they give outlive the call. */
struct device {
	/* Null if it keeps no fields between batches. */
	const struct keeper *keeper;
	/* Why it cannot be had, or null. It may be called many times. */
	const char *(*open)(void);
	/* Why the CPU would be faster for BATCH, or null. May itself be null. */
	const char *(*weigh)(struct stencil_frame *frame, struct batch batch);
	/* Runs stages from the first on, and moves BATCH past them; a last one's state ends in its
	   arguments. The CPU then runs the next, and why is returned. If *FAILED is set, the CPU
	   runs all the rest, from data that must be intact.  */
	const char *(*run)(struct stencil_frame *frame, struct batch *batch, bool *failed);
};

extern const char *const target_names[STENCIL_TARGETS];
extern const struct device cuda_device, csl_device;

/* Ends the program if STENCIL_TARGET names a device that cannot be had. */
void check_demanded_device(void);
/* The region's device, if BATCH should run there; or null. */
const struct device *choose_device(struct stencil_frame *frame, struct batch batch);
/* For a rank that has been told to use the region's device. Null if it has none. */
const struct device *device_if_present(struct stencil_frame *frame);
/* DEVICE may be null. */
void run_here(struct stencil_frame *frame, struct batch batch, const struct device *device);

#endif
