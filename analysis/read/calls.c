/* The calls of a skeleton that may join the region as routines. */
#include "skeleton.h"

/* Not a result behind a pointer, nor a timer's total. */
static bool is_element(const struct instr *instr, struct table *moving)
{
	return instr->address && !instr->struct_pointer && moves(instr->address, moving) &&
	       (instr->result ? instr->result : instr->value)->type.kind != KIND_POINTER;
}

static bool passes_counter(const struct listing *listing, const struct instr *call,
			   const struct span *loop)
{
	struct expr *test = loop ? listing->instrs.at[loop->end - 1].value : NULL;

	each (use, call->uses)
		if (test && contains(test, *use))
			for (int at = loop->head; at < loop->end; at++)
				if (listing->instrs.at[at].result == *use)
					return true;
	return false;
}

/* Each statement of such a loop keeps its own fence, which would slow a loop over cells. */
bool loop_joins_calls(const struct skeleton *skeleton, const struct span *loop,
		      const struct span *outer)
{
	const struct region *region = skeleton->region;
	const struct listing *listing = region->listing;
	bool calls = false, sweeps = false, acts = false, loads = false, stores = false;

	each (fence, region->fences) {
		const struct instr *call = &listing->instrs.at[fence->at];

		if (!fence->joins || fence->at < loop->begin)
			continue;
		if (call->callee != CALLS_PERHAPS_ROUTINE)
			return true;
		if (passes_counter(listing, call, loop) && passes_counter(listing, call, outer))
			continue;
		calls = true;
		sweeps |= call->may_sweep;
		acts |= call->may_sweep && !call->result;
	}
	if (!calls)
		return false;

	struct table moving = moving_variables(skeleton, loop);
	bool has_loops = false;

	for (int at = loop->head + 1; at < loop->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		has_loops |= skeleton->flow->spans[at] != NULL;
		if (skeleton->flow->spans[at])
			at = skeleton->flow->spans[at]->end - 1;
		else if (is_element(instr, &moving))
			*(instr->result ? &loads : &stores) = true;
	}
	if (!sweeps)
		return !stores && !loads;
	/* A time loop may log its steps, but v[i] = f(context, u[i]) is a sweep. */
	return !stores || (acts && (has_loops || region->clauses.is_routine)) ||
	       (!outer && !region->clauses.is_routine && (acts || !loads));
}

const struct instr *first_joined_call(const struct region *region, enum callee least)
{
	const struct instr *first = NULL;

	each (fence, region->fences) {
		const struct instr *call = &region->listing->instrs.at[fence->at];

		if (fence->joins && call->callee >= least &&
		    (!first || (call->may_sweep && !first->may_sweep)))
			first = call;
	}
	return first;
}

bool admits_routines(const struct region *region)
{
	return !region->clauses.halos.count && !region->placements.count;
}

bool runs_routines(const struct region *region)
{
	const struct instr *call = first_joined_call(region, CALLS_PERHAPS_ROUTINE);

	if (region->nests.count > MAX_NESTS)
		return false;
	if (region->clauses.is_routine)
		return call || region->outer_team;
	return call && (call->may_sweep || !(region->refusals.count + region->host_loops.count));
}

static bool has_nest(const struct region *region, const struct copy *copy)
{
	each (nest, region->nests)
		if (copy->begin < (*nest)->end && (*nest)->begin < copy->end)
			return true;
	return false;
}

name_list names_of_call(const struct region *region, int at)
{
	struct arena *arena = region->pool->arena;
	name_list names = { 0 };

	each (copy, region->listing->copies)
		if (copy->begin <= at && at < copy->end && !has_nest(region, copy))
			push(arena, names, copy->name);
	push(arena, names, region->listing->instrs.at[at].subject);
	return names;
}

const char *joined_names(struct arena *arena, name_list names)
{
	const char *text = "";

	each (name, names)
		text = arena_printf(arena, "%s%s ", text, *name);
	return text;
}

source_loc place_of_call(const struct region *region, int at)
{
	each (copy, region->listing->copies)
		if (copy->begin <= at && at < copy->end && !has_nest(region, copy))
			return copy->where;
	return region->listing->instrs.at[at].where;
}
