/* Runs just the part of the queue that something waits for, and leaves the rest to its time tiles.
   Cones cost more for each point than tiles do, so they have a budget.  */
#ifndef STENCIL_CONES_H
#define STENCIL_CONES_H

#include "base/locate.h"
#include "schedule/cone.h"

enum {
	/* A stage is thin if a step has this many times its work. */
	THIN = 16,
	/* In operations: the fences of one turn of a host loop. */
	TURN_COST = 800,
};

/* One region's. All zeros is a new one. */
struct cones {
	/* Since the queue last ran, in operations. */
	int64_t spent;
	/* The step, plus one, at which the queue was last judged; and what was found. */
	int64_t judged_step;
	bool may_run;
	/* The runs of the queue that must pass before the next cone; and the next such pause. */
	int64_t pause, penalty;
	/* On a device: the turns of fenced host loops since the last submission. */
	int64_t idle_turns;
	/* All that the nest now running as written touches has been waited for. */
	bool is_ready;
	/* The queue's work when it was last compared with the caches, or zero; and the answer. */
	int64_t measured_work;
	bool outgrows_caches;
	/* The stages in each of the queue's steps, once several have had no thin obstacle; or zero.
	 */
	int64_t clear_length;
};

/* Whether the queue will run on this CPU, over grids that outgrow its caches. */
bool may_gain_by_tiles(struct stencil_frame *frame);
/* Whether cones are likely to gain, rather than running the whole queue. */
bool may_run_cones(struct stencil_frame *frame);
/* Whether most of the budget is left. */
bool has_spare_budget(const struct stencil_frame *frame);
/* False if the budget does not cover OPERATIONS more on the calling thread. */
bool charge_cones(struct stencil_frame *frame, int64_t operations);
/* These are false, having run nothing, if the whole queue had better run. */
bool run_cone_of_bytes(struct stencil_frame *frame, const struct strided *bytes, bool writes);
/* The same, among the first COUNT stages only. */
bool run_cone_before(struct stencil_frame *frame, int64_t count, const struct strided *bytes,
		     bool writes);
/* The same, for a BOX of an operand's elements. */
bool run_cone_of_elements(struct stencil_frame *frame, int64_t count, int32_t buffer,
			  const struct stencil_box *box, bool writes);
/* Runs what POINTS of the queued stage NUMBER depend on, but not those; and charges for them.
   Stages that are finished leave the queue.  */
bool run_cone_below(struct stencil_frame *frame, int64_t number, const struct stencil_box *points);
/* Runs those of STAGE's POINTS that are not done, with these ARGS, once all below them has run. */
void run_points(struct stencil_frame *frame, struct stage *stage, const struct stencil_box *points,
		stencil_word *args);
/* The queue is about to run. */
void close_cones(struct stencil_frame *frame);

/* thin.c. All are false if the whole queue had better run. */
/* Finishes the thin stages that would keep the others out of one tile. */
bool run_obstacles(struct stencil_frame *frame);
/* Finishes those that use SPAN and lie far apart in a grid, whose cones would hold all between. */
bool run_scattered(struct stencil_frame *frame, struct span span);
/* Finishes STAGE, if it is thin. */
bool finish_if_thin(struct stencil_frame *frame, const struct stage *stage);

#endif
