#include "delinearise.h"

#include <stdlib.h>

/* The widest offset that is taken to reach back from a row, rather than along the row before. */
enum { REACH = 16 };

static bool is_outer(const struct poly *a, const struct poly *b)
{
	const struct term *x = a->terms.at, *y = b->terms.at;

	if (x->degree != y->degree)
		return x->degree > y->degree;
	return same_monomial(x, y) && x->coefficient > y->coefficient;
}

static bool add_stride(struct shape *shape, const struct poly *stride)
{
	int at = shape->rank;

	for (int d = 0; d < shape->rank; d++)
		if (poly_expr(shape->stride[d]) == poly_expr(stride))
			return true;
	if (shape->rank == MAX_RANK)
		return false;
	for (shape->rank++; at && is_outer(stride, shape->stride[at - 1]); at--)
		shape->stride[at] = shape->stride[at - 1];
	shape->stride[at] = stride;
	return true;
}

/* As t % 2 is. */
static bool is_small_atom(const struct expr *atom)
{
	return atom && (atom->op == OP_MOD || atom->op == OP_AND) &&
	       atom->arg[1]->op == OP_INTEGER && atom->arg[1]->value <= REACH;
}

static bool is_small(const struct term *term)
{
	return is_small_atom(lone_atom(term));
}

/* As the parity does in u[2 * j - (i & 1)], which is no axis of its own. */
static bool only_nudges(const struct poly *offset, const struct term *term)
{
	each (other, offset->terms)
		if (is_small_atom(term->varying) && !term->degree && !other->degree &&
		    other->varying && other->varying->op == OP_COUNTER &&
		    !(other->coefficient % term->coefficient) &&
		    llabs(other->coefficient / term->coefficient) <= REACH)
			return true;
	return false;
}

struct shape shape_of(const struct poly *offset, int scalar_bytes)
{
	struct shape shape = { 0 };

	/* Strides that say nothing of their order keep that of their loops. */
	for (int depth = 0; depth <= MAX_LOOP_DEPTH; depth++)
		each (term, offset->terms) {
			if (!term->varying || term->varying->varies >> depth != 1 ||
			    only_nudges(offset, term))
				continue;

			const struct poly *stride = coefficient_of(offset, term->varying);

			if (!add_stride(
				    &shape,
				    poly_scale(stride, stride->terms.at->coefficient < 0 ? -1 : 1)))
				return (struct shape){ 0 };
		}
	if (shape.rank && poly_is_constant(shape.stride[shape.rank - 1]))
		return shape;
	shape.completed = true;
	return add_stride(&shape, poly_constant(offset->pool, scalar_bytes)) ? shape
									     : (struct shape){ 0 };
}

bool shows_more(const struct shape *a, const struct shape *b)
{
	if (a->rank != b->rank || !a->rank)
		return a->rank > b->rank;
	if (a->completed != b->completed)
		return b->completed;
	return constant_term(a->stride[a->rank - 1]) < constant_term(b->stride[b->rank - 1]);
}

/* The term that tells whole strides from offsets: n in n + 2 * g, since a[i][j + g] has a g too. */
static const struct term *pivot_of(const struct poly *stride)
{
	const struct term *pivot = stride->terms.at;

	each (term, stride->terms)
		if (term->degree == pivot->degree && term->coefficient > 0 &&
		    term->coefficient < pivot->coefficient)
			pivot = term;
	return pivot;
}

/* As poly_divide, but by the pivot. */
static const struct poly *whole_strides(const struct poly *offset, const struct poly *stride,
					const struct poly **rest)
{
	const struct term *pivot = pivot_of(stride);
	const struct poly *count = poly_constant(offset->pool, 0), *unused;

	if (pivot == stride->terms.at)
		return poly_divide(offset, stride, rest);
	for (int round = 0; round < MAX_DEGREE; round++) {
		const struct poly *more =
			poly_divide(offset, poly_term(offset->pool, *pivot), &unused);
		const struct poly *bytes = poly_multiply(more, stride);

		if (!bytes || !more->terms.count)
			break;
		count = poly_add(count, more, 1);
		offset = poly_add(offset, bytes, -1);
	}
	*rest = offset;
	return count;
}

