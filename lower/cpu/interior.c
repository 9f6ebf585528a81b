/* Splits a row at its borders. Clamped, mirrored and periodic subscripts, and guards on the
   counter, all take one plain form in the middle of the row. Each rewrite here adds the linear
   limits under which it is exact, so a wrong guess at the middle only leaves the interior empty. */
#include "cpu.h"

#include <stdlib.h>

/* How far from the end of a loop a border may lie; and the shortest period that has an interior. */
enum { BORDER = 16, SHORTEST_PERIOD = 8, MAX_SPLITS = 16 };

struct splitter {
	const struct loop *loop;
	struct interior *interior;
	/* Whether to settle a test even if the loop's bounds do not show where its border is. */
	bool guesses;
	bool changed;
	/* By counter: the inner loops around the statement in hand that have fixed bounds. */
	struct table inner_loops;
};

static const struct loop *inner_loop_of(const struct splitter *splitter, const struct term *term)
{
	return term->varying && !term->degree ? table_get(&splitter->inner_loops, term->varying)
					      : NULL;
}

/* The coefficient of the counter in P, if that is -1, 0 or 1 and nothing else varies but inner
   counters; or 2.  */
static int64_t slope_of(const struct splitter *splitter, const struct poly *p)
{
	int64_t slope = 0;

	each (term, p->terms)
		if (term->varying == splitter->loop->counter && !term->degree &&
		    llabs(term->coefficient) == 1)
			slope = term->coefficient;
		else if (term->varying && varies_at(term->varying, splitter->loop->depth) &&
			 !inner_loop_of(splitter, term))
			return 2;
	return slope;
}

/* P with the inner counters where they make it least; or, unless AT_LEAST, at zero. */
static const struct poly *without_inner_counters(const struct splitter *splitter,
						 const struct poly *p, bool at_least)
{
	const struct poly *rest = p;

	each (term, p->terms) {
		const struct loop *loop = inner_loop_of(splitter, term);

		if (!loop)
			continue;

		bool at_first = (term->coefficient > 0) == (loop->step > 0);
		struct expr *bound =
			at_first ? loop->first : offset_by(loop->end, loop->step > 0 ? -1 : 1);

		rest = poly_add(rest, poly_term(p->pool, *term), -1);
		if (at_least)
			rest = poly_add(rest, poly_of(bound), term->coefficient);
	}
	return rest;
}

static bool is_linear(const struct splitter *splitter, const struct poly *p)
{
	each (fit, p->fits)
		if (slope_of(splitter, fit->value) == 2)
			return false;
	return slope_of(splitter, p) != 2;
}

static void require(struct splitter *splitter, struct expr *condition)
{
	splitter->interior->range.end = choose(condition, splitter->interior->range.end,
					       number(condition->pool, INT64_MIN / 4));
}

/* Keeps the interior to where the linear P is at least zero. */
static void limit(struct splitter *splitter, const struct poly *p)
{
	struct interior *interior = splitter->interior;
	int64_t slope = slope_of(splitter, p);
	const struct poly *rest = poly_add(without_inner_counters(splitter, p, true),
					   poly_of(splitter->loop->counter), -slope);

	if (slope > 0)
		interior->range.first =
			binary(OP_MAX, interior->range.first, poly_expr(poly_scale(rest, -1)));
	else if (slope < 0)
		interior->range.end =
			binary(OP_MIN, interior->range.end, poly_expr(poly_offset(rest, 1)));
	else
		require(splitter, binary(OP_AT_MOST, number(p->pool, 0), poly_expr(rest)));
}

static void limit_to_fits(struct splitter *splitter, const struct poly *p)
{
	each (fit, p->fits) {
		limit(splitter,
		      poly_offset(fit->value, fit->type.bits < 64 ? -type_min(fit->type) : 0));
		if (fit->type.bits < 64)
			limit(splitter,
			      poly_offset(poly_scale(fit->value, -1), type_max(fit->type)));
	}
}

