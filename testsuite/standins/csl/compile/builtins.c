/* The dispatch of builtins, and those that work on plain values. */
#include "compiler.h"

static struct value import_module(struct compiler *c, const struct node *call)
{
	const char *name = evaluate_known(c, argument(call, 0), STRING).text;
	const struct record *arguments =
		(call->list.count > 1 ? evaluate_known(c, argument(call, 1), STRUCT)
				      : make_struct(NULL, 0))
			.record;
	struct value module = { .type = basic(MODULE) };

	if (*name == '<')
		module.module = import_library(c, call, name, arguments);
	else
		module.module = instantiate(c->unit, parse_source(c->unit->job, name, &call->where),
					    arguments, &call->where);
	return module;
}

static struct value is_arch(struct compiler *c, const struct node *call)
{
	const char *name = evaluate_known(c, argument(call, 0), STRING).text;

	if (strcmp(name, "wse2") != 0 && strcmp(name, "wse3") != 0)
		fail(&call->where, "unknown architecture \"%s\"", name);
	return known(BOOL, is_wse3(c) == !strcmp(name, "wse3"));
}

static struct value as(struct compiler *c, const struct node *call)
{
	const struct type *type = evaluate_type(c, argument(call, 0));

	return convert(c, call, evaluate_with_hint(c, argument(call, 1), type), type);
}

static bool is_sized_number(const struct type *type)
{
	return type->cells && (is_integer(type) || is_float(type));
}

static struct value bitcast(struct compiler *c, const struct node *call)
{
	const struct type *type = evaluate_type(c, argument(call, 0));
	struct value value = evaluate(c, argument(call, 1));

	if (!is_sized_number(type) || !is_sized_number(value.type) ||
	    type->bytes != value.type->bytes)
		fail(&call->where, "@bitcast cannot turn %s into %s", value.type->name, type->name);
	if (!value.cell)
		return known(type->kind, wrap(value.integer, type->kind == F32 ? U32 : type->kind));
	return emit_result(c, call, type,
			   (struct instruction){ OP_WRAP, type->kind, .a = value.cell });
}

static struct value ptrcast(struct compiler *c, const struct node *call)
{
	const struct type *type = evaluate_type(c, argument(call, 0));
	struct value value = evaluate(c, argument(call, 1));

	if (!is_pointer(type) || !is_pointer(value.type))
		fail(&call->where, "@ptrcast cannot turn %s into %s", value.type->name, type->name);

	const struct type *from = scalar_of(value.type->element), *to = scalar_of(type->element);

	if (from != to && (from->bytes != 4 || to->bytes != 4))
		fail(&call->where, "reading %s as %s is not modelled", from->name, to->name);
	value.type = type;
	return value;
}

static struct value filled_array(struct compiler *c, const struct node *call)
{
	const struct type *type = evaluate_type(c, argument(call, 0));

	if (type->kind != ARRAY)
		fail(&call->where, "%s needs an array type", call->text);

	struct value array = zero_value(call, type);

	if (call->list.count > 1) {
		struct value element =
			require_known(call, evaluate_as(c, argument(call, 1), type->element));

		for (uint32_t i = 0; i < type->cells; i += type->element->cells)
			value_to_cells(element, array.cells + i);
	}
	return array;
}

static struct value get_type(struct compiler *c, const struct node *call)
{
	return (struct value){ .type = basic(TYPE), .as_type = type_of(c, argument(call, 0)) };
}

static struct value comptime_assert(struct compiler *c, const struct node *call)
{
	if (evaluate_known(c, argument(call, 0), BOOL).integer)
		return nothing();
	if (call->list.count > 1)
		fail(&call->where, "assertion failed: %s",
		     evaluate_known(c, argument(call, 1), STRING).text);
	fail(&call->where, "assertion failed");
}

static struct value run_time_assert(struct compiler *c, const struct node *call)
{
	if (!c->routine)
		return comptime_assert(c, call);
	emit(c, call,
	     (struct instruction){
		     OP_ASSERT,
		     .a = cell_of(c, call, evaluate_as(c, argument(call, 0), basic(BOOL))) });
	return nothing();
}

static const struct builtin value_builtins[] = {
	{ "@as", as, 2, 2, ANYWHERE },
	{ "@assert", run_time_assert, 1, 1, ANYWHERE },
	{ "@bitcast", bitcast, 2, 2, ANYWHERE },
	{ "@comptime_assert", comptime_assert, 1, 2, ANYWHERE },
	{ "@constants", filled_array, 2, 2, ANYWHERE },
	{ "@import_module", import_module, 1, 2, ANYWHERE },
	{ "@is_arch", is_arch, 1, 1, ANYWHERE },
	{ "@ptrcast", ptrcast, 2, 2, ANYWHERE },
	{ "@type_of", get_type, 1, 1, ANYWHERE },
	{ "@zeros", filled_array, 1, 1, ANYWHERE },
	{ 0 },
};

static void check_context(const struct compiler *c, const struct node *call,
			  const struct builtin *builtin)
{
	if (builtin->context == IN_LAYOUT && (c->routine || !c->unit->is_layout))
		fail(&call->where, "%s belongs in the layout block", call->text);
	if (builtin->context == IN_COMPTIME_BLOCK && (c->routine || c->unit->is_layout))
		fail(&call->where, "%s is modelled only in a comptime block of a PE's program",
		     call->text);
	if (builtin->context == AT_RUN_TIME && !c->routine)
		fail(&call->where, "%s cannot run at compile time", call->text);
}

struct value compile_builtin(struct compiler *c, const struct node *call)
{
	static const struct builtin *const tables[] = { value_builtins, dsd_builtins,
							vector_builtins, task_builtins,
							layout_builtins };

	for (size_t i = 0; i < COUNT(tables); i++) {
		for (const struct builtin *builtin = tables[i]; builtin->name; builtin++) {
			if (strcmp(builtin->name, call->text) != 0)
				continue;
			check_argument_count(call, call->text, builtin->least_arguments,
					     builtin->most_arguments);
			check_context(c, call, builtin);
			return builtin->compile(c, call);
		}
	}
	fail(&call->where, "the builtin %s is unknown, or not modelled here", call->text);
}
