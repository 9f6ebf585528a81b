/* The statements of a listing that a pragma could stand before. */
#include "analysis/read/flow.h"
#include "suggest.h"

/* With the labels that only it jumps to. */
static int end_of_loop(const struct flow *flow, const struct span *span)
{
	const struct listing *listing = flow->listing;
	int end = span->end;

	while (end < listing->instrs.count && listing->instrs.at[end].kind == INSTR_LABEL &&
	       listing->instrs.at[end].sequence == listing->instrs.at[span->begin].sequence &&
	       !side_entrance(flow, span->begin, end + 1))
		end++;
	return end;
}

statement_list find_loops(const struct listing *listing)
{
	const struct flow *flow = find_flow(listing);
	statement_list loops = { 0 };

	for (int at = 0; at < listing->instrs.count; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		struct statement loop = { .where = instr->where, .begin = at };

		if (instr->kind == INSTR_OPEN) {
			at = instr->partner;
			if (instr->construct == CONSTRUCT_PARALLEL ||
			    instr->construct == CONSTRUCT_SIMD)
				loop.end = at + 1;
		} else if (flow->spans[at]) {
			loop.end = end_of_loop(flow, flow->spans[at]);
		}
		if (loop.end)
			push(listing->pool->arena, loops, loop);
	}
	return loops;
}
