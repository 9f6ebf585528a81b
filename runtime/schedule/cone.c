/* Walks the queue backwards. A point is needed if it writes what is demanded, or reads what is
   about to be written; and its own accesses then join the demand.

       host        . . . . . . x . . . . . .       reads one cell
       stage 2     - - - - - - N - - - - - -
       stage 1     - - - - - N N N - - - - -
       stage 0     - - - - N N d N N - - - -       d was done for an earlier read

   What has run is always closed under dependence, so any schedule of the whole queue is still right
   with those points left out.  */
#include "cone.h"

/* The field's subscript that follows axis D; or a negative number if none does. */
static int64_t subscript_along(const struct stencil_field *field, int d)
{
	return has_axis(field->footprint.bounded_axes, d) ? field->footprint.tracks[d].subscript
							  : -1;
}

static int64_t place_of(struct stencil_track track, int64_t subscript)
{
	return divide_down(subscript * track.spacing, track.density);
}

/* The least subscript whose place is PLACE or beyond. */
static int64_t subscript_at(struct stencil_track track, int64_t place)
{
	return -divide_down(-place * track.density, track.spacing);
}

/* Whether an access that leaps across a periodic boundary may begin or end from LOW to HIGH. */
static bool may_leap(const struct stage *stage, const struct stencil_field *field, int d,
		     int64_t low, int64_t high)
{
	return has_axis(field->footprint.seam_axes, d) &&
	       (low < stage->unwrapped.low[d] || high > stage->unwrapped.high[d]);
}

/* The points that reach ELEMENTS of the field NUMBER at OFFSETS. */
static struct stencil_box points_reaching(const struct stage *stage, int64_t number,
					  const struct stencil_offsets *offsets,
					  const struct stencil_box *elements)
{
	const struct stencil_field *field = &stage->nest->fields[number];
	struct stencil_box points = stage->box;

	if (!boxes_meet(elements, &stage->extents[number], field->rank))
		return (struct stencil_box){ 0 };
	for (int d = 0; d < rank_of(stage); d++) {
		int64_t k = subscript_along(field, d);

		if (k < 0)
			continue;

		struct stencil_track track = field->footprint.tracks[d];
		const struct stencil_box *extents = &stage->extents[number];
		int64_t low = place_of(track, max(elements->low[k], extents->low[k])),
			high = place_of(track, min(elements->high[k], extents->high[k]) - 1) + 1;

		if (may_leap(stage, field, d, low, high))
			continue;
		points.low[d] = max(points.low[d], low - offsets[d].high);
		points.high[d] = min(points.high[d], high - offsets[d].low);
	}
	return points;
}

/* The inverse. */
static struct stencil_box elements_reached(const struct stage *stage, int64_t number,
					   const struct stencil_offsets *offsets,
					   const struct stencil_box *points)
{
	const struct stencil_field *field = &stage->nest->fields[number];
	struct stencil_box elements = stage->extents[number];

	for (int d = 0; d < rank_of(stage); d++) {
		int64_t k = subscript_along(field, d);

		if (k < 0 || may_leap(stage, field, d, points->low[d], points->high[d]))
			continue;

		struct stencil_track track = field->footprint.tracks[d];

		elements.low[k] =
			max(elements.low[k], subscript_at(track, points->low[d] + offsets[d].low));
		elements.high[k] = min(elements.high[k],
				       subscript_at(track, points->high[d] + offsets[d].high));
	}
	return elements;
}

void add_demand(struct demand *demand, int64_t rank, const struct stencil_box *box, bool writes)
{
	demand->touched = hull_of(&demand->touched, box, rank);
	if (writes)
		demand->written = hull_of(&demand->written, box, rank);
}

void round_out(const struct stage *stage, struct stencil_box *points)
{
	for (int d = 0; d < rank_of(stage); d++)
		if (stage->whole || !has_axis(stage->nest->parallel_axes, d)) {
			points->low[d] = stage->box.low[d];
			points->high[d] = stage->box.high[d];
		}
}

void demand_points(struct demand *demands, const struct stage *stage,
		   const struct stencil_box *points)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];

		for (int writes = 0; writes < 2 && stage->uses[i].buffer >= 0; writes++) {
			if (!(field->flags & (writes ? STENCIL_WRITTEN : STENCIL_READ)))
				continue;

			struct stencil_box elements =
				stage->whole ? stage->extents[i]
					     : elements_reached(stage, i,
								writes ? field->footprint.writes
								       : field->footprint.reads,
								points);

			add_demand(&demands[stage->uses[i].buffer], field->rank, &elements, writes);
		}
	}
}

static struct stencil_box needed_points(const struct stage *stage, const struct demand *demands)
{
	struct stencil_box need = { 0 };

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];

		for (int writes = 0; writes < 2 && stage->uses[i].buffer >= 0; writes++) {
			const struct demand *demand = &demands[stage->uses[i].buffer];
			const struct stencil_box *elements =
				writes ? &demand->touched : &demand->written;

			if (!(field->flags & (writes ? STENCIL_WRITTEN : STENCIL_READ)) ||
			    !boxes_meet(elements, &stage->extents[i], field->rank))
				continue;
			if (stage->whole)
				return stage->box;

			struct stencil_box points = points_reaching(
				stage, i, writes ? field->footprint.writes : field->footprint.reads,
				elements);

			need = hull_of(&need, &points, rank_of(stage));
		}
	}
	return need;
}

void find_cone(struct batch batch, struct demand *demands, struct stencil_box *needs)
{
	for (const struct stage *stage = batch.end; stage-- > batch.first;) {
		struct stencil_box *need = &needs[stage - batch.first];

		*need = needed_points(stage, demands);
		if (is_empty(need, rank_of(stage)))
			continue;
		if (stage->nest->ordered)
			*need = stage->box;
		round_out(stage, need);
		demand_points(demands, stage, need);
	}
}
