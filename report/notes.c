/* The notes of `report`: what was decided for each nest. */
#include "notes.h"

#include "analysis/model/model.h"
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "ir/offer.h"
#include "summary.h"

const char *dependence_name(const struct dependence *dependence)
{
	static const char *const names[] = { "flow", "anti", "output" };

	return names[dependence->kind];
}

int line_of_sweep(const struct sweep *sweep)
{
	return sweep->model->plan->region->listing->line_of(sweep->nest->where);
}

static const char *append(struct arena *arena, const char *list, const char *item)
{
	return list ? arena_printf(arena, "%s, %s", list, item) : item;
}

const char *vector_text(struct arena *arena, const struct phase *phase, const int64_t *values)
{
	const char *text = NULL;

	for (int d = 0; d < phase->rank; d++)
		text = append(arena, text,
			      phase->free_axes >> d & 1
				      ? arena_printf(arena, "%ld", (long)values[d])
				      : "-");
	return arena_printf(arena, "(%s)", text);
}

static const char *loop_text(struct arena *arena, const struct sweep *sweep,
			     const struct loop *loop)
{
	const struct loop_facts *facts = facts_of(sweep, loop);
	const struct dependence *dependence = carried_by(sweep, loop);
	const char *name = loop->counter->name && *loop->counter->name != '_'
				   ? arena_printf(arena, "'%s'", loop->counter->name)
				   : "its loop";

	if (facts->parallel)
		return arena_printf(arena, "%s parallel", name);
	if (dependence)
		return arena_printf(arena, "%s sequential (%s dependence on '%s')", name,
				    dependence_name(dependence), dependence->source->field->name);
	each (carried, loop->carried)
		if (!(*carried)->merge || (*carried)->ordered)
			return arena_printf(arena, "%s %s ('%s' keeps its order)", name,
					    sweep->tape && loop->depth == 1 ? "in slabs on threads"
									    : "sequential",
					    (*carried)->name);
	return arena_printf(arena, "%s %s", name,
			    facts->independent && !has_inner_loop(loop) ? "vector" : "sequential");
}

const char *loops_text(struct arena *arena, const struct sweep *sweep)
{
	stmt_list statements = statements_in(arena, &sweep->nest->top);
	const char *loops = NULL;

	each (stmt, statements)
		if ((*stmt)->loop && !(*stmt)->loop->is_implied)
			loops = append(arena, loops, loop_text(arena, sweep, (*stmt)->loop));
	return loops;
}

static void explain_checks(struct plan *plan, const struct sweep *sweep)
{
	const char *names = NULL, *checks = "no overlap";
	bool rows = false, tables = false;

	each (field, sweep->fields) {
		names = append(plan->arena, names,
			       arena_printf(plan->arena, "'%s'", (*field)->name));
		rows |= (*field)->rank > 1;
		tables |= (*field)->tables != 0;
	}
	if (rows)
		checks = append(plan->arena, checks, "subscripts within their rows");
	if (tables)
		checks = append(plan->arena, checks, "distinct rows in tables");
	if (sweep->inspections.count)
		checks = append(plan->arena, checks, "the range of computed subscripts");
	if (!is_constant(sweep->safe, 1))
		checks = append(plan->arena, checks, "no integer wrap");
	remark(plan->region->log, REMARK_DECISION, sweep->nest->where, "run-time checks on %s: %s",
	       names, checks);
}

static bool is_flag_in(const struct loop *loop, const struct carried *flag)
{
	each (carried, loop->carried)
		if ((*carried)->forgets == flag)
			return true;
	return false;
}

static void explain_sweep(struct plan *plan, const struct sweep *sweep)
{
	struct log *log = plan->region->log;
	source_loc where = sweep->nest->where;
	offer_list offers = offers_in(plan->region, sweep->nest);

	if (!sweep->nest->outermost)
		remark(log, REMARK_DECISION, where, "nest accepted: one point");
	each (field, sweep->fields)
		if ((*field)->private_array)
			remark(log, REMARK_DECISION, where, "each thread has its own '%s'",
			       (*field)->name);
	if (sweep->nest->avoided_call)
		remark_briefly(
			log, sweep->nest->avoided_call->where,
			sweep->nest->avoided_call->is_unexpected
				? "if this call of '%s' reaches a function that is not read here, its loop runs as written"
				: "whenever this call of '%s' is switched on, its loop runs as written",
			sweep->nest->avoided_call->subject);
	each (offer, offers)
		remark_briefly(log, where, "'%s' is imported from %s", (*offer)->self.name,
			       (*offer)->file);
	if (sweep->nest->is_untiled)
		remark(log, REMARK_DECISION, where,
		       "loops over blocks removed: tiles take their place");
	if (sweep->nest->is_aligned)
		remark(log, REMARK_DECISION, where,
		       "loops aligned: each cell gathers what its neighbours add to it");
	if (sweep->interchanged)
		remark(log, REMARK_DECISION, where, "loops interchanged to follow memory order");
	if (sweep->nest->outermost)
		each (item, sweep->nest->outermost->carried)
			if ((*item)->merge && !is_flag_in(sweep->nest->outermost, *item))
				remark(log, REMARK_DECISION, where, "reduction on '%s', %s",
				       (*item)->name,
				       (*item)->approximate ? "reordered as allowed"
				       : (*item)->ordered   ? "joined in the order of the points"
							    : "exact in any order");
	explain_checks(plan, sweep);
}

