/* Groups a nest's loads and stores into fields, and gives each its subscripts by delinearisation.

       *(u + 8*n*i + 8*j + 8*n)       ->     u[i + 1][j], with strides 8*n and 8
       *(*(rows + 8*i) + 4*j - 4)     ->     rows[i][j - 1], where subscript 0 picks a pointer

   A field is the accesses that count from one base.  */
#include "delinearise.h"
#include "meaning.h"
#include "analysis/passes.h"

#include <stdlib.h>
#include <string.h>

/* Constant offsets further apart than this, along the outermost axis, are different fields. */
enum { MAX_RADIUS = 16, MAX_ROW_FACTOR = 8 };

/* An address: ROOT plus an offset; and for each further level, the pointer found there plus one. */
struct route {
	struct stmt *stmt;
	struct expr *root;
	int levels;
	const struct poly *offset[MAX_RANK];
	struct access *access;
	/* Bytes from ROOT to the field's base. */
	const struct poly *displacement;
};

typedef LIST(struct route) route_list;

/* What the region knows of one level of one array. */
struct known_shape {
	struct shape shape;
	const struct nest *nest;
	/* Some loop runs through the pointers that lead to this level. */
	bool is_row;
	/* The outermost subscripts at which its fields start. */
	LIST(int64_t) origins;
};

struct finder {
	struct plan *plan;
	struct nest *nest;
	struct sweep *sweep;
	struct table load_of;
	/* The nest's invariant atoms, by meaning. */
	struct table atoms;
	struct table field_at;
};

static struct known_shape *known_shape(struct finder *finder, struct expr *root, int level,
				       bool create)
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

static struct type scalar_of(const struct stmt *stmt)
{
	return (stmt->result ? stmt->result : stmt->value)->type;
}

static int bytes_at(const struct route *route, int level)
{
	return level + 1 < route->levels ? pointer_type.bytes : scalar_of(route->stmt).bytes;
}

/* The routes of the statements that are more than a step on another's route. */
static bool trace_all(struct finder *finder, route_list *routes, struct refusal *refusal)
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

void learn_shapes(struct plan *plan, struct nest *nest)
{
	struct finder finder = { .plan = plan, .nest = nest };
	struct refusal ignored = { 0 };
	route_list routes = { 0 };

	if (!nest->outermost || !trace_all(&finder, &routes, &ignored))
		return;
	each (route, routes)
		for (int level = 0; level < route->levels; level++) {
			struct known_shape *known = known_shape(&finder, route->root, level, true);
			struct shape shape = shape_of(route->offset[level], bytes_at(route, level));

			known->is_row |= level && poly_varies_at(route->offset[level - 1], 0);
			if (shows_more(&shape, &known->shape)) {
				known->shape = shape;
				known->nest = nest;
			}
		}
}

static void learn_atoms(struct finder *finder, const struct poly *p)
{
	struct plan *plan = finder->plan;

	each (term, p->terms)
		for (int i = 0; i < term->degree; i++)
			table_put(plan->arena, &finder->atoms,
				  meaning_of(plan->meanings, finder->nest, term->factor[i]),
				  term->factor[i]);
}

/* STRIDE, which is in the terms of the nest FROM, in this nest's; or NULL. */
static const struct poly *translate(struct finder *finder, const struct poly *stride,
				    const struct nest *from)
{
	struct plan *plan = finder->plan;
	const struct poly *sum = poly_constant(plan->pool, 0);

	if (from == finder->nest)
		return stride;
	each (term, stride->terms) {
		const struct poly *product = poly_constant(plan->pool, term->coefficient);

		for (int i = 0; i < term->degree && product; i++) {
			struct expr *meaning = meaning_of(plan->meanings, from, term->factor[i]);
			struct expr *atom = table_get(&finder->atoms, meaning);

			/* A team's threads see only the variables that their code names. */
			if (!atom && is_steady_variable(plan->meanings, meaning) &&
			    (!finder->nest->in_team ||
			     (meaning == term->factor[i] &&
			      share_team(plan->region, finder->nest, from))))
				atom = meaning;
			product = atom ? poly_multiply(product, poly_of(atom)) : NULL;
		}
		if (!product)
			return NULL;
		sum = poly_add(sum, product, 1);
	}
	return sum->terms.count && sum->terms.at->coefficient > 0 ? sum : NULL;
}

/* Rows 2 * j and 2 * j + 1 of a table lie one pointer apart, though no counter shows that. */
static void refine_table(struct shape *shape, route_list routes, int level)
{
	const struct poly **stride = &shape->stride[shape->rank - 1];
	int64_t bytes = constant_term(*stride), first = constant_term(routes.at->offset[level]);

	each (route, routes)
		bytes = common_divisor(bytes, constant_term(route->offset[level]) - first);
	if (level + 2 == routes.at->levels)
		bytes = common_divisor(bytes, first);
	if (bytes >= pointer_type.bytes)
		*stride = poly_constant((*stride)->pool, bytes);
}

