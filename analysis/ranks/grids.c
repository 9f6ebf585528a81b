/* Block distribution: turns the user's process grids into those of the phases.

       #pragma stencil distribute(2, 3)     rank (p, q) has half of axis 0, and a third of axis 1

   A grid on a nest, or in a `local` block, counts loops, and gives the nest a phase of its own. One
   on a region counts the axes of each phase.  */
#include "analysis/passes.h"

static bool holds(const struct placement *placement, const struct nest *nest)
{
	return placement->begin < nest->end && nest->end <= placement->end;
}

/* The innermost pragma inside the region that gives NEST a grid, or NULL. */
static const struct clauses *own_grid(const struct region *region, const struct nest *nest)
{
	const struct clauses *found = NULL;

	each (placement, region->placements)
		if (placement->clauses->grid_count && holds(placement, nest))
			found = placement->clauses;
	return found;
}

static const struct placement *group_of(const struct region *region, const struct nest *nest)
{
	each (placement, region->placements)
		if (placement->clauses->local && holds(placement, nest))
			return placement;
	return NULL;
}

bool has_loop_grid(const struct region *region, const struct nest *nest)
{
	return own_grid(region, nest) || group_of(region, nest) ||
	       (region->clauses.grid_count && nest->time_loop < 0);
}

/* A nest with no grid takes the region's, or else that of another in its group. */
static const struct clauses *grid_in_group(const struct region *region,
					   const struct placement *group)
{
	if (region->clauses.grid_count)
		return &region->clauses;
	each (nest, region->nests)
		if (holds(group, *nest) && own_grid(region, *nest))
			return own_grid(region, *nest);
	return NULL;
}

static bool splits_a_sum(const struct plan *plan, const struct sweep *sweep,
			 const struct clauses *clauses)
{
	for (int d = 0; d < clauses->grid_count && d < sweep->band_depth; d++)
		if (clauses->grid[d] > 1 && only_sums(plan, sweep, sweep->band[d]))
			return true;
	return false;
}

void ask_for_grids(struct plan *plan)
{
	struct region *region = plan->region;

	each (item, plan->sweeps) {
		struct sweep *sweep = *item;
		const struct clauses *asked = own_grid(region, sweep->nest);

		sweep->group = group_of(region, sweep->nest);
		if (!asked && sweep->group)
			asked = grid_in_group(region, sweep->group);
		if (!asked && splits_a_sum(plan, sweep, &region->clauses))
			asked = &region->clauses;
		for (int d = 0; d < MAX_RANK && (asked || sweep->group) && sweep->nest->outermost;
		     d++)
			sweep->ranks[d] = d >= sweep->band_depth ? 1
					  : asked ? (d < asked->grid_count ? asked->grid[d] : 1)
					  : d	  ? 1
						  : ALL_RANKS;
	}
}

static void place_loops(struct plan *plan, struct sweep *sweep)
{
	struct phase *phase = sweep->phase;

	for (int d = 0; d < MAX_RANK; d++) {
		bool is_free = phase->free_axes >> d & 1;

		if (sweep->ranks[d] > 1 && !is_free && sweep->axis[d].loop &&
		    only_sums(plan, sweep, sweep->band[d])) {
			phase->summed_axes |= 1U << d;
		} else if (sweep->ranks[d] > 1 && !is_free) {
			if (sweep->ranks[d] != ALL_RANKS)
				remark(plan->region->log, REMARK_WARNING, sweep->nest->where,
				       "the loop over '%s' is not split among ranks, as its iterations depend on each other%s",
				       expr_text(sweep->band[d]->counter),
				       plan->region->clauses.reassociate
					       ? ""
					       : "; if they only add up reals, 'reassociate' allows it");
			sweep->ranks[d] = 1;
		}
		phase->grid.ranks[d] = sweep->ranks[d];
		phase->grid.follows[d] = sweep->ranks[d] > 1 ? d : -1;
	}
	phase->free_axes |= phase->summed_axes;
}

static void place_axes(const struct clauses *clauses, struct phase *phase)
{
	for (int d = 0; d < MAX_RANK && clauses->grid_count; d++) {
		bool is_cut = d < clauses->grid_count && phase->free_axes >> d & 1;

		phase->grid.ranks[d] = is_cut ? clauses->grid[d] : 1;
		phase->grid.follows[d] = is_cut ? d : -1;
	}
}

static void check_placement(struct plan *plan, const struct placement *placement)
{
	int deepest = -1;

	each (sweep, plan->sweeps)
		if (holds(placement, (*sweep)->nest) && (*sweep)->nest->depth > deepest)
			deepest = (*sweep)->nest->depth;
	if (deepest < 0)
		remark(plan->region->log, REMARK_WARNING, placement->where,
		       "this pragma has no effect, as no whole loop nest stands under it");
	else if (placement->clauses->grid_count > deepest)
		remark(plan->region->log, REMARK_ERROR, placement->where,
		       "'distribute' has %d counts, but the deepest nest under it has only %d loop%s",
		       placement->clauses->grid_count, deepest, deepest == 1 ? "" : "s");
}

void place_on_ranks(struct plan *plan)
{
	const struct region *region = plan->region;
	struct placement whole = { &region->clauses, region->where, region->begin, region->end };

	if (!region->clauses.distribute || !plan->sweeps.count)
		return;
	if (!region->clauses.local)
		check_placement(plan, &whole);
	each (sweep, plan->sweeps)
		if ((*sweep)->ranks[0])
			place_loops(plan, *sweep);
		else
			place_axes(&region->clauses, (*sweep)->phase);
	each (fusion, plan->fusions)
		place_axes(&region->clauses, (*fusion)->sweep->phase);
	each (fusion, plan->device_fusions)
		place_axes(&region->clauses, (*fusion)->sweep->phase);
	each (placement, region->placements) {
		check_placement(plan, placement);
		if (placement->clauses->local)
			join_group(plan, placement);
	}
}
