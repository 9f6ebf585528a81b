/* Expressions that name storage: variables, members, elements and what pointers point to. */
#include "compiler.h"

struct place {
	enum { A_VALUE, A_KNOWN_ELEMENT, IN_MEMORY } kind;
	const struct type *type;
	bool is_writable;
	struct binding *binding;     /* Of A_VALUE, if it has a name. */
	struct value value;	     /* A_VALUE */
	uint32_t *cells;	     /* A_KNOWN_ELEMENT */
	struct value pointer, index; /* IN_MEMORY */
};

static struct place locate(struct compiler *c, const struct node *node, bool needs_address);

static struct place value_place(struct value value)
{
	return (struct place){ .kind = A_VALUE, .type = value.type, .value = value };
}

static struct place memory_place(const struct type *type, struct value pointer, bool is_writable)
{
	return (struct place){ .kind = IN_MEMORY,
			       .type = type,
			       .is_writable = is_writable,
			       .pointer = pointer,
			       .index = known(I32, 0) };
}

static struct place object_place(uint32_t object, const struct type *type, bool is_writable)
{
	return memory_place(type, known(U32, make_pointer(object, 0)), is_writable);
}

/* A constant takes memory only once something needs its address. */
static struct place force_into_memory(struct compiler *c, const struct node *at, struct place place)
{
	struct binding *binding = place.binding;

	if (place.kind == IN_MEMORY)
		return place;
	if (binding && binding->object)
		return object_place(binding->object, place.type, place.is_writable);
	if (place.kind != A_VALUE || place.is_writable)
		fail(&at->where, "a compile-time variable has no address");

	struct object constant = { .name = binding ? binding->name : "a constant",
				   .is_constant = true,
				   .is_local = place.value.cell != 0 };
	uint32_t object = new_object(c, at, constant, place.value);

	if (place.value.cell)
		emit_move(c, at, c->unit->program->objects.items[object].first_cell, place.value);
	else if (binding)
		binding->object = object;
	return object_place(object, place.type, false);
}

/* Globals are read and written by checked instructions, since microthreads may be using them. */
static struct place binding_place(struct binding *binding)
{
	struct place place = value_place(binding->value);

	if (binding->is_variable && binding->object &&
	    (binding->declaration || place.type->kind == ARRAY))
		return object_place(binding->object, place.type, true);
	place.binding = binding;
	place.is_writable = binding->is_variable;
	return place;
}

static struct instruction access(struct compiler *c, const struct node *at, enum opcode opcode,
				 const struct place *place)
{
	struct instruction instruction = { opcode, .a = cell_of(c, at, place->pointer),
					   .width = place->type->cells };

	instruction.b = cell_of(c, at, place->index);
	return instruction;
}

static struct value load(struct compiler *c, const struct node *at, const struct place *place)
{
	if (place->kind == IN_MEMORY)
		return emit_result(c, at, place->type, access(c, at, OP_LOAD, place));
	if (place->kind == A_KNOWN_ELEMENT)
		return value_from_cells(place->type, place->cells);
	return place->value;
}

static struct place member_place(struct compiler *c, const struct node *node)
{
	struct value owner = evaluate(c, node->a);

	if (owner.type->kind == STRUCT)
		return value_place(*require_field(node, owner.record, node->text));
	if (owner.type->kind != MODULE)
		fail(&node->where, "%s has no member '%s'", owner.type->name, node->text);
	if (owner.module->library)
		return value_place(library_member(owner.module, node));
	return binding_place(find_member(c, owner.module, node));
}

static struct value subscript(struct compiler *c, const struct node *node, size_t position,
			      const struct type *type)
{
	struct value index = evaluate(c, argument(node, position));

	if (!is_integer(index.type))
		fail(&argument(node, position)->where, "an index cannot be %s", index.type->name);
	if (index.cell)
		return index;
	index = coerce(argument(node, position), index, basic(I32));
	if (type->kind == ARRAY && (index.integer < 0 || index.integer >= type->extents[position]))
		fail(&node->where, "out of bounds: element %lld of %s", (long long)index.integer,
		     type->name);
	return index;
}