static int64_t distance_at(const struct splitter *splitter, const struct poly *gap,
			   struct expr *bound)
{
	int64_t slope = slope_of(splitter, gap);
	const struct poly *there = poly_add(poly_add(without_inner_counters(splitter, gap, false),
						     poly_of(splitter->loop->counter), -slope),
					    poly_of(bound), slope);

	return poly_is_constant(there) && llabs(constant_term(there) / 2) < BORDER
		       ? llabs(constant_term(there))
		       : INT64_MAX;
}

/* The sign of GAP in the middle of the row, or zero if that is unknown. Its fits become limits. */
static int64_t middle_sign(struct splitter *splitter, const struct poly *gap)
{
	const struct loop *loop = splitter->loop;
	int64_t slope = slope_of(splitter, gap);

	if (!slope || !is_linear(splitter, gap))
		return 0;

	int64_t from_low = distance_at(splitter, gap, loop->step > 0 ? loop->first : loop->end);
	int64_t from_high = distance_at(splitter, gap, loop->step > 0 ? loop->end : loop->first);

	if (from_low == INT64_MAX && from_high == INT64_MAX) {
		from_low = distance_at(splitter, gap, number(gap->pool, 0));
		if (from_low == INT64_MAX && !splitter->guesses)
			return 0;
	}
	limit_to_fits(splitter, gap);
	return from_low < from_high ? slope : -slope;
}

/* A test whose border is known only at run time becomes a flag, which each piece of the row sets.
 */
static struct expr *split_at(struct splitter *splitter, struct expr *test, const struct poly *gap)
{
	struct interior *interior = splitter->interior;
	int64_t slope = slope_of(splitter, gap);

	if (!is_comparison(test) || !slope || !is_linear(splitter, gap) ||
	    without_inner_counters(splitter, gap, false) != gap ||
	    interior->splits.count == MAX_SPLITS)
		return test;
	limit_to_fits(splitter, gap);

	struct split split = { new_temp(test->pool, truth_type, "flag",
					1U << (splitter->loop->depth - 1)),
			       test->op, gap, slope };

	push(test->pool->arena, interior->splits, split);
	return split.flag;
}

static struct expr *settle_order(struct splitter *splitter, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1] ? e->arg[1] : zero(e->pool, a->type);
	const struct poly *gap = poly_add(exact_poly(a), exact_poly(b), -1);
	int64_t sign = middle_sign(splitter, gap);
	bool strictly = e->op == OP_EQUAL || e->op == (sign > 0 ? OP_AT_MOST : OP_LESS);

	if (!sign)
		return split_at(splitter, e, gap);
	limit(splitter, poly_offset(poly_scale(gap, sign), -strictly));
	if (e->op == OP_ABS)
		return sign > 0 ? a : unary(OP_NEGATE, a);
	if (e->op == OP_MIN || e->op == OP_MAX)
		return (sign > 0) == (e->op == OP_MAX) ? a : b;
	return truth(e->pool, e->op != OP_EQUAL && sign < 0);
}

static struct expr *settle_period(struct splitter *splitter, struct expr *e)
{
	const struct poly *value = exact_poly(e->arg[0]), *rest;
	const struct poly *period = poly_offset(exact_poly(e->arg[1]), e->op == OP_AND);
	int64_t length = constant_term(period), turns;

	if (slope_of(splitter, value) != 1 || !is_linear(splitter, value) ||
	    poly_varies_at(period, splitter->loop->depth) || !is_linear(splitter, period) ||
	    (poly_is_constant(period) && length < SHORTEST_PERIOD))
		return e;
	turns = poly_is_constant(period) ? (constant_term(value) + length / 2) / length
					 : constant_term(poly_divide(value, period, &rest));
	if (turns < 0)
		return e;
	rest = poly_add(value, period, -turns);
	limit_to_fits(splitter, rest);
	limit(splitter, rest);
	limit(splitter, poly_offset(poly_add(period, rest, -1), -1));
	if (e->op == OP_AND)
		require(splitter,
			binary(OP_EQUAL,
			       binary(OP_AND, poly_expr(period), offset_by(poly_expr(period), -1)),
			       number(e->pool, 0)));
	return convert(e->type, poly_expr(rest));
}

