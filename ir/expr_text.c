/* Expressions as text, for dumps and remarks. */
#include "expr.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MAX_PRINTED_NODES = 120 };

static const char *const spellings[] = {
#define X(name, spelling) spelling,
	EXPR_OPS(X)
#undef X
};

const char *type_text(struct arena *arena, struct type type)
{
	if (type.kind == KIND_POINTER)
		return "pointer";
	if (type.lanes)
		return arena_printf(arena, "%c%dx%d", "iuf"[type.kind], type.bits, type.lanes);
	return arena_printf(arena, "%c%d", "iuf"[type.kind], type.bits);
}

static const char *leaf_text(const struct expr *e)
{
	struct arena *arena = e->pool->arena;

	if (e->op == OP_INTEGER)
		return arena_printf(arena, "%" PRId64, e->value);
	if (e->op == OP_REAL)
		return arena_printf(arena, "%g", strtod(e->name, NULL));
	if (e->op == OP_TEMP || !e->name)
		return arena_printf(arena, "%s_%" PRId64, e->name ? e->name : "", e->value);
	return arena_printf(arena, "%s%s", spellings[e->op], e->name);
}

static const char *text_of(struct expr *e, bool nested, int *budget)
{
	struct arena *arena = e->pool->arena;
	const char *arg[MAX_OPERANDS] = { 0 }, *text;
	const char *name = e->op == OP_CALL || e->op == OP_MACHINE ? e->name : spellings[e->op];
	bool is_function = name[0] >= 'a' && name[0] <= 'z';

	if (table_get(&e->pool->names, e))
		return table_get(&e->pool->names, e);
	if (!e->arg[0])
		return leaf_text(e);
	if (--*budget < 0)
		return "...";
	/* Widening an index says nothing to the reader. */
	if (e->op == OP_CONVERT && same_type(e->type, index_type) &&
	    e->arg[0]->type.kind != KIND_REAL)
		return text_of(e->arg[0], nested, budget);
	if (e->op == OP_CELL && e->arg[0]->op == OP_OBJECT)
		return leaf_text(e->arg[0]) + 1;
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		arg[i] = text_of(e->arg[i], !is_function && (i || e->arg[0]->op != e->op), budget);
	if (is_function)
		return arena_printf(arena, "%s(%s%s%s%s%s)", name, arg[0], arg[1] ? ", " : "",
				    arg[1] ? arg[1] : "", arg[2] ? ", " : "", arg[2] ? arg[2] : "");
	if (e->op == OP_CONVERT)
		return arena_printf(arena, "(%s)%s", type_text(arena, e->type), arg[0]);
	if (!arg[1])
		return arena_printf(arena, "%s%s", name, arg[0]);
	if (arg[2])
		text = arena_printf(arena, "%s ? %s : %s", arg[0], arg[1], arg[2]);
	else if (e->op == OP_ADD && e->arg[1]->op == OP_INTEGER && e->arg[1]->value < 0)
		text = arena_printf(arena, "%s - %s", arg[0], arg[1] + 1);
	else if (e->value)
		text = arena_printf(arena,
				    e->value == UNROUNDED_FIRST ? "exact%s %s %s" : "%s %s exact%s",
				    arg[0], name, arg[1]);
	else
		text = arena_printf(arena, "%s %s %s", arg[0], name, arg[1]);
	return nested ? arena_printf(arena, "(%s)", text) : text;
}

const char *expr_text(struct expr *e)
{
	int budget = MAX_PRINTED_NODES;

	return text_of(e, false, &budget);
}
