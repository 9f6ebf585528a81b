/* GCC computes pow(x, 2) and cbrt(0.7) itself, to other bits than libm's, but only if it sees the
   constant. A kernel also sees those that pass between files or through a pointer, and the plain
   build may not. So such a call refuses its nest.  */
#include "reader.h"

#include <string.h>

enum { MAX_CHAIN = 12, MAX_NODES = 10000 };

/* A kernel may be specialised for each side of a choice that no data decide. */
static bool may_be_fixed(const struct reader *reader, struct expr *e, int *budget)
{
	if (!e || !e->arg[0] || e->op == OP_CELL || --*budget < 0)
		return !e || e->op == OP_INTEGER || e->op == OP_REAL;
	if (e->op != OP_SELECT)
		return may_be_fixed(reader, e->arg[0], budget) &&
		       may_be_fixed(reader, e->arg[1], budget) &&
		       may_be_fixed(reader, e->arg[2], budget);

	int sides =
		may_be_fixed(reader, e->arg[1], budget) + may_be_fixed(reader, e->arg[2], budget);

	return sides == 2 || (sides && !uses_load(reader, e->arg[0]));
}

static bool is_fixed(const struct reader *reader, struct expr *e)
{
	return may_be_fixed(reader, e, &(int){ MAX_NODES });
}

/* Whether the listing's E comes from literals, through variables that are set once, in plain sight.
 */
static bool is_own_constant(const struct listing *listing, const struct expr *e, int links)
{
	if (!e || e->op != OP_VARIABLE)
		return !e || (is_own_constant(listing, e->arg[0], links) &&
			      is_own_constant(listing, e->arg[1], links) &&
			      is_own_constant(listing, e->arg[2], links));

	const struct variable *variable = &listing->variables.at[e->value];
	const struct instr *setting = NULL;

	for (int at = variable->first; at <= variable->last; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (instr->result != e || instr->kind == INSTR_DECLARE)
			continue;
		if (setting)
			return false;
		setting = instr;
	}
	return links && setting && setting->kind == INSTR_ASSIGN && !setting->is_opaque &&
	       is_own_constant(listing, setting->value, links - 1);
}

static bool has_opaque_call(const struct reader *reader)
{
	for (int at = reader->nest->begin; at < reader->nest->end; at++)
		if (reader->region->listing->instrs.at[at].is_opaque)
			return true;
	return false;
}

bool folds_opaque_constant(const struct reader *reader, const struct expr *written,
			   struct expr *call)
{
	const struct region *region = reader->region;

	if (call->op != OP_CALL || region->fast_math || is_exactly_rounded(call))
		return false;

	bool is_power = !strncmp(call->name, "pow", 3) && call->arg[1];

	if (is_fixed(reader, call))
		return (is_power || region->vectorises) &&
		       !is_own_constant(region->listing, written, MAX_CHAIN) &&
		       has_opaque_call(reader);
	return is_power && is_fixed(reader, call->arg[1]) &&
	       (call->arg[1]->op != OP_REAL || is_folded_exponent(call->arg[1])) &&
	       !is_own_constant(region->listing, written->arg[1], MAX_CHAIN) &&
	       has_opaque_call(reader);
}
