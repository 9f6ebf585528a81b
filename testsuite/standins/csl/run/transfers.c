/* Vector operations: at once within memory, and as the queues allow when they touch the fabric. */
#include "machine.h"

enum { LONGEST_BURST = 64 };

struct stream {
	uint32_t *cells;
	ptrdiff_t stride;
};

ALWAYS_INLINE void map(enum opcode opcode, const struct stream *s, int second, ptrdiff_t count)
{
	struct stream to = s[0], a = s[1], b = s[second];

	for (ptrdiff_t i = 0; i < count; i++)
		to.cells[i * to.stride] =
			float_operation(opcode, a.cells[i * a.stride], b.cells[i * b.stride]);
}

static void multiply_add(const struct stream *s, ptrdiff_t count, bool fuses)
{
	float factor = float_of(*s[3].cells);

	for (ptrdiff_t i = 0; i < count; i++) {
		float sum = float_of(s[1].cells[i * s[1].stride]),
		      term = float_of(s[2].cells[i * s[2].stride]);

		s[0].cells[i * s[0].stride] =
			bits_of(fuses ? fmaf(term, factor, sum) : sum + term * factor);
	}
}

static void compute(const struct pe *pe, enum vector_kind kind, const struct stream *s,
		    ptrdiff_t count)
{
	switch (kind) {
	case V_MOVE:
		for (ptrdiff_t i = 0; i < count; i++)
			s[0].cells[i * s[0].stride] = s[1].cells[i * s[1].stride];
		break;
	case V_NEGATE:
		map(OP_FNEGATE, s, 1, count);
		break;
	case V_ABS:
		map(OP_FABS, s, 1, count);
		break;
	case V_ADD:
		map(OP_FADD, s, 2, count);
		break;
	case V_SUBTRACT:
		map(OP_FSUBTRACT, s, 2, count);
		break;
	case V_MULTIPLY:
		map(OP_FMULTIPLY, s, 2, count);
		break;
	case V_MAX:
		map(OP_FMAX, s, 2, count);
		break;
	case V_MULTIPLY_ADD:
		multiply_add(s, count, pe->machine->fuses_multiply_add);
		break;
	}
}

static uint32_t *first_cell(const struct pe *pe, struct span span)
{
	return pe->cells + pe->program->objects.items[span.object].first_cell + span.first;
}

static uint32_t *element_of(const struct pe *pe, const struct operand *operand, int32_t number)
{
	uint32_t *cell = first_cell(pe, operand->row);

	/* A pointer, or any DSD of one dimension. */
	if (!operand->outer->count)
		return cell + (ptrdiff_t)operand->row.stride * number;
	cell += (ptrdiff_t)operand->row.stride * (number % operand->row.count);
	number /= operand->row.count;
	for (size_t d = 0; d < COUNT(operand->outer); d++) {
		cell += (ptrdiff_t)operand->outer[d].stride * (number % operand->outer[d].count);
		number /= operand->outer[d].count;
	}
	return cell;
}

static uint32_t least(uint32_t a, uint32_t b)
{
	return a < b ? a : b;
}

/* How many elements can move before an operand's row ends. */
static uint32_t rest_of_rows(const struct transfer *transfer)
{
	uint32_t count = transfer->length - transfer->done;

	for (const struct operand *operand = transfer->operands;
	     operand < transfer->operands + MOST_OPERANDS; operand++)
		if (operand->outer->count)
			count = least(count,
				      operand->row.count - transfer->done % operand->row.count);
	return count;
}

/* The queues and the rows must allow COUNT elements. */
static void move_elements(struct pe *pe, struct transfer *transfer, uint32_t count)
{
	uint32_t wavelets[MOST_OPERANDS][LONGEST_BURST];
	struct stream streams[MOST_OPERANDS];

	for (int i = 0; i < MOST_OPERANDS; i++) {
		struct operand *operand = &transfer->operands[i];

		if (operand->kind == SCALAR)
			streams[i] = (struct stream){ &operand->scalar, 0 };
		else if (operand->kind == MEMORY)
			streams[i] =
				(struct stream){ element_of(pe, operand, (int32_t)transfer->done),
						 operand->row.stride };
		else
			streams[i] = (struct stream){ wavelets[i], 1 };
		if (operand->kind == FROM_FABRIC)
			receive(&pe->channels[operand->color], wavelets[i], count);
	}
	compute(pe, transfer->operation->kind, streams, count);
	if (transfer->operands[0].kind == TO_FABRIC)
		send(pe, &transfer->operands[0], wavelets[0], count);
	pe->counts.dsd_elements += count;
	if (transfer->operation->kind != V_MOVE)
		pe->counts.dsd_flops += count << (transfer->operation->kind == V_MULTIPLY_ADD);
	transfer->done += count;
}

