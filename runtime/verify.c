/* STENCIL_VERIFY. The loops as written run on the program's memory, so its side effects happen
   once. The kernels run on copies, queued and tiled as usual, and each flush compares the two.  */
#include "internal.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each of a buffer's data spans and table spans, its copy. */
struct shadow {
	char **data, **tables;
	char *base;
};

static char **copy_spans(const struct spans *spans)
{
	char **copies = allocate(spans->count + 1, sizeof *copies);

	for (int64_t i = 0; i < spans->count; i++) {
		size_t bytes = (size_t)(spans->at[i].high - spans->at[i].low);

		copies[i] = memcpy(allocate(1, bytes), spans->at[i].low, bytes);
	}
	return copies;
}

static void free_copies(char **copies)
{
	for (char **copy = copies; *copy; copy++)
		free(*copy);
	free(copies);
}

/* The copy of AT, from which the level that begins with subscript D counts. */
static char *copy_of(const struct buffer *buffer, char *at, int d)
{
	bool is_table = buffer->tables >> d;
	const struct spans *spans = is_table ? &buffer->table_spans : &buffer->data;
	const struct span *span = find_span(spans, level_span(buffer, at, d));

	return (is_table ? buffer->shadow->tables : buffer->shadow->data)[span - spans->at] +
	       (at - span->low);
}

static void relink(const struct buffer *buffer, char *at, char *copy, int d)
{
	for (int64_t i = buffer->view.box.low[d];
	     buffer->tables >> d && i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d],
		     *next_copy = copy + i * buffer->view.stride[d];

		if (buffer->tables >> d & 1) {
			next = *(char **)next;
			next_copy = *(char **)next_copy = copy_of(buffer, next, d + 1);
		}
		relink(buffer, next, next_copy, d + 1);
	}
}

void redirect_to_shadows(struct stencil_frame *frame, const struct stencil_nest *nest,
			 stencil_word *args)
{
	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct stencil_field *field = &nest->fields[i];
		const struct stencil_view *view = &frame->binding->views[i];

		if (field->flags & STENCIL_PRIVATE || is_empty(&view->box, field->rank))
			continue;

		struct buffer *buffer = find_buffer(frame, field, view);

		if (!buffer->shadow) {
			buffer->shadow = allocate(1, sizeof *buffer->shadow);
			buffer->shadow->data = copy_spans(&buffer->data);
			buffer->shadow->tables = copy_spans(&buffer->table_spans);
			buffer->shadow->base = copy_of(buffer, view->base, 0);
			relink(buffer, view->base, buffer->shadow->base, 0);
		}
		memcpy(&args[field->base_word], &buffer->shadow->base, sizeof(char *));
	}
}

char *queued_base(const struct buffer *buffer)
{
	return buffer->shadow ? buffer->shadow->base : buffer->view.base;
}

static long double real_at(const void *at, int64_t bytes)
{
	union {
		float single;
		double twice;
		long double extended;
	} value = { .extended = 0 };

	memcpy(&value, at, (size_t)bytes);
	return bytes == sizeof(float)	 ? value.single
	       : bytes == sizeof(double) ? value.twice
					 : value.extended;
}

/* A NaN's sign and payload may differ. */
static bool is_same(struct stencil_member scalar, const void *a, const void *b)
{
	return !memcmp(a, b, (size_t)scalar.bytes) ||
	       (scalar.scalar == STENCIL_REAL && isnan(real_at(a, scalar.bytes)) &&
		isnan(real_at(b, scalar.bytes)));
}

static void print_scalar(char *text, size_t size, struct stencil_member scalar, const void *at)
{
	uint64_t bits = 0;
	int unused = 64 - 8 * (int)smaller(scalar.bytes, 8);

	memcpy(&bits, at, (size_t)smaller(scalar.bytes, 8));
	if (scalar.scalar == STENCIL_REAL)
		snprintf(text, size, "%.*Lg",
			 scalar.bytes == 4   ? 9
			 : scalar.bytes == 8 ? 17
					     : 21,
			 real_at(at, scalar.bytes));
	else if (scalar.scalar == STENCIL_SIGNED)
		snprintf(text, size, "%" PRId64, (int64_t)(bits << unused) >> unused);
	else
		snprintf(text, size, "%" PRIu64, bits);
}

