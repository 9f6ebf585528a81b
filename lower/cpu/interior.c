/* Splits a row at its borders. Clamped, mirrored and periodic subscripts, and guards on the
   counter, all take one plain form in the middle of the row. Each rewrite here adds the linear
   limits under which it is exact, so a wrong guess at the middle only leaves the interior empty. */
#include "cpu.h"

#include <stdlib.h>

/* How far from the end of a loop a border may lie; and the shortest period that has an interior. */
enum { BORDER = 16, SHORTEST_PERIOD = 8 };

struct splitter {
	const struct loop *loop;
	struct interior *interior;
	/* Whether to settle a test even if the loop's bounds do not show where its border is. */
	bool guesses;
	bool changed;
};

/* The coefficient of the counter in P, if that is -1, 0 or 1 and nothing else varies; or 2. */
static int64_t slope_of(const struct splitter *splitter, const struct poly *p)
{
	int64_t slope = 0;

	each (term, p->terms)
		if (term->varying == splitter->loop->counter && !term->degree &&
		    llabs(term->coefficient) == 1)
			slope = term->coefficient;
		else if (term->varying && varies_at(term->varying, splitter->loop->depth))
			return 2;
	return slope;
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
	splitter->interior->end =
		choose(condition, splitter->interior->end, number(condition->pool, INT64_MIN / 4));
}

/* Keeps the interior to where the linear P is at least zero. */
static void limit(struct splitter *splitter, const struct poly *p)
{
	struct interior *interior = splitter->interior;
	int64_t slope = slope_of(splitter, p);
	const struct poly *rest = poly_add(p, poly_of(splitter->loop->counter), -slope);

	if (slope > 0)
		interior->first = binary(OP_MAX, interior->first, poly_expr(poly_scale(rest, -1)));
	else if (slope < 0)
		interior->end = binary(OP_MIN, interior->end, poly_expr(poly_offset(rest, 1)));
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
	const struct poly *there = poly_add(poly_add(gap, poly_of(splitter->loop->counter), -slope),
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

static struct expr *settle_order(struct splitter *splitter, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1] ? e->arg[1] : zero(e->pool, a->type);
	const struct poly *gap = poly_add(exact_poly(a), exact_poly(b), -1);
	int64_t sign = middle_sign(splitter, gap);
	bool strictly = e->op == OP_EQUAL || e->op == (sign > 0 ? OP_AT_MOST : OP_LESS);

	if (!sign)
		return e;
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
	    slope_of(splitter, period) || !is_linear(splitter, period) ||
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

	struct expr *result = table_get(&splitter->interior->changes, e), *args[MAX_OPERANDS],
		    *plain;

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
	table_put(e->pool->arena, &splitter->interior->changes, e, result);
	return result;
}

static void settle_subscripts(struct splitter *splitter, const struct access *access)
{
	struct arena *arena = splitter->loop->counter->pool->arena;
	const struct poly **subscripts = make_many(arena, const struct poly *, MAX_RANK);

	for (int d = 0; d < access->field->rank; d++) {
		struct expr *old = poly_expr(access->subscript[d]),
			    *settled = settle(splitter, old);
		const struct poly *plain = index_poly(settled);

		subscripts[d] =
			settled != old && is_linear(splitter, plain) ? plain : access->subscript[d];
		if (subscripts[d] == plain)
			limit_to_fits(splitter, plain);
	}
	table_put(arena, &splitter->interior->subscripts, access, subscripts);
}

struct interior *find_interior(struct sweep *sweep, const struct loop *loop)
{
	struct pool *pool = loop->counter->pool;
	struct splitter splitter = { loop, make(pool->arena, struct interior), true, false };

	splitter.interior->first = number(pool, INT64_MIN / 4);
	splitter.interior->end = number(pool, INT64_MAX / 4);
	each (stmt, loop->body)
		if (table_get(&sweep->access_of, *stmt))
			settle_subscripts(&splitter, table_get(&sweep->access_of, *stmt));
	splitter.guesses = false;
	each (stmt, loop->body)
		if ((*stmt)->kind != STMT_ASSUME) {
			settle(&splitter, (*stmt)->when);
			settle(&splitter, (*stmt)->value);
		}
	return splitter.changed ? splitter.interior : NULL;
}
