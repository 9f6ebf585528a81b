/* Splits offsets by an array's strides, and moves what picks a whole plane to the field's base.

       8*n*m*(t % 2) + 8*n*i + 8*j     ->     [i][j], from the base + 8*n*m*(t % 2)  */
#include "finder.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* Constant offsets further apart than this, along the outermost axis, are different fields. */
enum { MAX_RADIUS = 16, MAX_ROW_FACTOR = 8 };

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

static bool is_in_bounds(const struct route *route, struct expr *atom)
{
	for (const struct loop *loop = route->stmt->parent; loop->depth; loop = loop->stmt->parent)
		if (contains(loop->first, atom) || contains(loop->end, atom))
			return true;
	return false;
}

/* Whether TERM steps from one access of a sweep to another, as in u[k + e] - u[k], and so may be a
   row as well as a cell. Only the runtime knows, which can place such a view on the CPU.  */
static bool steps_to_neighbour(struct finder *finder, const struct route *route, route_list routes,
			       const struct term *term, const struct shape *shape)
{
	struct expr *atom = term->factor[0];
	bool differs = false, is_written = false;

	if (!may_have_seams(finder->plan->region) || route->levels > 1 ||
	    route->stmt->parent->depth < 2 || (atom->op != OP_VARIABLE && atom->op != OP_CELL) ||
	    llabs(term->coefficient) > MAX_ROW_FACTOR || is_in_bounds(route, atom))
		return false;
	for (int d = 0; d < shape->rank; d++)
		if (!shape->stride[d] || contains(poly_expr(shape->stride[d]), atom))
			return false;
	each (other, routes) {
		differs =
			differs ||
			contains(poly_expr(poly_add(other->offset[0], route->offset[0], -1)), atom);
		is_written |= other->stmt->kind == STMT_STORE;
	}
	return differs && (!is_written || may_span_row(route->stmt->parent, shape));
}

/* Such offsets belong to the base, and not to the column. */
static void take_out_rows(struct finder *finder, const struct route *route, route_list routes,
			  struct split *split, const struct shape *shape)
{
	const struct poly **column = &split->subscript[shape->rank - 1], *whole = *column;

	each (term, whole->terms) {
		if (shape->rank < 2 || term->varying || term->degree != 1 ||
		    !(counts_rows(finder, term->factor[0], shape) ||
		      (poly_varies_at(whole, 0) &&
		       steps_to_neighbour(finder, route, routes, term, shape))))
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
		take_out_rows(finder, route, routes, &split, shape);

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

bool add_subscripts(struct finder *finder, route_list routes, int level, const struct shape *shape,
		    int first)
{
	struct habits habits = { !level && mirrors_rows(routes, shape),
				 stores_both_ends(routes, level, shape) };

	each (route, routes)
		if (!add_level(finder, route, routes, level, shape, habits, first))
			return false;
	return true;
}
