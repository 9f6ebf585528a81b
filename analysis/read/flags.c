/* A scalar that is set under invariant flags only seems to be carried. Where its old value is used,
   the flags are such that nothing ever sets it, so it still has its first value.

       if (mode == 1) c = a[i];
       if (mode == 2) c = b[i];      ->      u[i] *= mode == 2 ? b[i] : mode == 1 ? a[i] : c on
   entry u[i] *= c;  */
#include "reader.h"

enum { MAX_SELECTIONS = 256 };

struct idle_scalar {
	/* It never changes where WHILE_TRUE holds. */
	struct expr *first, *while_true;
};

struct settler {
	/* By carried scalar, and by the result of each of its GETs. */
	struct table idle_of;
	int selections;
};

/* An invariant condition under which VALUE is what the scalar IDLE held already. */
static struct expr *keeps(struct settler *settler, const struct idle_scalar *idle,
			  struct expr *value)
{
	if (value->op != OP_SELECT || ++settler->selections > MAX_SELECTIONS)
		return truth(value->pool,
			     value == idle->first || table_get(&settler->idle_of, value) == idle);

	struct expr *test = value->arg[0], *yes = keeps(settler, idle, value->arg[1]);
	struct expr *no = keeps(settler, idle, value->arg[2]);

	return test->varies ? both(yes, no) : either(both(test, yes), both(negation(test), no));
}

/* VALUE, where PATH holds. */
static struct expr *settled(struct settler *settler, struct expr *value, struct expr *path)
{
	const struct idle_scalar *idle = table_get(&settler->idle_of, value);

	if (idle)
		return implies(path, idle->while_true) ? idle->first : value;
	if (value->op != OP_SELECT || value->type.bits == 1 || value->arg[0]->varies ||
	    ++settler->selections > MAX_SELECTIONS)
		return value;

	struct expr *test = value->arg[0], *yes = settled(settler, value->arg[1], both(path, test));

	return choose(test, yes, settled(settler, value->arg[2], both(path, negation(test))));
}

/* Returns whether some scalar changes only under invariant flags. */
static bool find_idle_scalars(struct settler *settler, struct pool *pool, stmt_list statements)
{
	LIST(struct idle_scalar *) all = { 0 };

	each (item, statements) {
		const struct stmt *stmt = *item;
		struct idle_scalar *idle =
			stmt->carried ? table_get(&settler->idle_of, stmt->carried) : NULL;

		settler->selections = 0;
		if (!stmt->carried)
			continue;
		if (!idle) {
			idle = *push(pool->arena, all, make(pool->arena, struct idle_scalar));
			idle->first = stmt->value;
			idle->while_true = truth(pool, stmt->value && !stmt->value->varies);
			table_put(pool->arena, &settler->idle_of, stmt->carried, idle);
		} else if (stmt->kind == STMT_GET) {
			table_put(pool->arena, &settler->idle_of, stmt->result, idle);
		} else {
			idle->while_true =
				both(idle->while_true, keeps(settler, idle, stmt->value));
		}
	}
	each (idle, all)
		if ((*idle)->while_true->op != OP_INTEGER)
			return true;
	return false;
}

void settle_flagged_scalars(struct reader *reader)
{
	stmt_list statements = statements_in(reader->arena, &reader->nest->top);
	struct table seen = { 0 }, changes = { 0 };
	struct settler settler = { 0 };
	expr_list nodes = { 0 };

	if (!find_idle_scalars(&settler, reader->pool, statements))
		return;
	each (stmt, statements)
		collect_stmt(*stmt, &seen, &nodes);
	each (node, nodes) {
		settler.selections = 0;
		if ((*node)->op == OP_SELECT)
			table_put(reader->arena, &changes, *node,
				  settled(&settler, substitute(*node, &changes),
					  truth(reader->pool, true)));
	}
	substitute_in(&reader->nest->top, &changes);
}