void refine_shape(struct shape *shape, const struct poly *offset, int scalar_bytes)
{
	for (int d = 0; d < shape->rank; d++) {
		const struct poly *stride = shape->stride[d], *rest;

		if (!stride)
			continue;

		const struct term *lead = pivot_of(stride);
		int64_t divisor = lead->coefficient;

		each (term, offset->terms)
			if (lead->degree ? same_monomial(term, lead)
					 : d == shape->rank - 1 && (term->degree || term->varying))
				divisor = common_divisor(divisor, term->coefficient % divisor);

		const struct poly *finer = poly_divide(
			stride, poly_constant(offset->pool, lead->coefficient / divisor), &rest);

		bool is_next = d + 1 < shape->rank && shape->stride[d + 1] && lead->degree &&
			       same_monomial(lead, pivot_of(shape->stride[d + 1]));

		if (!rest->terms.count && divisor >= scalar_bytes && !is_next)
			shape->stride[d] = finer;
		whole_strides(offset, shape->stride[d], &offset);
	}
}

int direction_of(const struct poly *subscript)
{
	each (term, subscript->terms)
		if (term->varying)
			return term->coefficient > 0 ? 1 : -1;
	return 0;
}

/* The sign that SUBSCRIPT has for large sizes, leaving out its constant and what is small. */
static int trend_of(const struct poly *subscript)
{
	int trend = 0;

	each (term, subscript->terms)
		if (term->varying || (term->degree && !is_small(term)))
			trend = trend > 0 || term->coefficient > 0 ? 1 : -1;
	return trend;
}

/* Moves ROWS, of EXTENT each, from subscript D to the one outside it: a[i][n] is a[i + 1][0]. */
static void move_rows(struct split *split, int d, const struct poly *extent, int64_t rows)
{
	split->subscript[d] = poly_add(split->subscript[d], extent, -rows);
	split->subscript[d - 1] = poly_offset(split->subscript[d - 1], rows);
}

/* Moves a row if subscript D seems to leave its own. */
static void keep_in_row(const struct shape *shape, struct split *split, int d)
{
	const struct poly *rest, *subscript = split->subscript[d];

	if (!shape->stride[d - 1] || !shape->stride[d])
		return;

	const struct poly *extent = poly_divide(shape->stride[d - 1], shape->stride[d], &rest);
	int64_t constant = constant_term(subscript), length = constant_term(extent), rows = 0;
	int64_t reach = REACH;
	int trend = trend_of(subscript);

	if (rest->terms.count)
		return;
	/* A nest that has no loop along an axis reaches back by whole rows of it. */
	each (term, subscript->terms)
		if (term->degree && term->coefficient < length && REACH * term->coefficient > reach)
			reach = REACH * term->coefficient;
	if (!poly_is_constant(extent))
		rows = trend < 0 || (!trend && constant < 0) ? -1 : 0;
	else if (trend > 0)
		rows = constant >= length - (length / 2 < reach ? length / 2 : reach);
	else
		rows = trend < 0 && constant <= 1 ? -1 : !trend && constant >= length;
	move_rows(split, d, extent, rows);
}

/* The size in bytes of a variable-length array, which GCC divides by its alignment; from GCC 15,
   with a shift.  */
static bool is_opaque_size(const struct expr *atom)
{
	return (atom->op == OP_DIV || atom->op == OP_SHIFT_RIGHT) &&
	       atom->type.kind == KIND_UNSIGNED && atom->type.bits == 64 &&
	       atom->arg[0]->op == OP_VARIABLE && !atom->arg[0]->name;
}

static bool has_opaque_size(const struct term *term)
{
	for (int i = 0; i < term->degree; i++)
		if (is_opaque_size(term->factor[i]))
			return true;
	return false;
}

/* Whether TERM is a multiple of a plane's size: a product, or an opaque size. */
static bool is_plane(const struct term *term, const struct shape *shape)
{
	if (!term->degree || term->varying)
		return false;
	if (!shape->hides_axis)
		return term->degree > 1 || has_opaque_size(term);
	/* Where rows have opaque sizes, no plain product is a multiple of one. */
	return term->degree > 1 && !has_opaque_size(term) && shape->stride[0] &&
	       has_opaque_size(shape->stride[0]->terms.at);
}

