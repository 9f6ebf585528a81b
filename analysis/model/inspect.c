/* The inspector of an inspector-executor pair. In v[i] = u[index[i]], bind reads INDEX once to find
   the box of U. This decides whether a range can be found by running only the loads that it needs.
 */
#include "model.h"

struct inspector {
	struct sweep *sweep;
	struct table load_of, seen;
	expr_list nodes;
	unsigned counters;
	/* A loop on the way has bounds that are themselves loaded. */
	bool needs_bounds;
};

static void need_path_to(struct inspector *inspector, const struct stmt *stmt)
{
	for (; stmt; stmt = stmt->parent->stmt) {
		collect(stmt->when, &inspector->seen, &inspector->nodes);
		if (!stmt->loop)
			continue;
		inspector->counters |= stmt->loop->first->varies | stmt->loop->end->varies;
		inspector->needs_bounds |=
			uses_temp(stmt->loop->first) || uses_temp(stmt->loop->end);
	}
}

static bool has_loaded_subscript(const struct access *access)
{
	for (int d = 0; d < access->field->rank; d++)
		if (uses_temp(poly_expr(access->subscript[d])))
			return true;
	return false;
}

static bool has_own_cell(const struct access *access)
{
	unsigned counters = 1;

	for (int d = 0; d < access->field->rank; d++) {
		int moving = 0;

		each (term, access->subscript[d]->terms)
			if (term->varying && (term->varying->op != OP_COUNTER || moving++))
				return false;
			else if (term->varying)
				counters |= term->varying->varies;
	}
	return counters + 1 == 2U << access->stmt->parent->depth;
}

/* Whether the nest writes what LOAD reads only later, in the same iteration, if at all. */
static bool reads_old_value(const struct sweep *sweep, const struct access *load)
{
	bool later = false;

	each (item, sweep->accesses) {
		const struct access *store = *item;

		later |= store == load;
		if (store->field != load->field || store->stmt->kind != STMT_STORE)
			continue;
		if (!later || store->stmt->parent != load->stmt->parent || !has_own_cell(load))
			return false;
		for (int d = 0; d < load->field->rank; d++)
			if (poly_expr(store->subscript[d]) != poly_expr(load->subscript[d]))
				return false;
	}
	return !load->field->private_array;
}

/* The loads must see what the nest will see, and be safe before any overlap has been ruled out. */
static bool can_run_first(struct sweep *sweep, struct expr *value, const struct stmt *stmt,
			  unsigned *counters)
{
	struct inspector inspector = { .sweep = sweep };

	each (access, sweep->accesses)
		if ((*access)->stmt->result)
			table_put(value->pool->arena, &inspector.load_of, (*access)->stmt->result,
				  *access);
	collect(value, &inspector.seen, &inspector.nodes);
	need_path_to(&inspector, stmt);
	for (int i = 0; i < inspector.nodes.count; i++) {
		if (inspector.nodes.at[i]->op == OP_COUNTER)
			inspector.counters |= inspector.nodes.at[i]->varies;
		if (inspector.nodes.at[i]->op != OP_TEMP)
			continue;

		const struct access *load = table_get(&inspector.load_of, inspector.nodes.at[i]);

		if (!load || !reads_old_value(sweep, load) || has_loaded_subscript(load))
			return false;
		for (int d = 0; d < load->field->rank; d++)
			inspector.counters |= poly_expr(load->subscript[d])->varies;
		need_path_to(&inspector, load->stmt);
	}
	*counters = inspector.counters & ~1U;
	return !inspector.needs_bounds;
}

struct inspection *inspect(struct sweep *sweep, struct expr *value, struct stmt *stmt)
{
	struct pool *pool = value->pool;
	unsigned counters;

	each (known, sweep->inspections)
		if (known->value == value && known->stmt->parent == stmt->parent &&
		    known->stmt->when == stmt->when)
			return known;
	if (!can_run_first(sweep, value, stmt, &counters))
		return NULL;
	return push(pool->arena, sweep->inspections,
		    (struct inspection){ value, new_temp(pool, index_type, "least", 0),
					 new_temp(pool, index_type, "greatest", 0), stmt, false,
					 counters });
}
