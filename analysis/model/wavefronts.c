/* Finds the pairs of loops whose inner one is a recurrence, and whose rows may overlap in time.

       for (i...) for (j...) u[i][j] = u[i][j-1] + u[i-1][j+1];     distances (0, 1) and (1, -1)

   Here each row may run two columns behind the one above. No cell then waits for another of its
   front.  */
#include "analysis/plan.h"

#include <stdlib.h>

enum { MOST_SKEW = 8 };

/* Before it there may only be loads of what the nest does not write. */
static struct loop *only_inner_loop(const struct sweep *sweep, const struct loop *outer)
{
	struct loop *inner = NULL;

	each (item, outer->body) {
		const struct stmt *stmt = *item;
		const struct access *access = table_get(&sweep->access_of, stmt);

		if (inner || stmt->carried || (access && access->field->written))
			return NULL;
		inner = stmt->loop;
	}
	return inner;
}

int64_t wavefront_skew(const struct sweep *sweep, const struct loop *outer)
{
	const struct loop *inner = only_inner_loop(sweep, outer);
	bool is_recurrence = false;
	int64_t skew = 1;

	if (!inner || has_inner_loop(inner) || llabs(outer->step) != 1 || llabs(inner->step) != 1 ||
	    !is_constant(inner->stmt->when, 1) || varies_at(inner->first, outer->depth) ||
	    varies_at(inner->end, outer->depth) || sweep->nest->keeps_exceptions ||
	    inner->carried.count != outer->carried.count)
		return 0;
	each (carried, inner->carried)
		if (!(*carried)->merge || (*carried)->ordered)
			return 0;
	each (field, sweep->fields)
		if ((*field)->private_array)
			return 0;
	each (dependence, sweep->dependences) {
		is_recurrence |=
			dependence->carrier == inner && dependence->kind == DEPENDENCE_FLOW;
		if (dependence->carrier != outer)
			continue;
		if (dependence->distance[inner->depth - 1].low <= -MOST_SKEW)
			return 0;
		if (1 - dependence->distance[inner->depth - 1].low > skew)
			skew = 1 - dependence->distance[inner->depth - 1].low;
	}
	return is_recurrence ? skew : 0;
}

/* Each slab runs the statements outside the loop again. */
bool runs_in_slabs(const struct sweep *sweep)
{
	const struct loop *loop = sweep->axis[0].loop;

	if (cut_axes(sweep) || !loop || loop->depth != 1 ||
	    (loop->step < 0) != sweep->axis[0].mirrored || sweep->parts.count > 1)
		return false;
	each (field, sweep->fields)
		if ((*field)->private_array &&
		    (!(*field)->private_array->depth || (*field)->outlives))
			return false;
	each (access, sweep->accesses)
		if (!(*access)->stmt->parent->depth && (*access)->field->written)
			return false;
	return true;
}

bool runs_in_pipeline(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->written && !(*field)->private_array &&
		    (!((*field)->footprint.bounded_axes & 1) || (*field)->footprint.seam_axes & 1))
			return false;
	return sweep->nest->time_loop >= 0 && sweep->nest->depth > 1 &&
	       sweep->phase->tile_steps != 1 && runs_in_slabs(sweep);
}
