/* A bound is the least or the greatest of some linear functions of the block's counter. What holds
   for each of those, in the first block and in the last, holds for the bound in all.  */
#include "block_bounds.h"

#include <stdlib.h>

enum { MOST_PARTS = 64 };

struct blocks blocks_of(struct loop *loop)
{
	struct pool *pool = loop->counter->pool;
	struct expr *step = number(pool, loop->step), *none = number(pool, 0);
	struct expr *count = binary(
		OP_FLOOR_DIV,
		simplify_index(offset_by(minus(loop->end, loop->first), loop->step - 1)), step);

	return (struct blocks){ .loop = loop,
				.count = binary(OP_MAX, count, none),
				.last = plus(loop->first,
					     multiply(binary(OP_MAX, offset_by(count, -1), none),
						      step)) };
}

static struct expr *in_block(const struct blocks *blocks, const struct poly *p,
			     struct expr *counter)
{
	return plus(poly_expr(coefficient_of(p, NULL)),
		    multiply(poly_expr(coefficient_of(p, blocks->loop->counter)), counter));
}

const struct poly *in_first_block(const struct blocks *blocks, const struct poly *p)
{
	return poly_of(in_block(blocks, p, blocks->loop->first));
}

static const struct term *other_term(const struct blocks *blocks, const struct poly *p)
{
	each (term, p->terms)
		if (term->varying && term->varying != blocks->loop->counter)
			return term;
	return NULL;
}

bool is_linear(const struct blocks *blocks, const struct poly *p)
{
	return !other_term(blocks, p);
}

bool assume_fits(struct blocks *blocks, const struct poly *p)
{
	each (fit, p->fits)
		if (!assume_in_all(blocks, fit_condition(*fit)))
			return false;
	return true;
}

/* What is negative just where TEST holds; or NULL. */
static const struct poly *gap_of(struct expr *test)
{
	if ((test->op != OP_LESS && test->op != OP_AT_MOST) || !is_integer(test->arg[0]->type) ||
	    test->arg[0]->type.bits > 64)
		return NULL;
	return poly_offset(poly_add(exact_poly(test->arg[0]), exact_poly(test->arg[1]), -1),
			   -(test->op == OP_AT_MOST));
}

/* Whether the selection E takes the lesser arm, if SIGN is 1; or the greater, if it is -1. */
static bool selects_extreme(struct blocks *blocks, struct expr *e, int sign)
{
	const struct poly *gap = gap_of(e->arg[0]);

	if (!gap)
		return false;

	const struct poly *arms = poly_add(exact_poly(e->arg[1]), exact_poly(e->arg[2]), -1);
	const struct poly *slack = poly_add(poly_scale(arms, sign), gap, -1);

	return poly_is_constant(slack) && (uint64_t)constant_term(slack) <= 1 &&
	       assume_fits(blocks, gap);
}

/* As 8 * floor(x / 8) does, which lies between x - 7 and x. */
static bool rounds_to_multiple(const struct term *term)
{
	const struct expr *step = term->varying->op == OP_FLOOR_DIV ? term->varying->arg[1] : NULL;

	return step && step->op == OP_INTEGER && step->value > 0 &&
	       !(term->coefficient % step->value);
}

/* SIGN is 1 if P must be the least of its PARTS, -1 if the greatest, and 0 if it may be anywhere
   between those.  */
static bool split(struct blocks *blocks, const struct poly *p, int sign, poly_list *parts)
{
	const struct term *term = other_term(blocks, p);
	struct pool *pool = p->pool;

	if (!assume_fits(blocks, p) || parts->count == MOST_PARTS)
		return false;
	if (!term) {
		push(pool->arena, *parts, p);
		return true;
	}

	struct expr *atom = term->varying;
	int own_sign = term->coefficient > 0 ? sign : -sign;
	bool selects = atom->op == OP_SELECT;
	const struct poly *rest = poly_add(poly_of(poly_expr(p)), poly_term(pool, *term), -1);

	if (term->degree || !is_integer(atom->type))
		return false;
	if (!sign && rounds_to_multiple(term)) {
		int64_t step = atom->arg[1]->value, scale = term->coefficient / step;
		const struct poly *most = poly_add(rest, exact_poly(atom->arg[0]), scale);

		return split(blocks, most, 0, parts) &&
		       split(blocks, poly_offset(most, scale * (1 - step)), 0, parts);
	}
	if (!selects && atom->op != OP_MIN && atom->op != OP_MAX)
		return false;
	if (sign && !(selects ? selects_extreme(blocks, atom, own_sign)
			      : (atom->op == OP_MIN) == (own_sign > 0)))
		return false;
	for (int i = 0; i < 2; i++)
		if (!split(blocks,
			   poly_add(rest, exact_poly(atom->arg[selects + i]), term->coefficient),
			   sign, parts))
			return false;
	return true;
}

bool split_bound(struct blocks *blocks, const struct poly *bound, enum op op, poly_list *parts)
{
	return split(blocks, bound, op == OP_MIN ? 1 : -1, parts);
}

static void assume(struct blocks *blocks, struct expr *condition)
{
	each (known, blocks->assumptions)
		if (*known == condition)
			return;
	if (!is_constant(condition, 1))
		push(condition->pool->arena, blocks->assumptions, condition);
}

static bool assume_test(struct blocks *blocks, struct expr *test, bool holds)
{
	const struct poly *gap = gap_of(test);
	struct expr *ends[] = { blocks->loop->first, blocks->last };
	poly_list parts = { 0 };

	if (!gap || !split(blocks, holds ? gap : poly_offset(poly_scale(gap, -1), -1), 0, &parts))
		return false;
	each (part, parts)
		for (size_t i = 0; i < COUNT(ends); i++)
			assume(blocks,
			       binary(OP_LESS, simplify_index(in_block(blocks, *part, ends[i])),
				      number(test->pool, 0)));
	return true;
}

bool assume_in_all(struct blocks *blocks, struct expr *condition)
{
	if (!condition->varies) {
		assume(blocks, condition);
		return true;
	}
	if (condition->op != OP_SELECT)
		return assume_test(blocks, condition, true);

	bool holds = is_constant(condition->arg[2], 0);
	struct expr *test = condition->arg[0];

	if (!holds && !is_constant(condition->arg[1], 0))
		return false;
	if (!test->varies)
		assume(blocks, holds ? test : negation(test));
	return (!test->varies || assume_test(blocks, test, holds)) &&
	       assume_in_all(blocks, condition->arg[holds ? 1 : 2]);
}
