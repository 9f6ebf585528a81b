/* Multigrid. A nest on a coarser level is spread over the finest grid, so that restriction, the
   coarse sweeps and interpolation share its tiles.

       fine      x x x x x x x x        coarse[i] = fine[2 * i] + fine[2 * i + 1]
       coarse    x . x . x . x .        lies at 2 * i, and reads [0, 1]

   Any pitch gives true footprints. The right one makes them compare with the others'.  */
#include "regrid.h"

#include <stdlib.h>

/* Coarser levels have little work, and would add much skew. */
enum { MOST_PITCH = 4, GHOSTS = 4 };

bool has_scaled_track(const struct stencil_nest *nest, const struct stencil_field *fields)
{
	for (int64_t i = 0; i < nest->field_count; i++)
		for (int d = 0; d < nest->phase->rank; d++)
			if (fields[i].footprint.tracks[d].spacing > 1 ||
			    fields[i].footprint.tracks[d].density > 1)
				return true;
	return false;
}

static int64_t pitch_for(int64_t extent, int64_t finest)
{
	for (int64_t pitch = 2; pitch <= MOST_PITCH && extent > GHOSTS; pitch++)
		if (llabs(pitch * extent - finest) <= pitch * GHOSTS &&
		    finest - extent > 2 * (int64_t)GHOSTS)
			return pitch;
	return 1;
}

bool needs_scaling(struct grid *grid, const struct submission *submission, int64_t *pitch)
{
	const struct stencil_nest *nest = submission->nest;
	const struct stencil_box *box = &submission->binding->box;
	bool scales = false;

	if (nest->phase->rank > grid->rank)
		*grid = (struct grid){ grid->row, grid->plane, .rank = nest->phase->rank };
	grid->has_levels = grid->has_levels || has_scaled_track(nest, nest->fields);
	for (int d = 0; d < nest->phase->rank; d++) {
		int64_t extent = box->high[d] - box->low[d];

		pitch[d] = 1;
		if (nest->phase->rank < grid->rank)
			continue;
		grid->extent[d] = max(grid->extent[d], extent);
		if (grid->has_levels && !has_axis(nest->seam_axes, d))
			pitch[d] = pitch_for(extent, grid->extent[d]);
		scales |= pitch[d] > 1;
	}
	return scales;
}

/* A place that was rounded down may now lie anywhere up to the next. */
static void scale_axis(struct stencil_footprint *footprint, int d, int64_t pitch)
{
	struct stencil_track *track = &footprint->tracks[d];
	int64_t slack = track->density > 1 ? pitch - 1 : 0;

	footprint->reads[d] = (struct stencil_offsets){ footprint->reads[d].low * pitch,
							footprint->reads[d].high * pitch + slack };
	footprint->writes[d] =
		(struct stencil_offsets){ footprint->writes[d].low * pitch,
					  footprint->writes[d].high * pitch + slack };
	track->spacing *= pitch;
	for (int64_t factor = MOST_PITCH; factor > 1; factor--)
		if (!(track->spacing % factor) && !(track->density % factor)) {
			track->spacing /= factor;
			track->density /= factor;
		}
}

void scale_nest(struct derived_nest *draft, const int64_t *pitches, struct stencil_binding *binding)
{
	for (int d = 0; d < draft->phase.rank; d++) {
		int64_t pitch = draft->chart.pitch[d] = pitches[d];

		binding->box.low[d] *= pitch;
		binding->box.high[d] = (binding->box.high[d] - 1) * pitch + 1;
		draft->nest.cost = divide_up(draft->nest.cost, pitch);
		for (int64_t i = 0; i < draft->nest.field_count; i++)
			if (has_axis(draft->fields[i].footprint.bounded_axes, d))
				scale_axis(&draft->fields[i].footprint, d, pitch);
	}
}