static _Noreturn void differ(const struct stencil_frame *frame, const char *name, const char *index,
			     struct stencil_member scalar, const void *written,
			     const void *generated)
{
	char a[64], b[64];

	print_scalar(a, sizeof a, scalar, written);
	print_scalar(b, sizeof b, scalar, generated);
	quit("%s:%" PRId64
	     ": verification failed: %s%s is %s as written, but %s from generated code",
	     frame->region->file, frame->region->line, name, index, a, b);
}

struct comparison {
	const struct stencil_frame *frame;
	const struct buffer *buffer;
	const struct stencil_field *field;
	int64_t index[RANK];
};

static void compare_element(const struct comparison *comparison, const char *at, const char *copy)
{
	for (int64_t i = 0; i < comparison->field->member_count; i++) {
		struct stencil_member member = comparison->field->members[i];
		char index[24 * RANK];
		int length = 0;

		if (member.offset + member.bytes > comparison->buffer->element_bytes ||
		    is_same(member, at + member.offset, copy + member.offset))
			continue;
		for (int d = 0; d < comparison->buffer->rank; d++)
			length +=
				snprintf(index + length, 24, "[%" PRId64 "]", comparison->index[d]);
		differ(comparison->frame, comparison->field->name, index, member,
		       at + member.offset, copy + member.offset);
	}
}

static void compare_from(struct comparison *comparison, const char *at, const char *copy, int d)
{
	const struct buffer *buffer = comparison->buffer;

	if (d == buffer->rank) {
		compare_element(comparison, at, copy);
		return;
	}
	for (int64_t i = buffer->view.box.low[d]; i < buffer->view.box.high[d]; i++) {
		const char *next = at + i * buffer->view.stride[d],
			   *next_copy = copy + i * buffer->view.stride[d];
		bool is_table = buffer->tables >> d & 1;

		comparison->index[d] = i;
		compare_from(comparison, is_table ? *(char *const *)next : next,
			     is_table ? *(char *const *)next_copy : next_copy, d + 1);
	}
}

static bool is_identical(const struct buffer *buffer)
{
	for (int64_t i = 0; i < buffer->data.count; i++)
		if (memcmp(buffer->data.at[i].low, buffer->shadow->data[i],
			   (size_t)(buffer->data.at[i].high - buffer->data.at[i].low)) != 0)
			return false;
	return true;
}

/* The fields of the stages that used it say where its scalars lie, and of what types. */
static void compare_buffer(const struct stencil_frame *frame, const struct buffer *buffer)
{
	for (const struct stage *stage = frame->stages + frame->stage_count;
	     stage-- > frame->stages;)
		for (int64_t i = 0; i < stage->nest->field_count; i++) {
			struct comparison comparison = {
				frame, buffer, &stage->nest->fields[i], { 0 }
			};

			if (!memcmp(&stage->args[comparison.field->base_word],
				    &buffer->shadow->base, sizeof(char *)))
				compare_from(&comparison, buffer->view.base, buffer->shadow->base,
					     0);
		}
}

void compare_shadows(struct stencil_frame *frame)
{
	for (struct buffer *buffer = frame->buffers; buffer < frame->buffers + frame->buffer_count;
	     buffer++) {
		if (!buffer->shadow)
			continue;
		if (!buffer->queue.unstored && !is_identical(buffer))
			compare_buffer(frame, buffer);
		free_copies(buffer->shadow->data);
		free_copies(buffer->shadow->tables);
		free(buffer->shadow);
		buffer->shadow = NULL;
	}
}

void compare_results(const struct stencil_frame *frame, const struct stencil_nest *nest,
		     const stencil_word *generated, const stencil_word *written)
{
	for (int64_t i = 0; i < nest->result_count; i++) {
		const struct stencil_result *result = &nest->results[i];
		struct stencil_member scalar = { 0, result->bytes, result->scalar };
		const void *home = written + result->word;

		if (result->address_word >= 0)
			memcpy(&home, generated + result->address_word, sizeof home);
		if (home && !result->approximate &&
		    !is_same(scalar, home, generated + result->word))
			differ(frame, result->name, "", scalar, home, generated + result->word);
	}
}
