/* Recognises a[i] += x[i][j], whose loop over j ranks may split if each starts from zero. */
#include "analysis/passes.h"

struct summer {
	const struct sweep *sweep;
	struct arena *arena;
	/* By the load of each old value: the store that adds to it. */
	struct table store_of;
};

static bool is_same_element(const struct access *a, const struct access *b)
{
	for (int d = 0; d < a->field->rank && a->field == b->field; d++)
		if (poly_expr(a->subscript[d]) != poly_expr(b->subscript[d]))
			return false;
	return a->field == b->field && a->stmt->parent == b->stmt->parent;
}

/* Whether E is OLD, plus and minus terms that do not use it. */
static bool adds_to(struct expr *e, struct expr *old)
{
	if (e == old)
		return true;
	if (e->op != OP_ADD && e->op != OP_SUB)
		return false;
	if (!contains(e->arg[1], old))
		return adds_to(e->arg[0], old);
	return e->op == OP_ADD && !contains(e->arg[0], old) && adds_to(e->arg[1], old);
}

static bool find_old_value(struct summer *summer, struct access *store)
{
	const struct access *load = NULL;

	each (item, summer->sweep->accesses) {
		if (*item == store)
			break;
		if ((*item)->field == store->field)
			load = *item;
	}
	if (!load || !load->stmt->result || !is_same_element(load, store) ||
	    !implies(store->stmt->when, load->stmt->when) ||
	    !adds_to(store->stmt->value, load->stmt->result))
		return false;
	table_put(summer->arena, &summer->store_of, load, store);
	return true;
}

static bool is_only_added_to(const struct summer *summer, const struct access *load)
{
	const struct access *store = table_get(&summer->store_of, load);
	stmt_list statements = statements_in(summer->arena, &summer->sweep->nest->top);

	each (stmt, statements) {
		struct stmt rest = **stmt;
		struct table seen = { 0 };

		if (store && *stmt == store->stmt)
			rest.value = NULL;
		collect_stmt(&rest, &seen, NULL);
		if (table_get(&seen, load->stmt->result))
			return false;
	}
	return store;
}

static bool may_regroup(const struct plan *plan, const struct access *store,
			const struct loop *loop)
{
	const struct field *field = store->field;
	struct type type = store->member.type;

	for (int d = 0; d < field->rank; d++)
		if (poly_expr(store->subscript[d])->varies >> loop->depth & 1)
			return false;
	return !field->private_array && field->members.count == 1 && !store->member.offset &&
	       type.bits > 1 && type.bits <= 64 &&
	       (is_integer(type) || (type.kind == KIND_REAL && plan->region->clauses.reassociate));
}

bool only_sums(const struct plan *plan, const struct sweep *sweep, const struct loop *loop)
{
	struct summer summer = { sweep, plan->arena, { 0 } };

	if (facts_of(sweep, loop)->parallel || sweep->nest->outermost->carried.count ||
	    loop->carried.count)
		return false;
	each (access, sweep->accesses)
		if ((*access)->stmt->kind == STMT_STORE &&
		    !(may_regroup(plan, *access, loop) && find_old_value(&summer, *access)))
			return false;
	each (access, sweep->accesses)
		if ((*access)->stmt->kind == STMT_LOAD && (*access)->field->written &&
		    !is_only_added_to(&summer, *access))
			return false;
	return true;
}
