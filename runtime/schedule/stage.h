/* What the planner is given. Nothing in this folder has a side effect, or reads a setting. */
#ifndef STENCIL_STAGE_H
#define STENCIL_STAGE_H

#include "base/boxes.h"

/* The stage reads a copy of its own. */
enum { SNAPSHOT = -2 };

/* The buffer behind one field of a stage. Distinct buffers share no memory that is written. */
struct use {
	/* Numbered from zero within the queue; or -1 if the field is private or untouched; or
	   SNAPSHOT.  */
	int32_t buffer;
	/* From cell to cell along a row; or zero if it has fewer dimensions than the grid. */
	int32_t cell_bytes;
};

static inline struct use use_of(int32_t buffer, const struct stencil_nest *nest,
				const struct stencil_field *field, const struct stencil_view *view)
{
	const struct stencil_footprint *footprint = &field->footprint;
	int64_t rank = nest->phase->rank, bytes = view->stride[field->rank - 1];

	if (field->rank < rank && footprint->bounded_axes + 1 != INT64_C(1) << rank)
		bytes = 0;
	for (int d = 0; d < rank; d++)
		if (footprint->tracks[d].spacing > 1)
			bytes /= footprint->tracks[d].spacing;

	return (struct use){ buffer, (int32_t)min(max(bytes, -bytes), INT32_MAX) };
}

/* One run of a nest. */
struct stage {
	const struct stencil_region *region;
	const struct stencil_nest *nest;
	stencil_kernel *kernel;
	stencil_word *args;
	/* If the nest was laid on another grid at run time: the way back to its own. Else null. */
	const struct chart *chart;
	/* By field. The extents are the boxes of its views; only a queued stage has them. */
	const struct use *uses;
	const struct stencil_box *extents;
	/* As in its binding. */
	struct stencil_box box, unwrapped;
	int64_t extra_costs;
	/* Its points that have run ahead of the others. */
	struct boxes done;
	int64_t step;
	/* It must not be cut. */
	bool whole;
	/* Null, unless the clock may choose another kernel. */
	struct trial *trial;
};

/* Stages in the program's order. */
struct batch {
	const struct stage *first, *end;
};

static inline int rank_of(const struct stage *stage)
{
	return (int)stage->nest->phase->rank;
}

/* Whether FIELD's offsets hold along axis D. A stage that is one point thick there has all the
   field's elements at its own place, as a border has its history.  */
static inline bool is_bounded(const struct stage *stage, const struct stencil_field *field, int d)
{
	return has_axis(field->footprint.bounded_axes, d) ||
	       stage->box.high[d] - stage->box.low[d] == 1;
}

/* Whether the user has given a size of its tiles in space; and any size. */
static inline bool has_own_sizes(const struct stencil_phase *phase)
{
	for (int d = 0; d < phase->rank; d++)
		if (phase->tile[d])
			return true;
	return false;
}

static inline bool is_forced(const struct stencil_phase *phase)
{
	return phase->tile_steps || has_own_sizes(phase);
}

/* Whether it has a sum that the user lets us reorder. The clock must then decide nothing. */
static inline bool reorders_sums(const struct stencil_nest *nest)
{
	for (int64_t i = 0; i < nest->result_count; i++)
		if (nest->results[i].approximate)
			return true;
	return false;
}

static inline int64_t steps_in(struct batch batch)
{
	return batch.end[-1].step - batch.first->step + 1;
}

/* For an estimate of work: how many of NEST's points BOX has along axis D. */
static inline int64_t points_along(const struct stencil_nest *nest, const struct stencil_box *box,
				   int d)
{
	return min(max(box->high[d] - box->low[d], 0), has_axis(nest->gap_axes, d) ? 1 : INT64_MAX);
}

/* In scalar operations. */
static inline int64_t work_of(const struct stage *stage)
{
	/* What it costs to begin a row, and what vector code does in the time of one operation. */
	enum { ROW_WORK = 10, VECTOR_GAIN = 6 };

	int last = rank_of(stage) - 1;
	int64_t work = capped_product(points_along(stage->nest, &stage->box, last),
				      capped_product(stage->nest->cost, 1 + stage->extra_costs));

	work = (stage->nest->lane_bytes ? work / VECTOR_GAIN : work) + ROW_WORK;
	for (int d = 0; d < last; d++)
		work = capped_product(work, points_along(stage->nest, &stage->box, d));
	return work;
}

/* Whether it does anything but compute its results. */
static inline bool has_effects(const struct stage *stage)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++)
		if (stage->uses[i].buffer >= 0 && stage->nest->fields[i].flags & STENCIL_WRITTEN)
			return true;
	return stage->nest->keeps_exceptions;
}

/* One more than the greatest buffer that BATCH uses; at least one. */
static inline int count_buffers(struct batch batch)
{
	int64_t count = 1;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			count = max(count, stage->uses[i].buffer + 1);
	return (int)count;
}

#endif
