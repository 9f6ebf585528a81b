/* A model of the traffic to memory. Each thread has a cache of its own, first in first out, of
   pieces of rows. A piece that another thread has touched since is gone.  */
#ifndef MODEL_TRAFFIC_H
#define MODEL_TRAFFIC_H

#include "schedule/stage.h"

/* In bytes: what missed the caches, and what would if each stage moved its fields once. */
struct traffic {
	double moved, untiled;
};

/* They begin empty, and each holds BYTES. */
struct caches *open_caches(struct batch batch, int threads, int64_t bytes);
/* BLOCK is a stage of the batch, with a part of its box. */
void touch_block(struct caches *caches, int thread, const struct stage *block);
/* Adds to TRAFFIC. */
void close_caches(struct caches *caches, struct traffic *traffic);

#endif
