#include "meaning.h"

#include "ir/poly.h"

struct change {
	int at;
	struct expr *value;
};

typedef LIST(struct change) history;

struct meanings {
	const struct region *region;
	struct arena *arena;
	/* For each variable and cell. */
	struct table histories;
	/* For each instruction of the region, the place that it sets. */
	struct expr **place;
	/* Keyed by expression and nest. */
	struct table known;
};

static struct expr *value_before(const struct meanings *meanings, struct expr *place, int at)
{
	const history *changes = table_get(&meanings->histories, place);

	for (int i = changes ? changes->count : 0; i--;)
		if (changes->at[i].at < at)
			return changes->at[i].value;
	return place;
}

static void record(struct meanings *meanings, struct expr *place, int at, struct expr *value)
{
	history *changes = table_get(&meanings->histories, place);

	if (!changes) {
		changes = make(meanings->arena, history);
		table_put(meanings->arena, &meanings->histories, place, changes);
	}
	if (!value)
		value = new_temp(place->pool, place->type, expr_text(place), 1);
	push(meanings->arena, *changes, (struct change){ at, value });
}

static struct expr *evaluate(struct meanings *meanings, struct expr *e, int at, const void *nest)
{
	struct expr *args[MAX_OPERANDS],
		*result = e && nest ? table_get2(&meanings->known, e, nest) : NULL;

	if (!e || result)
		return result;
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = evaluate(meanings, e->arg[i], at, nest);
	result = e->op == OP_CELL ? cell_at(simplify_address(args[0]), e->type) : rebuild(e, args);
	if (e->op == OP_CELL || e->op == OP_VARIABLE)
		result = value_before(meanings, result, at);
	if (nest)
		table_put2(meanings->arena, &meanings->known, e, nest, result);
	return result;
}

/* From AT on, nothing is known of the places that are set between BEGIN and END. */
static void forget(struct meanings *meanings, int begin, int end, int at)
{
	const struct region *region = meanings->region;

	for (int i = begin; i < end && i < region->end; i++) {
		struct expr *place = meanings->place[i - region->begin];

		if (!place)
			continue;

		const struct variable *variable =
			place->op == OP_VARIABLE ? &region->listing->variables.at[place->value]
						 : NULL;

		if (!variable ||
		    (variable->last >= at && (variable->first < at || !variable->temporary)))
			record(meanings, place, at, NULL);
	}
}

static void run(struct meanings *meanings, const struct flow *flow, int at)
{
	const struct region *region = meanings->region;
	const struct instr *instr = &region->listing->instrs.at[at];
	struct expr *place = instr->result, *value = evaluate(meanings, instr->value, at, NULL);

	if (flow->spans[at])
		forget(meanings, at, flow->spans[at]->end, at);
	if (instr->kind == INSTR_LABEL && flow->first_jump[instr->label] >= region->begin)
		forget(meanings, flow->first_jump[instr->label], at, at);
	if (instr->kind == INSTR_LOAD)
		value = evaluate(meanings, cell_at(instr->address, place->type), at, NULL);
	if (instr->kind == INSTR_STORE)
		place = cell_at(simplify_address(evaluate(meanings, instr->address, at, NULL)),
				instr->value->type);
	if (!place || place->type.kind == KIND_REAL || place->op == OP_OBJECT || place->varies)
		return;
	meanings->place[at - region->begin] = place;
	record(meanings, place, at, value);
}

struct meanings *find_meanings(const struct region *region, const struct flow *flow)
{
	struct meanings *meanings = make(region->pool->arena, struct meanings);

	meanings->region = region;
	meanings->arena = region->pool->arena;
	meanings->place = make_many(meanings->arena, struct expr *, region->end - region->begin);
	/* The first pass finds the places that each loop sets. */
	for (int pass = 0; pass < 2; pass++) {
		meanings->histories = (struct table){ 0 };
		for (int at = region->begin; at < region->end; at++)
			run(meanings, flow, at);
	}
	return meanings;
}

struct expr *meaning_of(struct meanings *meanings, const struct nest *nest, struct expr *e)
{
	return evaluate(meanings, e, nest->begin, nest);
}

bool is_steady_variable(const struct meanings *meanings, const struct expr *e)
{
	return e->op == OP_VARIABLE && !table_get(&meanings->histories, e) &&
	       !meanings->region->in_construct;
}
