/* Whether the steps of a time-tiled phase can be expected to wait in the queue together. */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

static const struct span *whole_of(const struct plan *plan)
{
	const struct region *region = plan->region;
	struct span *whole = make(plan->arena, struct span);

	*whole = (struct span){ region->begin, region->begin - 1, region->begin, region->end };
	return whole;
}

const struct span *host_loop_of(const struct plan *plan, const struct nest *nest)
{
	return plan->region->clauses.is_routine ? whole_of(plan)
						: plan->skeleton->flow->spans[nest->time_loop];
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
		if ((*sweep)->inspections.count && (*sweep)->nest->depth == 1 &&
		    clauses->target == TARGET_ON_CPU && !clauses->distribute)
			fence_nest(plan->skeleton, (*sweep)->nest);
}

void follow_results(struct plan *plan)
{
	find_futures(plan->skeleton);
	copy_calling_loops(plan->skeleton);
}

void find_imports(struct plan *plan)
{
	review_imports(plan->skeleton);
}

void mark_steps(struct plan *plan)
{
	plan->region->step_head = find_step_head(plan->skeleton);
}

bool has_stores(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->written)
			return true;
	return false;
}

/* Whether a part of SWEEP's points can settle a comparison of its results. */
static bool may_be_probed(const struct sweep *sweep)
{
	bool has_trend = false;

	each (result, sweep->nest->live_outs)
		has_trend |= trend_of_result(sweep->nest, result, NULL) != STENCIL_NO_TREND;
	return has_trend && !(sweep->ordered && has_stores(sweep));
}

/* A reduction resolves its own accumulators too, but those have mostly been set anew. */
static bool needs_value(const struct plan *plan, const struct future_edit *edit)
{
	each (nest, plan->region->nests)
		if ((*nest)->begin == edit->at)
			return !(*nest)->outermost || !(*nest)->outermost->carried.count;

	const struct instr *instr = &plan->region->listing->instrs.at[edit->at];

	return instr->kind == INSTR_HOST && !(instr->prints && instr->fence == FENCE_OUTPUT);
}

/* Whether some statement of each step needs the value of a future, which may be SWEEP's. */
static bool resolves_at_each_step(const struct plan *plan, const struct span *loop,
				  const struct sweep *sweep)
{
	each (edit, plan->region->futures.edits)
		if ((edit->kind == FUTURE_RESOLVE
			     ? needs_value(plan, edit)
			     : edit->kind == FUTURE_COMPARE && !may_be_probed(sweep)) &&
		    runs_at_each_step(plan, loop, edit->at))
			return true;
	return false;
}

bool ends_tiles_of(const struct sweep *sweep, const struct phase *phase)
{
	const struct nest *nest = sweep->nest;

	if (nest->outermost && nest->outermost->carried.count && !defers_results(nest))
		return true;
	/* One that only computes a future is dropped, or runs when that is needed. */
	return phase && sweep->phase != phase && sweep->phase->rank >= phase->rank &&
	       has_stores(sweep);
}

/* Whether a loop that stays as written stores to a whole plane, for which no cone would do. */
static bool sweeps_on_host(const struct plan *plan, const struct span *host)
{
	const struct flow *flow = plan->skeleton->flow;

	for (int at = host->begin; at < host->end; at++) {
		const struct instr *instr = &plan->region->listing->instrs.at[at];

		if (instr->kind == INSTR_STORE && !instr->subject &&
		    instr->address->op != OP_OBJECT && flow->holders[at] &&
		    flow->holders[at]->begin > host->begin)
			return true;
	}
	return false;
}

static int first_end_in(const struct plan *plan, const struct span *loop, const struct phase *phase)
{
	each (sweep, plan->sweeps) {
		const struct nest *nest = (*sweep)->nest;

		if ((ends_tiles_of(*sweep, phase) ||
		     (nest->outermost && nest->outermost->carried.count &&
		      resolves_at_each_step(plan, loop, *sweep))) &&
		    runs_at_each_step(plan, loop, nest->begin))
			return nest->begin;
	}
	each (fence, plan->region->fences)
		if (fence->fence >= FENCE_FLUSH && !fence->joins &&
		    runs_at_each_step(plan, loop, fence->at))
			return fence->at;
	each (fence, plan->region->fences) {
		const struct span *host = fence->loop_end && !fence->has_calls
						  ? plan->skeleton->flow->holders[fence->at]
						  : NULL;

		if (host && (!phase || phase->rank <= 2) && sweeps_on_host(plan, host) &&
		    runs_at_each_step(plan, loop, host->begin))
			return host->begin;
	}
	return -1;
}

const struct span *loop_holding(const struct plan *plan, int at)
{
	const struct span *loop = plan->skeleton->flow->holders[at];

	return loop && loop->begin >= plan->region->begin ? loop : NULL;
}

int first_end_of_tiles(const struct plan *plan, int at, const struct phase *phase)
{
	const struct span *loop = phase ? loop_around(plan, phase) : loop_holding(plan, at);
	struct table *known = &plan->skeleton->ends_of_tiles;
	struct expr *end = table_get2(known, plan, phase ? (const void *)phase : loop);

	if (!loop && !plan->region->clauses.is_routine)
		return -1;
	if (!end) {
		end = number(plan->pool, first_end_in(plan, loop ? loop : whole_of(plan), phase));
		table_put2(plan->arena, known, plan, phase ? (const void *)phase : loop, end);
	}
	return (int)end->value;
}

bool steps_share_tiles(const struct plan *plan, const struct phase *phase)
{
	return phase->repeats && first_end_of_tiles(plan, -1, phase) < 0;
}

bool runs_at_each_turn(const struct plan *plan, int at)
{
	const struct span *loop = loop_holding(plan, at);

	return runs_at_each_step(plan, loop ? loop : whole_of(plan), at);
}

bool is_at_each_step(const struct plan *plan, int at)
{
	struct span *const *spans = plan->skeleton->flow->spans;

	for (int begin = at; begin >= plan->region->begin; begin--)
		if (spans[begin] && spans[begin]->end > at)
			return runs_at_each_step(plan, spans[begin], at);
	return false;
}
