/* Copies of small inputs, so that queued sweeps need not run before those are overwritten. */
#ifndef STENCIL_SNAPSHOTS_H
#define STENCIL_SNAPSHOTS_H

#include "schedule/cone.h"

struct queue;
struct snapshot;

/* Precedes the cone of DEMANDS. Returns the bytes copied. */
int64_t take_snapshots(struct queue *queue, const struct demand *demands);
/* No queued stage may be left. */
void free_snapshots(struct queue *queue);

#endif