static void count_uses(struct pe *pe, const struct transfer *transfer, int change)
{
	for (int i = 0; i < MOST_OPERANDS; i++)
		if (transfer->operands[i].kind == MEMORY)
			pe->transfers_using[transfer->operands[i].span.object] += change;
}

static void complete(struct pe *pe, int slot)
{
	struct transfer *transfer = &pe->transfers[slot];
	const struct vector_operation *operation = transfer->operation;

	count_uses(pe, transfer, -1);
	transfer->operation = NULL;
	pe->busy_transfers &= ~(1U << slot);
	if (operation->activates != NONE)
		activate_task(pe, operation->where, operation->activates);
	if (operation->unblocks != NONE)
		pe->blocked_tasks &= ~(1U << operation->unblocks);
}

bool advance_transfer(struct pe *pe, int slot)
{
	struct transfer *transfer = &pe->transfers[slot];
	uint32_t count = least(rest_of_rows(transfer), LONGEST_BURST);

	for (int i = 0; i < transfer->operation->operand_count; i++) {
		const struct operand *operand = &transfer->operands[i];

		if (operand->kind == FROM_FABRIC)
			count = least(count, pe->channels[operand->color].count);
		else if (operand->kind == TO_FABRIC)
			count = least(count, room_to_send(pe, operand));
	}
	if (!count)
		return false;
	if (one_time_in(pe->machine, 8))
		count = 1 + choose(pe->machine, count);
	move_elements(pe, transfer, count);
	if (transfer->done == transfer->length)
		complete(pe, slot);
	return true;
}

static struct span dsd_span(const struct pe *pe, const struct vector_operation *operation,
			    const uint32_t *dsd)
{
	uint32_t number = pointer_object(dsd[DSD_BASE]);
	const struct object *object = &pe->program->objects.items[number];
	int32_t words = (int32_t)dsd[DSD_OFFSET];

	if (object->scalar->bytes != 4)
		fail_on(pe, operation->where, "%s works on 32-bit elements, but '%s' holds %s",
			operation->name, object->name, object->scalar->name);
	if (words % 2)
		fail_on(pe, operation->where, "a DSD starts in the middle of an element of '%s'",
			object->name);
	return (struct span){ number, (int32_t)pointer_offset(dsd[DSD_BASE]) + words / 2,
			      (int32_t)dsd[DSD_STRIDE], (int32_t)dsd[DSD_EXTENT] };
}

static void add_outer_dimensions(struct operand *operand, const uint32_t *cells)
{
	int32_t low = 0, high = 0;

	for (size_t d = 0; d < MOST_DIMENSIONS; d++) {
		int32_t count = (int32_t)cells[DSD_EXTENT + 2 * d],
			stride = (int32_t)cells[DSD_STRIDE + 2 * d];

		*(stride < 0 ? &low : &high) += (count - 1) * stride;
		if (d) {
			operand->outer[d - 1].count = count;
			operand->outer[d - 1].stride = stride;
		}
	}
	operand->span =
		(struct span){ operand->row.object, operand->row.first + low, 1, high - low + 1 };
}

static struct operand decode(struct pe *pe, const struct vector_operation *operation, int position)
{
	const uint32_t *cells = pe->cells + operation->operands[position].cell;
	struct operand operand = { .kind = MEMORY };

	switch (operation->operands[position].type) {
	case MEM1D_DSD:
		operand.span = operand.row = dsd_span(pe, operation, cells);
		return operand;
	case MEM4D_DSD:
		operand.row = dsd_span(pe, operation, cells);
		add_outer_dimensions(&operand, cells);
		return operand;
	case POINTER:
		operand.span = operand.row =
			(struct span){ pointer_object(*cells), pointer_offset(*cells), 0, 1 };
		return operand;
	case FABIN_DSD:
		operand = (struct operand){ FROM_FABRIC, .queue = cells[DSD_QUEUE] };
		open_input(pe, operation->where, &operand);
		return operand;
	case FABOUT_DSD:
		operand = (struct operand){ TO_FABRIC, .queue = cells[DSD_QUEUE],
					    .color = cells[DSD_COLOR],
					    .is_control = cells[DSD_IS_CONTROL] };
		open_output(pe, operation->where, &operand);
		return operand;
	default:
		return (struct operand){ SCALAR, .scalar = *cells };
	}
}

/* The extent of a fabout DSD counts only when no other operand has one. */
static uint32_t common_extent(const struct pe *pe, const struct vector_operation *operation)
{
	int length = NONE;

	for (int i = operation->operand_count - 1; i >= 0; i--) {
		enum type_kind type = operation->operands[i].type;

		if (type < MEM1D_DSD || type > FABOUT_DSD || (type == FABOUT_DSD && length != NONE))
			continue;

		int extent = 1;

		for (uint32_t cell = DSD_EXTENT; cell < basic(type)->cells; cell += 2)
			extent *= (int)pe->cells[operation->operands[i].cell + cell];
		if (length != NONE && extent != length)
			fail_on(pe, operation->where,
				"the operands of %s have the extents %d and %d", operation->name,
				extent, length);
		length = extent;
	}
	return length;
}

