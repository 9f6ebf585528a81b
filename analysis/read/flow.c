#include "flow.h"

#include <limits.h>

static int jump_count(const struct instr *instr)
{
	return instr->kind == INSTR_BRANCH ? 2 : instr->kind == INSTR_JUMP ? 1 : instr->exits.count;
}

static int jump_label(const struct instr *instr, int which)
{
	if (instr->kind == INSTR_HOST)
		return instr->exits.at[which];
	return which ? instr->other_label : instr->label;
}

static void add_span(struct flow *flow, int head, int end)
{
	const struct listing *listing = flow->listing;
	struct span *span = make(listing->pool->arena, struct span);

	*span = (struct span){ head, head, head, end };
	if (head && listing->instrs.at[head - 1].kind == INSTR_JUMP) {
		int entry = listing->labels.at[listing->instrs.at[head - 1].label];

		if (entry > head && entry < end)
			*span = (struct span){ head - 1, head, entry, end };
	}
	flow->spans[span->begin] = span;
}

struct flow *find_flow(const struct listing *listing)
{
	struct arena *arena = listing->pool->arena;
	struct flow *flow = make(arena, struct flow);

	flow->listing = listing;
	flow->spans = make_many(arena, struct span *, listing->instrs.count);
	flow->visited = make_many(arena, int, listing->instrs.count);
	flow->first_jump = make_many(arena, int, listing->labels.count);
	flow->last_jump = make_many(arena, int, listing->labels.count);
	for (int label = 0; label < listing->labels.count; label++) {
		flow->first_jump[label] = INT_MAX;
		flow->last_jump[label] = -1;
	}
	for (int at = 0; at < listing->instrs.count; at++)
		for (int i = 0; i < jump_count(&listing->instrs.at[at]); i++) {
			int label = jump_label(&listing->instrs.at[at], i);

			if (flow->last_jump[label] < 0)
				flow->first_jump[label] = at;
			flow->last_jump[label] = at;
		}
	for (int label = 0; label < listing->labels.count; label++) {
		int head = listing->labels.at[label];

		if (head >= 0 && flow->last_jump[label] > head)
			add_span(flow, head, flow->last_jump[label] + 1);
	}
	flow->holders = make_many(arena, struct span *, listing->instrs.count + 1);
	for (int begin = 0; begin < listing->instrs.count; begin++)
		for (int at = begin + 1; flow->spans[begin] && at < flow->spans[begin]->end; at++)
			flow->holders[at] = flow->spans[begin];
	return flow;
}

const struct instr *side_entrance(const struct flow *flow, int begin, int end)
{
	for (int at = begin; at < end; at++) {
		const struct instr *instr = &flow->listing->instrs.at[at];

		if (instr->kind == INSTR_LABEL && (flow->first_jump[instr->label] < begin ||
						   flow->last_jump[instr->label] >= end))
			return instr;
	}
	return NULL;
}

/* An instruction's expressions are small trees. */
static bool mentions(const struct expr *e, const struct expr *variable)
{
	return e && (e == variable || mentions(e->arg[0], variable) ||
		     mentions(e->arg[1], variable) || mentions(e->arg[2], variable));
}

static bool reads(const struct instr *instr, const struct expr *variable)
{
	each (use, instr->uses)
		if (*use == variable)
			return true;
	return mentions(instr->address, variable) || mentions(instr->value, variable);
}

bool is_live(struct flow *flow, struct expr *variable, int at)
{
	const struct listing *listing = flow->listing;
	LIST(int) work = { 0 };

	flow->visit++;
	push(listing->pool->arena, work, at);
	while (work.count)
		for (at = work.at[--work.count];
		     at >= 0 && at < listing->instrs.count && flow->visited[at] != flow->visit;
		     at++) {
			const struct instr *instr = &listing->instrs.at[at];

			flow->visited[at] = flow->visit;
			if (reads(instr, variable))
				return true;
			if (instr->result == variable || instr->returns)
				break;
			for (int i = 0; i < jump_count(instr); i++)
				push(listing->pool->arena, work,
				     listing->labels.at[jump_label(instr, i)]);
			if (instr->kind == INSTR_JUMP || instr->kind == INSTR_BRANCH)
				break;
		}
	return false;
}

bool has_loop_inside(const struct flow *flow, const struct span *span)
{
	for (int at = span->head + 1; at < span->end; at++)
		if (flow->spans[at])
			return true;
	return false;
}
