/* C widens bytes and shorts to int before it computes, which quarters or halves the cells in a
   vector. Where the operands' ranges prove a result small, it is computed in a narrow type.  */
#include "vectors.h"

#define LARGE (INT64_C(1) << 30)

struct interval {
	int64_t low, high;
};

struct narrower {
	struct arena *arena;
	struct table intervals, *narrowed;
	/* Narrower types would need more lanes than the row has. */
	int least_bytes;
};

static const struct interval unknown = { -LARGE, LARGE };

static int64_t least(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static int64_t most(int64_t a, int64_t b)
{
	return a > b ? a : b;
}

static bool holds(struct type type, struct interval values)
{
	return values.low > -LARGE && values.high < LARGE &&
	       (type.bits < 64 ? values.low >= type_min(type) && values.high <= type_max(type)
			       : type.kind == KIND_SIGNED || values.low >= 0);
}

static struct interval hull(struct interval a, struct interval b)
{
	return (struct interval){ least(a.low, b.low), most(a.high, b.high) };
}

static struct interval scaled(struct interval a, int64_t by)
{
	return (struct interval){ least(a.low * by, a.high * by), most(a.low * by, a.high * by) };
}

static struct interval interval_of(struct narrower *narrower, struct expr *e);

static struct interval find_interval(struct narrower *narrower, struct expr *e)
{
	struct interval of[MAX_OPERANDS] = { 0 };

	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		if ((of[i] = interval_of(narrower, e->arg[i])).high == LARGE)
			return unknown;
	switch (e->op) {
	case OP_INTEGER:
		return (struct interval){ e->value, e->value };
	case OP_CONVERT:
		return of[0];
	case OP_NEGATE:
		return scaled(of[0], -1);
	case OP_ADD:
		return (struct interval){ of[0].low + of[1].low, of[0].high + of[1].high };
	case OP_SUB:
		return (struct interval){ of[0].low - of[1].high, of[0].high - of[1].low };
	case OP_MUL:
		return hull(scaled(of[0], of[1].low), scaled(of[0], of[1].high));
	case OP_SELECT:
		return hull(of[1], of[2]);
	case OP_MIN:
	case OP_MAX:
		return hull(of[0], of[1]);
	case OP_ABS:
		return (struct interval){ 0, most(-of[0].low, of[0].high) };
	case OP_DIV:
	case OP_SHIFT_RIGHT:
		return of[1].low > 0 ? hull(of[0], (struct interval){ 0, 0 }) : unknown;
	default:
		return unknown;
	}
}

static struct interval interval_of(struct narrower *narrower, struct expr *e)
{
	struct interval *values = table_get(&narrower->intervals, e);

	if (!is_integer(e->type) || e->type.bits > 64)
		return unknown;
	if (!values) {
		values = make(narrower->arena, struct interval);
		*values = find_interval(narrower, e);
		if (!holds(e->type, *values))
			*values = e->type.bits <= 16 ? (struct interval){ type_min(e->type),
									  type_max(e->type) }
						     : unknown;
		table_put(narrower->arena, &narrower->intervals, e, values);
	}
	return *values;
}

/* The narrowest type that holds both values, or else theirs. */
static struct type type_for(struct narrower *narrower, struct expr *a, struct expr *b)
{
	struct interval values = hull(interval_of(narrower, a), interval_of(narrower, b));

	for (int bytes = narrower->least_bytes; bytes && bytes <= 2 && bytes < a->type.bytes;
	     bytes++) {
		struct type type =
			integer_type(values.low < 0 ? KIND_SIGNED : KIND_UNSIGNED, bytes);

		if (holds(type, values))
			return type;
	}
	return a->type;
}

static struct expr *narrow(struct narrower *narrower, struct expr *e);

/* E converted to TYPE. The low bits of sums and products need only those of their operands. */
static struct expr *low_bits(struct narrower *narrower, struct expr *e, struct type type)
{
	bool wraps = e->op == OP_ADD || e->op == OP_SUB || e->op == OP_MUL || e->op == OP_NEGATE ||
		     e->op == OP_AND || e->op == OP_OR || e->op == OP_XOR || e->op == OP_SELECT;
	struct expr *tag = zero(e->pool, type), *args[MAX_OPERANDS] = { 0 };
	struct expr *result = table_get2(narrower->narrowed, e, tag);

	if (e->op == OP_CONVERT && is_integer(e->arg[0]->type) && e->type.bits >= type.bits)
		return low_bits(narrower, e->arg[0], type);
	if (!wraps || type.bits >= e->type.bits)
		return convert(type, narrow(narrower, e));
	if (!result) {
		for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
			args[i] = e->op == OP_SELECT && !i ? narrow(narrower, e->arg[i])
							   : low_bits(narrower, e->arg[i], type);
		result = e->op == OP_SELECT   ? choose(args[0], args[1], args[2])
			 : e->op == OP_NEGATE ? unary(e->op, args[0])
					      : binary(e->op, args[0], args[1]);
		table_put2(narrower->arena, narrower->narrowed, e, tag, result);
	}
	return result;
}

/* An operation that needs its operands whole. NULL if they are not small. */
static struct expr *on_small_operands(struct narrower *narrower, struct expr *e)
{
	bool divides = (e->op == OP_DIV || e->op == OP_SHIFT_RIGHT) &&
		       e->arg[1]->op == OP_INTEGER && e->arg[1]->value > 0 &&
		       (e->op == OP_DIV || e->arg[1]->value < 8);

	if (!divides && !is_comparison(e) && e->op != OP_MIN && e->op != OP_MAX)
		return NULL;

	struct type type = type_for(narrower, e->arg[0], e->arg[1]);

	if (same_type(type, e->arg[0]->type))
		return NULL;
	return convert(e->type, binary(e->op, low_bits(narrower, e->arg[0], type),
				       low_bits(narrower, e->arg[1], type)));
}

static struct expr *narrow(struct narrower *narrower, struct expr *e)
{
	if (!e || !e->arg[0] || !e->varies)
		return e;

	struct expr *result = table_get(narrower->narrowed, e), *args[MAX_OPERANDS];

	if (result)
		return result;
	if (is_integer(e->arg[0]->type) && e->op == OP_CONVERT && is_integer(e->type) &&
	    (e->type.bits == 8 || e->type.bits == 16))
		result = low_bits(narrower, e->arg[0], e->type);
	else if (is_integer(e->arg[0]->type))
		result = on_small_operands(narrower, e);
	if (!result) {
		for (int i = 0; i < MAX_OPERANDS; i++)
			args[i] = narrow(narrower, e->arg[i]);
		result = rebuild(e, args);
	}
	table_put(narrower->arena, narrower->narrowed, e, result);
	return result;
}

struct expr *narrowed(struct row *row, struct expr *e)
{
	struct narrower narrower = { .arena = row->builder->arena,
				     .narrowed = &row->narrowed,
				     .least_bytes = row->lane_bytes };

	return narrow(&narrower, e);
}