static void explain_fence(const struct plan *plan, const struct host_fence *fence, int line)
{
	const struct region *region = plan->region;
	const struct instr *instr = &region->listing->instrs.at[fence->at];
	name_list names = names_of_call(region, fence->at);
	const char *unless = "", *fix = "";

	if (fence->joins && instr->callee != CALLS_PERHAPS_ROUTINE)
		return;
	if (fence->joins)
		unless = ", unless it calls a routine";
	if (instr->callee && instr->callee != CALLS_REGION && is_at_each_step(plan, fence->at) &&
	    !instr->returns &&
	    !(instr->callee == CALLS_LIBRARY && instr->may_sweep && names.count == 1))
		fix = arena_printf(plan->arena,
				   "; if it touches no grid, add 'nowait(%s)' to the region",
				   names.at[0]);
	remark(region->log, REMARK_DECISION, instr->where,
	       "this host code ends the tiles of the nest at line %d whenever it runs%s%s", line,
	       unless, fix);
}

/* Says what cuts the time tiles of PHASE short. */
static void explain_breaks(struct plan *plan, const struct phase *phase)
{
	const struct region *region = plan->region;
	int begin = phase->sweeps.at[0]->nest->time_loop, line = line_of_sweep(phase->sweeps.at[0]);
	struct table told = { 0 };

	each (sweep, plan->sweeps)
		if ((*sweep)->nest->time_loop == begin && ends_tiles_of(*sweep, phase))
			remark(region->log, REMARK_DECISION, (*sweep)->nest->where,
			       "this nest ends the tiles of the nest at line %d whenever it runs",
			       line);
	each (fence, region->fences) {
		struct expr *place = number(plan->pool, (int64_t)place_of_call(region, fence->at));

		if (fence->fence < FENCE_FLUSH || fence->at < begin ||
		    fence->at >= host_loop_of(plan, phase->sweeps.at[0]->nest)->end ||
		    table_get(&told, place))
			continue;
		table_put(plan->arena, &told, place, place);
		explain_fence(plan, fence, line);
	}
}

/* For one in a time loop, whose phase does not repeat. */
static void note_lone_nest(const struct plan *plan, const struct sweep *sweep)
{
	struct obstacle obstacle = obstacle_to_time_tiles(plan->arena, plan, sweep);

	if (obstacle.cause)
		remark(plan->region->log, REMARK_DECISION, sweep->nest->where, "not time-tiled: %s",
		       obstacle_text(plan->arena, obstacle));
	else if (runs_in_pipeline(sweep))
		remark(plan->region->log, REMARK_DECISION, sweep->nest->where,
		       "time-tiled, in slabs that run in order");
}

static void explain_phase(struct plan *plan, const struct phase *phase)
{
	struct log *log = plan->region->log;
	const struct sweep *first = phase->sweeps.at[0];
	struct forecast forecast =
		forecast_shifts(plan->arena, phase, phase->sweeps.at, phase->sweeps.count);
	unsigned seam_axes = 0;

	for (int i = 1; i < phase->sweeps.count; i++)
		remark(log, REMARK_DECISION, phase->sweeps.at[i]->nest->where,
		       "fused into the tiles of the nest at line %d, with shift %s",
		       line_of_sweep(first),
		       vector_text(plan->arena, phase, forecast.lags[i].along));
	if (phase->repeats)
		remark(log, REMARK_DECISION, first->nest->where,
		       "time-tiled, with skew %s a step; tile sizes are %schosen at run time",
		       vector_text(plan->arena, phase, forecast.skew.along),
		       plan->region->clauses.tile_count ? "the clause's, or else " : "");
	else if (first->nest->time_loop >= 0)
		note_lone_nest(plan, first);
	each (sweep, phase->sweeps)
		seam_axes |= (*sweep)->seam_axes & phase->free_axes;
	for (int d = 0; d < phase->rank && phase->is_on_grid; d++)
		if (seam_axes >> d & 1)
			remark(log, REMARK_DECISION, first->nest->where,
			       "axis %d wraps around, so the tiles at its two ends are neighbours",
			       d);
	if (phase->repeats && !steps_share_tiles(plan, phase))
		remark(log, REMARK_DECISION, first->nest->where,
		       "a time tile will hold one step, as the tiles are ended at every step");
	if (phase->repeats)
		explain_breaks(plan, phase);
}

static void tell(struct plan *plan, note_list notes)
{
	each (note, notes)
		remark(plan->region->log, REMARK_DECISION, note->where, "%s", note->text);
}

void explain_plan(struct plan *plan)
{
	plan->region->plan = plan;
	if (!plan->sweeps.count)
		return;
	each (sweep, plan->sweeps)
		explain_sweep(plan, *sweep);
	each (phase, plan->phases)
		explain_phase(plan, *phase);
	each (fusion, plan->fusions)
		tell(plan, (*fusion)->notes);
	each (fusion, plan->device_fusions)
		each (note, (*fusion)->notes)
			remark(plan->region->log, REMARK_DECISION, note->where, "on the device: %s",
			       note->text);
	tell(plan, plan->notes);
	explain_ranks(plan);
}
