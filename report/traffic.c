/* Estimates the traffic between caches and memory, for grids far larger than the caches. A pass
   loads each array that it touches once, and stores each that it writes once. As written, each nest
   is a pass; with the plugin, each tile group is one for all the steps of a time tile.  */
#include "analysis/passes.h"
#include "summary.h"

/* Counting arrays tells nothing unless each grid's nest runs once a step, and no other code does.
 */
bool has_regular_steps(const struct plan *plan)
{
	if (!plan->sweeps.count)
		return false;

	const struct sweep *deepest = plan->sweeps.at[0];

	each (fence, plan->region->fences)
		if (fence->joins && runs_at_each_turn(plan, fence->at))
			return false;
	each (sweep, plan->sweeps)
		deepest = (*sweep)->band_depth > deepest->band_depth ? *sweep : deepest;
	each (item, plan->sweeps) {
		const struct sweep *sweep = *item;
		const struct span *loop = loop_holding(plan, sweep->nest->begin);

		if (sweep->band_depth == deepest->band_depth &&
		    (loop != loop_holding(plan, deepest->nest->begin) || sweep->nest->is_slice ||
		     sweep->inspections.count || !runs_at_each_turn(plan, sweep->nest->begin)))
			return false;
	}
	return !plan->region->refusals.count && !plan->region->clauses.is_routine;
}

/* Borders and coefficient rows are negligible beside grids with this many axes. */
static bool counts(const struct nest_summary *nest, const struct array_use *array, int axes)
{
	return nest->axis_count == axes && array->spans_nest;
}

/* The bytes of ARRAY in a pass over GROUP; or none, unless this is its first use there. */
static int64_t share_of(const struct tile_group *group, const struct array_use *array, int axes)
{
	const struct array_use *first = NULL;
	bool written = false;

	each (nest, group->nests)
		each (use, nest->arrays) {
			if (!counts(nest, use, axes) || !use->in_memory)
				continue;
			if (use->id == array->id && !first)
				first = use;
			/* Over several steps, each of the rotating buffers is written. */
			written |= use->written && (group->steps > 1 ? use->group == array->group
								     : use->id == array->id);
		}
	return first == array ? array->element_bytes * (1 + written) : 0;
}

void estimate_traffic(struct region_summary *region)
{
	int axes = 0;

	each (group, region->groups)
		axes = group->deepest->axis_count > axes ? group->deepest->axis_count : axes;
	each (group, region->groups)
		each (nest, group->nests)
			each (array, nest->arrays) {
				if (!counts(nest, array, axes))
					continue;
				region->traffic_before +=
					(double)(array->element_bytes * (1 + array->written));
				region->traffic_after +=
					(double)share_of(group, array, axes) / (double)group->steps;
			}
}
