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

/* One direction along one axis. */
struct side {
	int axis;
	bool is_lag;
};

static struct stencil_offsets seen_from(struct side side, const struct stencil_offsets *offsets)
{
	struct stencil_offsets along = offsets[side.axis];

	return side.is_lag ? along : (struct stencil_offsets){ -along.high, -along.low };
}

/* An unbounded footprint meets no other in its group. */
static bool counts(const struct stage *stage, int64_t field, struct side side)
{
	return stage->uses[field].buffer >= 0 &&
	       is_bounded(stage, &stage->nest->fields[field], side.axis);
}

static int64_t least_shift(const struct stage *stage, const struct front *fronts, struct side side)
{
	int64_t shift = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		if (!counts(stage, i, side))
			continue;

		const struct stencil_field *field = &stage->nest->fields[i];
		struct front front = fronts[stage->uses[i].buffer];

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
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		if (!counts(stage, i, side))
			continue;

		const struct stencil_field *field = &stage->nest->fields[i];
		struct front *front = &fronts[stage->uses[i].buffer];

		if (field->flags & STENCIL_READ)
			front->reads = max(front->reads,
					   shift - seen_from(side, field->footprint.reads).low);
		if (field->flags & STENCIL_WRITTEN)
			front->writes = max(front->writes,
					    shift - seen_from(side, field->footprint.writes).low);
	}
}

static void shift_all(struct batch batch, int64_t axes, struct shift *shifts, bool rises)
{
	int count = count_buffers(batch);
	struct front fronts[count];

	memset(shifts, 0, (size_t)(batch.end - batch.first) * sizeof *shifts);
	for (int turn = 0; turn < 2 * RANK; turn++) {
		struct side side = { turn / 2, turn % 2 };
		int64_t shift = 0;

		if (!has_axis(axes, side.axis))
			continue;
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

	for (int d = 0; d < rank_of(stage); d++) {
		bool is_wedge = has_axis(trapezoid->wedge_axes, d);

		box.low[d] = max(box.low[d], trapezoid->base.low[d] +
						     (is_wedge ? -shift->lag[d] : shift->lead[d]));
		box.high[d] =
			min(box.high[d],
			    trapezoid->base.high[d] + (is_wedge ? shift->lead[d] : -shift->lag[d]));
	}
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
