/* What a statement's instructions show without a plan: whether it is heavy, or steps through time.
 */
#include "analysis/read/flow.h"
#include "candidate.h"

#include <ctype.h>
#include <string.h>

bool is_heavy(const struct flow *flow, const struct statement *statement)
{
	int ends[2] = { 0 }, loads = 0;

	for (int at = statement->begin; at < statement->end; at++) {
		const struct instr *instr = &flow->listing->instrs.at[at];

		if (flow->spans[at] && at >= ends[1])
			ends[at < ends[0]] = flow->spans[at]->end;
		loads += at < ends[1] && instr->kind == INSTR_LOAD && !instr->struct_pointer &&
			 instr->address->op != OP_OBJECT &&
			 instr->result->type.kind != KIND_POINTER;
	}
	return loads > 1;
}

static bool names_time(struct arena *arena, const char *name)
{
	static const char *const stems[] = { "step", "time", "iter", "cycle" };
	char *lower = arena_printf(arena, "%s", name ? name : "");

	for (char *c = lower; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	for (size_t i = 0; i < COUNT(stems); i++)
		if (strstr(lower, stems[i]))
			return true;
	return !strcmp(lower, "t") || !strcmp(lower, "it");
}

/* Only names can tell such a loop from any other that makes calls. */
const char *steps_elsewhere(const struct flow *flow, const struct statement *statement)
{
	const struct listing *listing = flow->listing;
	const struct instr *busiest = NULL;
	bool counts_time = false;

	for (int at = statement->begin, loops = 0, inner_end = 0; at < statement->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		const struct expr *place =
			instr->kind == INSTR_STORE ? instr->address : instr->result;

		if (flow->spans[at] && loops++ && at >= inner_end)
			inner_end = flow->spans[at]->end;
		if (instr->reason == REFUSE_SWEEP_ELSEWHERE && instr->odds_of_sweeping >= 0 &&
		    (!busiest || instr->odds_of_sweeping > busiest->odds_of_sweeping))
			busiest = instr;
		if (at >= inner_end && place &&
		    (instr->kind == INSTR_STORE || instr->kind == INSTR_ASSIGN))
			counts_time |= names_time(listing->pool->arena,
						  instr->subject ? instr->subject : place->name);
	}
	return busiest && counts_time ? busiest->subject : NULL;
}
