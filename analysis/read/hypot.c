/* A `hypot` of two floats whose result is rounded to a float, as in an image's gradient, seldom
   needs libm. In doubles the squares are exact, so the root is within two last places. If a range
   far wider than that, and than any libm's error, rounds to one float, then so does libm's value:

       d = sqrt(x * x + y * y)       (float)(d * (1 - e)) == (float)(d * (1 + e)) ? that : libm's */
#include "reader.h"

#include <string.h>

static bool is_real(const struct expr *e, int bits)
{
	return e->type.kind == KIND_REAL && e->type.bits == bits;
}

static bool is_widened_float(const struct expr *e)
{
	return e->op == OP_CONVERT && is_real(e->arg[0], 32);
}

static struct expr *scaled_to_float(struct expr *root, const char *factor, struct type type)
{
	return convert(type, multiply(root, real(root->pool, root->type, factor)));
}

struct expr *with_fast_hypot(const struct reader *reader, struct expr *value)
{
	const struct region *region = reader->region;
	struct expr *slow = value->op == OP_CONVERT && is_real(value, 32) ? value->arg[0] : NULL;

	if (!slow || !slow->varies || slow->op != OP_CALL || strcmp(slow->name, "hypot") != 0 ||
	    !is_widened_float(slow->arg[0]) || !is_widened_float(slow->arg[1]) ||
	    region->clauses.target == TARGET_ON_CSL || region->keeps_flags || region->keeps_errno ||
	    region->fast_math)
		return value;

	struct expr *squares[MAX_OPERANDS] = { plus(multiply(slow->arg[0], slow->arg[0]),
						    multiply(slow->arg[1], slow->arg[1])) };
	struct expr *root = call(slow->type, "sqrt", region->sqrt_code, squares);
	struct expr *low = scaled_to_float(root, "0x0.fffffffffffp+0", value->type);
	struct expr *high = scaled_to_float(root, "0x1.00000000001p+0", value->type);
	struct expr *sure =
		choose(binary(OP_EQUAL, low, high), low, real(value->pool, value->type, "QNaN"));

	return choose(binary(OP_EQUAL, sure, sure), sure, value);
}
