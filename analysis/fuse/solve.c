/* Solves the subscripts of one access for the iteration that touches another's element. */
#include "solve.h"

#include <stdlib.h>

static bool divides(int64_t divisor, const struct poly *p)
{
	each (term, p->terms)
		if (term->coefficient % divisor)
			return false;
	return true;
}

enum progress { STUCK, SETTLED, IMPOSSIBLE };

static enum progress solve_subscript(const struct poly *pattern, const struct poly *value,
				     struct solution *solution)
{
	const struct term *unknown = NULL;

	each (term, pattern->terms) {
		const struct expr *atom = term->varying;

		if (atom && (atom->op != OP_COUNTER || term->degree))
			return IMPOSSIBLE;
		if (!atom)
			value = poly_add(value, poly_term(value->pool, *term), -1);
		else if (solution->counter[atom->value])
			value = poly_add(value, solution->counter[atom->value], -term->coefficient);
		else if (unknown)
			return STUCK;
		else
			unknown = term;
	}
	if (!unknown)
		return value->terms.count ? IMPOSSIBLE : SETTLED;
	if (!divides(unknown->coefficient, value))
		return IMPOSSIBLE;

	const struct poly *quotient = poly_constant(value->pool, 0);

	each (term, value->terms) {
		struct term part = *term;

		part.coefficient /= unknown->coefficient;
		quotient = poly_add(quotient, poly_term(value->pool, part), 1);
	}
	solution->counter[unknown->varying->value] = quotient;
	return SETTLED;
}

bool solve(const struct access *pattern, const struct access *element, struct solution *solution)
{
	int rank = pattern->field->rank;
	unsigned settled = 0;

	*solution = (struct solution){ 0 };
	for (int round = 0; round < rank; round++)
		for (int d = 0; d < rank; d++) {
			enum progress progress =
				settled >> d & 1 ? SETTLED
						 : solve_subscript(pattern->subscript[d],
								   element->subscript[d], solution);

			if (progress == IMPOSSIBLE || element->subscript[d]->fits.count)
				return false;
			settled |= (unsigned)(progress == SETTLED) << d;
		}
	for (int depth = 1; depth <= pattern->stmt->parent->depth; depth++)
		if (!solution->counter[depth])
			return false;
	return settled + 1 == 1U << rank && pattern->member.offset == element->member.offset &&
	       same_type(pattern->member.type, element->member.type);
}

struct copier copier_for(struct fuser *fuser, const struct loop *loop,
			 const struct solution *solution)
{
	struct copier copier = { fuser, &fuser->access_of, { 0 } };

	for (; loop->depth; loop = loop->stmt->parent)
		replace_counter(&copier, loop, poly_expr(solution->counter[loop->depth]));
	return copier;
}

expr_list bounds_at(struct copier *copier, const struct loop *loop)
{
	struct fuser *fuser = copier->fuser;
	expr_list conditions = { 0 };

	for (; loop->depth; loop = loop->stmt->parent) {
		struct expr *at = substitute(loop->counter, &copier->changes);
		struct expr *first = substitute(loop->first, &copier->changes),
			    *end = substitute(loop->end, &copier->changes);
		struct expr *done = loop->step > 0 ? minus(at, first) : minus(first, at);

		push(fuser->arena, conditions,
		     loop->step > 0 ? binary(OP_AT_MOST, first, at)
				    : binary(OP_AT_MOST, at, first));
		push(fuser->arena, conditions,
		     loop->step > 0 ? binary(OP_LESS, at, end) : binary(OP_LESS, end, at));
		if (llabs(loop->step) > 1)
			push(fuser->arena, conditions,
			     binary(OP_EQUAL,
				    binary(OP_MOD, simplify_index(done),
					   number(fuser->pool, llabs(loop->step))),
				    number(fuser->pool, 0)));
	}
	return conditions;
}

bool is_unconditional(const struct stmt *stmt)
{
	return !stmt || (is_constant(stmt->when, 1) && is_unconditional(stmt->parent->stmt));
}

const char *cover(struct fuser *fuser, struct model *probe, const struct access *store,
		  const struct access *load, struct draft *assumed)
{
	const char *name = store->field->name;
	struct solution solution;

	if (!is_unconditional(store->stmt))
		return arena_printf(fuser->arena, "'%s' is written under a condition", name);
	if (!solve(store, load, &solution))
		return arena_printf(fuser->arena,
				    "no single point writes each element of '%s' that is read",
				    name);

	struct copier copier = copier_for(fuser, store->stmt->parent, &solution);
	expr_list conditions = bounds_at(&copier, store->stmt->parent);

	each (condition, conditions) {
		struct expr *holds = holds_throughout(probe, load->stmt, *condition);

		if (!holds)
			return arena_printf(fuser->arena, "'%s' is read where it was not written",
					    name);
		require(assumed, holds);
	}
	return NULL;
}
