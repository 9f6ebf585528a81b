/* Addresses that choose between places, as at a wall. Where it can, the choice moves into one
   subscript; memory.c accesses the sides of any other apart.

       u[i > 0 ? k - n : k]     ->     u[k + n * (i > 0 ? -1 : 0)]  */
#include "reader.h"

#include <stdlib.h>

/* A larger constant stride is one of rows. */
enum { LONGEST_CELL = 256 };

bool spans_rows(struct expr *index)
{
	each (term, poly_of(index)->terms)
		if (term->varying && term->degree)
			return true;
	return false;
}

/* Adds to VALUES the constants among which E chooses. False if it may be anything else. */
static bool list_choices(struct expr *e, struct table *seen, expr_list *values)
{
	if (table_get(seen, e))
		return true;
	table_put(e->pool->arena, seen, e, e);
	if (e->op == OP_INTEGER)
		return push(e->pool->arena, *values, e);
	return e->op == OP_SELECT && list_choices(e->arg[1], seen, values) &&
	       list_choices(e->arg[2], seen, values);
}

/* When the choice E comes to VALUE. */
static struct expr *when_chosen(struct expr *e, struct expr *value, struct table *known)
{
	struct expr *when = table_get2(known, e, value);

	if (e->op != OP_SELECT)
		return truth(e->pool, e == value);
	if (!when) {
		when = both(e->arg[0], when_chosen(e->arg[1], value, known));
		when = either(when,
			      both(negation(e->arg[0]), when_chosen(e->arg[2], value, known)));
		table_put2(e->pool->arena, known, e, value, when);
	}
	return when;
}

/* If ADDRESS picks among a few elements of a private array, as a sort does: a chain of choices
   between their addresses. The elements then stay scalars.  */
static struct expr *as_choice_of_elements(struct reader *reader, struct expr *address)
{
	enum { MAX_CHOICES = 32 };
	const struct poly *p = poly_of(address);
	struct expr *root = root_of(p), *choice = NULL, *chain = NULL;
	struct table seen = { 0 }, known = { 0 };
	expr_list values = { 0 };

	if (!find_private(reader->nest, root) || table_get(&reader->lessons->arrays, root))
		return address;
	each (term, p->terms)
		if (term->varying && (choice || term->degree))
			return address;
		else if (term->varying)
			choice = term->varying;
	if (!choice || !list_choices(choice, &seen, &values) || values.count > MAX_CHOICES)
		return address;
	each (value, values) {
		struct expr *element = simplify_address(replace(address, choice, *value));

		chain = chain ? choose(when_chosen(choice, *value, &known), element, chain)
			      : element;
	}
	return chain;
}

struct expr *choice_in(struct expr *address, struct type type)
{
	each (term, poly_of(address)->terms) {
		struct expr *atom = term->varying;

		if (atom && atom->op == OP_SELECT &&
		    (atom->type.kind == KIND_POINTER ||
		     (!term->degree && term->coefficient % type.bytes) ||
		     spans_rows(atom->arg[1]) || spans_rows(atom->arg[2])))
			return atom;
	}
	return NULL;
}

static bool has_term(const struct poly *p, const struct term *wanted)
{
	each (term, p->terms)
		if (same_monomial(term, wanted) && term->varying == wanted->varying &&
		    term->coefficient == wanted->coefficient)
			return true;
	return false;
}

static const struct poly *lengths_in(const struct poly *offset)
{
	const struct poly *fixed = coefficient_of(offset, NULL);

	return poly_offset(fixed, -constant_term(fixed));
}

/* The whole rows that two offsets have in common, or NULL. One of them steps to a neighbour, and
   the other then goes back by a row's length.  */
static const struct poly *rows_in_both(const struct poly *const *offset)
{
	const struct poly *lengths[] = { lengths_in(offset[0]), lengths_in(offset[1]) };
	const struct poly *gap = poly_add(lengths[0], lengths[1], -1), *rows = NULL;
	bool both_have_rows = lengths[0]->terms.count && lengths[1]->terms.count;

	for (int i = 2; i-- && gap->terms.count;)
		if (constant_term(offset[i]) &&
		    (constant_term(offset[i]) > 0) == (gap->terms.at->coefficient > 0 ? !i : i) &&
		    (!rows || rows->terms.count))
			rows = lengths[i];
	return rows || both_have_rows ? rows : poly_constant(gap->pool, 0);
}

/* A choice between two cells of one row, as in i + 1 < n ? c + 1 : c + 1 - n, becomes one between
   their columns. Apart, the far one would seem to lie in the next row.  */
static struct expr *with_common_row(struct reader *reader, struct expr *address, struct type type)
{
	struct expr *choice = choice_in(address, type), *test = choice ? choice->arg[0] : NULL;

	if (!choice || uses_load(reader, choice))
		return address;

	const struct poly *side[] = { index_poly(replace(address, choice, choice->arg[1])),
				      index_poly(replace(address, choice, choice->arg[2])) };
	const struct poly *row = poly_constant(reader->pool, 0), *cell = NULL, *member[2];
	struct expr *column[2], *root = root_of(side[0]);

