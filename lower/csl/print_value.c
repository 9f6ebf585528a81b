/* Expressions as CSL text of exactly their own type, with the source's order of operations. */
#include "csl.h"

#include <inttypes.h>
#include <string.h>

/* Text longer than these gets a name: if it is used again, and in any case. */
enum { SHORT_TEXT = 16, LONG_TEXT = 70 };

#define TEXT(...) arena_printf(printer->arena, __VA_ARGS__)

static const char *const marks[] = {
#define X(name, spelling) spelling,
	EXPR_OPS(X)
#undef X
};

static bool is_literal(const struct expr *e)
{
	return e->op == OP_INTEGER || e->op == OP_REAL;
}

static bool is_held_as(const struct expr *e, const char *type)
{
	return !strcmp(csl_type(e->type), type);
}

static const char *integer_text(const struct csl_printer *printer, const struct expr *e)
{
	if (e->type.bits == 1)
		return e->value ? "true" : "false";
	return TEXT("%" PRId64, e->type.bits == 64 ? (int32_t)e->value : e->value);
}

static const char *bracketed(const struct csl_printer *printer, const char *text)
{
	int depth = 0;

	for (const char *c = text; *c; c++) {
		depth += (*c == '(') - (*c == ')');
		if (!depth && strchr(" -!", *c))
			return TEXT("(%s)", text);
	}
	return text;
}

static const char *operand(struct csl_printer *printer, struct expr *e)
{
	return bracketed(printer, value_text(printer, e));
}

/* A bare literal has no type of its own. */
static const char *typed(struct csl_printer *printer, struct expr *e)
{
	if (is_literal(e) && e->type.bits > 1)
		return TEXT("@as(%s, %s)", csl_type(e->type), value_text(printer, e));
	return operand(printer, e);
}

static const char *cast(struct csl_printer *printer, const char *type, struct expr *e)
{
	return is_held_as(e, type) ? typed(printer, e)
				   : TEXT("@as(%s, %s)", type, typed(printer, e));
}

static const char *comparison_text(struct csl_printer *printer, const char *mark, struct expr *a,
				   struct expr *b)
{
	if (a == b && a->type.kind == KIND_REAL && strcmp(mark, "<") != 0)
		return TEXT("!is_nan(%s)", value_text(printer, a));

	bool is_wide_unsigned = a->type.kind == KIND_UNSIGNED && a->type.bits == 64;
	const char *first = is_wide_unsigned ? cast(printer, "u32", a) : operand(printer, a);

	return TEXT("%s %s %s", first, mark,
		    is_wide_unsigned ? cast(printer, "u32", b) : operand(printer, b));
}

static const char *if_text(struct csl_printer *printer, const char *test, struct expr *yes,
			   struct expr *no)
{
	const char *first = typed(printer, yes);

	return TEXT("if (%s) %s else %s", test, first, typed(printer, no));
}

static const char *call_text(struct csl_printer *printer, const char *callee, const struct expr *e)
{
	const char *args = value_text(printer, e->arg[0]);

	for (int i = 1; i < MAX_OPERANDS && e->arg[i]; i++)
		args = TEXT("%s, %s", args, value_text(printer, e->arg[i]));
	return TEXT("%s(%s)", callee, args);
}

/* Whether two truths are equal, or whether they differ. */
static const char *agreement_text(struct csl_printer *printer, const struct expr *e)
{
	const char *a = operand(printer, e->arg[0]), *b = operand(printer, e->arg[1]);

	return e->op == OP_EQUAL ? TEXT("(%s and %s) or !(%s or %s)", a, b, a, b)
				 : TEXT("(%s or %s) and !(%s and %s)", a, b, a, b);
}

static bool is_additive(const struct expr *e)
{
	return e->op == OP_ADD || e->op == OP_SUB;
}

