#include "compiler.h"

enum { LONGEST_ARRAY = 1 << 24 };

struct value evaluate(struct compiler *c, const struct node *node)
{
	return evaluate_with_hint(c, node, NULL);
}

struct value evaluate_as(struct compiler *c, const struct node *node, const struct type *type)
{
	return coerce(node, evaluate_with_hint(c, node, type), type);
}

struct value evaluate_known(struct compiler *c, const struct node *node, enum type_kind kind)
{
	struct compiler early = at_compile_time(c);
	struct value value = require_known(node, evaluate_with_hint(&early, node, basic(kind)));

	return coerce(node, value, basic(kind));
}

const struct type *evaluate_type(struct compiler *c, const struct node *node)
{
	return evaluate_known(c, node, TYPE).as_type;
}

const struct record *evaluate_struct(struct compiler *c, const struct node *node)
{
	return evaluate_as(c, node, basic(STRUCT)).record;
}

const struct type *type_of(struct compiler *c, const struct node *node)
{
	struct routine discarded = { 0 };
	struct compiler aside = *c;

	aside.routine = &discarded;
	return evaluate(&aside, node).type;
}

static const struct type *array_type_of(struct compiler *c, const struct node *node)
{
	const struct type *element = evaluate_type(c, node->b);
	uint32_t extents[MOST_DIMENSIONS];
	int64_t length = 1;

	if (!node->list.count || node->list.count > MOST_DIMENSIONS)
		fail(&node->where, "an array of %zu dimensions is not modelled", node->list.count);
	for (size_t d = 0; d < node->list.count; d++) {
		int64_t extent = evaluate_known(c, argument(node, d), COMPTIME_INT).integer;

		if (extent < 1 || extent > LONGEST_ARRAY / length)
			fail(&node->where, "an array cannot have %lld elements", (long long)extent);
		length *= extents[d] = extent;
	}
	if (element->kind == ARRAY)
		fail(&node->where, "CSL has no arrays of arrays");
	if (!element->cells)
		fail(&node->where, "an array cannot hold %s", element->name);
	return array_type(element, extents, node->list.count);
}

static const struct type *struct_type_of(struct compiler *c, const struct node *node)
{
	const struct type **types = allocate(node->list.count * sizeof *types);
	const char **names = allocate(node->list.count * sizeof *names);
	struct type type = { "a struct", NAMED_STRUCT, .length = node->list.count,
			     .parameters = types, .field_names = names };

	for (size_t i = 0; i < node->list.count; i++) {
		names[i] = argument(node, i)->text;
		types[i] = evaluate_type(c, argument(node, i)->a);
	}
	return duplicate(&type, sizeof type);
}

static const struct type *composite_type(struct compiler *c, const struct node *node)
{
	if (node->kind == N_ARRAY_TYPE)
		return array_type_of(c, node);
	if (node->kind == N_STRUCT_TYPE)
		return struct_type_of(c, node);
	if (node->kind == N_TASK_TYPE)
		return basic(TASK);

	const struct type *element = evaluate_type(c, node->a);

	if (node->kind == N_FUNCTION_TYPE) {
		const struct type **parameters = allocate(node->list.count * sizeof *parameters);

		for (size_t i = 0; i < node->list.count; i++)
			parameters[i] = evaluate_type(c, argument(node, i));
		return function_type(element, parameters, node->list.count);
	}
	if (!element->cells || (node->kind == N_MANY_POINTER_TYPE && element->kind == ARRAY))
		fail(&node->where, "such a pointer to %s is not modelled", element->name);
	return pointer_type(node->kind == N_POINTER_TYPE ? POINTER : MANY_POINTER, element);
}

static struct value array_literal(struct compiler *c, const struct node *node)
{
	const struct type *type = evaluate_type(c, node->a);
	struct value array = zero_value(node, type);

	if (node->list.count != type->length)
		fail(&node->where, "%s is given %zu elements", type->name, node->list.count);
	for (size_t i = 0; i < node->list.count; i++) {
		struct value element = evaluate_as(c, argument(node, i), type->element);
		size_t offset = i * type->element->cells;

		if (element.cell && !array.cell)
			array = snapshot(
				c, node,
				(struct value){ .type = type, .cell = cell_of(c, node, array) });
		if (array.cell)
			emit_move(c, node, array.cell + offset, element);
		else
			value_to_cells(element, array.cells + offset);
	}
	return array;
}

