/* The bytes that a buffer's box covers, through its row tables if it has any. */
#include "buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

/* No array is this large, so sums of such spans cannot overflow. */
#define MAX_SPAN (INT64_C(1) << 52)

static bool is_only_zero(const struct stencil_box *box, int d)
{
	return !box->low[d] && box->high[d] == 1;
}

/* A stride does not matter to a view whose only subscript there is zero. */
bool is_same_grid(const struct buffer *buffer, const struct stencil_field *field,
		  const struct stencil_view *view)
{
	if (buffer->view.base != view->base || buffer->rank != field->rank ||
	    buffer->tables != field->tables)
		return false;
	for (int d = 0; d < field->rank; d++)
		if (buffer->view.stride[d] != view->stride[d] &&
		    (d + 1 == field->rank ||
		     !(is_only_zero(&view->box, d) || is_only_zero(&buffer->view.box, d))))
			return false;
	return true;
}

struct buffer buffer_for(const struct stencil_field *field, const struct stencil_view *view)
{
	return (struct buffer){ .name = field->name,
				.rank = field->rank,
				.tables = field->tables,
				.element_bytes = field->element_bytes,
				.view = *view };
}

bool covers(const struct buffer *buffer, const struct stencil_field *field,
	    const struct stencil_view *view)
{
	bool inside = buffer->data.count && field->element_bytes <= buffer->element_bytes;

	for (int d = 0; d < field->rank; d++)
		inside &= view->box.low[d] >= buffer->view.box.low[d] &&
			  view->box.high[d] <= buffer->view.box.high[d];
	return inside;
}

void grow_buffer(struct buffer *buffer, const struct stencil_field *field,
		 const struct stencil_view *view)
{
	struct stencil_box *box = &buffer->view.box;
	bool is_square = true;

	for (int d = 0; d < field->rank; d++) {
		if (!is_only_zero(&view->box, d))
			buffer->view.stride[d] = view->stride[d];
		is_square &= view->box.low[d] <= box->low[d] && view->box.high[d] >= box->high[d];
		box->low[d] = min(box->low[d], view->box.low[d]);
		box->high[d] = max(box->high[d], view->box.high[d]);
	}
	buffer->element_bytes = max(buffer->element_bytes, field->element_bytes);
	/* The corners of two boxes' hull belong to neither. */
	buffer->speculative |= field->flags & STENCIL_SPECULATIVE ||
			       (!is_square && buffer->tables & (buffer->tables - 1));
}

char *element_at(const struct buffer *buffer, const int64_t *subscripts)
{
	char *at = buffer->view.base;

	for (int d = 0; d < buffer->rank; d++) {
		at += subscripts[d] * buffer->view.stride[d];
		if (buffer->tables >> d & 1)
			at = *(char **)at;
	}
	return at;
}

int last_of_level(const struct buffer *buffer, int d)
{
	while (d + 1 < buffer->rank && !(buffer->tables >> d & 1))
		d++;
	return d;
}

static int64_t extent_of(const struct buffer *buffer, int d)
{
	return buffer->view.box.high[d] - buffer->view.box.low[d];
}

static int64_t magnitude(int64_t value)
{
	return llabs(max(value, -STENCIL_FAR));
}

bool is_plausible(const struct buffer *buffer)
{
	const struct stencil_box *box = &buffer->view.box;

	for (int d = 0; d < buffer->rank; d++)
		if (capped_product(max(magnitude(box->low[d]), magnitude(box->high[d])),
				   magnitude(buffer->view.stride[d])) > MAX_SPAN)
			return false;
	return true;
}

/* Each stride must clear all that the smaller strides of its level reach. */
bool rows_fit(const struct buffer *buffer)
{
	for (int first = 0, last; first < buffer->rank; first = last + 1) {
		last = last_of_level(buffer, first);
		for (int d = first; d <= last && !(buffer->tables >> last & 1); d++) {
			int64_t stride = llabs(buffer->view.stride[d]),
				reach = buffer->element_bytes;

			for (int k = first; k <= last; k++)
				if (k != d && llabs(buffer->view.stride[k]) <= stride)
					reach += (extent_of(buffer, k) - 1) *
						 llabs(buffer->view.stride[k]);
			if (extent_of(buffer, d) > 1 && reach > stride)
				return false;
		}
	}
	return true;
}

bool rows_fit_with(const struct buffer *buffer, const struct stencil_field *field,
		   const struct stencil_view *view)
{
	struct buffer grown = *buffer;

	grow_buffer(&grown, field, view);
	return rows_fit(&grown);
}

struct span level_span(const struct buffer *buffer, char *base, int first)
{
	int last = last_of_level(buffer, first);
	int64_t low = 0,
		high = buffer->tables >> last & 1 ? (int64_t)sizeof(char *) : buffer->element_bytes;

