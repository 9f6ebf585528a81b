#include "obstacles.h"

#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "report.h"

#include <string.h>

int instr_of_refusal(const struct region *region, const struct refusal *refusal)
{
	for (int at = region->begin; at < region->end; at++)
		if (region->listing->instrs.at[at].where == refusal->where)
			return at;
	return -1;
}

static struct obstacle from_refusal(struct arena *arena, const char *lead,
				    const struct refusal *refusal)
{
	return (struct obstacle){
		refusal->where, arena_printf(arena, "%s: %s", lead, refusal_text(arena, *refusal)),
		refusal_fix(arena, *refusal)
	};
}

/* The first of the refusals that lie in the loop at SPAN, or NULL. */
static const struct refusal *refusal_in(const struct region *region, const struct span *span)
{
	for (int i = 0; span && i < region->refusals.count + region->host_loops.count; i++) {
		const struct refusal *refusal =
			i < region->refusals.count
				? &region->refusals.at[i]
				: &region->host_loops.at[i - region->refusals.count];
		int at = instr_of_refusal(region, refusal);

		if (span->begin <= at && at < span->end)
			return refusal;
	}
	return NULL;
}

static struct obstacle from_loop(struct arena *arena, const struct sweep *sweep,
				 const struct loop *loop)
{
	const struct dependence *dependence = carried_by(sweep, loop);
	const struct carried *scalar = serial_scalar_of(loop);
	source_loc where = sweep->nest->where;

	if (dependence && sweep->inspections.count)
		return (struct obstacle){
			dependence->sink->stmt->where,
			arena_printf(arena, "its points may meet in '%s', at computed subscripts",
				     dependence->source->field->name),
			NULL
		};
	if (dependence && !contains(dependence->source->stmt->address, loop->counter))
		return (struct obstacle){ dependence->sink->stmt->where,
					  arena_printf(arena, "its iterations share '%s'",
						       dependence->source->field->name),
					  NULL };
	if (dependence)
		return (struct obstacle){
			dependence->sink->stmt->where,
			arena_printf(arena, "each point depends on earlier ones through '%s'",
				     dependence->source->field->name),
			dependence->kind == DEPENDENCE_OUTPUT
				? "give each iteration its own part of that"
				: "if the method allows it, write to a second array, or update the points in two colours"
		};
	if (scalar && scalar->is_sum)
		return (struct obstacle){
			where, arena_printf(arena, "the sum '%s' keeps its order", scalar->name),
			"if its rounding may change, add the clause 'reassociate'"
		};
	if (scalar)
		return (struct obstacle){
			where, arena_printf(arena, "'%s' passes from point to point", scalar->name),
			arena_printf(arena, "compute '%s' in a loop of its own", scalar->name)
		};
	return (struct obstacle){ 0 };
}

struct obstacle obstacle_to_threads(struct arena *arena, const struct plan *plan,
				    const struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;
	const struct refusal *refusal =
		nest->is_slice && nest->depth == 1
			? refusal_in(plan->region, loop_holding(plan, nest->begin))
			: NULL;

	if (refusal)
		return from_refusal(arena, "its rows are taken one at a time", refusal);
	if (sweep->free_axes || !nest->outermost || runs_in_pipeline(sweep) || sweep->tape)
		return (struct obstacle){ 0 };

	struct obstacle found = from_loop(arena, sweep, nest->outermost);

	return found.cause ? found
			   : (struct obstacle){ nest->where,
						"no loop around all its stores is parallel", NULL };
}

struct obstacle obstacle_to_vectors(struct arena *arena, const struct sweep *sweep)
{
	const struct access *anchor = anchor_of(sweep, 0);

	if (sweep->lanes || !anchor || !anchor->stmt->parent->depth)
		return (struct obstacle){ 0 };
	if (sweep->nest->keeps_exceptions)
		return (struct obstacle){ anchor->stmt->where,
					  "this file tests errno or the floating-point flags",
					  NULL };

	struct obstacle found = from_loop(arena, sweep, anchor->stmt->parent);

	return found.cause ? found
			   : (struct obstacle){ anchor->stmt->where,
						"its accesses or operations have no vector form",
						NULL };
}

static struct obstacle from_nest(struct arena *arena, const struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;

	if (nest->is_check)
		return (struct obstacle){
			nest->where, "this nest's error check needs the values of each step",
			"move the check to a loop that runs every hundred steps or so"
		};
	if (nest->outermost && nest->outermost->carried.count)
		return (struct obstacle){
			nest->where,
			arena_printf(arena, "each step waits for '%s' from this nest",
				     nest->outermost->carried.at[0]->name),
			"if the method allows it, compute and use that every ten steps or so"
		};
	return (struct obstacle){ nest->where,
				  "this nest cannot share tiles with the others of its step",
				  NULL };
}

static struct obstacle from_call(struct arena *arena, const struct region *region, int at)
{
	const struct instr *call = &region->listing->instrs.at[at];
	const char *name = names_of_call(region, at).at[0];
	struct obstacle found = {
		place_of_call(region, at),
		arena_printf(arena, "the call of '%s' waits for the sweeps at every step", name),
		"make the call every hundred steps or so"
	};
	bool is_elsewhere = call->reason == REFUSE_SWEEP_ELSEWHERE && may_join(call);