	each (term, side[0]->terms)
		if (term->varying && !term->degree && contains(test, term->varying))
			cell = poly_constant(reader->pool, term->coefficient);
		else if (has_term(side[1], term) && (term->varying || term->degree))
			row = poly_add(row, poly_term(reader->pool, *term), 1);
	if (!cell || !root || root != root_of(side[1]) || !spans_rows(poly_expr(row)))
		return address;

	const struct poly *more = rows_in_both(
		(const struct poly *[]){ poly_add(side[0], row, -1), poly_add(side[1], row, -1) });

	if (!more)
		return address;
	row = poly_add(row, more, 1);
	for (int i = 0; i < 2; i++) {
		const struct poly *rest = poly_add(side[i], row, -1);
		int64_t bytes = llabs(constant_term(cell));

		member[i] =
			poly_constant(reader->pool, (constant_term(rest) % bytes + bytes) % bytes);
		column[i] = poly_expr(poly_divide(poly_add(rest, member[i], -1), cell, &rest));
		if (side[i]->fits.count || rest->terms.count || spans_rows(column[i]) ||
		    constant_term(member[i]) != constant_term(member[0]))
			return address;
	}
	row = poly_add(poly_add(row, member[0], 1), poly_of(root), -1);
	return plus(root, plus(poly_expr(row),
			       multiply(choose(test, column[0], column[1]), poly_expr(cell))));
}

static bool follows_counter(const struct reader *reader, const struct poly *address)
{
	each (term, address->terms)
		if (term->varying && table_get(&reader->phi_of, term->varying))
			return true;
	return false;
}

/* The data picks one of two neighbours, as in u[wind[i] > 0 ? i - 1 : i + 1]. Two loads under
   conditions get whole vectors, and one at a computed place would not.  */
struct expr *upwind_choice_in(struct reader *reader, struct expr *address)
{
	each (term, poly_of(address)->terms) {
		struct expr *atom = term->varying;

		if (atom && atom->op == OP_SELECT &&
		    (atom->arg[1]->varies || atom->arg[2]->varies ||
		     follows_counter(reader, poly_of(address))) &&
		    uses_load(reader, atom->arg[0]) && !uses_load(reader, atom->arg[1]) &&
		    !uses_load(reader, atom->arg[2]))
			return atom;
	}
	return NULL;
}

bool is_row_stride(const struct poly *stride)
{
	return !poly_is_constant(stride) || llabs(constant_term(stride)) > LONGEST_CELL;
}

/* The stride of the one counter that TEST is about, if that is a row's or a plane's on both SIDEs.
 */
static const struct poly *tested_stride(struct expr *test, const struct poly *const *side)
{
	struct expr *counter = NULL;

	each (term, side[0]->terms)
		if (term->varying && term->varying != counter && contains(test, term->varying)) {
			if (counter)
				return NULL;
			counter = term->varying;
		}

	const struct poly *stride = counter ? coefficient_of(side[0], counter) : NULL;

	return stride && is_row_stride(stride) &&
			       !poly_add(stride, coefficient_of(side[1], counter), -1)->terms.count
		       ? stride
		       : NULL;
}

/* A choice between two cells of one column becomes one between their rows. */
static struct expr *with_common_column(struct reader *reader, struct expr *address,
				       struct expr *choice)
{
	const struct poly *side[] = { index_poly(replace(address, choice, choice->arg[1])),
				      index_poly(replace(address, choice, choice->arg[2])) };
	const struct poly *stride = tested_stride(choice->arg[0], side), *rest;
	struct expr *root = root_of(side[0]), *rows[2];

	if (!stride || !root || side[0]->fits.count || side[1]->fits.count ||
	    uses_load(reader, choice))
		return address;

	/* The side that leaps across the grid has more terms. */
	int far = side[1]->terms.count > side[0]->terms.count;
	const struct poly *leap = poly_divide(poly_add(side[far], side[!far], -1), stride, &rest);

	if (rest->terms.count || poly_varies_at(leap, 0))
		return address;
	rows[far] = poly_expr(leap);
	rows[!far] = number(reader->pool, 0);
	return plus(root,
		    plus(poly_expr(poly_add(side[!far], poly_of(root), -1)),
			 multiply(choose(choice->arg[0], rows[0], rows[1]), poly_expr(stride))));
}

struct expr *with_plain_choices(struct reader *reader, struct expr *address, struct type type)
{
	address = as_choice_of_elements(reader, address);

	const struct poly *whole = poly_of(address);

	/* In u[i - (wind > 0)], the truth is a choice between two neighbours. */
	each (term, whole->terms)
		if (term->varying && term->varying->type.bits == 1 &&
		    uses_load(reader, term->varying) && follows_counter(reader, whole) &&
		    !whole->fits.count)
			address = replace(simplify_address(address), widen(term->varying),
					  choose(term->varying, number(reader->pool, 1),
						 number(reader->pool, 0)));
	each (term, whole->terms)
		if (term->varying && term->varying->op == OP_SELECT && !term->degree)
			address = with_common_column(reader, address, term->varying);
	return with_common_row(reader, address, type);
}
