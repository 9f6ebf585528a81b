/* Operators and explicit conversions. */
#include "compiler.h"

static const struct {
	const char *symbol;
	enum opcode opcode;
	bool swaps;
} binary_operators[] = {
	{ "+", OP_ADD, false },		{ "-", OP_SUBTRACT, false },
	{ "*", OP_MULTIPLY, false },	{ "/", OP_DIVIDE, false },
	{ "%", OP_REMAINDER, false },	{ "&", OP_AND, false },
	{ "|", OP_OR, false },		{ "^", OP_XOR, false },
	{ "<<", OP_SHIFT_LEFT, false }, { ">>", OP_SHIFT_RIGHT, false },
	{ "<", OP_LESS, false },	{ ">", OP_LESS, true },
	{ "<=", OP_AT_MOST, false },	{ ">=", OP_AT_MOST, true },
	{ "==", OP_EQUAL, false },	{ "!=", OP_UNEQUAL, false },
};

/* 0 where floats lack the operator. */
static const enum opcode float_opcodes[OP_FADD] = {
	[OP_ADD] = OP_FADD,	    [OP_SUBTRACT] = OP_FSUBTRACT, [OP_MULTIPLY] = OP_FMULTIPLY,
	[OP_DIVIDE] = OP_FDIVIDE,   [OP_MIN] = OP_FMIN,		  [OP_MAX] = OP_FMAX,
	[OP_LESS] = OP_FLESS,	    [OP_AT_MOST] = OP_FAT_MOST,	  [OP_EQUAL] = OP_FEQUAL,
	[OP_UNEQUAL] = OP_FUNEQUAL,
};

static struct value comptime_float(double real)
{
	return (struct value){ .type = basic(COMPTIME_FLOAT), .real = real };
}

static bool adapts_to(const struct type *from, const struct type *to)
{
	return from == to || (from->kind == COMPTIME_INT && is_integer(to)) ||
	       (from->kind == COMPTIME_FLOAT && is_float(to));
}

const struct type *common_type(const struct node *at, struct value a, struct value b)
{
	if (adapts_to(a.type, b.type))
		return b.type;
	if (!adapts_to(b.type, a.type))
		fail(&at->where, "the types %s and %s do not match", a.type->name, b.type->name);
	return a.type;
}

static struct value fold_comptime_floats(enum opcode opcode, double a, double b)
{
	switch (opcode) {
	case OP_ADD:
		return comptime_float(a + b);
	case OP_SUBTRACT:
		return comptime_float(a - b);
	case OP_MULTIPLY:
		return comptime_float(a * b);
	case OP_DIVIDE:
		return comptime_float(a / b);
	case OP_MIN:
		return comptime_float(a < b ? a : b);
	case OP_MAX:
		return comptime_float(a > b ? a : b);
	case OP_LESS:
		return known(BOOL, a < b);
	case OP_AT_MOST:
		return known(BOOL, a <= b);
	default:
		return known(BOOL, (a == b) == (opcode == OP_EQUAL));
	}
}

static struct value emit_operation(struct compiler *c, const struct node *at, enum opcode opcode,
				   enum type_kind result, struct value a, struct value b)
{
	struct instruction instruction = { opcode, a.type->kind, .a = cell_of(c, at, a) };

	instruction.b = cell_of(c, at, b);
	return emit_result(c, at, basic(result), instruction);
}

struct value operate_on_floats(struct compiler *c, const struct node *at, enum opcode opcode,
			       struct value a, struct value b)
{
	enum type_kind result = opcode >= OP_FLESS ? BOOL : F32;

	a = coerce(at, a, basic(F32));
	b = coerce(at, b, basic(F32));
	if (a.cell || b.cell)
		return emit_operation(c, at, opcode, result, a, b);
	return known(result, float_operation(opcode, a.integer, b.integer));
}

static struct value operate_on_words(struct compiler *c, const struct node *at, enum opcode opcode,
				     struct value a, struct value b)
{
	enum type_kind result = opcode >= OP_LESS ? BOOL : a.type->kind;
	int64_t folded = 0;

	if (a.cell || b.cell)
		return emit_operation(c, at, opcode, result, a, b);

