/* Chooses an array's strides. The nest that shows most of them tells the others, so that a border's
   u[j] and a sweep's u[i*n + j] lie on one grid.  */
#include "finder.h"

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

void learn_atoms(struct finder *finder, const struct poly *p)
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

bool choose_shape(struct finder *finder, route_list routes, int level, struct shape *shape)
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