	for (int d = first; d <= last; d++) {
		int64_t a = buffer->view.box.low[d] * buffer->view.stride[d];
		int64_t b = (buffer->view.box.high[d] - 1) * buffer->view.stride[d];

		low += min(a, b);
		high += max(a, b);
	}
	return (struct span){ base + low, base + high };
}

bool is_readable(struct span span)
{
	int error = errno;
	char *at = span.low, byte;

	while (at < span.high && process_vm_readv(getpid(), &(struct iovec){ &byte, 1 }, 1,
						  &(struct iovec){ at, 1 }, 1, 0) == 1)
		at += 4096 - (uintptr_t)at % 4096;
	errno = error;
	return at >= span.high;
}

struct walk {
	const struct buffer *buffer;
	/* The buffer to fill in; or null to compare with its rows, of which SEEN have been. */
	struct buffer *mapped;
	int64_t seen;
};

static bool visit_table(struct walk *walk, struct span span)
{
	struct buffer *buffer = walk->mapped;

	if (!buffer)
		return walk->seen < walk->buffer->rows.count &&
		       walk->buffer->rows.at[walk->seen++] == span.low;
	if ((buffer->speculative && !is_readable(span)) ||
	    !reserve(&buffer->rows.at, &buffer->rows.capacity, buffer->rows.count + 1,
		     sizeof *buffer->rows.at))
		return false;
	buffer->rows.at[buffer->rows.count++] = span.low;
	return add_span(&buffer->table_spans, span);
}

/* The rows of the last table, which subscript D counts from AT. Most steps of a solver come here,
   and its rows may be short.  */
static bool visit_rows(struct walk *walk, char *at, int d)
{
	const struct buffer *buffer = walk->buffer;
	struct buffer *mapped = walk->mapped;
	int64_t count = extent_of(buffer, d), stride = buffer->view.stride[d];
	struct span row = level_span(buffer, at, d + 1);
	ptrdiff_t offset = row.low - at, bytes = row.high - row.low;

	at += buffer->view.box.low[d] * stride;
	if (!mapped) {
		if (count > buffer->rows.count - walk->seen)
			return false;
		for (int64_t i = 0; i < count; i++)
			if (*(char **)(at + i * stride) + offset != buffer->rows.at[walk->seen + i])
				return false;
		walk->seen += count;
		return true;
	}
	if (!reserve(&mapped->rows.at, &mapped->rows.capacity, mapped->rows.count + count,
		     sizeof *mapped->rows.at) ||
	    !reserve(&mapped->data.at, &mapped->data.capacity, mapped->data.count + count,
		     sizeof *mapped->data.at))
		return false;
	for (int64_t i = 0; i < count; i++) {
		char *low = *(char **)(at + i * stride) + offset;

		mapped->rows.at[mapped->rows.count++] = low;
		mapped->data.at[mapped->data.count++] = (struct span){ low, low + bytes };
	}
	return true;
}

/* AT is where subscript D counts from. It, or a later one, selects from a table. */
static bool walk_from(struct walk *walk, char *at, int d)
{
	const struct buffer *buffer = walk->buffer;

	if ((!d || has_axis(buffer->tables, d - 1)) &&
	    !visit_table(walk, level_span(buffer, at, d)))
		return false;
	if (buffer->tables >> d == 1)
		return visit_rows(walk, at, d);
	for (int64_t i = buffer->view.box.low[d]; i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d];

		if (!walk_from(walk, has_axis(buffer->tables, d) ? *(char **)next : next, d + 1))
			return false;
	}
	return true;
}

static bool list_spans(struct buffer *buffer)
{
	return buffer->tables ? walk_from(&(struct walk){ buffer, buffer, 0 }, buffer->view.base, 0)
			      : add_span(&buffer->data, level_span(buffer, buffer->view.base, 0));
}

bool map_buffer(struct buffer *buffer)
{
	buffer->data.count = buffer->table_spans.count = buffer->rows.count = 0;
	if (!is_plausible(buffer) || !list_spans(buffer)) {
		buffer->data.count = buffer->table_spans.count = buffer->rows.count = 0;
		return false;
	}
	seal_spans(&buffer->table_spans);
	buffer->folds = seal_spans(&buffer->data) || !rows_fit(buffer);
	return true;
}

bool tables_unchanged(const struct buffer *buffer)
{
	return walk_from(&(struct walk){ buffer, NULL, 0 }, buffer->view.base, 0);
}

void free_buffer(struct buffer *buffer)
{
	free(buffer->data.at);
	free(buffer->table_spans.at);
	free(buffer->rows.at);
}
