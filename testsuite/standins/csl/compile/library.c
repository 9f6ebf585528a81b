/* The SDK's modules. */
#include "compiler.h"

struct library_function {
	const char *name;
	struct value (*compile)(struct compiler *c, const struct node *call, int variant);
	size_t argument_count;
	int variant;
};

struct library {
	const char *name;
	const char *parameters; /* As allow_fields takes them. */
	const struct library_function *functions;
};

static int integer_field(const struct node *at, const struct record *record, const char *name)
{
	return (int)coerce(at, *require_field(at, record, name), basic(I16)).integer;
}

static struct value get_params(struct compiler *c, const struct node *call, int variant)
{
	if (call->a->kind != N_MEMBER)
		fail(&call->where, "get_params must be called through its module");

	const struct record *size = evaluate_known(c, call->a->a, MODULE).module->arguments;
	struct field fields[] = { { "column", evaluate_known(c, argument(call, 0), I16) },
				  { "width", known(I16, integer_field(call, size, "width")) },
				  { "height", known(I16, integer_field(call, size, "height")) } };

	(void)variant;
	return make_struct(fields, COUNT(fields));
}

static struct value unblock_commands(struct compiler *c, const struct node *call, int opcode)
{
	emit(c, call, (struct instruction){ .opcode = opcode });
	return nothing();
}

static struct value coordinate(struct compiler *c, const struct node *call, int opcode)
{
	return emit_result(c, call, basic(U16), (struct instruction){ .opcode = opcode });
}

static struct value float_function(struct compiler *c, const struct node *call, int opcode)
{
	struct value a = evaluate_as(c, argument(call, 0), basic(F32));
	struct value b = call->list.count > 1 ? evaluate_as(c, argument(call, 1), basic(F32)) : a;

	return operate_on_floats(c, call, opcode, a, b);
}

static struct value extremum(struct compiler *c, const struct node *call, int opcode)
{
	struct value a = evaluate(c, argument(call, 0));

	return operate(c, call, opcode, a, evaluate(c, argument(call, 1)));
}

static struct value absolute(struct compiler *c, const struct node *call, int opcode)
{
	struct value a = evaluate(c, argument(call, 0));

	if (!is_integer(a.type))
		return operate_on_floats(c, call, opcode, a, a);
	if (a.type->kind >= U8 && a.type->kind <= U32)
		return a;
	return operate(c, call, OP_MAX, a,
		       operate(c, call, OP_SUBTRACT, known(COMPTIME_INT, 0), a));
}

static struct value print(struct compiler *c, const struct node *call, int type)
{
	struct program *program = c->unit->program;
	struct value value = evaluate_as(c, argument(call, 0), basic(type));

	if (type == STRING) {
		emit(c, call,
		     (struct instruction){ OP_PRINT_STRING, .to = program->strings.count });
		APPEND(program->strings, value.text);
	} else {
		emit(c, call,
		     (struct instruction){ OP_PRINT_NUMBER, type, .a = cell_of(c, call, value) });
	}
	return nothing();
}

static struct value direction_function(struct compiler *c, const struct node *call, int shift)
{
	int64_t direction = evaluate_known(c, argument(call, 0), DIRECTION).integer;

	if (shift != NONE)
		return known(U16, 1 << (direction + shift));
	return known(DIRECTION, direction == RAMP ? RAMP : direction ^ 1);
}

/* Time is not modelled, so the counter stays at zero. */
static struct value keep_time(struct compiler *c, const struct node *call, int variant)
{
	(void)variant;
	if (call->list.count)
		evaluate(c, argument(call, 0));
	return nothing();
}

static struct value single_payload(struct compiler *c, const struct node *call, int variant)
{
	int64_t command = evaluate_known(c, argument(call, 0), U32).integer;

	(void)variant;
	if (!evaluate_known(c, argument(call, 1), BOOL).integer)
		fail(&call->where, "control tasks are not modelled");
	return known(U32, command << command_bits[0] | 1 << filter_bits[0]);
}

static const struct library_function direction_functions[] = {
	{ "flip", direction_function, 1, NONE },
	{ "dirToTxBits", direction_function, 1, 0 },
	{ "dirToRxBits", direction_function, 1, RX_SHIFT },
	{ 0 },
};

static const struct library_function time_functions[] = {
	{ "enable_tsc", keep_time, 0, 0 },
	{ "disable_tsc", keep_time, 0, 0 },
	{ "get_timestamp", keep_time, 1, 0 },
	{ 0 },
};

static const struct library_function control_functions[] = {
	{ "encode_single_payload", single_payload, 4, 0 },
	{ 0 },
};

static const struct library_function parameter_functions[] = {
	{ "get_params", get_params, 1, 0 },
	{ 0 },
};

static const struct library_function memcpy_functions[] = {
	{ "unblock_cmd_stream", unblock_commands, 0, OP_UNBLOCK_COMMANDS },
	{ 0 },
};

static const struct library_function layout_functions[] = {
	{ "get_x_coord", coordinate, 0, OP_X_COORDINATE },
	{ "get_y_coord", coordinate, 0, OP_Y_COORDINATE },
	{ 0 },
};

