/* Expressions as CUDA text of exactly their own type, with the source's order of operations. */
#include "cuda.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Text longer than these gets a variable: if it is used again, and in any case. */
enum { SHORT_TEXT = 16, LONG_TEXT = 90 };

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)

static const char *const marks[] = {
#define X(name, spelling) spelling,
	EXPR_OPS(X)
#undef X
};

static const char *integer_text(const struct printer *printer, const struct expr *e)
{
	if (e->type.bits == 1)
		return e->value ? "true" : "false";
	if (e->type.bits < 32 || (e->type.kind == KIND_SIGNED && e->value == type_min(e->type)))
		return TEXT("(%s)%#" PRIx64 "ull", cuda_type(e->type), (uint64_t)e->value);
	if (e->type.kind == KIND_SIGNED)
		return TEXT("%" PRId64 "%s", e->value, e->type.bits == 64 ? "ll" : "");
	return TEXT("%" PRIu64 "%s", (uint64_t)e->value, e->type.bits == 64 ? "ull" : "u");
}

/* The shortest decimal that gives the same value, whether it is rounded once or twice. */
static const char *real_text(const struct printer *printer, const struct expr *e)
{
	double value = strtod(e->name, NULL);
	bool single = e->type.bits == 32;
	uint64_t bits;

	memcpy(&bits, &value, sizeof bits);
	for (int digits = 1; digits <= 17 && isfinite(value); digits++) {
		const char *text = TEXT("%.*g", digits, value);

		if (single ? strtof(text, NULL) == value && (float)strtod(text, NULL) == value
			   : strtod(text, NULL) == value)
			return TEXT("%s%s%s", text, strpbrk(text, ".e") ? "" : ".0",
				    single ? "f" : "");
	}
	return TEXT("%s__longlong_as_double(%#" PRIx64 "ull)", single ? "(float)" : "", bits);
}

/* The right operand of a 64-bit one needs no suffix. */
static const char *second_text(struct printer *printer, const struct expr *e)
{
	const struct expr *b = e->arg[1];

	if (b->op == OP_INTEGER && same_type(e->arg[0]->type, index_type) && b->value != INT64_MIN)
		return TEXT("%" PRId64, b->value);
	return operand_text(printer, e->arg[1]);
}

static const char *infix_text(struct printer *printer, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1];
	bool overflows =
		e->op == OP_ADD || e->op == OP_SUB || e->op == OP_MUL || e->op == OP_SHIFT_LEFT;
	bool is_index = same_type(e->type, index_type);
	bool chains = (a->op == OP_ADD || a->op == OP_SUB) && (e->op == OP_ADD || e->op == OP_SUB);

	if (overflows && is_integer(e->type) &&
	    (e->type.bits < 32 ||
	     (e->type.kind == KIND_SIGNED && (printer->wraps || e->op == OP_SHIFT_LEFT)))) {
		const char *first = operand_text(printer, a);

		return TEXT("(%s)((%s)%s %s %s)", cuda_type(e->type),
			    e->type.bits < 64 ? "unsigned" : "u64", first, marks[e->op],
			    operand_text(printer, b));
	}

	const char *first = chains ? text_of(printer, a) : operand_text(printer, a);

	if (is_index && e->op == OP_ADD && b->op == OP_INTEGER && b->value < 0 &&
	    b->value != INT64_MIN)
		return TEXT("%s - %" PRId64, first, -b->value);

	const char *text = TEXT("%s %s %s", first, marks[e->op], second_text(printer, e));

	return e->type.bits < 32 && !is_comparison(e) ? TEXT("(%s)(%s)", cuda_type(e->type), text)
						      : text;
}

static const char *call_text(struct printer *printer, const char *callee, const struct expr *e)
{
	const char *args = text_of(printer, e->arg[0]);

	for (int i = 1; i < MAX_OPERANDS && e->arg[i]; i++)
		args = TEXT("%s, %s", args, text_of(printer, e->arg[i]));
	return TEXT("%s(%s)", callee, args);
}

