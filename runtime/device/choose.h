/* Chooses between a region's device and the CPU, and takes over where a device stops. */
#ifndef STENCIL_CHOOSE_H
#define STENCIL_CHOOSE_H

#include "coherence/device.h"

/* Ends the program if STENCIL_TARGET names a device that cannot be had. */
void check_demanded_device(void);
/* The region's device, if BATCH should run there; or null. */
const struct device *choose_device(struct context *context, struct batch batch);
/* The region has a device, but the CPU did that WORK. */
void note_cpu_time(struct stencil_record *record, int64_t work, int64_t nanoseconds);
/* For a rank that has been told to use the region's device. Null if it has none. */
const struct device *device_if_present(struct context *context);
/* DEVICE may be null. */
void run_here(struct context *context, struct batch batch, const struct device *device);

#endif
