/* Traces each address back to its root, through the row tables on the way.

       *(*(rows + 8*i) + 4*j - 4)     ->     rows, with the offsets 8*i and 4*j - 4  */
#include "finder.h"

struct known_shape *known_shape(struct finder *finder, struct expr *root, int level, bool create)
{
	struct plan *plan = finder->plan;
	struct expr *key = meaning_of(plan->meanings, finder->nest, root),
		    *tag = number(plan->pool, level);
	struct known_shape *known = table_get2(&plan->shapes, key, tag);

	if (!known && create) {
		known = make(plan->arena, struct known_shape);
		push(plan->arena, known->origins, 0);
		table_put2(plan->arena, &plan->shapes, key, tag, known);
	}
	return known;
}

static bool is_table(struct finder *finder, const struct route *route)
{
	const struct known_shape *next = known_shape(finder, route->root, route->levels, false);

	return next && next->is_row;
}

static bool trace(struct finder *finder, struct expr *address, struct route *route)
{
	const struct poly *whole = poly_of(address);
	struct expr *root = root_of(whole);
	const struct stmt *load = root ? table_get(&finder->load_of, root) : NULL;
	struct route table = *route;

	if (load) {
		if (!trace(finder, load->address, route))
			return false;
	} else if (!root || root->varies) {
		return false;
	} else if (root->op == OP_CELL && trace(finder, root->arg[0], &table) &&
		   is_table(finder, &table)) {
		/* A fixed row, u[0], of what other nests use as a table. */
		*route = table;
	} else {
		route->root = root;
	}
	if (route->levels == MAX_RANK)
		return false;
	route->offset[route->levels++] = poly_add(whole, poly_of(root), -1);
	return true;
}

struct type scalar_of(const struct stmt *stmt)
{
	return (stmt->result ? stmt->result : stmt->value)->type;
}

int bytes_at(const struct route *route, int level)
{
	return level + 1 < route->levels ? pointer_type.bytes : scalar_of(route->stmt).bytes;
}

bool trace_all(struct finder *finder, route_list *routes, struct refusal *refusal)
{
	struct arena *arena = finder->plan->arena;
	stmt_list statements = statements_in(arena, &finder->nest->top);
	struct table used = { 0 };
	route_list reversed = { 0 };

	each (stmt, statements)
		if ((*stmt)->kind == STMT_LOAD)
			table_put(arena, &finder->load_of, (*stmt)->result, *stmt);
	for (int i = statements.count; i--;) {
		struct stmt *stmt = statements.at[i], without_address = *stmt;
		struct route route = { .stmt = stmt };

		if (stmt->kind == STMT_LOAD && !table_get(&used, stmt->result))
			continue;
		without_address.address = NULL;
		collect_stmt(&without_address, &used, NULL);
		if (!stmt->address)
			continue;
		if (!trace(finder, stmt->address, &route))
			return refuse(refusal, REFUSE_BASE, stmt->where, NULL);
		for (int level = 0; level < route.levels; level++)
			collect(poly_expr(route.offset[level]), &used, NULL);
		push(arena, reversed, route);
	}
	while (reversed.count--)
		push(arena, *routes, reversed.at[reversed.count]);
	return true;
}
