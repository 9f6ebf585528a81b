/* Cells, objects and instructions. */
#include "compiler.h"

uint32_t new_cells(struct compiler *c, uint32_t count)
{
	struct program *program = c->unit->program;
	size_t first = program->image.count;

	program->image.count += count;
	program->image.items = grow(program->image.items, &program->image.room,
				    program->image.count, sizeof(uint32_t));
	memset(program->image.items + first, 0, count * sizeof(uint32_t));
	return first;
}

struct value temporary(struct compiler *c, const struct node *at, const struct type *type)
{
	if (!type->cells)
		fail(&at->where, "a value of type %s cannot exist at run time", type->name);
	return (struct value){ .type = type, .cell = new_cells(c, type->cells) };
}

uint32_t cell_of(struct compiler *c, const struct node *at, struct value value)
{
	if (value.cell)
		return value.cell;

	uint32_t cell = temporary(c, at, value.type).cell;

	value_to_cells(value, c->unit->program->image.items + cell);
	return cell;
}

uint32_t emit(struct compiler *c, const struct node *at, struct instruction instruction)
{
	if (!c->routine)
		fail(&at->where, "this is not known at compile time");
	instruction.where = &at->where;
	APPEND(c->routine->code, instruction);
	return c->routine->code.count - 1;
}

struct value emit_result(struct compiler *c, const struct node *at, const struct type *type,
			 struct instruction instruction)
{
	struct value result = temporary(c, at, type);

	instruction.to = result.cell;
	emit(c, at, instruction);
	return result;
}

void emit_move(struct compiler *c, const struct node *at, uint32_t to, struct value from)
{
	emit(c, at,
	     (struct instruction){ OP_MOVE, .to = to, .a = cell_of(c, at, from),
				   .width = from.type->cells });
}

uint32_t emit_jump_unless(struct compiler *c, const struct node *at, struct value condition)
{
	return emit(c, at, (struct instruction){ OP_JUMP_UNLESS, .a = cell_of(c, at, condition) });
}

void land(struct compiler *c, uint32_t jump)
{
	c->routine->code.items[jump].to = c->routine->code.count;
}

uint32_t new_object(struct compiler *c, const struct node *at, struct object object,
		    struct value initial)
{
	struct program *program = c->unit->program;

	/* Local scalars are taken to live in registers. */
	if (!object.is_local || initial.type->kind == ARRAY)
		program->bytes += initial.type->bytes;
	if (program->bytes > MEMORY_BYTES)
		fail(&at->where, "out of PE memory: with '%s' the data takes %u of %d bytes",
		     object.name, program->bytes, MEMORY_BYTES);
	if (program->objects.count > UINT16_MAX)
		fail(&at->where, "too many variables");
	object.scalar = scalar_of(initial.type);
	object.cells = initial.type->cells;
	object.first_cell =
		initial.cell ? temporary(c, at, initial.type).cell : cell_of(c, at, initial);
	APPEND(program->objects, object);
	return program->objects.count - 1;
}