static bool splits_all(struct shape *shape, route_list routes, int level)
{
	struct split split;

	each (route, routes)
		refine_shape(shape, route->offset[level], bytes_at(route, level));
	if (shape->rank && level && level + 1 < routes.at->levels)
		refine_table(shape, routes, level);
	each (route, routes)
		if (!shape->rank || !split_offset(route->offset[level], shape, &split) ||
		    split.member + bytes_at(route, level) >
			    constant_term(shape->stride[shape->rank - 1]) ||
		    (level && split.leftover->terms.count))
			return false;
	return true;
}

/* Whether the nest's one loop counts the elements in so many bytes, as a vector's copy does. That
   is more likely a whole grid than a row.  */
static bool counts_elements(const struct nest *nest)
{
	return nest->depth == 1 && nest->outermost->end->op == OP_FLOOR_DIV;
}

/* The region's shape for the array if it serves, so that nests agree; or the nest's own. */
static bool choose_shape(struct finder *finder, route_list routes, int level, struct shape *shape)
{
	const struct known_shape *known = known_shape(finder, routes.at->root, level, true);
	struct shape own = { 0 };
	bool all_known = true;

	each (route, routes) {
		struct shape shown = shape_of(route->offset[level], bytes_at(route, level));

		own = shows_more(&shown, &own) ? shown : own;
	}
	*shape = known->shape;
	for (int d = 0; d < shape->rank; d++) {
		shape->stride[d] = translate(finder, shape->stride[d], known->nest);
		all_known &= shape->stride[d] != NULL;
	}
	if (!finder->nest->crosses_rows &&
	    (all_known || (shape->rank > own.rank && !counts_elements(finder->nest))) &&
	    splits_all(shape, routes, level))
		return true;
	*shape = own;
	shape->hides_axis = own.rank > 1 && known->shape.rank > own.rank;
	return splits_all(shape, routes, level);
}

static int64_t origin_for(struct finder *finder, const struct route *route, int64_t subscript,
			  bool moves)
{
	struct known_shape *known = known_shape(finder, route->root, 0, true);
	int64_t best = 0;

	each (origin, known->origins)
		if (moves ? llabs(subscript - *origin) < llabs(subscript - best)
			  : *origin > best && *origin <= subscript + 2)
			best = *origin;
	if (!moves || llabs(subscript - best) <= MAX_RADIUS)
		return best;
	push(finder->plan->arena, known->origins, subscript);
	return subscript;
}

/* Under `halo`, the g of a[i + g] is part of the index, which tells the ghosts. The number of rows,
   as in a[1][i], shows in the loops' bounds.  */
static bool is_ghost_width(struct finder *finder, const struct route *route,
			   const struct term *term)
{
	bool is_width = finder->plan->region->clauses.halos.count;

	for (const struct loop *loop = route->stmt->parent; loop->depth; loop = loop->stmt->parent)
		is_width &= !contains(poly_expr(poly_of(loop->end)), term->factor[0]);
	return is_width;
}

/* The part of CONSTANT that the 1 in a[1 - t % 2][i] makes, where a level has so few rows that it
   would pass for a neighbour's offset.  */
static int64_t thin_levels_in(const struct poly *plane, int64_t constant)
{
	int64_t rows = plane->terms.count == 1 ? -plane->terms.at->coefficient : 0;

	return rows >= MAX_ROW_FACTOR && rows <= MAX_RADIUS && constant > 0
		       ? (constant + rows / 2) / rows * rows
		       : 0;
}

/* What picks a plane rather than a row, as t % 2 does in a[t % 2][i][j], goes to the base. */
static const struct poly *plane_in(struct finder *finder, const struct route *route,
				   const struct poly *subscript, bool is_mirrored)
{
	struct pool *pool = subscript->pool;
	int direction = direction_of(subscript);
	int64_t step = 1, constant = constant_term(subscript);
	bool has_gaps = false;

	each (term, subscript->terms)
		if (term->varying) {
			step = term->coefficient;
			has_gaps =
				step > 1 ||
				(term->varying->op == OP_COUNTER &&
				 loop_at(route->stmt->parent, (int)term->varying->value)->step > 2);
		}

	const struct poly *plane = poly_constant(pool, 0);

	/* A multiple that is less than the counter's picks a component, as in a[i][t % 2]. */
	each (term, subscript->terms)
		if (term->degree &&
		    ((direction > 0 && !is_mirrored && llabs(term->coefficient) >= step &&
		      !is_ghost_width(finder, route, term)) ||
		     term->degree > 1 || llabs(term->coefficient) > MAX_ROW_FACTOR))
			plane = poly_add(plane, poly_term(pool, *term), 1);
	/* Accesses with gaps may interleave, however far apart they start. */
	if (direction < 0 || has_gaps)
		return plane;

	int64_t levels = thin_levels_in(plane, constant);

	return poly_offset(plane, levels + origin_for(finder, route, constant - levels, direction));
}