static struct value struct_literal(struct compiler *c, const struct node *node)
{
	struct record *record = allocate(sizeof *record);

	record->fields = allocate(node->list.count * sizeof *record->fields);
	for (size_t i = 0; i < node->list.count; i++) {
		const struct node *field = argument(node, i);

		if (!field->text != !argument(node, 0)->text)
			fail(&field->where, "either every field has a name, or none has");
		if (field->text && find_field(record, field->text))
			fail(&field->where, "the field .%s is given twice", field->text);
		record->fields[i] =
			(struct field){ field->text, snapshot(c, field, evaluate(c, field->a)) };
		record->count++;
	}

	struct value value = { .type = basic(STRUCT), .record = record };

	return node->a ? coerce(node, value, evaluate_type(c, node->a)) : value;
}

static struct value short_circuit(struct compiler *c, const struct node *node, bool decisive)
{
	struct value left = evaluate_as(c, node->a, basic(BOOL));

	if (!left.cell)
		return left.integer == decisive ? left : evaluate_as(c, node->b, basic(BOOL));

	struct value result = snapshot(c, node, left);
	uint32_t skip = emit_jump_unless(c, node,
					 operate(c, node, OP_UNEQUAL, left, known(BOOL, decisive)));

	emit_move(c, node, result.cell, evaluate_as(c, node->b, basic(BOOL)));
	land(c, skip);
	return result;
}

static struct value conditional(struct compiler *c, const struct node *node,
				const struct type *hint)
{
	struct value condition = evaluate_as(c, node->a, basic(BOOL));

	if (!node->c && (condition.cell || !condition.integer))
		fail(&node->where, "this 'if' needs an 'else' to have a value");
	if (!condition.cell)
		return evaluate_with_hint(c, condition.integer ? node->b : node->c, hint);

	/* The first branch's value is moved last, when the second has settled the type. */
	uint32_t to_second = emit_jump_unless(c, node, condition);
	struct value first = evaluate_with_hint(c, node->b, hint);
	uint32_t to_first_move = emit(c, node, (struct instruction){ .opcode = OP_JUMP });

	land(c, to_second);

	struct value second = evaluate_with_hint(c, node->c, first.type->cells ? first.type : hint);
	const struct type *type =
		hint && is_pointer(hint) ? hint : common_type(node, first, second);
	struct value result = temporary(c, node, type->cells || !hint ? type : hint);

	emit_move(c, node, result.cell, coerce(node->c, second, result.type));

	uint32_t to_end = emit(c, node, (struct instruction){ .opcode = OP_JUMP });

	land(c, to_first_move);
	emit_move(c, node, result.cell, coerce(node->b, first, result.type));
	land(c, to_end);
	return result;
}

static struct value binary(struct compiler *c, const struct node *node)
{
	if (!strcmp(node->text, "and") || !strcmp(node->text, "or"))
		return short_circuit(c, node, *node->text == 'o');

	struct value left = evaluate(c, node->a);

	return apply_binary(c, node, left, evaluate(c, node->b));
}

struct value evaluate_with_hint(struct compiler *c, const struct node *node,
				const struct type *hint)
{
	struct compiler early;

	switch (node->kind) {
	case N_INTEGER:
		return known(COMPTIME_INT, node->integer);
	case N_FLOAT:
		return (struct value){ .type = basic(COMPTIME_FLOAT), .real = node->real };
	case N_STRING:
		return (struct value){ .type = basic(STRING), .text = node->text };
	case N_NAME:
	case N_MEMBER:
	case N_INDEX:
	case N_DEREFERENCE:
		return read_place(c, node);
	case N_BLOCK:
		return nothing();
	case N_ADDRESS:
		return address_of(c, node->a);
	case N_UNARY:
		return apply_unary(c, node, evaluate(c, node->a));
	case N_BINARY:
		return binary(c, node);
	case N_CALL:
		return compile_call(c, node);
	case N_BUILTIN:
		return compile_builtin(c, node);
	case N_STRUCT:
		return struct_literal(c, node);
	case N_ARRAY:
		return array_literal(c, node);
	case N_TENSOR_ACCESS:
		return evaluate_tensor_access(c, node);
	case N_IF:
		return conditional(c, node, hint);
	case N_COMPTIME:
		early = at_compile_time(c);
		return require_known(node, evaluate_with_hint(&early, node->a, hint));
	default:
		return (struct value){ .type = basic(TYPE), .as_type = composite_type(c, node) };
	}
}
