/* Run-time dependence analysis, after Reguly, Mudalige and Giles, "Loop Tiling in Large-Scale
   Stencil Codes at Run-time with OPS".

       v[i] = u[i-1] + u[i+1]        lag 0
       w[i] = v[i-2] + v[i+2]        lag 2: a tile that ends at N has V only below N
       u[i] = w[i]                   lag 2

   If point X of an earlier stage and point Y of a later one touch one element, X - Y is at most the
   later footprint's high offset minus the earlier one's low. The later stage lags by that much
   more. The lead is the mirror image. A running extreme for each buffer makes this linear.  */
#include "shifts.h"

#include <string.h>

/* The greatest shift minus trailing offset, among the stages that have read or written a buffer. */
struct front {
	int64_t reads, writes;
};

/* One direction along one axis. Each half of the axis has its own fronts, so that the shifts of two
   opposite borders do not add up.  */
struct side {
	int axis;
	bool is_lag, has_halves;
	int64_t middle;
};

static struct stencil_offsets seen_from(struct side side, const struct stencil_offsets *offsets)
{
	struct stencil_offsets along = offsets[side.axis];

	return side.is_lag ? along : (struct stencil_offsets){ -along.high, -along.low };
}

/* Whether the field may touch HALF. An unbounded footprint meets no other in its group. */
static bool counts(const struct stage *stage, int64_t number, struct side side, int half)
{
	const struct stencil_field *field = &stage->nest->fields[number];
	const struct stencil_footprint *footprint = &field->footprint;
	int d = side.axis;

	if (stage->uses[number].buffer < 0 ||
	    !(is_bounded(stage, field, d) || has_axis(footprint->last_axes, d)))
		return false;
	if (!side.has_halves || stage->box.low[d] >= stage->box.high[d])
		return true;
	return half ? stage->box.high[d] +
				       max(footprint->reads[d].high, footprint->writes[d].high) >
			       side.middle
		    : stage->box.low[d] + min(footprint->reads[d].low, footprint->writes[d].low) <
			       side.middle;
}

static int64_t least_shift(const struct stage *stage, const struct front *fronts, struct side side)
{
	int64_t shift = 0;

	for (int64_t i = 0; i < 2 * stage->nest->field_count; i++) {
		if (!counts(stage, i / 2, side, (int)(i % 2)))
			continue;

		const struct stencil_field *field = &stage->nest->fields[i / 2];
		struct front front = fronts[2 * (int64_t)stage->uses[i / 2].buffer + i % 2];

		if (field->flags & STENCIL_READ)
			shift = max(shift,
				    front.writes + seen_from(side, field->footprint.reads).high);
		if (field->flags & STENCIL_WRITTEN)
			shift = max(shift, max(front.reads, front.writes) +
						   seen_from(side, field->footprint.writes).high);
	}
	return shift;
}

static void advance(const struct stage *stage, struct front *fronts, struct side side,
		    int64_t shift)
{
	for (int64_t i = 0; i < 2 * stage->nest->field_count; i++) {
		if (!counts(stage, i / 2, side, (int)(i % 2)))
			continue;

		const struct stencil_field *field = &stage->nest->fields[i / 2];
		struct front *front = &fronts[2 * (int64_t)stage->uses[i / 2].buffer + i % 2];

		if (field->flags & STENCIL_READ)
			front->reads = max(front->reads,
					   shift - seen_from(side, field->footprint.reads).low);
		if (field->flags & STENCIL_WRITTEN)
			front->writes = max(front->writes,
					    shift - seen_from(side, field->footprint.writes).low);
	}
}

static int64_t middle_of(struct batch batch, int d)
{
	int64_t low = batch.first->box.low[d], high = batch.first->box.high[d];

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		low = min(low, stage->box.low[d]);
		high = max(high, stage->box.high[d]);
	}
	return low / 2 + high / 2;
}

static void shift_all(struct batch batch, int64_t axes, struct shift *shifts, bool rises)
{
	int count = 2 * count_buffers(batch);
	struct front fronts[count];

	memset(shifts, 0, (size_t)(batch.end - batch.first) * sizeof *shifts);
	for (int turn = 0; turn < 2 * RANK && batch.first < batch.end; turn++) {
		if (!has_axis(axes, turn / 2))
			continue;

		struct side side = { turn / 2, turn % 2, !rises, middle_of(batch, turn / 2) };
		int64_t shift = 0;

		for (int i = 0; i < count; i++)
			fronts[i] = (struct front){ -STENCIL_FAR, -STENCIL_FAR };
		for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
			struct shift *own = &shifts[stage - batch.first];

			shift = max(least_shift(stage, fronts, side), rises ? shift : 0);
			advance(stage, fronts, side, shift);
			(side.is_lag ? own->lag : own->lead)[side.axis] = shift;
		}
	}
}

void find_shifts(struct batch batch, int64_t axes, struct shift *shifts)
{
	shift_all(batch, axes, shifts, false);
}

void find_rising_shifts(struct batch batch, int64_t axes, struct shift *shifts)
{
	shift_all(batch, axes, shifts, true);
}

struct shift widest_shift(const struct shift *shifts, int64_t count)
{
	struct shift widest = { 0 };

	for (int64_t i = 0; i < count; i++)
		for (int d = 0; d < RANK; d++) {
			widest.lag[d] = max(widest.lag[d], shifts[i].lag[d]);
			widest.lead[d] = max(widest.lead[d], shifts[i].lead[d]);
		}
	return widest;
}

struct stencil_box slice_of(const struct trapezoid *trapezoid, const struct stage *stage,
			    const struct shift *shift)
{
	struct stencil_box box = stage->box;

	for (int d = 0; d < rank_of(stage); d++)
		slice_along(&box, d, trapezoid, stage, shift);
	return box;
}

struct trapezoid all_of_space(void)
{
	struct trapezoid all = { 0 };

	for (int d = 0; d < RANK; d++) {
		all.base.low[d] = -STENCIL_FAR;
		all.base.high[d] = STENCIL_FAR;
	}
	return all;
}
