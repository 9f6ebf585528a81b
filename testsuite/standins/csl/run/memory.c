/* Bounds and races. A transfer owns all of its operands until it completes, since the program
   cannot tell how far it has got. */
#include "machine.h"

static int64_t last_of(struct span span)
{
	return span.first + (int64_t)span.stride * (span.count - 1);
}

static bool contains(struct span span, int32_t cell)
{
	int32_t distance = cell - span.first;

	if (!span.stride)
		return !distance;
	return distance % span.stride == 0 && distance / span.stride >= 0 &&
	       distance / span.stride < span.count;
}

static struct span ascending(struct span span)
{
	if (span.stride < 0)
		return (struct span){ span.object, last_of(span), -span.stride, span.count };
	return span;
}

/* Returns NONE if there is none. */
static int32_t common_cell(struct span a, struct span b)
{
	a = ascending(a);
	b = ascending(b);
	if (a.object != b.object || last_of(a) < b.first || last_of(b) < a.first)
		return NONE;
	for (int32_t i = 0; i < a.count; i++)
		if (contains(b, a.first + i * a.stride))
			return a.first + i * a.stride;
	return NONE;
}

static void check_race(const struct pe *pe, const struct where *where, const char *accessor,
		       struct span span, bool writes, const struct transfer *transfer)
{
	const struct vector_operation *operation = transfer->operation;

	for (int i = 0; i < (writes ? operation->operand_count : 1); i++) {
		const struct operand *operand = &transfer->operands[i];
		int32_t cell = operand->kind == MEMORY ? common_cell(span, operand->span) : NONE;

		if (cell != NONE)
			fail_on(pe, where,
				"race: %s %s element %d of '%s', which the %s at %s:%d is still %s",
				accessor, writes ? "writes" : "reads", cell,
				pe->program->objects.items[span.object].name, operation->name,
				operation->where->file, operation->where->line,
				i ? "reading" : "writing");
	}
}

void check_access(const struct pe *pe, const struct where *where, const char *accessor,
		  struct span span, bool writes)
{
	const struct object *object = &pe->program->objects.items[span.object];
	int64_t ends[] = { span.first, last_of(span) };

	if (!span.count)
		return;
	for (size_t i = 0; i < COUNT(ends); i++)
		if (ends[i] < 0 || ends[i] >= object->cells)
			fail_on(pe, where,
				"out of bounds: %s %s element %lld of '%s', which has %u", accessor,
				writes ? "writes" : "reads", (long long)ends[i], object->name,
				object->cells);
	if (writes && object->is_constant)
		fail_on(pe, where, "%s writes to the constant '%s'", accessor, object->name);
	for (int slot = 0; pe->transfers_using[span.object] && slot <= SYNCHRONOUS; slot++)
		if (pe->transfers[slot].operation)
			check_race(pe, where, accessor, span, writes, &pe->transfers[slot]);
}
