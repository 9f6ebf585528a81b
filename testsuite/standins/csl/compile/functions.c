/* A function is executed when it is called at compile time, and compiled when it is first called
   from a routine. One that nothing reaches is only parsed. */
#include "compiler.h"

enum { DEEPEST_COMPTIME_CALL = 200 };

void check_argument_count(const struct node *call, const char *name, size_t least, size_t most)
{
	size_t count = call->list.count;

	if (count < least || count > most)
		fail(&call->where, "%s takes %zu arguments, not %zu", name,
		     count < least ? least : most, count);
}

struct value declare_function(struct compiler *c, const struct node *declaration)
{
	struct program *program = c->unit->program;
	size_t count = declaration->list.count;
	const struct type **parameters = allocate(count * sizeof *parameters);
	struct routine *routine = allocate(sizeof *routine);
	struct function function = { declaration, c->module, routine, UNCOMPILED };

	for (size_t i = 0; i < count; i++)
		parameters[i] = evaluate_type(c, argument(declaration, i)->a);
	routine->name = declaration->text;
	routine->type = function_type(evaluate_type(c, declaration->a), parameters, count);
	routine->number = program->routines.count;
	APPEND(program->routines, routine);
	return (struct value){ .type = declaration->kind == N_TASK ? basic(TASK) : routine->type,
			       .function = duplicate(&function, sizeof function) };
}

static void compile_body(struct compiler *c, const struct node *declaration,
			 const struct type *result)
{
	if (compile_statement(c, declaration->b) == GOES_ON && result->kind != VOID)
		fail(&declaration->where, "'%s' can end without returning a value",
		     declaration->text);
}

static struct value passed_value(struct compiler *c, const struct node *at, const struct type *type)
{
	if (type->kind == ARRAY)
		fail(&at->where, "an array cannot be passed or returned by value at run time");
	return temporary(c, at, type);
}

void compile_function(struct unit *unit, struct function *function, const struct node *caller)
{
	const struct node *declaration = function->declaration;
	struct routine *routine = function->routine;
	const struct type *type = routine->type;
	struct value result = nothing();
	struct compiler c = {
		.unit = unit, .module = function->module, .routine = routine, .result = &result
	};

	if (function->state == COMPILED)
		return;
	if (function->state == COMPILING)
		fail(&caller->where, "'%s' calls itself, and recursion is not modelled",
		     routine->name);
	function->state = COMPILING;
	routine->parameter_cells = allocate(type->length * sizeof *routine->parameter_cells);
	for (uint32_t i = 0; i < type->length; i++) {
		const struct node *parameter = argument(declaration, i);
		struct value value = passed_value(&c, parameter, type->parameters[i]);

		routine->parameter_cells[i] = bind_local(&c, parameter, value)->value.cell;
	}
	if (type->element->kind != VOID)
		result = passed_value(&c, declaration, type->element);
	routine->result_cell = result.cell;
	compile_body(&c, declaration, type->element);
	emit(&c, declaration, (struct instruction){ .opcode = OP_RETURN });
	function->state = COMPILED;
}

static struct value execute_call(struct unit *unit, const struct node *call,
				 const struct function *function, const struct value *arguments)
{
	struct value result = { .type = function->routine->type->element };
	struct compiler c = { .unit = unit, .module = function->module, .result = &result };

	if (++unit->depth > DEEPEST_COMPTIME_CALL)
		fail(&call->where, "calls nest too deeply");
	for (size_t i = 0; i < call->list.count; i++)
		bind_local(&c, argument(function->declaration, i),
			   require_known(argument(call, i), arguments[i]));
	compile_body(&c, function->declaration, result.type);
	unit->depth--;
	return result;
}

static struct value emit_call(struct compiler *c, const struct node *call,
			      struct function *function, const struct value *arguments)
{
	const struct routine *routine = function->routine;

	compile_function(c->unit, function, call);
	for (size_t i = 0; i < call->list.count; i++)
		emit_move(c, call, routine->parameter_cells[i], arguments[i]);
	emit(c, call, (struct instruction){ OP_CALL, .to = routine->number });
	return snapshot(
		c, call,
		(struct value){ .type = routine->type->element, .cell = routine->result_cell });
}

struct value compile_call(struct compiler *c, const struct node *call)
{
	struct value callee = evaluate(c, call->a);

	if (callee.type->kind == LIBRARY_FUNCTION)
		return call_library(c, call, callee.library_function);
	if (callee.type->kind != FUNCTION)
		fail(&call->where, "%s cannot be called", callee.type->name);
	check_argument_count(call, callee.function->routine->name, callee.type->length,
			     callee.type->length);

	struct value *arguments = allocate(call->list.count * sizeof *arguments);

	for (size_t i = 0; i < call->list.count; i++)
		arguments[i] = evaluate_as(c, argument(call, i), callee.type->parameters[i]);
	if (c->routine)
		return emit_call(c, call, callee.function, arguments);
	return execute_call(c->unit, call, callee.function, arguments);
}
