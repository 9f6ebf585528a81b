/* What a nest's variables hold on entry, as far as the straight-line code before it tells. Pointers
   that were just derived from one array then show as that array, and constants as constants.  */
#include "reader.h"

enum { MAX_PREAMBLE = 200, MAX_STEPS = 200 };

struct preamble {
	const struct listing *listing;
	int begin, end, steps;
};

static int last_setting(const struct preamble *preamble, const struct expr *variable, int end)
{
	while (end > preamble->begin && preamble->listing->instrs.at[end - 1].result != variable)
		end--;
	return end > preamble->begin ? end - 1 : -1;
}

static bool stores_after(const struct preamble *preamble, int at)
{
	while (at < preamble->end && preamble->listing->instrs.at[at].kind != INSTR_STORE)
		at++;
	return at < preamble->end;
}

/* The constant of a variable that nothing else sets, such as a helper's parameter; or NULL. */
static struct expr *only_value(const struct listing *listing, const struct expr *name)
{
	const struct variable *variable = &listing->variables.at[name->value];
	const struct instr *first =
		&listing->instrs.at[variable->first <= variable->last ? variable->first : 0];
	bool is_declared = false;

	if (first->kind != INSTR_ASSIGN || first->result != name || first->value->op != OP_INTEGER)
		return NULL;
	for (int at = variable->first + 1; at <= variable->last; at++)
		if (listing->instrs.at[at].result == name)
			return NULL;
	for (int at = variable->first; at-- && !is_declared && variable->first - at < MAX_PREAMBLE;)
		is_declared = listing->instrs.at[at].kind == INSTR_DECLARE &&
			      listing->instrs.at[at].result == name;
	return is_declared ? first->value : NULL;
}

static struct expr *value_before(struct preamble *preamble, struct expr *e, int at);

static struct expr *value_set_at(struct preamble *preamble, int at)
{
	const struct instr *instr = &preamble->listing->instrs.at[at];

	if (instr->kind == INSTR_ASSIGN)
		return value_before(preamble, instr->value, at);
	if (instr->kind != INSTR_LOAD || instr->result->type.kind != KIND_POINTER ||
	    stores_after(preamble, at))
		return NULL;

	struct expr *address = value_before(preamble, instr->address, at);
	struct expr *cell =
		address ? cell_at(simplify_address(address), instr->result->type) : NULL;

	if (cell && instr->subject)
		table_put(cell->pool->arena, &cell->pool->names, cell, (void *)instr->subject);
	return cell;
}

/* The value of E before the instruction AT, in the variables' values on entry; or NULL. */
static struct expr *value_before(struct preamble *preamble, struct expr *e, int at)
{
	struct expr *args[MAX_OPERANDS] = { 0 };

	if (e->op != OP_VARIABLE) {
		for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
			if (!(args[i] = value_before(preamble, e->arg[i], at)))
				return NULL;
		/* A variable-length array has no address but the one in its variable. */
		return e->op == OP_OBJECT && !e->name ? NULL : rebuild(e, args);
	}

	struct expr *constant = only_value(preamble->listing, e);

	if (constant)
		return constant;

	int setting = last_setting(preamble, e, at);
	struct expr *value = setting >= 0 && ++preamble->steps < MAX_STEPS
				     ? value_set_at(preamble, setting)
				     : NULL;
	bool is_stale = last_setting(preamble, e, preamble->end) != setting;
	bool is_step = at != preamble->end && preamble->listing->variables.at[e->value].temporary;

	if (value && (is_stale || is_step || e->type.kind == KIND_POINTER ||
		      value->op == OP_INTEGER || value->op == OP_VARIABLE))
		return value;
	return is_stale ? NULL : e;
}

static bool is_straight(const struct instr *instr)
{
	return instr->kind == INSTR_ASSIGN || instr->kind == INSTR_LOAD ||
	       instr->kind == INSTR_STORE || instr->kind == INSTR_DECLARE;
}

static struct preamble preamble_of(const struct region *region, const struct nest *nest)
{
	struct preamble preamble = { region->listing, nest->begin, nest->begin, 0 };

	while (preamble.begin > region->begin && preamble.end - preamble.begin < MAX_PREAMBLE &&
	       is_straight(&region->listing->instrs.at[preamble.begin - 1]))
		preamble.begin--;
	return preamble;
}

struct expr *entry_value(const struct region *region, const struct nest *nest,
			 struct expr *variable)
{
	struct preamble preamble = preamble_of(region, nest);

	return value_before(&preamble, variable, preamble.end);
}

bool was_just_stored(const struct region *region, const struct nest *nest, struct expr *cell)
{
	struct preamble preamble = preamble_of(region, nest);

	for (int at = preamble.begin; at < preamble.end; at++) {
		const struct instr *instr = &region->listing->instrs.at[at];
		struct expr *address = instr->kind == INSTR_STORE
					       ? value_before(&preamble, instr->address, at)
					       : NULL;

		if (address && cell_at(simplify_address(address), instr->value->type) == cell)
			return true;
	}
	return false;
}