static const char *conversion_text(struct printer *printer, const struct expr *e)
{
	struct expr *a = e->arg[0];

	if (a->op == OP_COUNTER && same_type(e->type, index_type))
		return printer->counter[a->value];
	if (e->type.bits == 1)
		return TEXT("(bool)((i64)%s & 1)", operand_text(printer, a));
	return TEXT("(%s)%s", cuda_type(e->type), operand_text(printer, a));
}

static const char *selection_text(struct printer *printer, const struct expr *e)
{
	const char *test = operand_text(printer, e->arg[0]);

	if (e->type.bits == 1 && is_constant(e->arg[1], 0) && is_constant(e->arg[2], 1))
		return TEXT("!%s", test);
	if (e->type.bits == 1 && is_constant(e->arg[2], 0))
		return TEXT("%s && %s", test, operand_text(printer, e->arg[1]));
	if (e->type.bits == 1 && is_constant(e->arg[1], 1))
		return TEXT("%s || %s", test, operand_text(printer, e->arg[2]));

	const char *yes = operand_text(printer, e->arg[1]);

	return TEXT("%s ? %s : %s", test, yes, operand_text(printer, e->arg[2]));
}

static const char *operation_text(struct printer *printer, struct expr *e)
{
	bool is_real = e->type.kind == KIND_REAL;
	const char *type = cuda_type(e->type);

	switch (e->op) {
	case OP_CONVERT:
		return conversion_text(printer, e);
	case OP_SELECT:
		return selection_text(printer, e);
	case OP_NEGATE:
		return is_real ? TEXT("-%s", operand_text(printer, e->arg[0]))
			       : TEXT("(%s)(0 - (u64)%s)", type, operand_text(printer, e->arg[0]));
	case OP_ABS:
		return call_text(printer,
				 !is_real	      ? "magnitude"
				 : e->type.bits == 32 ? "::fabsf"
						      : "::fabs",
				 e);
	case OP_MIN:
	case OP_MAX:
		return call_text(printer,
				 TEXT("%s<%s>", e->op == OP_MIN ? "least" : "greatest", type), e);
	case OP_FLOOR_DIV:
		return call_text(printer, TEXT("floor_quotient<%s>", type), e);
	case OP_DIV:
	case OP_MOD:
		if (is_real || (e->arg[1]->op == OP_INTEGER && e->arg[1]->value > 0))
			return infix_text(printer, e);
		return call_text(printer,
				 TEXT("%s<%s>", e->op == OP_DIV ? "quotient" : "rest", type), e);
	case OP_CALL:
		if (is_square(e))
			return infix_text(printer, multiply(e->arg[0], e->arg[0]));
		return call_text(printer,
				 TEXT("%s::%s", is_real ? "" : TEXT("(%s)", type), e->name), e);
	default:
		return infix_text(printer, e);
	}
}

const char *text_of(struct printer *printer, struct expr *e)
{
	const char *text = known_text(printer, e);

	if (text)
		return text;
	if (e->op == OP_INTEGER)
		return integer_text(printer, e);
	if (e->op == OP_REAL)
		return real_text(printer, e);
	if (e->op == OP_COUNTER)
		return same_type(e->type, index_type)
			       ? printer->counter[e->value]
			       : TEXT("(%s)%s", cuda_type(e->type), printer->counter[e->value]);
	/* A load that no statement here has made counts as zero, as on the CPU. */
	if (!e->arg[0])
		return text_of(printer, zero(e->pool, e->type));

	const struct expr *uses = table_get(&printer->mapping->uses, e);

	text = operation_text(printer, e);
	if (strlen(text) <= (uses && uses->value > 1 ? SHORT_TEXT : LONG_TEXT))
		return text;

	const char *name = fresh_name(printer->names, "t");

	print_line(printer, "const %s %s = %s;", cuda_type(e->type), name, text);
	bind_text(printer, e, name);
	return name;
}

const char *operand_text(struct printer *printer, struct expr *e)
{
	const char *text = text_of(printer, e);
	int depth = 0;

	for (const char *c = text; *c; c++) {
		depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
		if (!depth && (*c == ' ' || *c == '-'))
			return TEXT("(%s)", text);
	}
	return text;
}
