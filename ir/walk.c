/* Traversals of expressions. Each visits a shared node once. */
#include "expr.h"

struct expr *substitute(struct expr *e, struct table *changes)
{
	if (!e)
		return NULL;

	struct expr *result = table_get(changes, e), *args[MAX_OPERANDS];

	if (result || !e->arg[0])
		return result ? result : e;
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = substitute(e->arg[i], changes);
	result = rebuild(e, args);
	table_put(e->pool->arena, changes, e, result);
	return result;
}

struct expr *replace(struct expr *e, struct expr *old, struct expr *replacement)
{
	struct table changes = { 0 };

	table_put(e->pool->arena, &changes, old, replacement);
	return substitute(e, &changes);
}

void collect(struct expr *e, struct table *seen, expr_list *nodes)
{
	if (!e || table_get(seen, e))
		return;
	table_put(e->pool->arena, seen, e, e);
	for (int i = 0; i < MAX_OPERANDS; i++)
		collect(e->arg[i], seen, nodes);
	if (nodes)
		push(e->pool->arena, *nodes, e);
}

void collect_usual(struct expr *e, struct table *seen, expr_list *nodes)
{
	if (!e || table_get(seen, e))
		return;
	table_put(e->pool->arena, seen, e, e);
	for (int i = 0; i < MAX_OPERANDS - mends_nan(e); i++)
		collect_usual(e->arg[i], seen, nodes);
	push(e->pool->arena, *nodes, e);
}

static bool search(struct expr *e, struct expr *part)
{
	if (!e || e->id <= part->id || e->last_search == e->pool->searches)
		return e == part;
	e->last_search = e->pool->searches;
	return search(e->arg[0], part) || search(e->arg[1], part) || search(e->arg[2], part);
}

bool contains(struct expr *e, struct expr *part)
{
	part->pool->searches++;
	return search(e, part);
}

bool uses_temp(struct expr *e)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	collect(e, &seen, &nodes);
	each (node, nodes)
		if ((*node)->op == OP_TEMP)
			return true;
	return false;
}
