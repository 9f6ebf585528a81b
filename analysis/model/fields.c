/* Groups a nest's loads and stores into fields, and gives each its subscripts by delinearisation.

       *(u + 8*n*i + 8*j + 8*n)       ->     u[i + 1][j], with strides 8*n and 8
       *(*(rows + 8*i) + 4*j - 4)     ->     rows[i][j - 1], where subscript 0 picks a pointer

   A field is the accesses that count from one base.  */
#include "finder.h"

#include <string.h>

void add_to_field(struct arena *arena, struct field *field, struct access *access)
{
	bool known = false;

	access->field = field;
	field->written |= access->stmt->kind == STMT_STORE;
	field->read |= access->stmt->kind == STMT_LOAD;
	each (member, field->members)
		known |= member->offset == access->member.offset &&
			 same_type(member->type, access->member.type);
	if (!known)
		push(arena, field->members, access->member);
}

static void join_field(struct finder *finder, const struct route *route, const struct field *model)
{
	struct plan *plan = finder->plan;
	struct expr *base = plus(route->root, poly_expr(route->displacement));
	struct field *field = table_get2(&finder->field_at, base, model);

	if (!field) {
		field = make(plan->arena, struct field);
		*field = *model;
		field->base = base;
		table_put2(plan->arena, &finder->field_at, base, model, field);
		push(plan->arena, finder->sweep->fields, field);
	}
	add_to_field(plan->arena, field, route->access);
}

/* A variable of the user's is named for itself, and any other root as its first access spells it.
 */
static const char *name_of_array(const struct finder *finder, const struct route *route)
{
	struct expr *root = route->root;
	const char *text = expr_text(root) + (root->op == OP_OBJECT && root->name);
	bool is_users = root->op == OP_VARIABLE && root->name && *root->name != '_' &&
			strcmp(root->name, "this") != 0 &&
			!finder->plan->region->listing->variables.at[root->value].temporary;

	return is_users || !route->stmt->array ? text : route->stmt->array;
}

/* ROUTES share their root and their number of levels. */
static bool add_array(struct finder *finder, route_list routes)
{
	struct plan *plan = finder->plan;
	struct field *model = make(plan->arena, struct field);
	struct expr *root = routes.at->root;
	bool ok = true;

	model->name = name_of_array(finder, routes.at);
	model->private_array = find_private(finder->nest, root);
	for (int level = 0; ok && level < routes.at->levels; level++) {
		struct shape shape;

		ok = choose_shape(finder, routes, level, &shape) &&
		     model->rank + shape.rank <= MAX_RANK &&
		     add_subscripts(finder, routes, level, &shape, model->rank);
		for (int d = 0; ok && d < shape.rank; d++)
			model->stride[model->rank++] = shape.stride[d] ? poly_expr(shape.stride[d])
								       : number(plan->pool, 0);
		if (ok && level + 1 < routes.at->levels)
			model->tables |= 1U << (model->rank - 1);
	}
	if (!ok || (model->private_array && model->tables))
		return refuse(&finder->sweep->refusal, REFUSE_SUBSCRIPT, routes.at->stmt->where,
			      model->name);
	each (route, routes)
		join_field(finder, route, model);
	return true;
}

/* Pointers that are members of one struct look like the rows of a table, but need not be alike. */
static bool are_members(struct finder *finder, route_list routes)
{
	each (route, routes)
		if (route->levels < 2 || !poly_is_constant(route->offset[0]))
			return false;
	return !known_shape(finder, routes.at->root, 1, true)->is_row;
}

static bool add_members(struct finder *finder, route_list routes)
{
	struct table taken = { 0 };

	each (first, routes) {
		struct expr *offset = poly_expr(first->offset[0]);
		route_list member = { 0 };

		if (table_get(&taken, offset))
			continue;
		table_put(finder->plan->arena, &taken, offset, offset);
		each (route, routes)
			if (poly_expr(route->offset[0]) == offset) {
				struct route *own = push(finder->plan->arena, member, *route);

				own->root = plus(own->root, offset);
				own->offset[0] = poly_constant(offset->pool, 0);
			}
		if (member.count && !add_array(finder, member))
			return false;
	}
	return true;
}

static void learn_bounds(struct finder *finder)
{
	stmt_list statements = statements_in(finder->plan->arena, &finder->nest->top);

	each (stmt, statements)
		if ((*stmt)->loop)
			learn_atoms(finder, poly_of((*stmt)->loop->end));
}

static bool check_repeated_loads(struct sweep *sweep)
{
	each (item, sweep->accesses) {
		const struct access *access = *item;

		if (access->stmt->is_repeated && access->field->written)
			return refuse(&sweep->refusal, REFUSE_SUBSCRIPT, access->stmt->where,
				      access->field->name);
		access->stmt->is_repeated = false;
	}
	return true;
}

bool find_fields(struct plan *plan, struct sweep *sweep)
{
	struct finder finder = { .plan = plan, .nest = sweep->nest, .sweep = sweep };
	route_list routes = { 0 };
	LIST(route_list *) arrays = { 0 };
	struct table array_at = { 0 };

	if (!trace_all(&finder, &routes, &sweep->refusal))
		return false;
	learn_bounds(&finder);
	each (route, routes) {
		struct expr *levels = number(plan->pool, route->levels);
		route_list *array = table_get2(&array_at, route->root, levels);

		if (!array) {
			array = make(plan->arena, route_list);
			table_put2(plan->arena, &array_at, route->root, levels, array);
			push(plan->arena, arrays, array);
		}
		route->access = make(plan->arena, struct access);
		*route->access = (struct access){ .stmt = route->stmt,
						  .fits = poly_constant(plan->pool, 0) };
		push(plan->arena, sweep->accesses, route->access);
		table_put(plan->arena, &sweep->access_of, route->stmt, route->access);
		push(plan->arena, *array, *route);
		for (int level = 0; level < route->levels; level++)
			learn_atoms(&finder, route->offset[level]);
	}
	each (array, arrays)
		if (!(are_members(&finder, **array) ? add_members : add_array)(&finder, **array))
			return false;
	return check_repeated_loads(sweep);
}