static const char *infix_text(struct csl_printer *printer, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1];

	if (e->type.kind == KIND_SIGNED && e->type.bits < 64 && e->pool->wraps &&
	    (is_additive(e) || e->op == OP_MUL)) {
		const char *first = cast(printer, "u32", a);

		return TEXT("@as(%s, %s %s %s)", csl_type(e->type), first, marks[e->op],
			    cast(printer, "u32", b));
	}

	const char *first =
		is_additive(e) && is_additive(a) ? value_text(printer, a) : operand(printer, a);
	const char *second = value_text(printer, b);

	if (e->op == OP_ADD && b->op == OP_INTEGER && *second == '-' &&
	    (int32_t)b->value != INT32_MIN)
		return TEXT("%s - %s", first, second + 1);
	return TEXT("%s %s %s", first, marks[e->op], bracketed(printer, second));
}

static const char *shift_text(struct csl_printer *printer, struct expr *e)
{
	const char *count = e->arg[1]->op == OP_INTEGER
				    ? TEXT("@as(u16, %d)", (int)(e->arg[1]->value & 31))
				    : TEXT("(%s & 31)", cast(printer, "u16", e->arg[1]));

	if (e->op == OP_SHIFT_RIGHT)
		return TEXT("%s >> %s", typed(printer, e->arg[0]), count);
	return TEXT("@as(%s, %s << %s)", csl_type(e->type), cast(printer, "u32", e->arg[0]), count);
}

static const char *conversion_text(struct csl_printer *printer, const struct expr *e)
{
	struct expr *a = e->arg[0];
	const char *type = csl_type(e->type), *point = e->type.kind == KIND_REAL ? ".0" : "";

	if (a->op == OP_COUNTER && is_held_as(e, "Index"))
		return printer->counter[a->value];
	if (is_held_as(a, type))
		return value_text(printer, a);
	if (a->type.bits == 1)
		return TEXT("if (%s) @as(%s, 1%s) else @as(%s, 0%s)", value_text(printer, a), type,
			    point, type, point);
	if (e->type.bits == 1)
		return TEXT("(%s & 1) != 0", cast(printer, "i32", a));
	return TEXT("@as(%s, %s)", type, value_text(printer, a));
}

static const char *selection_text(struct csl_printer *printer, const struct expr *e)
{
	const char *test = value_text(printer, e->arg[0]), *inner = bracketed(printer, test);

	if (e->type.bits == 1 && is_constant(e->arg[1], 0) && is_constant(e->arg[2], 1))
		return TEXT("!%s", inner);
	if (e->type.bits == 1 && is_constant(e->arg[2], 0))
		return TEXT("%s and %s", inner, operand(printer, e->arg[1]));
	if (e->type.bits == 1 && is_constant(e->arg[1], 1))
		return TEXT("%s or %s", inner, operand(printer, e->arg[2]));
	return if_text(printer, test, e->arg[1], e->arg[2]);
}

static const char *extreme_text(struct csl_printer *printer, const struct expr *e)
{
	bool is_least = e->op == OP_MIN;

	if (e->type.kind == KIND_SIGNED && is_held_as(e, "Index"))
		return call_text(printer, is_least ? "least" : "greatest", e);
	return if_text(printer,
		       comparison_text(printer, is_least ? "<" : ">", e->arg[0], e->arg[1]),
		       e->arg[0], e->arg[1]);
}

static const char *division_text(struct csl_printer *printer, struct expr *e)
{
	struct expr *divisor = e->arg[1];

	if (e->op == OP_FLOOR_DIV && e->type.kind == KIND_SIGNED) {
		const char *first = cast(printer, "Index", e->arg[0]);
		const char *text =
			TEXT("floor_quotient(%s, %s)", first, cast(printer, "Index", divisor));

		return is_held_as(e, "Index") ? text : TEXT("@as(%s, %s)", csl_type(e->type), text);
	}

	const char *first = typed(printer, e->arg[0]), *second = operand(printer, divisor);
	const char *text = TEXT("%s %s %s", first, e->op == OP_MOD ? "%" : "/", second);

	if (e->type.kind == KIND_REAL || (divisor->op == OP_INTEGER && divisor->value))
		return text;
	/* The source may only divide under a test that has not been made yet. */
	return TEXT("if (%s == 0) @as(%s, 0) else %s", second, csl_type(e->type), text);
}

