/* The processor. */
#include "machine.h"

#include <stdio.h>

/* Nothing interrupts a task, so one that waits in a loop never ends. */
enum { MOST_JUMPS = 100 * 1000 * 1000 };

ALWAYS_INLINE uint32_t compute_integer(const struct pe *pe, const struct instruction *now,
				       enum opcode opcode)
{
	int64_t a = integer_of(pe->cells[now->a], now->type),
		b = integer_of(pe->cells[now->b], now->type), result = 0;
	const char *problem = integer_operation(opcode, now->type, a, b, &result);

	if (problem)
		fail_on(pe, now->where, "%s in %s, on %lld and %lld", problem,
			basic(now->type)->name, (long long)a, (long long)b);
	return (uint32_t)result;
}

static uint32_t float_to_integer(const struct pe *pe, const struct instruction *now)
{
	float number = float_of(pe->cells[now->a]);

	if (!truncates_into(number, now->type))
		fail_on(pe, now->where, "%g does not fit in %s", number, basic(now->type)->name);
	return (uint32_t)(int64_t)number;
}

ALWAYS_INLINE int64_t element_offset(const struct pe *pe, const struct instruction *now)
{
	return pointer_offset(pe->cells[now->a]) + (int64_t)(int32_t)pe->cells[now->b] * now->width;
}

ALWAYS_INLINE uint32_t *element(const struct pe *pe, const struct instruction *now, bool writes)
{
	uint32_t number = pointer_object(pe->cells[now->a]);
	const struct object *object = &pe->program->objects.items[number];
	int64_t offset = element_offset(pe, now);

	if (offset < 0 || offset + now->width > object->cells || pe->transfers_using[number] ||
	    (writes && object->is_constant)) {
		struct span span = { number, offset == (int32_t)offset ? offset : INT32_MAX, 1,
				     now->width };

		check_access(pe, now->where, "this", span, writes);
	}
	return pe->cells + object->first_cell + offset;
}

static uint32_t element_address(const struct pe *pe, const struct instruction *now)
{
	uint32_t number = pointer_object(pe->cells[now->a]);
	const struct object *object = &pe->program->objects.items[number];
	int64_t offset = element_offset(pe, now);

	if (offset < 0 || offset > object->cells)
		fail_on(pe, now->where,
			"out of bounds: this points to element %lld of '%s', which has %u",
			(long long)offset, object->name, object->cells);
	return make_pointer(number, offset);
}

ALWAYS_INLINE void copy_cells(uint32_t *to, const uint32_t *from, uint32_t count)
{
	if (count == 1)
		*to = *from;
	else
		memmove(to, from, count * sizeof *to);
}

/* Whole lines only, so that those of different PEs do not mix. */
static void print(struct pe *pe, const char *text)
{
	text = format("%s%s", pe->unfinished_line ? pe->unfinished_line : "", text);
	for (const char *end; (end = strchr(text, '\n')); text = end + 1)
		printf("%.*s\n", (int)(end - text), text);
	fflush(stdout);
	pe->unfinished_line = text;
}

