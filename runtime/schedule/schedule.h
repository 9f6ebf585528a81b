/* A schedule is a value: tiles, and the order that they need.

   A batch falls into groups, and a group into bands of successive stages. Threads divide a band's
   grid along its split axes. On each of them a tile is a trapezoid or a wedge, so K split axes give
   each thread 2^K tiles. One thread runs a tile, block by block, and in each block all the band's
   stages.  */
#ifndef STENCIL_SCHEDULE_H
#define STENCIL_SCHEDULE_H

#include <stdio.h>

#include "tiling.h"

struct band {
	/* Its stages, counted from the first of the batch; and its tiles. */
	int64_t first, end, first_tile, end_tile;
	struct tiling tiling;
	/* What the threads divide. Beyond it lies the wedge that joins the two ends. */
	struct stencil_box interior;
	int64_t periodic_axes;
	/* The words of all its stages' accumulators. */
	int64_t state_words;
};

/* A stage's place in its band. */
struct placement {
	/* Of its accumulators, in words from those of the tile. */
	int64_t state;
	/* As in a stencil_tile. */
	int64_t cold;
	bool creeps;
};

struct tile {
	int32_t band;
	/* The thread that has had the same part of the grid; and that thread's next tile, or -1. */
	int32_t owner, next;
	int32_t wedge_axes;
	/* Its place among its band's slabs, if it has those. They share their accumulators. */
	int32_t slab;
	/* It runs no point, but plays the tape that its owner's last tile has written. */
	bool plays;
	/* In the schedule's list. Each is an earlier tile. */
	int32_t first_predecessor, predecessor_count;
	/* Of its accumulators, in words from the first tile's. */
	int64_t state;
};

struct schedule {
	int threads;
	/* By stage. */
	struct shift *shifts;
	struct placement *placements;
	struct band *bands;
	struct tile *tiles;
	int32_t *predecessors;
	/* By thread, or -1. */
	int32_t *first_tiles;
	int64_t band_count, tile_count, predecessor_count, state_words;
	/* Of each thread's tape. */
	int64_t tape_bytes;
	/* For the report: the most steps in a band, and the bands on a periodic grid. */
	int64_t tile_steps, periodic_bands;
};

/* False, with nothing to free, if there is no memory. It holds no pointer to BATCH. */
bool plan_schedule(struct schedule *schedule, struct batch batch, const struct planner *planner);
void free_schedule(struct schedule *schedule);
/* The place of OWNER's tiles among BAND's parts of axis D. */
int64_t part_of(const struct band *band, int owner, int d);

/* The places that a tape of BAND needs. */
int64_t tape_capacity(const struct band *band, const struct stage *stages);

/* prefetch.c: fills in the placements of BAND, which has its shifts. */
void plan_prefetches(struct schedule *schedule, const struct stage *stages,
		     const struct band *band);

/* walk.c: gives VISIT each stage's part of each block of TILE, in the order in which they run. */
typedef void block_visitor(void *context, int64_t stage, const struct stencil_tile *block);
/* The same for one block of stage NUMBER. Both leave out the points that are done. */
void walk_block(const struct stage *stages, int64_t number, const struct stencil_tile *block,
		block_visitor *visit, void *context);
void walk_tile(const struct schedule *schedule, const struct stage *stages, const struct tile *tile,
	       block_visitor *visit, void *context);

/* print.c */
void print_schedule(FILE *out, const struct schedule *schedule, const struct stage *stages);

#endif