#define GENERIC_AND_F32(name, count, opcode)               \
	{ name, float_function, count, opcode },           \
	{                                                  \
		name "_f32", float_function, count, opcode \
	}

static const struct library_function math_functions[] = {
	{ "min", extremum, 2, OP_MIN },
	{ "max", extremum, 2, OP_MAX },
	{ "abs", absolute, 1, OP_FABS },
	{ "abs_f32", float_function, 1, OP_FABS },
	GENERIC_AND_F32("sqrt", 1, OP_FSQRT),
	GENERIC_AND_F32("inv", 1, OP_FINVERSE),
	GENERIC_AND_F32("invsqrt", 1, OP_FINVERSE_SQRT),
	GENERIC_AND_F32("floor", 1, OP_FFLOOR),
	GENERIC_AND_F32("ceil", 1, OP_FCEIL),
	GENERIC_AND_F32("exp", 1, OP_FEXP),
	GENERIC_AND_F32("log", 1, OP_FLOG),
	GENERIC_AND_F32("sin", 1, OP_FSIN),
	GENERIC_AND_F32("cos", 1, OP_FCOS),
	GENERIC_AND_F32("pow", 2, OP_FPOW),
	GENERIC_AND_F32("isNaN", 1, OP_FIS_NAN),
	GENERIC_AND_F32("isInf", 1, OP_FIS_INFINITE),
	GENERIC_AND_F32("isFinite", 1, OP_FIS_FINITE),
	{ 0 },
};

static const struct library_function print_functions[] = {
	{ "print_string", print, 1, STRING },
	{ "print_u16_decimal", print, 1, U16 },
	{ "print_u32_decimal", print, 1, U32 },
	{ "print_i16_decimal", print, 1, I16 },
	{ "print_i32_decimal", print, 1, I32 },
	{ "print_f32", print, 1, F32 },
	{ 0 },
};

static const struct library libraries[] = {
	{ "<memcpy/get_params>", " width height ", parameter_functions },
	{ "<memcpy/memcpy>", " column width height ", memcpy_functions },
	{ "<layout>", " ", layout_functions },
	{ "<math>", " ", math_functions },
	{ "<simprint>", " ", print_functions },
	{ "<directions>", " ", direction_functions },
	{ "<time>", " ", time_functions },
	{ "<control>", " ", control_functions },
};

static const struct {
	const struct library_function *library;
	const char *name;
	enum type_kind type;
	uint32_t value;
} constants[] = {
	{ math_functions, "POSITIVE_INF_f32", F32, 0x7f800000 },
	{ math_functions, "NEGATIVE_INF_f32", F32, 0xff800000 },
	{ direction_functions, "TX_RAMP", U16, 1 << RAMP },
	{ direction_functions, "RX_RAMP", U16, 1 << (RAMP + RX_SHIFT) },
	{ time_functions, "tsc_size_words", U16, 3 },
};

static void import_memcpy(struct unit *unit, const struct node *at, const struct record *arguments)
{
	if (!find_field(arguments, "column"))
		fail(&at->where, "<memcpy/memcpy> needs the result of get_params");
	if (unit->memcpy_place.width)
		fail(&at->where, "<memcpy/memcpy> is imported twice");
	unit->memcpy_place = (struct memcpy_place){ integer_field(at, arguments, "column"),
						    integer_field(at, arguments, "width"),
						    integer_field(at, arguments, "height") };
}

struct module *import_library(struct compiler *c, const struct node *at, const char *name,
			      const struct record *arguments)
{
	for (size_t i = 0; i < COUNT(libraries); i++) {
		struct module module = { .name = name,
					 .arguments = arguments,
					 .library = &libraries[i] };

		if (strcmp(name, libraries[i].name) != 0)
			continue;
		allow_fields(at, arguments, libraries[i].parameters);
		if (libraries[i].functions == memcpy_functions)
			import_memcpy(c->unit, at, arguments);
		return duplicate(&module, sizeof module);
	}
	fail(&at->where, "the library %s is not modelled", name);
}

struct value library_member(struct module *module, const struct node *member)
{
	const struct library_function *function = module->library->functions;

	for (size_t i = 0; i < COUNT(constants); i++)
		if (constants[i].library == function && !strcmp(member->text, constants[i].name))
			return known(constants[i].type, constants[i].value);
	if (function == control_functions && !strcmp(member->text, "opcode"))
		return make_struct(&(struct field){ "SWITCH_ADV", known(U32, ADVANCE_SWITCH) }, 1);
	for (; function->name; function++)
		if (!strcmp(function->name, member->text))
			return (struct value){ .type = basic(LIBRARY_FUNCTION),
					       .library_function = function };
	fail(&member->where, "'%s' of %s is not modelled", member->text, module->name);
}

struct value call_library(struct compiler *c, const struct node *call,
			  const struct library_function *function)
{
	check_argument_count(call, function->name, function->argument_count,
			     function->argument_count);
	return function->compile(c, call, function->variant);
}