	const char *problem =
		integer_operation(opcode, a.type->kind, a.integer, b.integer, &folded);

	if (problem)
		fail(&at->where, "%s in %s", problem, a.type->name);
	return known(result, folded);
}

struct value operate(struct compiler *c, const struct node *at, enum opcode opcode, struct value a,
		     struct value b)
{
	bool is_shift = opcode == OP_SHIFT_LEFT || opcode == OP_SHIFT_RIGHT;
	bool is_equality = opcode == OP_EQUAL || opcode == OP_UNEQUAL;

	if (is_shift && is_integer(a.type) && is_integer(b.type))
		return operate_on_words(c, at, opcode, a, b.cell ? b : coerce(at, b, basic(U16)));

	const struct type *type = common_type(at, a, b);

	a = coerce(at, a, type);
	b = coerce(at, b, type);
	if (type->kind == COMPTIME_FLOAT && float_opcodes[opcode])
		return fold_comptime_floats(opcode, a.real, b.real);
	if (type->kind == F32 && float_opcodes[opcode])
		return operate_on_floats(c, at, float_opcodes[opcode], a, b);
	if (type->kind == TYPE && is_equality)
		return known(BOOL, (a.as_type == b.as_type) == (opcode == OP_EQUAL));
	if (!is_integer(type) && !(is_equality && type->cells == 1 && type->kind != ARRAY))
		fail(&at->where, "this operator does not apply to %s", type->name);
	return operate_on_words(c, at, opcode, a, b);
}

struct value apply_binary(struct compiler *c, const struct node *at, struct value a, struct value b)
{
	size_t i = 0;

	while (strcmp(binary_operators[i].symbol, at->text) != 0)
		i++;
	if (binary_operators[i].swaps)
		return operate(c, at, binary_operators[i].opcode, b, a);
	return operate(c, at, binary_operators[i].opcode, a, b);
}

struct value apply_unary(struct compiler *c, const struct node *at, struct value a)
{
	if (*at->text == '!')
		return operate(c, at, OP_EQUAL, coerce(at, a, basic(BOOL)), known(BOOL, false));
	if (*at->text == '~')
		return operate(c, at, OP_XOR, a, known(COMPTIME_INT, wrap(-1, a.type->kind)));
	if (a.type->kind == COMPTIME_FLOAT)
		return comptime_float(-a.real);
	if (a.type->kind == F32)
		return operate_on_floats(c, at, OP_FNEGATE, a, a);
	return operate(c, at, OP_SUBTRACT, known(COMPTIME_INT, 0), a);
}

static struct value convert_float(struct compiler *c, const struct node *at, struct value value,
				  const struct type *type)
{
	if (value.cell)
		return emit_result(
			c, at, type,
			(struct instruction){ OP_FLOAT_TO_INTEGER, type->kind, .a = value.cell });

	double real = value.type->kind == F32 ? float_of(value.integer) : value.real;

	if (!truncates_into(real, type->kind))
		fail(&at->where, "%g does not fit in %s", real, type->name);
	return known(type->kind, (int64_t)real);
}

struct value convert(struct compiler *c, const struct node *at, struct value value,
		     const struct type *type)
{
	bool is_whole = is_integer(value.type) || value.type->kind == BOOL;

	if (value.type == type)
		return snapshot(c, at, value);
	if (is_float(value.type) && is_integer(type))
		return convert_float(c, at, value, type);
	if (is_integer(value.type) && type->kind == BOOL)
		return operate(c, at, OP_UNEQUAL, value, known(COMPTIME_INT, 0));
	if (is_whole && type->kind == F32) {
		if (!value.cell)
			return known(F32, bits_of((float)value.integer));
		return emit_result(c, at, type,
				   (struct instruction){ OP_INTEGER_TO_FLOAT, value.type->kind,
							 .a = value.cell });
	}
	if (!is_whole || !is_integer(type) || value.type->kind == COMPTIME_INT)
		return coerce(at, value, type);
	if (!value.cell)
		return known(type->kind, wrap(value.integer, type->kind));
	return emit_result(c, at, type,
			   (struct instruction){ OP_WRAP, type->kind, .a = value.cell });
}