/* The sizes of variable-length arrays are opaque, so a plane's may not divide by a row's. */
static const struct poly *without_planes(const struct poly *offset, const struct shape *shape,
					 const struct poly **planes)
{
	const struct poly *rest = offset;

	each (term, offset->terms)
		if (is_plane(term, shape)) {
			rest = poly_add(rest, poly_term(offset->pool, *term), -1);
			*planes = poly_add(*planes, poly_term(offset->pool, *term), 1);
		}
	return rest;
}

bool split_offset(const struct poly *offset, const struct shape *shape, struct split *split)
{
	const struct poly *planes = poly_constant(offset->pool, 0);
	int64_t constant = 0;

	for (int d = 0; d < shape->rank; d++) {
		const struct poly *stride = shape->stride[d];
		int64_t whole = 0;

		split->subscript[d] = poly_constant(offset->pool, 0);
		if (!stride)
			continue;
		if (poly_is_constant(stride)) {
			int64_t bytes = constant_term(stride);

			if (d)
				offset = without_planes(offset, shape, &planes);
			constant += constant_term(offset);
			offset = poly_offset(offset, -constant_term(offset));
			whole = constant / bytes - (constant % bytes < 0);
			constant -= whole * bytes;
		}
		split->subscript[d] = poly_offset(whole_strides(offset, stride, &offset), whole);
		each (term, split->subscript[d]->terms)
			if (term->varying && term->degree)
				return false;
	}
	for (int d = shape->rank - 1; d > 0; d--)
		keep_in_row(shape, split, d);
	split->member = constant;
	split->leftover = poly_add(offset, planes, 1);
	return !poly_varies_at(offset, 0);
}

bool may_span_row(const struct loop *loop, const struct shape *shape)
{
	const struct poly *row = shape->stride[shape->rank - 2];
	struct expr *end = poly_expr(poly_of(loop->end));

	if (!row || poly_is_constant(row))
		return true;
	each (term, row->terms)
		for (int i = 0; i < term->degree; i++)
			if (contains(end, term->factor[i]))
				return true;
	return false;
}

bool ends_row_before(const struct split *split, const struct loop *loop, const struct shape *shape)
{
	int last = shape->rank - 1;
	const struct poly *column = split->subscript[last],
			  *row = last ? shape->stride[last - 1] : NULL;

	if (!row || poly_is_constant(row) || !poly_varies_at(column, 0))
		return false;
	for (; loop->depth && !loop->first->varies; loop = loop->stmt->parent) {
		const struct poly *slope = coefficient_of(column, loop->counter);
		const struct term *length = pivot_of(row);

		if (!slope->terms.count)
			continue;
		if (!poly_is_constant(slope) || loop->step < 0 || !length->degree ||
		    contains(poly_expr(poly_of(loop->end)), length->factor[0]))
			return false;
		column =
			poly_add(column, poly_add(poly_of(loop->first), poly_of(loop->counter), -1),
				 constant_term(slope));
		return !poly_varies_at(column, 0) &&
		       (trend_of(column) ? trend_of(column) < 0 : constant_term(column) < 0);
	}
	return false;
}

void move_to_row_before(struct split *split, const struct shape *shape)
{
	int last = shape->rank - 1;
	const struct poly *rest,
		*extent = poly_divide(shape->stride[last - 1], shape->stride[last], &rest);

	if (!rest->terms.count)
		move_rows(split, last, extent, -1);
}

bool is_mirror_image(const struct poly *image, const struct poly *offset, const struct loop *loop,
		     const struct shape *shape)
{
	int64_t bytes = constant_term(shape->stride[shape->rank - 1]);
	const struct poly *step = coefficient_of(offset, loop->counter);

	if (shape->rank < 2 || !poly_is_constant(step) || constant_term(step) != bytes ||
	    constant_term(coefficient_of(image, loop->counter)) != -bytes)
		return false;

	const struct poly *gap =
		poly_add(poly_add(image, offset, -1), poly_of(loop->counter), 2 * bytes);

	return poly_is_constant(gap) && !(constant_term(gap) % bytes) &&
	       llabs(constant_term(gap)) <= REACH * bytes && !may_span_row(loop, shape);
}

void split_image(const struct poly *image, const struct poly *offset, const struct shape *shape,
		 struct split *split)
{
	int last = shape->rank - 1;
	const struct poly *rest;

	split_offset(offset, shape, split);
	split->subscript[last] =
		poly_add(split->subscript[last],
			 poly_divide(poly_add(image, offset, -1), shape->stride[last], &rest), 1);
}
