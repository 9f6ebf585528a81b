/* The fences of a loop that stays on the host. A loop over a few listed cells should wait only for
   those, and one over many should wait once. Only the runtime can tell which it is, so the loop
   starts with a fence on each access, and has a copy with none:

       for (; r < n; r++) {
	   if (!stencil_keeps_fences(frame))
	       goto copy;
	   touch(&u[at[r]]), trace[r] = u[at[r]];
       }  */
#include "skeleton.h"

#include "reader.h"

/* A loop that is copied only once, and not again with each loop inside it, may be longer. */
enum { MAX_COPIED_INSTRS = 600, MAX_LONE_INSTRS = 12000, MAX_COPIED_LOOPS = 4 };

void add_fence(struct skeleton *skeleton, int at, enum fence fence)
{
	struct region *region = skeleton->region;

	if (fence)
		push(region->pool->arena, region->fences,
		     (struct host_fence){ .at = at, .fence = fence });
}

/* An error of libm on the host must come after those of the queued nests. */
enum fence fence_of(const struct skeleton *skeleton, const struct instr *instr)
{
	return skeleton->region->keeps_errno && instr->kind == INSTR_ASSIGN &&
			       errors_of(instr->value) == SETS_ANY_ERRNO
		       ? FENCE_FLUSH
		       : instr->fence;
}

static enum fence strongest_fence(const struct skeleton *skeleton, const struct span *loop)
{
	const struct instr *instrs = skeleton->region->listing->instrs.at;
	enum fence fence = FENCE_NONE;

	for (int at = loop->begin; at < loop->end; at++)
		if (fence_of(skeleton, &instrs[at]) > fence)
			fence = fence_of(skeleton, &instrs[at]);
	return fence;
}

/* The loop must be whole statements of one sequence, and end in a jump. */
static bool can_copy(const struct skeleton *skeleton, const struct span *loop)
{
	const struct instr *instrs = skeleton->region->listing->instrs.at;
	const struct instr *head = &instrs[loop->head], *last = &instrs[loop->end - 1];

	return head->sequence == last->sequence && head[1].site != head->site &&
	       head[-1].site != head->site && last[1].site != last->site &&
	       (last->kind == INSTR_JUMP || last->kind == INSTR_BRANCH) &&
	       !side_entrance(skeleton->flow, loop->begin, loop->end);
}

static bool may_have_copies(const struct skeleton *skeleton, const struct span *loop)
{
	const struct region *region = skeleton->region;
	int loops = 0;

	for (int at = loop->begin; at < loop->end; at++) {
		const struct span *inner = skeleton->flow->spans[at];

		if (region->listing->instrs.at[at].kind == INSTR_OPEN ||
		    (inner && (++loops > MAX_COPIED_LOOPS || !can_copy(skeleton, inner))))
			return false;
	}
	return loop->end - loop->begin <= (loops > 1 ? MAX_COPIED_INSTRS : MAX_LONE_INSTRS) &&
	       !region->clauses.halos.count;
}

/* Whether some turn may need no flush, as when the only calls report errors. */
static bool may_spare_flush(const struct skeleton *skeleton, const struct span *loop)
{
	const struct listing *listing = skeleton->region->listing;
	int skippable_end = 0;

	for (int at = loop->head; at < loop->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		int targets = instr->kind == INSTR_BRANCH ? 2 : instr->kind == INSTR_JUMP;

		if (at >= skippable_end && fence_of(skeleton, instr) > FENCE_TOUCH)
			return false;
		while (targets--) {
			int target =
				listing->labels.at[targets ? instr->other_label : instr->label];

			if (target > skippable_end && target < loop->end)
				skippable_end = target;
		}
	}
	return true;
}