	/* It is probably a routine, and only a run can show whether it waits. */
	if (may_join(call) && region->options->routines && probably_sweeps(call))
		return (struct obstacle){ 0 };
	if (call->callee == CALLS_CLOCK)
		found.fix = arena_printf(
			arena,
			"if its readings may run ahead of them, add 'nowait(%s)' to the region",
			name);
	else if (is_elsewhere && call->odds_of_sweeping >= 0)
		found.fix = arena_printf(
			arena,
			"build every file with -fplugin-arg-stencil-routines; or, if it touches no grid, add 'nowait(%s)' to the region",
			name);
	else if (!strncmp(call->subject, "MPI_", strlen("MPI_")))
		found.fix = NULL;
	else if (!call->returns && !strstr(name, "operator") &&
		 (call->callee != CALLS_LIBRARY || !call->may_sweep ||
		  strcmp(name, call->subject) != 0))
		found.fix = arena_printf(
			arena, "if it touches no grid, add 'nowait(%s)' to the region; or %s", name,
			found.fix);
	return found;
}

struct obstacle obstacle_at(struct arena *arena, const struct plan *plan, int at)
{
	const struct region *region = plan->region;
	const struct instr *instr = &region->listing->instrs.at[at];
	struct span whole = { .begin = at, .end = instr->partner };
	const struct refusal *refusal = refusal_in(
		region, instr->kind == INSTR_OPEN ? &whole : plan->skeleton->flow->spans[at]);

	each (sweep, plan->sweeps)
		if ((*sweep)->nest->begin == at)
			return from_nest(arena, *sweep);
	if (refusal)
		return from_refusal(arena, "a loop of each step is left as written", refusal);
	if (instr->callee && instr->callee != CALLS_REGION)
		return from_call(arena, region, at);
	if (instr->kind == INSTR_RELEASE)
		return (struct obstacle){
			instr->where,
			"a variable-length array ends here, and waits for the sweeps at every step",
			"declare it before the time loop, or take it from malloc"
		};
	return (struct obstacle){ instr->where, "this statement waits for the sweeps at every step",
				  "move it out of the time loop" };
}

/* A fence that follows NEST whenever it runs, as in a branch that writes a file; or -1. */
static int fence_after(const struct region *region, const struct nest *nest)
{
	int end = nest->end;

	while (end < region->end && region->listing->instrs.at[end].kind != INSTR_LABEL &&
	       region->listing->instrs.at[end].kind != INSTR_JUMP &&
	       region->listing->instrs.at[end].kind != INSTR_BRANCH)
		end++;
	each (fence, region->fences)
		if (nest->end <= fence->at && fence->at < end && fence->fence >= FENCE_FLUSH &&
		    !fence->joins)
			return fence->at;
	return -1;
}

struct obstacle obstacle_to_time_tiles(struct arena *arena, const struct plan *plan,
				       const struct sweep *sweep)
{
	const struct options *options = plan->region->options;
	source_loc where = sweep->nest->where;

	if (options->no_time_tile || options->no_fuse)
		return (struct obstacle){ where, "a pass is disabled",
					  "drop the argument 'disable'" };
	if (sweep->nest->time_loop < 0 || (!has_stores(sweep) && defers_results(sweep->nest)))
		return (struct obstacle){ 0 };
	if (sweep->phase->repeats || runs_in_pipeline(sweep)) {
		int end = first_end_of_tiles(plan, sweep->nest->begin, sweep->phase);

		end = end < 0 ? fence_after(plan->region, sweep->nest) : end;
		return end < 0 ? (struct obstacle){ 0 } : obstacle_at(arena, plan, end);
	}
	each (field, sweep->fields)
		if (keeps_off_grid(plan, sweep, *field))
			return (struct obstacle){ where,
						  arena_printf(arena,
							       "its scratch array '%s' outlives it",
							       (*field)->name),
						  "declare that inside the outer loop" };
	if (!sweep->free_axes)
		return obstacle_to_threads(arena, plan, sweep);
	return (struct obstacle){
		where,
		sweep->ordered ? "a scalar needs its points in order"
			       : "it depends on distant points of its step along its outer axes",
		NULL
	};
}

const char *host_statement_text(const struct region *region, int at)
{
	const struct listing *listing = region->listing;
	const struct instr *instr = &listing->instrs.at[at];
	struct arena *arena = region->pool->arena;
	const char *what = instr->kind == INSTR_OPEN ? "the OpenMP construct"
			   : instr->kind == INSTR_LABEL || instr->kind == INSTR_JUMP
				   ? "the loop"
				   : "the statement";

	if (instr->callee && instr->subject)
		what = arena_printf(arena, "the call of '%s'", instr->subject);
	else if (instr->address && instr->name)
		what = arena_printf(arena,
				    instr->result ? "the load from '%s'" : "the store to '%s'",
				    instr->name);
	return arena_printf(arena, "%s at %s:%d", what, listing->file_of(instr->where),
			    listing->line_of(instr->where));
}