/* The hardware is pipelined, so an element may not see what the same operation wrote just before.
 */
static void check_overlap(const struct pe *pe, const struct where *where, struct span to,
			  struct span from)
{
	int32_t lead = to.first - from.first;

	if (to.object == from.object && to.stride && to.stride == from.stride &&
	    lead % to.stride == 0 && lead / to.stride > 0 && lead / to.stride < to.count)
		fail_on(pe, where,
			"race: the operation reads elements of '%s' that it has just written",
			pe->program->objects.items[to.object].name);
}

static void check_memory(const struct pe *pe, const struct transfer *transfer)
{
	const struct vector_operation *operation = transfer->operation;

	for (int i = 0; i < operation->operand_count; i++) {
		struct span span = transfer->operands[i].span;
		const struct object *object = &pe->program->objects.items[span.object];

		if (transfer->operands[i].kind != MEMORY)
			continue;
		check_access(pe, operation->where, operation->name, span, i == 0);
		if (operation->is_async && object->is_local)
			fail_on(pe, operation->where,
				"an asynchronous operation may outlive the local '%s'",
				object->name);
		if (i && transfer->operands[0].kind == MEMORY)
			check_overlap(pe, operation->where, transfer->operands[0].span, span);
	}
}

static bool uses_queue(const struct transfer *transfer, const struct operand *wanted)
{
	for (int i = 0; i < MOST_OPERANDS; i++) {
		const struct operand *operand = &transfer->operands[i];

		if (operand != wanted && operand->kind == wanted->kind &&
		    operand->queue == wanted->queue)
			return true;
	}
	return false;
}

static _Noreturn void fail_in_use(const struct pe *pe, const struct transfer *transfer,
				  const char *resource, int number, const struct transfer *user)
{
	fail_on(pe, transfer->operation->where, "%s %d is still in use by the %s at %s:%d",
		resource, number, user->operation->name, user->operation->where->file,
		user->operation->where->line);
}

/* Returns the queue of the first fabric operand, which names the default microthread, or NONE. */
static int claim_queues(const struct pe *pe, const struct transfer *transfer)
{
	int first = NONE;

	for (int i = MOST_OPERANDS - 1; i >= 0; i--) {
		const struct operand *operand = &transfer->operands[i];
		const char *resource = operand->kind == TO_FABRIC ? "output_queue" : "input_queue";

		if (operand->kind != TO_FABRIC && operand->kind != FROM_FABRIC)
			continue;
		if (uses_queue(transfer, operand))
			fail_in_use(pe, transfer, resource, operand->queue, transfer);
		for (int slot = 0; slot < MICROTHREADS; slot++)
			if (pe->transfers[slot].operation &&
			    uses_queue(&pe->transfers[slot], operand))
				fail_in_use(pe, transfer, resource, operand->queue,
					    &pe->transfers[slot]);
		first = operand->queue;
	}
	return first;
}

static void enter_slot(struct pe *pe, const struct transfer *transfer, int default_microthread)
{
	const struct vector_operation *operation = transfer->operation;
	int microthread =
		operation->microthread == NONE ? default_microthread : operation->microthread;
	int slot = operation->is_async ? microthread : SYNCHRONOUS;

	if (!transfer->length)
		fail_on(pe, operation->where, "a fabric operation on no elements is not modelled");
	if (pe->transfers[slot].operation)
		fail_in_use(pe, transfer, "microthread", slot, &pe->transfers[slot]);
	pe->transfers[slot] = *transfer;
	pe->transfers[slot].is_held = one_time_in(pe->machine, 4);
	pe->busy_transfers |= 1U << slot;
	count_uses(pe, transfer, 1);
}

void start_transfer(struct pe *pe, const struct vector_operation *operation)
{
	struct transfer transfer = { .operation = operation,
				     .length = common_extent(pe, operation) };
	struct operand *operands = transfer.operands;

	for (int i = 0; i < operation->operand_count; i++)
		operands[i] = decode(pe, operation, i);

	int queue = claim_queues(pe, &transfer);

	check_memory(pe, &transfer);
	if (operation->operands[0].type == POINTER && operands[1].kind == SCALAR) {
		/* A reduction keeps the value so far in its destination. */
		*first_cell(pe, operands[0].span) = operands[1].scalar;
		operands[1] = operands[0];
	}
	while (queue == NONE && transfer.done < transfer.length)
		move_elements(pe, &transfer, rest_of_rows(&transfer));
	if (queue != NONE)
		enter_slot(pe, &transfer, queue);
}
