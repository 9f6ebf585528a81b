/* Puts a nest over a row, a face or one variable's plane on the grid of the array that it writes.

       for (j...) u[k * n + j] += f(v[k * n + j + 1]);       lies at (k, j), and reads [0][1]

   A field that lies far from it on one of the new axes, as a periodic ghost's source does, makes a
   seam there.  */
#include "regrid.h"

/* A field further off than this leaps. */
enum { REACH = 8 };

/* Whether each of the nest's axes follows a subscript of FIELD, in their order. */
static bool can_anchor(const struct stencil_field *field, int64_t rank)
{
	const struct stencil_track *tracks = field->footprint.tracks;

	for (int d = 0; d < rank; d++)
		if (!has_axis(field->footprint.bounded_axes, d) || tracks[d].spacing != 1 ||
		    tracks[d].density != 1 || (d && tracks[d].subscript <= tracks[d - 1].subscript))
			return false;
	return true;
}

/* As a window into a grid is, whose nest counts from the window's corner. */
static bool is_far_off(const struct stencil_field *field)
{
	for (int d = 0; d < field->rank; d++)
		if (field->footprint.writes[d].low > REACH ||
		    field->footprint.writes[d].high < -REACH)
			return true;
	return false;
}

int64_t find_anchor(const struct grid *grid, const struct stencil_nest *nest,
		    const struct stencil_field *fields, const struct stencil_binding *binding)
{
	int64_t rank = nest->phase->rank, first = 0;

	while (first < nest->field_count &&
	       (fields[first].rank != grid->rank || !(fields[first].flags & STENCIL_WRITTEN)))
		first++;
	if (first == nest->field_count || (rank == grid->rank && !is_far_off(&fields[first])) ||
	    nest->seam_axes || nest->ordered || nest->has_fences ||
	    binding->verdict != STENCIL_TILE || !can_anchor(&fields[first], rank) ||
	    is_empty(&binding->views[first].box, grid->rank))
		return -1;
	return first;
}

static struct stencil_offsets moved(struct stencil_offsets offsets, int64_t by)
{
	return (struct stencil_offsets){ offsets.low - by, offsets.high - by };
}

/* On axis D the nest lies at one PLACE, so the field's box is its footprint. */
static void pin(struct stencil_footprint *footprint, const struct stencil_box *box, int d,
		int64_t place, struct stencil_box *unwrapped)
{
	struct stencil_offsets offsets = { box->low[d] - place, box->high[d] - 1 - place };

	if (offsets.high - offsets.low > 2 * (int64_t)REACH)
		return;
	footprint->bounded_axes |= INT64_C(1) << d;
	footprint->tracks[d] = (struct stencil_track){ d, 1, 1 };
	if (offsets.low <= REACH && offsets.high >= -REACH) {
		footprint->reads[d] = footprint->writes[d] = offsets;
		return;
	}
	footprint->seam_axes |= INT64_C(1) << d;
	unwrapped->low[d] = max(unwrapped->low[d], min(place, box->high[d] - 1) + 1);
	unwrapped->high[d] = min(unwrapped->high[d], max(place, box->low[d]));
}

static void lift_field(struct derived_nest *draft, int64_t number, int64_t pinned,
		       struct stencil_binding *binding)
{
	const struct chart *chart = &draft->chart;
	struct stencil_field *field = &draft->fields[number];
	struct stencil_footprint own = field->footprint, *footprint = &field->footprint;
	const struct stencil_box *box = &binding->views[number].box;
	int64_t followed = 0;

	*footprint = (struct stencil_footprint){ 0 };
	for (int k = 0; k < chart->source->phase->rank; k++) {
		int64_t d = chart->axis[k];

		if (!has_axis(own.bounded_axes, k))
			continue;
		footprint->bounded_axes |= INT64_C(1) << d;
		footprint->tracks[d] = own.tracks[k];
		footprint->reads[d] = moved(own.reads[k], chart->origin[k]);
		footprint->writes[d] = moved(own.writes[k], chart->origin[k]);
		followed |= INT64_C(1) << own.tracks[k].subscript;
	}
	for (int d = 0; d < field->rank && field->rank == draft->phase.rank; d++)
		if (has_axis(pinned & ~followed, d) && !(field->flags & STENCIL_PRIVATE) &&
		    !is_empty(box, field->rank))
			pin(footprint, box, d, binding->box.low[d], &binding->unwrapped);
	draft->nest.seam_axes |= footprint->seam_axes;
}

void lift_nest(struct derived_nest *draft, int64_t anchor, struct stencil_binding *binding)
{
	const struct stencil_footprint *footprint = &draft->fields[anchor].footprint;
	const struct stencil_nest *source = draft->chart.source;
	struct stencil_box own = binding->box;
	int64_t rank = draft->fields[anchor].rank, pinned = (INT64_C(1) << rank) - 1, parallel = 0,
		gaps = 0;

	draft->phase = (struct stencil_phase){ rank, .repeats = source->phase->repeats,
					       .tile_steps = source->phase->tile_steps };
	for (int d = 0; d < rank; d++) {
		binding->box.low[d] = binding->views[anchor].box.low[d];
		binding->box.high[d] = binding->box.low[d] + 1;
		binding->unwrapped.low[d] = -STENCIL_FAR;
		binding->unwrapped.high[d] = STENCIL_FAR;
	}
	for (int k = 0; k < source->phase->rank; k++) {
		int64_t d = draft->chart.axis[k] = footprint->tracks[k].subscript,
			origin = draft->chart.origin[k] = footprint->writes[k].low;

		binding->box.low[d] = own.low[k] + origin;
		binding->box.high[d] = own.high[k] + origin;
		draft->phase.tile[d] = source->phase->tile[k];
		pinned &= ~(INT64_C(1) << d);
		parallel |= (int64_t)has_axis(source->parallel_axes, k) << d;
		gaps |= (int64_t)has_axis(source->gap_axes, k) << d;
	}
	draft->phase.free_axes = draft->nest.parallel_axes = parallel | pinned;
	draft->nest.gap_axes = gaps;
	for (int64_t i = 0; i < source->field_count; i++)
		lift_field(draft, i, pinned, binding);
}
