/* Spells the updates of a flag as operations on its one bit, which threads and lanes can split.

       ok = ok && close;            ->     ok = ok & close, if ok starts as 0 or 1
       changed |= x != y;           ->     changed = changed ? 1 : x != y, for a bool  */
#include "reader.h"

static bool is_never_zero(const struct expr *e)
{
	return e->op == OP_INTEGER
		       ? e->value != 0
		       : e->op == OP_OR && (is_never_zero(e->arg[0]) || is_never_zero(e->arg[1]));
}

/* Decides (1 | x) == 0 in the nodes that DONE lacks. */
static struct expr *fold_tests(struct expr *e, struct table *done)
{
	struct expr *args[MAX_OPERANDS], *known = e ? table_get(done, e) : NULL;

	if (!e || !e->arg[0] || known)
		return known ? known : e;
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = fold_tests(e->arg[i], done);
	known = e->op == OP_EQUAL && is_constant(args[1], 0) && is_never_zero(args[0])
			? truth(e->pool, false)
			: rebuild(e, args);
	table_put(e->pool->arena, done, e, known);
	return known;
}

static bool is_bit(const struct expr *e, int levels)
{
	if (e->type.bits == 1 || is_constant(e, 0) || is_constant(e, 1))
		return true;
	if (!levels)
		return false;
	if (e->op == OP_CONVERT)
		return is_integer(e->arg[0]->type) && is_bit(e->arg[0], levels - 1);
	return e->op == OP_SELECT && is_bit(e->arg[1], levels - 1) && is_bit(e->arg[2], levels - 1);
}

/* VALUE as OLD joined with a term that does not use it; or NULL. */
static struct expr *as_bit_operation(struct expr *value, struct expr *old)
{
	enum { LEVELS = 6 };
	struct pool *pool = value->pool;
	struct table done = { 0 };
	struct expr *if_clear = fold_tests(replace(value, old, zero(pool, old->type)), &done);
	struct expr *if_set = fold_tests(replace(value, old, integer(pool, old->type, 1)), &done);
	bool is_truth = old->type.bits == 1;

	if (is_constant(if_set, 1) && is_bit(if_clear, LEVELS))
		return is_truth ? choose(old, if_set, if_clear) : binary(OP_OR, old, if_clear);
	if (is_constant(if_clear, 0) && is_bit(if_set, LEVELS))
		return is_truth ? choose(old, if_set, if_clear) : binary(OP_AND, old, if_set);
	return NULL;
}

/* The one value of FLAG that SETTING builds on; or NULL if there is none, or several. */
static struct expr *old_value_in(stmt_list statements, const struct stmt *setting)
{
	struct expr *old = NULL;

	each (stmt, statements)
		if ((*stmt)->kind == STMT_GET && (*stmt)->carried == setting->carried &&
		    contains(setting->value, (*stmt)->result)) {
			if (old)
				return NULL;
			old = (*stmt)->result;
		}
	return old;
}

static void assume_bit(struct nest *nest, const struct stmt *start)
{
	struct pool *pool = start->value->pool;
	struct stmt *stmt = make(pool->arena, struct stmt);
	struct expr *value = start->value;

	*stmt = (struct stmt){ STMT_ASSUME, nest->where, &nest->top, truth(pool, true),
			       .value = either(
				       binary(OP_EQUAL, value, zero(pool, value->type)),
				       binary(OP_EQUAL, value, integer(pool, value->type, 1))) };
	push(pool->arena, nest->top.body, stmt);
}

bool respell_flag(struct arena *arena, struct nest *nest, const struct carried *flag)
{
	stmt_list statements = statements_in(arena, &nest->top), settings = { 0 };
	const struct stmt *start = NULL;
	expr_list values = { 0 };

	if (!is_integer(flag->type))
		return false;
	each (stmt, statements) {
		if ((*stmt)->kind != STMT_SET || (*stmt)->carried != flag)
			continue;
		if (!(*stmt)->parent->depth) {
			start = *stmt;
			continue;
		}

		struct expr *old = old_value_in(statements, *stmt);
		struct expr *value =
			!old || (*stmt)->value == old ? old : as_bit_operation((*stmt)->value, old);

		if (!value)
			return false;
		push(arena, settings, *stmt);
		push(arena, values, value);
	}
	if (!start || (start->value->op == OP_INTEGER && !is_bit(start->value, 0)))
		return false;
	for (int i = 0; i < settings.count; i++)
		settings.at[i]->value = values.at[i];
	if (!is_bit(start->value, 1))
		assume_bit(nest, start);
	return true;
}