void fence_host_loop(struct skeleton *skeleton, const struct span *loop, bool each_statement)
{
	struct region *region = skeleton->region;
	enum fence strongest = strongest_fence(skeleton, loop);
	bool has_copies = !each_statement && strongest >= FENCE_TOUCH &&
			  may_spare_flush(skeleton, loop) && may_have_copies(skeleton, loop);

	if (!each_statement && !has_copies && strongest >= FENCE_TOUCH) {
		add_fence(skeleton, loop->begin, FENCE_FLUSH);
		return;
	}
	for (int at = loop->begin; at < loop->end; at++) {
		const struct span *inner = skeleton->flow->spans[at];

		add_fence(skeleton, at, fence_of(skeleton, &region->listing->instrs.at[at]));
		if (has_copies && inner)
			push(region->pool->arena, region->fences,
			     (struct host_fence){ inner->head, FENCE_TOUCH,
						  .loop_end = inner->end });
	}
}

void fence_nest(struct skeleton *skeleton, struct nest *nest)
{
	const struct instr *instrs = skeleton->region->listing->instrs.at;
	int begin = nest->begin;

	while (begin < nest->end && !skeleton->flow->spans[begin])
		begin++;

	const struct span *loop = begin < nest->end ? skeleton->flow->spans[begin] : NULL;

	nest->has_fences = loop && !nest->threaded && !nest->in_team && !nest->check &&
			   !offers_in(skeleton->region, nest).count &&
			   strongest_fence(skeleton, loop) == FENCE_TOUCH &&
			   may_have_copies(skeleton, loop);
	if (!nest->has_fences)
		return;
	for (int at = nest->begin; at < begin; at++)
		add_fence(skeleton, at, fence_of(skeleton, &instrs[at]));
	fence_host_loop(skeleton, loop, false);
}

static const struct span *loop_around(const struct skeleton *skeleton, const struct span *loop)
{
	const struct span *outer = loop ? skeleton->flow->holders[loop->begin] : NULL;

	return outer && outer->begin >= skeleton->region->begin ? outer : NULL;
}

/* Whether LOOP may be one over cells, as it lies in at least so many others; and can be copied. */
static bool may_leave(const struct skeleton *skeleton, const struct span *loop, int depth)
{
	const struct region *region = skeleton->region;
	const struct span *outer = loop;

	for (depth -= region->clauses.is_routine; depth > 0; depth--)
		outer = loop_around(skeleton, outer);

	bool may = outer && loop->end - loop->begin <= MAX_LONE_INSTRS &&
		   can_copy(skeleton, loop) && !region->clauses.halos.count;

	for (int at = loop->begin; at < loop->end; at++)
		may &= region->listing->instrs.at[at].kind != INSTR_OPEN;
	each (nest, region->nests)
		may &= (*nest)->end <= loop->begin || (*nest)->begin >= loop->end ||
		       ((*nest)->depth < 2 && (*nest)->begin > loop->head && !(*nest)->check);
	each (fence, region->fences)
		if (fence->at >= loop->begin && fence->at < loop->end)
			may &= region->listing->instrs.at[fence->at].callee <=
			       CALLS_PERHAPS_ROUTINE;
	return may;
}

static void offer_copy(struct skeleton *skeleton, struct table *copied, int at, int depth)
{
	struct region *region = skeleton->region;
	const struct span *loop = skeleton->flow->holders[at];

	if (!loop || loop->begin < region->begin ||
	    table_get2(copied, loop, number(region->pool, depth)))
		return;
	table_put2(region->pool->arena, copied, loop, number(region->pool, depth), region);
	if (may_leave(skeleton, loop, depth))
		push(region->pool->arena, region->fences,
		     (struct host_fence){ loop->head, FENCE_TOUCH, .loop_end = loop->end,
					  .has_calls = true });
}

void copy_calling_loops(struct skeleton *skeleton)
{
	struct region *region = skeleton->region;
	struct table copied = { 0 };

	if (region->inner_team || region->outer_team)
		return;
	for (int i = 0; i < region->fences.count; i++)
		if (region->fences.at[i].joins)
			offer_copy(skeleton, &copied, region->fences.at[i].at, 1);
	/* A short loop of each cell, such as over its variables, may have become a nest. */
	each (nest, region->nests)
		if ((*nest)->depth == 1 && region->clauses.target == TARGET_ON_CPU &&
		    !region->clauses.distribute)
			offer_copy(skeleton, &copied, (*nest)->begin, 2);
}
