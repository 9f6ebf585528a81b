/* Integers that are computed by way of truths or reals, in forms whose range the model can find.

       i + n * (i < 0)      ->     i + (i < 0 ? n : 0)
       (int)(i + 1.0)       ->     i + 1  */
#include "reader.h"

#include <math.h>
#include <stdlib.h>

/* Sums of so many ints and constants of this size are exact in a double. */
enum { MAX_LEVELS = 4, MAX_CONSTANT = 1 << 30 };

/* The condition, if E is one where that holds and otherwise zero; or NULL. */
static struct expr *truth_in(struct expr *e)
{
	if (e->op == OP_SELECT && is_constant(e->arg[1], 1) && is_constant(e->arg[2], 0))
		return e->arg[0];
	if (e->op == OP_SELECT && is_constant(e->arg[1], 0) && is_constant(e->arg[2], 1))
		return negation(e->arg[0]);
	return e->op == OP_CONVERT && same_type(e->arg[0]->type, truth_type) ? e->arg[0] : NULL;
}

static struct expr *without_truth_factor(const struct reader *reader, struct expr *e)
{
	for (int i = 0; i < 2; i++) {
		struct expr *test = truth_in(e->arg[i]), *other = e->arg[!i];

		if (test && test->varies && other->op != OP_INTEGER && !uses_load(reader, other))
			return choose(test, other, zero(e->pool, e->type));
	}
	return e;
}

/* The index that the double E equals, or NULL. */
static struct expr *whole_number(struct expr *e, int levels)
{
	if (e->type.kind != KIND_REAL || e->type.bits != 64 || !levels)
		return NULL;
	if (e->op == OP_CONVERT && is_integer(e->arg[0]->type) && e->arg[0]->type.bits <= 32)
		return widen(e->arg[0]);
	if (e->op == OP_REAL) {
		double value = strtod(e->name, NULL);

		return fabs(value) <= MAX_CONSTANT && value == (double)(int64_t)value
			       ? number(e->pool, (int64_t)value)
			       : NULL;
	}
	if (e->op != OP_ADD && e->op != OP_SUB)
		return NULL;

	struct expr *a = whole_number(e->arg[0], levels - 1);
	struct expr *b = a ? whole_number(e->arg[1], levels - 1) : NULL;

	return b ? binary(e->op, a, b) : NULL;
}

struct expr *as_plain_index(const struct reader *reader, struct expr *e)
{
	if (!e->varies || !is_integer(e->type))
		return e;
	if (e->op == OP_MUL)
		return without_truth_factor(reader, e);
	if (!is_comparison(e) &&
	    (e->op != OP_CONVERT || e->type.kind != KIND_SIGNED || e->type.bits < 32))
		return e;

	struct expr *a = whole_number(e->arg[0], MAX_LEVELS);
	struct expr *b = a && e->arg[1] ? whole_number(e->arg[1], MAX_LEVELS) : NULL;

	if (e->op == OP_CONVERT)
		return a ? convert(e->type, a) : e;
	return b ? binary(e->op, a, b) : e;
}