static const char *operation_text(struct csl_printer *printer, struct expr *e)
{
	if ((e->op == OP_EQUAL || e->op == OP_XOR) && e->arg[0]->type.bits == 1)
		return agreement_text(printer, e);
	switch (e->op) {
	case OP_CONVERT:
		return conversion_text(printer, e);
	case OP_SELECT:
		return selection_text(printer, e);
	case OP_NEGATE:
		if (e->type.kind == KIND_REAL)
			return TEXT("-%s", operand(printer, e->arg[0]));
		return TEXT("@as(%s, 0 - %s)", csl_type(e->type), cast(printer, "u32", e->arg[0]));
	case OP_ABS:
		if (e->type.kind == KIND_REAL)
			return call_text(printer, "math.abs", e);
		return if_text(printer, TEXT("%s < 0", operand(printer, e->arg[0])),
			       unary(OP_NEGATE, e->arg[0]), e->arg[0]);
	case OP_MIN:
	case OP_MAX:
		return extreme_text(printer, e);
	case OP_DIV:
	case OP_MOD:
	case OP_FLOOR_DIV:
		return division_text(printer, e);
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		return shift_text(printer, e);
	case OP_LESS:
	case OP_AT_MOST:
	case OP_EQUAL:
		return comparison_text(printer, marks[e->op], e->arg[0], e->arg[1]);
	case OP_CALL:
		return call_text(printer,
				 !strcmp(e->name, "sqrtf")   ? "math.sqrt_f32"
				 : !strcmp(e->name, "fminf") ? "lesser_number"
							     : "greater_number",
				 e);
	default:
		return infix_text(printer, e);
	}
}

static const char *from_word(const struct csl_printer *printer, struct type type, const char *word)
{
	if (type.kind == KIND_REAL)
		return TEXT("@bitcast(f32, %s)", word);
	if (type.bits == 1)
		return TEXT("%s != 0", word);
	return strcmp(csl_type(type), "u32") != 0 ? TEXT("@as(%s, %s)", csl_type(type), word)
						  : word;
}

const char *from_cell(struct csl_printer *printer, struct type type, const char *cell)
{
	return type.kind == KIND_REAL ? cell
				      : from_word(printer, type, TEXT("@bitcast(u32, %s)", cell));
}

const char *cell_text(struct csl_printer *printer, struct expr *e)
{
	if (e->type.kind == KIND_REAL)
		return value_text(printer, e);
	if (e->type.bits == 1)
		e = convert(index_type, e);
	return TEXT("@bitcast(f32, %s)", cast(printer, "u32", e));
}

static const char *scalar_text(struct csl_printer *printer, struct expr *e)
{
	const struct wafer_nest *nest = printer->nest;
	const struct expr *named = e->op == OP_CONVERT ? e->arg[0] : e;
	int number = 0;

	while (number < nest->scalars.count && nest->scalars.at[number] != e)
		number++;
	/* A flag that is stored as a number. */
	if (number == nest->scalars.count)
		return operation_text(printer, e);
	return declare_first(
		printer, e,
		is_literal(e)				 ? "constant"
		: !named->arg[0] || named->op == OP_CELL ? expr_text((struct expr *)named)
		: e->type.bits == 1			 ? "holds"
		: e->type.bits == 64			 ? "bound"
							 : "uniform",
		csl_type(e->type), from_word(printer, e->type, TEXT("argument(%d)", number)));
}

const char *value_text(struct csl_printer *printer, struct expr *e)
{
	const char *text = table_get(&printer->name_of, e);

	if (text)
		return text;
	if (e->op == OP_INTEGER)
		return integer_text(printer, e);
	if (e->op == OP_REAL && (text = decimal_of(e)))
		return text;
	if (e->op == OP_COUNTER)
		return is_held_as(e, "Index")
			       ? printer->counter[e->value]
			       : TEXT("@as(%s, %s)", csl_type(e->type), printer->counter[e->value]);
	if (!e->varies)
		return scalar_text(printer, e);
	/* A load that no statement here has made counts as zero, as on the CPU. */
	if (!e->arg[0])
		return typed(printer, zero(e->pool, e->type));
	text = operation_text(printer, e);
	if (strlen(text) <= (uses_of(&printer->uses, e) > 1 ? SHORT_TEXT : LONG_TEXT))
		return text;
	return declare(printer, e, "t", csl_type(e->type), text);
}
