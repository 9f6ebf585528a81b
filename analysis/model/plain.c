/* How a sweep's loops cover its box. */
#include "analysis/passes.h"

#include <stdlib.h>

bool runs_every_point(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct loop *loop = sweep->axis[d].loop;

		if (!loop || llabs(loop->step) != 1 || loop->first->varies || loop->end->varies ||
		    !is_constant(loop->stmt->when, 1))
			return false;
	}
	return true;
}

bool is_plain_sweep(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].mirrored)
			return false;
	return runs_every_point(sweep) && sweep->nest->depth == sweep->phase->rank;
}

/* Whether tiles would follow FIELD along each of its axes, with no seam. */
static bool follows_tiles(const struct sweep *sweep, const struct field *field)
{
	return sweep->phase->is_on_grid && !field->footprint.seam_axes &&
	       __builtin_popcountll(field->footprint.bounded_axes) >= field->rank;
}

static bool shares_array(const struct sweep *sweep, const struct field *field)
{
	each (other, sweep->fields)
		if (*other != field &&
		    root_of(poly_of((*other)->base)) == root_of(poly_of(field->base)))
			return true;
	return false;
}

bool may_scatter(const struct sweep *sweep)
{
	each (item, sweep->fields) {
		const struct field *field = *item;
		bool spans_faces = field->rank > sweep->nest->depth && sweep->fields.count > 1;
		bool may_end_tiles = sweep->nest->time_loop >= 0 && field->rank > 1 &&
				     !field->private_array &&
				     (field->written || field->rank > sweep->nest->depth);

		if (spans_faces ||
		    (may_end_tiles && (!follows_tiles(sweep, field) || shares_array(sweep, field))))
			return sweep->nest->depth;
	}
	return false;
}
