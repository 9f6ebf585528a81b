#include "symbolic_tiles.h"

#include <stdlib.h>

struct extent whole_loop(const struct loop *loop)
{
	if (loop->first->varies || loop->end->varies)
		return (struct extent){ 0 };

	struct pool *pool = loop->first->pool;
	int64_t step = llabs(loop->step);
	const struct poly *first = poly_of(loop->first);
	const struct poly *span =
		poly_scale(poly_add(poly_of(loop->end), first, -1), loop->step > 0 ? 1 : -1);

	return (struct extent){ first,
				poly_of(binary(OP_FLOOR_DIV, poly_expr(poly_offset(span, step - 1)),
					       number(pool, step))),
				loop->step };
}

static struct extent extent_of(const struct poly *subscript, const struct tile *points,
			       tile_constraints *constraints);

/* The period of ATOM, if it is a quotient or a remainder by a constant; or zero. */
static int64_t period_of(const struct expr *atom, bool *divides)
{
	int64_t constant =
		atom->arg[1] && atom->arg[1]->op == OP_INTEGER ? atom->arg[1]->value : -1;

	*divides = atom->op == OP_DIV || atom->op == OP_FLOOR_DIV || atom->op == OP_SHIFT_RIGHT;
	if (constant <= 0)
		return 0;
	if (atom->op == OP_SHIFT_RIGHT)
		return constant < 31 ? INT64_C(1) << constant : 0;
	if (atom->op == OP_AND)
		return constant < INT32_MAX && !(constant & (constant + 1)) ? constant + 1 : 0;
	return *divides || atom->op == OP_MOD ? constant : 0;
}

static struct extent extent_of_atom(struct expr *atom, const struct tile *points,
				    tile_constraints *constraints)
{
	bool divides;
	int64_t period = period_of(atom, &divides);

	if (atom->op == OP_COUNTER)
		return points->at[atom->value];

	struct extent inner = period ? extent_of(poly_of(atom->arg[0]), points, constraints)
				     : (struct extent){ 0 };

	if (!inner.size || inner.stride != 1)
		return (struct extent){ 0 };

	struct expr *size = poly_expr(inner.size), *by = number(atom->pool, period);

	push(atom->pool->arena, *constraints, (struct tile_constraint){ size, period });
	return (struct extent){
		poly_of(binary(divides ? OP_FLOOR_DIV : OP_MOD, poly_expr(inner.offset), by)),
		poly_of(divides ? binary(OP_FLOOR_DIV, offset_by(size, period - 1), by)
				: binary(OP_MIN, size, by)),
		1
	};
}

/* As a dense range that runs upward. */
static struct extent densely(struct extent extent)
{
	const struct poly *reach = poly_scale(poly_offset(extent.size, -1), llabs(extent.stride));

	return (struct extent){ extent.stride < 0 ? poly_add(extent.offset, reach, -1)
						  : extent.offset,
				poly_offset(reach, 1), 1 };
}

static struct extent extent_of(const struct poly *subscript, const struct tile *points,
			       tile_constraints *constraints)
{
	struct extent sum = { coefficient_of(subscript, NULL), poly_constant(subscript->pool, 1),
			      1 };
	bool moves = false;

	each (term, subscript->terms) {
		if (!term->varying)
			continue;

		struct extent part = extent_of_atom(term->varying, points, constraints);

		if (!part.size || term->degree)
			return (struct extent){ 0 };
		part.offset = poly_scale(part.offset, term->coefficient);
		part.stride *= term->coefficient;
		if (moves) {
			sum = densely(sum);
			part = densely(part);
			part.size = poly_offset(poly_add(part.size, sum.size, 1), -1);
		}
		sum = (struct extent){ poly_add(sum.offset, part.offset, 1), part.size,
				       part.stride };
		moves = true;
	}
	return sum;
}

struct tile tile_of_elements(const struct access *access, const struct tile *points,
			     tile_constraints *constraints)
{
	struct tile elements = { 0 };

	for (int d = 0; d < access->field->rank; d++)
		elements.at[d] = extent_of(access->subscript[d], points, constraints);
	return elements;
}

struct tile tile_of_points(const struct access *store, const struct tile *elements)
{
	struct tile points = { 0 };

	for (const struct loop *loop = store->stmt->parent; loop->depth;
	     loop = loop->stmt->parent) {
		points.at[loop->depth] = whole_loop(loop);
		for (int d = 0; d < store->field->rank; d++) {
			const struct extent *wanted = &elements->at[d];
			const struct poly *slope = coefficient_of(store->subscript[d],
								  loop->counter),
					  *rest;
			int64_t scale = constant_term(slope);
			const struct poly *fixed =
				poly_add(store->subscript[d], poly_of(loop->counter), -scale);

			if (!wanted->size || !scale || poly_varies_at(fixed, 0) ||
			    wanted->stride % scale)
				continue;

			const struct poly *offset = poly_divide(
				poly_scale(poly_add(wanted->offset, fixed, -1), scale < 0 ? -1 : 1),
				poly_constant(slope->pool, llabs(scale)), &rest);

			if (!rest->terms.count)
				points.at[loop->depth] = (struct extent){ offset, wanted->size,
									  wanted->stride / scale };
		}
	}
	return points;
}

static struct extent unite_extents(struct extent a, struct extent b)
{
	if (!a.size || !b.size)
		return (struct extent){ 0 };
	if (a.stride != b.stride || a.stride < 0 ||
	    constant_term(poly_add(b.offset, a.offset, -1)) % a.stride) {
		a = densely(a);
		b = densely(b);
	}

	const struct poly *shift = poly_add(b.offset, a.offset, -1),
			  *growth = poly_add(b.size, a.size, -1);

	if (!poly_is_constant(shift) || !poly_is_constant(growth))
		return (struct extent){ 0 };

	int64_t steps = constant_term(shift) / a.stride, beyond = steps + constant_term(growth);
	int64_t before = steps < 0 ? -steps : 0;

	return (struct extent){ poly_offset(a.offset, -before * a.stride),
				poly_offset(a.size, before + (beyond > 0 ? beyond : 0)), a.stride };
}

void unite_tiles(struct tile *into, const struct tile *other, int rank)
{
	for (int d = 0; d < rank; d++)
		into->at[d] = unite_extents(into->at[d], other->at[d]);
}

const char *tile_text(struct arena *arena, const struct tile *tile, int rank)
{
	const char *text = "";

	for (const struct extent *extent = tile->at; extent < tile->at + rank; extent++)
		text = !extent->size ? arena_printf(arena, "%s[*]", text)
				     : arena_printf(arena, "%s[%s : %s%s]", text,
						    expr_text(poly_expr(extent->offset)),
						    expr_text(poly_expr(extent->size)),
						    extent->stride == 1
							    ? ""
							    : arena_printf(arena, " : %ld",
									   (long)extent->stride));
	return text;
}
