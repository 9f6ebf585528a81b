/* An inflow profile, or a one-dimensional grid that drives a source, changes at every step.

       for (t...) {
	   for (i...) u[i][0] += inflow[i];      gets its own copy of INFLOW
	   sweep(u);
	   advance(inflow);                      so this waits for no sweep
       }

   This is renaming, which removes the anti dependence.  */
#include "snapshots.h"
#include "queue.h"

#include <stdlib.h>
#include <string.h>

/* A buffer is small if the largest has this many times its bytes. */
enum { SMALL = 16 };

struct snapshot {
	struct snapshot *next;
	char bytes[];
};

static int64_t bytes_of(const struct buffer *buffer)
{
	int64_t bytes = buffer->element_bytes;

	for (int d = 0; d < buffer->rank; d++)
		bytes = capped_product(bytes, buffer->view.box.high[d] - buffer->view.box.low[d]);
	return bytes;
}

/* Returns the bytes copied. Without memory for them, the stage just keeps its dependence. */
static int64_t copy_input(struct queue *queue, struct stage *stage, int64_t number)
{
	struct use *use = (struct use *)&stage->uses[number];
	const struct operand *operand = &queue->context.operands[use->buffer];
	struct buffer part = *operand->buffer;

	part.view.box = stage->extents[number];
	part.element_bytes = stage->nest->fields[number].element_bytes;

	struct span span = level_span(&part, operand->base, 0);
	int64_t bytes = span.high - span.low;
	struct snapshot *snapshot = bytes <= 2 * bytes_of(operand->buffer)
					    ? malloc(sizeof *snapshot + (size_t)bytes + CACHE_LINE)
					    : NULL;

	if (!snapshot)
		return 0;

	char *copy =
		snapshot->bytes + ((uintptr_t)span.low - (uintptr_t)snapshot->bytes) % CACHE_LINE;

	memcpy(copy, span.low, (size_t)bytes);
	stage->args[stage->nest->fields[number].base_word] +=
		(stencil_word)((uintptr_t)copy - (uintptr_t)span.low);
	*use = (struct use){ SNAPSHOT, 0 };
	snapshot->next = queue->snapshots;
	queue->snapshots = snapshot;
	return bytes;
}

/* Copies the operand NUMBER for the stages that read it before any writes it, if one will. */
static int64_t copy_for_readers(struct queue *queue, int32_t number, bool is_demanded)
{
	struct stage *end = queue->stages + queue->stage_count, *writer = queue->stages;
	int64_t bytes = 0;

	for (bool writes = false; writer < end; writer++) {
		for (int64_t i = 0; i < writer->nest->field_count; i++)
			writes |= writer->uses[i].buffer == number &&
				  writer->nest->fields[i].flags & STENCIL_WRITTEN;
		if (writes)
			break;
	}
	for (struct stage *stage = queue->stages; stage < writer && (writer < end || is_demanded);
	     stage++)
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			if (stage->uses[i].buffer == number)
				bytes += copy_input(queue, stage, i);
	return bytes;
}

int64_t take_snapshots(struct queue *queue, const struct demand *demands)
{
	const struct context *context = &queue->context;
	int64_t largest = 0, bytes = 0;

	for (int64_t i = 0; i < context->operand_count; i++)
		largest = max(largest, bytes_of(context->operands[i].buffer));
	for (int32_t i = 0; i < context->operand_count; i++) {
		const struct buffer *buffer = context->operands[i].buffer;
		bool is_demanded = !is_empty(&demands[i].written, buffer->rank);

		if ((is_demanded || context->operands[i].written) && !buffer->tables &&
		    bytes_of(buffer) <= largest / SMALL)
			bytes += copy_for_readers(queue, i, is_demanded);
	}
	return bytes;
}

void free_snapshots(struct queue *queue)
{
	for (struct snapshot *next; queue->snapshots; queue->snapshots = next) {
		next = queue->snapshots->next;
		free(queue->snapshots);
	}
}
