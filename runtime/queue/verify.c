#include "verify.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* For each of a buffer's data spans and table spans, its copy. */
struct shadow {
	char **data, **tables;
	char *base;
	/* Since it was last filled: the fields that have used it, which say where its scalars lie.
	 */
	const struct stencil_field **fields;
	int64_t field_count;
	bool is_skipped;
};

static char **allocate_copies(const struct spans *spans)
{
	char **copies = allocate(spans->count + 1, sizeof *copies);

	for (int64_t i = 0; i < spans->count; i++)
		copies[i] = allocate(spans->at[i].high - spans->at[i].low, 1);
	return copies;
}

static void fill_copies(char **copies, const struct spans *spans)
{
	for (int64_t i = 0; i < spans->count; i++)
		memcpy(copies[i], spans->at[i].low, (size_t)(spans->at[i].high - spans->at[i].low));
}

static void free_copies(char **copies)
{
	for (char **copy = copies; *copy; copy++)
		free(*copy);
	free(copies);
}

/* The copy of AT, from which the level that begins with subscript D counts. */
static char *copy_of(const struct claim *claim, char *at, int d)
{
	const struct buffer *buffer = &claim->buffer;
	bool is_table = buffer->tables >> d;
	const struct spans *spans = is_table ? &buffer->table_spans : &buffer->data;
	const struct span *span = find_span(spans, level_span(buffer, at, d));

	return (is_table ? claim->shadow->tables : claim->shadow->data)[span - spans->at] +
	       (at - span->low);
}

static void relink(const struct claim *claim, char *at, char *copy, int d)
{
	const struct buffer *buffer = &claim->buffer;

	for (int64_t i = buffer->view.box.low[d];
	     buffer->tables >> d && i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d],
		     *next_copy = copy + i * buffer->view.stride[d];

		if (buffer->tables >> d & 1) {
			next = *(char **)next;
			next_copy = *(char **)next_copy = copy_of(claim, next, d + 1);
		}
		relink(claim, next, next_copy, d + 1);
	}
}

static void open_shadow(struct claim *claim, const struct stencil_field *field)
{
	const struct buffer *buffer = &claim->buffer;
	struct shadow *shadow = claim->shadow;

	if (!shadow) {
		shadow = claim->shadow = allocate(1, sizeof *shadow);
		shadow->data = allocate_copies(&buffer->data);
		shadow->tables = allocate_copies(&buffer->table_spans);
		shadow->base = copy_of(claim, buffer->view.base, 0);
	}
	if (!shadow->field_count) {
		fill_copies(shadow->data, &buffer->data);
		fill_copies(shadow->tables, &buffer->table_spans);
		relink(claim, buffer->view.base, shadow->base, 0);
	}
	for (int64_t i = 0; i < shadow->field_count; i++)
		if (shadow->fields[i] == field)
			return;
	shadow->fields =
		reallocate(shadow->fields, shadow->field_count + 1, sizeof(struct stencil_field *));
	shadow->fields[shadow->field_count++] = field;
}

void redirect_to_shadows(struct context *context, const struct stage *stage,
			 struct stencil_view *views)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		if (stage->uses[i].buffer < 0)
			continue;

		const struct stencil_field *field = &stage->nest->fields[i];
		struct operand *operand = &context->operands[stage->uses[i].buffer];

		open_shadow(claim_of(operand), field);
		views[i].base = operand->base = claim_of(operand)->shadow->base;
		memcpy(&stage->args[field->base_word], &operand->base, sizeof(char *));
	}
}

void skip_shadow(struct claim *claim)
{
	if (claim->shadow)
		claim->shadow->is_skipped = true;
}

void free_shadow(struct claim *claim)
{
	if (!claim->shadow)
		return;
	free_copies(claim->shadow->data);
	free_copies(claim->shadow->tables);
	free(claim->shadow->fields);
	free(claim->shadow);
	claim->shadow = NULL;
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
	int unused = 64 - 8 * (int)min(scalar.bytes, 8);

	memcpy(&bits, at, (size_t)min(scalar.bytes, 8));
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

static _Noreturn void differ(const struct stencil_region *region, const char *name,
			     const char *index, struct stencil_member scalar, const void *written,
			     const void *generated)
{
	char a[64], b[64];

	print_scalar(a, sizeof a, scalar, written);
	print_scalar(b, sizeof b, scalar, generated);
	quit("%s:%" PRId64
	     ": verification failed: %s%s is %s as written, but %s from generated code",
	     region->file, region->line, name, index, a, b);
}

struct comparison {
	const struct stencil_region *region;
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
		differ(comparison->region, comparison->field->name, index, member,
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

static bool is_identical(const struct claim *claim)
{
	const struct spans *data = &claim->buffer.data;

	for (int64_t i = 0; i < data->count; i++)
		if (memcmp(data->at[i].low, claim->shadow->data[i],
			   (size_t)(data->at[i].high - data->at[i].low)) != 0)
			return false;
	return true;
}

void compare_shadows(const struct context *context)
{
	for (int64_t i = 0; i < context->operand_count; i++) {
		const struct claim *claim = claim_of(&context->operands[i]);
		struct shadow *shadow = claim->shadow;

		if (!shadow || !shadow->field_count)
			continue;
		if (shadow->is_skipped || is_identical(claim))
			shadow->field_count = 0;
		while (shadow->field_count)
			compare_from(&(struct comparison){ context->region,
							   &claim->buffer,
							   shadow->fields[--shadow->field_count],
							   { 0 } },
				     claim->buffer.view.base, shadow->base, 0);
		shadow->is_skipped = false;
	}
}

void compare_results(const struct stencil_region *region, const struct stencil_nest *nest,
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
			differ(region, result->name, "", scalar, home, generated + result->word);
	}
}