static struct value flat_index(struct compiler *c, const struct node *node, const struct type *type)
{
	if (node->list.count != (type->kind == ARRAY ? type->dimensions : 1))
		fail(&node->where, "%s cannot take %zu subscripts", type->name, node->list.count);

	struct value index = subscript(c, node, 0, type);

	for (size_t d = 1; d < node->list.count; d++) {
		index = operate(c, node, OP_MULTIPLY, convert(c, node, index, basic(I32)),
				known(I32, type->extents[d]));
		index = operate(c, node, OP_ADD, index,
				convert(c, node, subscript(c, node, d, type), basic(I32)));
	}
	return index;
}

static struct place element_place(struct compiler *c, const struct node *node, bool needs_address)
{
	struct place place = locate(c, node->a, false);
	const struct type *whole = place.type;

	if (whole->kind == POINTER && whole->element->kind == ARRAY) {
		whole = whole->element;
		place = memory_place(whole, load(c, node, &place), true);
	} else if (whole->kind == MANY_POINTER) {
		place = memory_place(whole->element, load(c, node, &place), true);
	} else if (whole->kind != ARRAY) {
		fail(&node->where, "%s cannot be indexed", whole->name);
	}

	struct value index = flat_index(c, node, whole);

	if (place.kind == A_VALUE && !place.value.cell && !index.cell && !needs_address) {
		place.kind = A_KNOWN_ELEMENT;
		place.cells = place.value.cells + index.integer * whole->element->cells;
	} else {
		place = force_into_memory(c, node, place);
		place.index = index;
	}
	place.type = whole->element;
	return place;
}

static struct place locate(struct compiler *c, const struct node *node, bool needs_address)
{
	struct value pointer;

	switch (node->kind) {
	case N_NAME:
		return binding_place(find_name(c, node));
	case N_MEMBER:
		return member_place(c, node);
	case N_INDEX:
		return element_place(c, node, needs_address);
	case N_DEREFERENCE:
		pointer = evaluate(c, node->a);
		if (pointer.type->kind != POINTER)
			fail(&node->where, "%s cannot be dereferenced", pointer.type->name);
		return memory_place(pointer.type->element, pointer, true);
	default:
		return value_place(evaluate(c, node));
	}
}

struct value read_place(struct compiler *c, const struct node *node)
{
	struct place place = locate(c, node, false);

	return load(c, node, &place);
}

struct value address_of(struct compiler *c, const struct node *node)
{
	struct place place = force_into_memory(c, node, locate(c, node, true));
	const struct type *type = pointer_type(POINTER, place.type);

	if (place.pointer.cell || place.index.cell)
		return emit_result(c, node, type, access(c, node, OP_ADDRESS, &place));

	uint32_t number = pointer_object(place.pointer.integer);
	const struct object *object = &c->unit->program->objects.items[number];
	int64_t offset =
		pointer_offset(place.pointer.integer) + place.index.integer * place.type->cells;

	if (offset < 0 || offset > object->cells)
		fail(&node->where, "out of bounds: element %lld of '%s'", (long long)offset,
		     object->name);
	return (struct value){ .type = type, .integer = make_pointer(number, offset) };
}

static void store(struct compiler *c, const struct node *at, const struct place *place,
		  struct value value)
{
	if (place->kind == IN_MEMORY) {
		struct instruction instruction = access(c, at, OP_STORE, place);

		instruction.to = cell_of(c, at, value);
		emit(c, at, instruction);
	} else if (place->kind == A_KNOWN_ELEMENT) {
		value_to_cells(require_known(at, value), place->cells);
	} else if (place->value.cell) {
		emit_move(c, at, place->value.cell, value);
	} else if (place->binding) {
		place->binding->value = snapshot(c, at, require_known(at, value));
	}
}

void assign(struct compiler *c, const struct node *node)
{
	struct place place = locate(c, node->a, false);
	struct value value;

	if (!place.is_writable)
		fail(&node->where, "a constant cannot be assigned");
	if (node->text) {
		value = load(c, node, &place);
		value = apply_binary(c, node, value, evaluate_with_hint(c, node->b, place.type));
	} else {
		value = evaluate_with_hint(c, node->b, place.type);
	}
	store(c, node, &place, coerce(node->b, value, place.type));
}
