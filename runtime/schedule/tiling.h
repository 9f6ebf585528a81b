/* The cost model. */
#ifndef STENCIL_TILING_H
#define STENCIL_TILING_H

#include "base/machine.h"
#include "group.h"
#include "shifts.h"

/* What a plan depends on, besides its stages. */
struct planner {
	const struct machine *machine;
	const struct tuning *tuning;
	int threads;
};

/* How one group is cut. */
struct tiling {
	/* The parts into which threads divide each axis, and their product. */
	int64_t parts[RANK];
	int threads;
	/* These have wedges between the parts, and one that joins the two ends. */
	int64_t split_axes;
	/* The most stages in a band, and a block's size; or STENCIL_FAR. */
	int64_t depth, block[RANK];
	/* In a pipeline, or with tapes: the layers of the outermost axis in a tile. Else zero. */
	int64_t slab;
	bool has_tapes;
	/* A block's first step finds the fields cold; or all its steps do. */
	bool begins_cold, stays_cold;
	/* One stage runs alone, over fields that no cache holds. */
	bool streams;
};

/* What the model needs to know of a group. */
struct problem {
	const struct group *group;
	int64_t extent[RANK];
	/* The widest shifts, if it were one band. */
	struct shift shift;
	/* The most layers of the outermost axis that one stage reads of a buffer. */
	int64_t window;
	int64_t stages, steps, cell_bytes, work;
};

/* SHIFTS has room for each stage's. */
struct problem measure_problem(const struct group *group, struct shift *shifts);
struct tiling choose_tiling(const struct problem *problem, const struct planner *planner);
/* Whether one more step would be more than a time tile holds. */
bool fills_tile(const struct problem *problem, const struct planner *planner);
/* Whether BATCH is so small that its stages are best run in turn, with no plan. It is quick. */
bool is_trivial(struct batch batch, const struct planner *planner);
/* Whether time tiles could save BATCH any traffic. It is quick too. */
bool outgrows_caches(struct batch batch, const struct planner *planner);

/* pipeline.c */
/* The group that the CPU runs next: a pipeline, where that gains. */
struct group choose_group(struct batch rest, const struct planner *planner);
/* Passes over the groups that end within the first step of REST. */
struct group first_repeating_group(struct batch rest, const struct planner *planner);
struct tiling choose_pipeline(const struct problem *problem, const struct planner *planner);

/* tapes.c: for a STAGE that runs alone. It has one thread, and no tapes, unless those gain. */
struct tiling choose_tapes(const struct stage *stage, const struct planner *planner);
int64_t points_in_layers(const struct stage *stage, int64_t layers);

/* split.c: sets the PARTS that suit at most THREADS, and returns their product. */
int choose_split(const struct problem *problem, const struct machine *machine, int threads,
		 int64_t *parts);

#endif
