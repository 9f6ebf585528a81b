/* The fences of a `resident` scope. Nothing is queued between its regions, but arrays may be on a
   device or on other ranks. So each access that shows is fenced, and only calls are trusted.  */
#include "flow.h"
#include "ir/region.h"

static bool names_scalar(const struct listing *listing, const struct instr *access)
{
	struct type type = (access->result ? access->result : access->value)->type;

	return access->address->op == OP_OBJECT &&
	       listing->objects.at[access->address->value].bytes == type.bytes;
}

static enum fence fence_in_scope(const struct listing *listing, const struct instr *instr)
{
	/* A nest changes no pointer, and a resident array outlives its scope. */
	if (instr->kind == INSTR_RELEASE ||
	    (instr->kind == INSTR_LOAD && instr->result->type.kind == KIND_POINTER) ||
	    (instr->address && names_scalar(listing, instr)) || instr->fence < FENCE_TOUCH)
		return FENCE_NONE;
	if (instr->callee == CALLS_LIBRARY || instr->callee == CALLS_CLOCK ||
	    instr->callee == CALLS_MESSAGE || instr->callee == CALLS_STRINGS ||
	    instr->reason == REFUSE_VOLATILE || instr->reason == REFUSE_ATOMIC)
		return FENCE_TOUCH;
	return instr->fence;
}

static bool may_run_regions(const struct listing *listing, int begin, int end)
{
	for (int at = begin; at < end; at++)
		if (listing->instrs.at[at].construct == CONSTRUCT_REGION ||
		    listing->instrs.at[at].callee >= CALLS_USER)
			return true;
	return false;
}

static bool has_fence(const struct listing *listing, int begin, int end)
{
	for (int at = begin; at < end; at++)
		if (fence_in_scope(listing, &listing->instrs.at[at]))
			return true;
	return false;
}

void fence_scope(struct region *scope)
{
	const struct listing *listing = scope->listing;
	const struct flow *flow = find_flow(listing);

	for (int at = scope->begin; at < scope->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		struct host_fence fence = { at, fence_in_scope(listing, instr),
					    .joins = may_join(instr) };
		int end = flow->spans[at]	      ? flow->spans[at]->end
			  : instr->kind == INSTR_OPEN ? instr->partner + 1
						      : at;

		/* One fence for a whole loop keeps it as fast as it was. */
		if (instr->construct == CONSTRUCT_REGION) {
			at = end - 1;
		} else if (end > at && end <= scope->end && !may_run_regions(listing, at, end) &&
			   !side_entrance(flow, at, end)) {
			fence.fence = has_fence(listing, at, end) ? FENCE_FLUSH : FENCE_NONE;
			at = end - 1;
		}
		if (fence.fence)
			push(scope->pool->arena, scope->fences, fence);
	}
}