static struct expr *settle(struct splitter *splitter, struct expr *e)
{
	if (!e || !e->arg[0] || !varies_at(e, splitter->loop->depth))
		return e;

	struct expr *result = table_get(&splitter->interior->rewrites.changes, e),
		    *args[MAX_OPERANDS], *plain;

	if (result)
		return result;
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = settle(splitter, e->arg[i]);
	plain = result = rebuild(e, args);
	if (plain->op == e->op && is_integer(plain->arg[0]->type) &&
	    plain->arg[0]->type.bits <= 64) {
		if (is_comparison(plain) || plain->op == OP_MIN || plain->op == OP_MAX ||
		    plain->op == OP_ABS)
			result = settle_order(splitter, plain);
		else if (splitter->guesses && (plain->op == OP_MOD || plain->op == OP_AND))
			result = settle_period(splitter, plain);
	}
	splitter->changed |= result != plain;
	table_put(e->pool->arena, &splitter->interior->rewrites.changes, e, result);
	return result;
}

static void settle_subscripts(struct splitter *splitter, const struct access *access)
{
	struct arena *arena = splitter->loop->counter->pool->arena;
	const struct poly **subscripts = make_many(arena, const struct poly *, MAX_RANK);

	for (int d = 0; d < access->field->rank; d++) {
		struct expr *old = access->regular[d] ? access->regular[d]
						      : poly_expr(access->subscript[d]),
			    *settled = settle(splitter, old);
		const struct poly *plain = index_poly(settled);

		subscripts[d] =
			settled != old && is_linear(splitter, plain) ? plain : access->subscript[d];
		if (subscripts[d] == plain)
			limit_to_fits(splitter, plain);
	}
	table_put(arena, &splitter->interior->rewrites.subscripts, access, subscripts);
}

static void settle_loop(struct splitter *splitter, struct sweep *sweep, const struct loop *loop)
{
	each (item, loop->body) {
		const struct stmt *stmt = *item;
		const struct access *access = table_get(&sweep->access_of, stmt);

		if (splitter->guesses && access)
			settle_subscripts(splitter, access);
		if (!splitter->guesses && stmt->kind != STMT_ASSUME) {
			settle(splitter, stmt->when);
			settle(splitter, stmt->value);
		}
		if (stmt->loop)
			settle_loop(splitter, sweep, stmt->loop);
	}
}

/* Loops that stand side by side may have the same counter, which then has no one range. */
static void find_inner_loops(struct splitter *splitter)
{
	struct arena *arena = splitter->loop->counter->pool->arena;
	stmt_list statements = statements_in(arena, splitter->loop);
	int depth = splitter->loop->depth;
	struct table first_of = { 0 };

	each (stmt, statements) {
		struct loop *loop = (*stmt)->loop;
		const struct loop *twin = loop ? table_get(&first_of, loop->counter) : NULL;

		if (!loop)
			continue;
		if (!twin) {
			table_put(arena, &first_of, loop->counter, loop);
			if (!varies_at(loop->first, depth) && !varies_at(loop->end, depth))
				table_put(arena, &splitter->inner_loops, loop->counter, loop);
		} else if (twin->first != loop->first || twin->end != loop->end ||
			   twin->step != loop->step) {
			table_put(arena, &splitter->inner_loops, loop->counter, NULL);
		}
	}
}

struct interior *find_interior(struct sweep *sweep, const struct loop *loop)
{
	struct pool *pool = loop->counter->pool;
	struct splitter splitter = { loop, make(pool->arena, struct interior), .guesses = true };

	splitter.interior->range =
		(struct range){ number(pool, INT64_MIN / 4), number(pool, INT64_MAX / 4) };
	find_inner_loops(&splitter);
	settle_loop(&splitter, sweep, loop);
	splitter.guesses = false;
	settle_loop(&splitter, sweep, loop);
	return splitter.changed ? splitter.interior : NULL;
}