/* The instructions that are rare, and do not change the flow of control. */
static void execute_other(struct pe *pe, const struct instruction *now)
{
	uint32_t *cells = pe->cells, a = cells[now->a];

	switch (now->opcode) {
	case OP_INTEGER_TO_FLOAT:
		cells[now->to] = bits_of((float)integer_of(a, now->type));
		break;
	case OP_FLOAT_TO_INTEGER:
		cells[now->to] = float_to_integer(pe, now);
		break;
	case OP_ADDRESS:
		cells[now->to] = element_address(pe, now);
		break;
	case OP_ASSERT:
		if (!a)
			fail_on(pe, now->where, "assertion failed");
		break;
	case OP_ACTIVATE:
		activate_task(pe, now->where, a);
		break;
	case OP_BLOCK:
		pe->blocked_tasks |= 1U << a;
		break;
	case OP_UNBLOCK:
		pe->blocked_tasks &= ~(1U << a);
		break;
	case OP_X_COORDINATE:
		cells[now->to] = pe->x;
		break;
	case OP_Y_COORDINATE:
		cells[now->to] = pe->y;
		break;
	case OP_UNBLOCK_COMMANDS:
		if (!pe->holds_commands)
			fail_on(pe, now->where,
				"unblock_cmd_stream is called with no launch to end");
		pe->holds_commands = false;
		break;
	case OP_PRINT_STRING:
		print(pe, pe->program->strings.items[now->to]);
		break;
	case OP_PRINT_NUMBER:
		print(pe, now->type == F32 ? format("%.9g", float_of(a))
					   : format("%lld", (long long)integer_of(a, now->type)));
		break;
	default:
		if (now->opcode < OP_FADD)
			cells[now->to] = compute_integer(pe, now, now->opcode);
		else
			cells[now->to] = float_operation(now->opcode, a, cells[now->b]);
	}
}

/* A case of its own spares a common operation the second dispatch. */
#define INTEGER_CASE(opcode)                                       \
	case opcode:                                               \
		cells[now->to] = compute_integer(pe, now, opcode); \
		break
#define FLOAT_CASE(opcode)                                                              \
	case opcode:                                                                    \
		cells[now->to] = float_operation(opcode, cells[now->a], cells[now->b]); \
		break

void execute(struct pe *pe)
{
	struct frame frame = pe->stack.items[--pe->stack.count];
	uint32_t *cells = pe->cells;
	long jumps = 0;

	for (;;) {
		const struct instruction *now = frame.next++;

		pe->counts.scalar_operations += now->opcode != OP_MOVE && now->opcode != OP_JUMP &&
						now->opcode != OP_RETURN;
		pe->counts.scalar_flops += now->opcode >= OP_FADD && now->opcode < OP_WRAP;
		switch (now->opcode) {
			INTEGER_CASE(OP_ADD);
			INTEGER_CASE(OP_SUBTRACT);
			INTEGER_CASE(OP_MULTIPLY);
			INTEGER_CASE(OP_LESS);
			INTEGER_CASE(OP_AT_MOST);
			INTEGER_CASE(OP_EQUAL);
			INTEGER_CASE(OP_UNEQUAL);
			FLOAT_CASE(OP_FADD);
			FLOAT_CASE(OP_FSUBTRACT);
			FLOAT_CASE(OP_FMULTIPLY);
			FLOAT_CASE(OP_FDIVIDE);
			FLOAT_CASE(OP_FLESS);
		case OP_WRAP:
			cells[now->to] = (uint32_t)wrap(cells[now->a], now->type);
			break;
		case OP_MOVE:
			copy_cells(cells + now->to, cells + now->a, now->width);
			break;
		case OP_LOAD:
			copy_cells(cells + now->to, element(pe, now, false), now->width);
			break;
		case OP_STORE:
			copy_cells(element(pe, now, true), cells + now->to, now->width);
			break;
		case OP_JUMP:
			if (++jumps > MOST_JUMPS)
				fail_on(pe, now->where, "the task does not end");
			frame.next = frame.routine->code.items + now->to;
			break;
		case OP_JUMP_UNLESS:
			if (!cells[now->a])
				frame.next = frame.routine->code.items + now->to;
			break;
		case OP_CALL:
			APPEND(pe->stack, frame);
			frame.routine = pe->program->routines.items[now->to];
			frame.next = frame.routine->code.items;
			break;
		case OP_RETURN:
			if (!pe->stack.count)
				return;
			frame = pe->stack.items[--pe->stack.count];
			break;
		case OP_VECTOR:
			start_transfer(pe, &pe->program->vector_operations.items[now->to]);
			if (pe->transfers[SYNCHRONOUS].operation) {
				APPEND(pe->stack, frame);
				return;
			}
			break;
		default:
			execute_other(pe, now);
		}
	}
}
