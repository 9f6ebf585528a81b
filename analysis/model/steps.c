/* Whether the steps of a time-tiled phase can be expected to wait in the queue together. */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

const struct span *host_loop_of(const struct plan *plan, const struct nest *nest)
{
	const struct region *region = plan->region;
	struct span *whole = make(plan->arena, struct span);

	*whole = (struct span){ region->begin, region->begin - 1, region->begin, region->end };
	return region->clauses.is_routine ? whole : plan->skeleton->flow->spans[nest->time_loop];
}

static const struct span *loop_around(const struct plan *plan, const struct phase *phase)
{
	const struct nest *first = phase->sweeps.at[0]->nest,
			  *last = phase->sweeps.at[phase->sweeps.count - 1]->nest;
	struct span **spans = plan->skeleton->flow->spans;

	for (int at = first->begin - 1; at > first->time_loop; at--)
		if (spans[at] && spans[at]->end >= last->end)
			return spans[at];
	return host_loop_of(plan, first);
}

static bool runs_at_each_step(const struct plan *plan, const struct span *loop, int target)
{
	const struct listing *listing = plan->region->listing;

	if (target <= loop->head || target >= loop->end)
		return false;
	for (int at = loop->head + 1; at < target; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		int labels = instr->kind == INSTR_BRANCH ? 2
							 : instr->kind == INSTR_JUMP &&
								   !plan->skeleton->flow->spans[at];

		for (int i = 0; i < labels; i++) {
			int lands = listing->labels.at[i ? instr->other_label : instr->label];

			if (lands > target && lands < loop->end)
				return false;
		}
	}
	return true;
}

void fence_lists(struct plan *plan)
{
	const struct clauses *clauses = &plan->region->clauses;

	each (sweep, plan->sweeps)
		if ((*sweep)->inspections.count && (*sweep)->phase->rank == 1 &&
		    clauses->target == TARGET_ON_CPU && !clauses->distribute)
			fence_nest(plan->skeleton, (*sweep)->nest);
}

void follow_results(struct plan *plan)
{
	find_futures(plan->skeleton);
}

/* Whether some statement of each step needs a future's value. */
static bool resolves_at_each_step(const struct plan *plan, const struct span *loop)
{
	each (edit, plan->region->futures.edits)
		if (edit->kind == FUTURE_RESOLVE && runs_at_each_step(plan, loop, edit->at) &&
		    plan->region->listing->instrs.at[edit->at].kind == INSTR_HOST)
			return true;
	return false;
}

bool steps_share_tiles(const struct plan *plan, const struct phase *phase)
{
	if (!phase->repeats)
		return false;

	const struct span *loop = loop_around(plan, phase);

	each (sweep, plan->sweeps) {
		const struct nest *nest = (*sweep)->nest;

		if ((((*sweep)->phase != phase && (*sweep)->phase->rank >= phase->rank) ||
		     (nest->outermost && nest->outermost->carried.count &&
		      (!defers_results(nest) || resolves_at_each_step(plan, loop)))) &&
		    runs_at_each_step(plan, loop, nest->begin))
			return false;
	}
	each (fence, plan->region->fences)
		if (fence->fence >= FENCE_FLUSH && !fence->joins &&
		    runs_at_each_step(plan, loop, fence->at))
			return false;
	return true;
}

bool is_at_each_step(const struct plan *plan, int at)
{
	struct span *const *spans = plan->skeleton->flow->spans;

	for (int begin = at; begin >= plan->region->begin; begin--)
		if (spans[begin] && spans[begin]->end > at)
			return runs_at_each_step(plan, spans[begin], at);
	return false;
}