static struct split split_route(const struct route *route, route_list routes, int level,
				const struct shape *shape)
{
	const struct poly *offset = route->offset[level];
	struct split split;

	for (const struct loop *loop = route->stmt->parent; loop->depth;
	     loop = loop->stmt->parent) {
		/* A large stencil has millions of pairs, and each takes memory to compare. */
		if (constant_term(coefficient_of(offset, loop->counter)) >= 0)
			continue;
		each (other, routes)
			if (other->stmt->parent == route->stmt->parent &&
			    is_mirror_image(offset, other->offset[level], loop, shape)) {
				split_image(offset, other->offset[level], shape, &split);
				return split;
			}
	}
	split_offset(offset, shape, &split);
	return split;
}

/* Whether one iteration stores to the start of a row and, as it seems, to before the next row. */
static bool stores_both_ends(route_list routes, int level, const struct shape *shape)
{
	const struct poly *row[2] = { 0 };

	each (route, routes) {
		if (route->stmt->kind != STMT_STORE || route->stmt->when->varies || shape->rank < 2)
			continue;

		struct split split = split_route(route, routes, level, shape);

		row[ends_row_before(&split, route->stmt->parent, shape)] =
			split.subscript[shape->rank - 2];
	}
	return row[0] && row[1] && poly_expr(poly_offset(row[0], 1)) == poly_expr(row[1]);
}

/* Whether accesses count rows down from two places, as u[-g] and u[n - g] do. They share one field,
   which any other field of the rows between would overlap.  */
static bool mirrors_rows(route_list routes, const struct shape *shape)
{
	const struct poly *first = NULL;
	struct split split;

	each (route, routes) {
		split_offset(route->offset[0], shape, &split);
		if (direction_of(split.subscript[0]) >= 0)
			continue;

		const struct poly *place = coefficient_of(split.subscript[0], NULL);

		if (first && !poly_is_constant(poly_add(place, first, -1)))
			return true;
		first = place;
	}
	return false;
}

/* What the accesses to one level of an array show together. */
struct habits {
	bool mirrors_rows, stores_both_ends;
};

/* Whether the region has computed ATOM from the strides of SHAPE, as it may the offset of a whole
   component, or that of an array whose indices do not start at zero.  */
static bool counts_rows(struct finder *finder, struct expr *atom, const struct shape *shape)
{
	struct meanings *meanings = finder->plan->meanings;
	const struct poly *row = shape->stride[shape->rank - 2];
	const struct poly *length =
		row ? poly_of(meaning_of(meanings, finder->nest, poly_expr(row))) : NULL;

	if (!length || poly_is_constant(length))
		return false;
	each (term, poly_of(meaning_of(meanings, finder->nest, atom))->terms)
		for (int i = 0; term->degree > 1 && i < term->degree; i++)
			if (contains(poly_expr(length), term->factor[i]))
				return true;
	return false;
}

/* Such offsets belong to the base, and not to the column. */
static void take_out_rows(struct finder *finder, struct split *split, const struct shape *shape)
{
	const struct poly **column = &split->subscript[shape->rank - 1], *whole = *column;

	each (term, whole->terms) {
		if (shape->rank < 2 || term->varying || term->degree != 1 ||
		    !counts_rows(finder, term->factor[0], shape))
			continue;

		const struct poly *part = poly_term(whole->pool, *term);

		*column = poly_add(*column, part, -1);
		split->leftover = poly_add(split->leftover, part,
					   constant_term(shape->stride[shape->rank - 1]));
	}
}

static bool add_level(struct finder *finder, struct route *route, route_list routes, int level,
		      const struct shape *shape, struct habits habits, int first)
{
	struct access *access = route->access;
	struct split split = split_route(route, routes, level, shape);

	if (habits.stores_both_ends && ends_row_before(&split, route->stmt->parent, shape))
		move_to_row_before(&split, shape);
	if (!level) {
		take_out_rows(finder, &split, shape);

		const struct poly *plane =
			plane_in(finder, route, split.subscript[0], habits.mirrors_rows);
		const struct poly *bytes =
			shape->stride[0] ? poly_multiply(plane, shape->stride[0]) : NULL;

		route->displacement = bytes ? poly_add(split.leftover, bytes, 1) : split.leftover;
		if (bytes)
			split.subscript[0] = poly_add(split.subscript[0], plane, -1);
	}
	for (int d = 0; d < shape->rank; d++)
		access->subscript[first + d] = split.subscript[d];
	access->fits = poly_add(access->fits, route->offset[level], 0);
	if (level + 1 == route->levels)
		access->member = (struct member){ split.member, scalar_of(route->stmt) };
	else if (!level)
		route->displacement = poly_offset(route->displacement, split.member);
	return !level || level + 1 == route->levels || !split.member;
}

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
		     model->rank + shape.rank <= MAX_RANK;

		struct habits habits = { ok && !level && mirrors_rows(routes, &shape),
					 ok && stores_both_ends(routes, level, &shape) };

		each (route, routes)
			ok = ok &&
			     add_level(finder, route, routes, level, &shape, habits, model->rank);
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
	return true;
}
