/* Reductions that the user spells by hand. It does not matter which thread's variable gets which
   points, if all that reads it is a critical section that joins it in the same way:

       #pragma omp for
       for (i...) mine = fmax(mine, u[i]);
       #pragma omp critical
       if (most < mine) most = mine;  */
#include "reader.h"

#include <string.h>

enum join { NO_JOIN, JOIN_MAX, JOIN_MIN, JOIN_SUM };

static bool has_operands(const struct expr *e, const struct expr *a, const struct expr *b)
{
	return (e->arg[0] == a && e->arg[1] == b) || (e->arg[0] == b && e->arg[1] == a);
}

static enum join join_of(const struct expr *e, const struct expr *a, const struct expr *b)
{
	const struct expr *test = e->arg[0];

	if (e->op == OP_SELECT && (test->op == OP_LESS || test->op == OP_AT_MOST) &&
	    has_operands(test, a, b) && has_operands(test, e->arg[1], e->arg[2]))
		return e->arg[1] == test->arg[1] ? JOIN_MAX : JOIN_MIN;
	if (!has_operands(e, a, b))
		return NO_JOIN;
	if (e->op == OP_MAX || (e->op == OP_CALL && !strncmp(e->name, "fmax", 4)))
		return JOIN_MAX;
	if (e->op == OP_MIN || (e->op == OP_CALL && !strncmp(e->name, "fmin", 4)))
		return JOIN_MIN;
	return e->op == OP_ADD && is_integer(e->type) ? JOIN_SUM : NO_JOIN;
}

static bool reads(const struct instr *instr, struct expr *variable)
{
	each (use, instr->uses)
		if (*use == variable)
			return true;
	return (instr->value && contains(instr->value, variable)) ||
	       (instr->address && contains(instr->address, variable));
}

/* The scalars that some straight code with forward jumps has set. */
struct effects {
	struct arena *arena;
	expr_list places, values;
};

static struct expr *value_after(const struct effects *effects, struct expr *e)
{
	struct table changes = { 0 };

	for (int i = 0; i < effects->places.count; i++)
		table_put(effects->arena, &changes, effects->places.at[i], effects->values.at[i]);
	return substitute(e, &changes);
}

static void add_effect(struct effects *effects, struct expr *place, struct expr *value)
{
	push(effects->arena, effects->places, place);
	push(effects->arena, effects->values, value);
}

static bool is_temporary(const struct listing *listing, const struct expr *place)
{
	return place->op == OP_VARIABLE && listing->variables.at[place->value].temporary;
}

static bool run_section(const struct listing *listing, int open, struct effects *effects)
{
	int close = listing->instrs.at[open].partner;
	struct expr *never = truth(listing->pool, false), *path = negation(never);
	struct expr **arrivals = make_many(effects->arena, struct expr *, close - open);

	for (int at = open + 1; at < close; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		struct expr *place = instr->kind == INSTR_STORE
					     ? cell_at(instr->address, instr->value->type)
					     : instr->result;
		struct expr *value = instr->kind == INSTR_LOAD
					     ? cell_at(instr->address, place->type)
					     : instr->value;

		value = value ? value_after(effects, value) : negation(never);
		path = arrivals[at - open] ? either(path, arrivals[at - open]) : path;
		if (instr->kind == INSTR_JUMP || instr->kind == INSTR_BRANCH) {
			for (int side = 0; side <= (instr->kind == INSTR_BRANCH); side++) {
				int to = listing->labels
						 .at[side ? instr->other_label : instr->label];

				if (to <= at || to >= close)
					return false;
				arrivals[to - open] =
					either(arrivals[to - open] ? arrivals[to - open] : never,
					       both(path, side ? negation(value) : value));
			}
			path = never;
		} else if (instr->kind <= INSTR_STORE) {
			add_effect(effects, place,
				   choose(path, value, value_after(effects, place)));
		} else if (instr->kind > INSTR_RELEASE) {
			return false;
		}
	}
	return true;
}

/* Whether all that the critical section at OPEN does with MINE is to join it to totals. */
static bool only_joins(const struct listing *listing, int open, struct expr *mine, enum join join)
{
	struct effects effects = { .arena = listing->pool->arena };

	if (!run_section(listing, open, &effects))
		return false;
	each (place, effects.places) {
		struct expr *value = value_after(&effects, *place);

		if (!is_temporary(listing, *place) && contains(value, mine) &&
		    join_of(value, *place, mine) != join)
			return false;
	}
	return true;
}

bool is_joined_by_hand(struct reader *reader, struct expr *mine, struct carried *carried, int team)
{
	const struct listing *listing = reader->region->listing;
	const struct nest *nest = reader->nest;
	struct expr *merge = carried && mine->op == OP_VARIABLE && nest->outermost
				     ? exact_merge_in(reader->region, carried, nest->outermost)
				     : NULL;
	enum join join = merge ? join_of(merge, merge_hole(reader->pool, PART_MINE, mine->type),
					 merge_hole(reader->pool, PART_LATER, mine->type))
			       : NO_JOIN;
	int end = team < 0 ? listing->instrs.count : listing->instrs.at[team].partner;

	for (int at = team + 1; join && at < end; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (at == nest->begin)
			at = nest->end - 1;
		else if (instr->kind == INSTR_OPEN && instr->construct == CONSTRUCT_CRITICAL &&
			 only_joins(listing, at, mine, join))
			at = instr->partner;
		else if (reads(instr, mine))
			return false;
	}
	return join;
}
