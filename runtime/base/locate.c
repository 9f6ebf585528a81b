#include "locate.h"
#include "boxes.h"

#include <stdlib.h>

struct search {
	const struct buffer *buffer;
	const struct strided *bytes;
	struct span around;
	/* Of a row's elements, in bytes from the pointer that leads to it. */
	int64_t row_low, row_high;
	/* The subscripts so far, and the hull of the hits. */
	struct stencil_box path, found;
};

static int64_t length_of(const struct strided *bytes)
{
	int64_t length = bytes->first.high - bytes->first.low;

	for (int i = 0; i < bytes->rank; i++)
		length += (bytes->count[i] - 1) * bytes->stride[i];
	return length;
}

struct span span_around(const struct strided *bytes)
{
	return (struct span){ bytes->first.low, bytes->first.low + length_of(bytes) };
}

struct strided bytes_of(const struct stencil_field *field, const struct stencil_view *view)
{
	struct buffer buffer = buffer_for(field, view);
	struct strided bytes = { .first = level_span(&buffer, view->base, 0) };

	bytes.first.high = bytes.first.low + field->element_bytes;
	for (int64_t d = field->rank; d--;) {
		bytes.count[bytes.rank] = view->box.high[d] - view->box.low[d];
		bytes.stride[bytes.rank] = llabs(view->stride[d]);
		bytes.rank += view->stride[d] != 0;
	}
	return bytes;
}

struct strided take_even_spans(const struct span **next, const struct span *end)
{
	const struct span *first = (*next)++;
	struct strided bytes = { .first = *first };

	while (*next < end && (*next)->high - (*next)->low == first->high - first->low &&
	       (*next)->low - (*next)[-1].low == first[1].low - first->low)
		++*next;
	if (*next - first > 1) {
		bytes.count[0] = *next - first;
		bytes.stride[0] = first[1].low - first->low;
		bytes.rank = 1;
	}
	return bytes;
}

/* Drops the repetitions that lie wholly outside WINDOW. False if that is all of them. */
static bool clip(struct strided *bytes, struct span window)
{
	for (int i = bytes->rank; i--;) {
		int64_t stride = bytes->stride[i],
			rest = length_of(bytes) - (bytes->count[i] - 1) * stride,
			first = max(divide_down(window.low - bytes->first.low - rest, stride) + 1,
				    0),
			end = min(divide_down(window.high - bytes->first.low - 1, stride) + 1,
				  bytes->count[i]);

		if (first >= end)
			return false;
		bytes->first.low += first * stride;
		bytes->first.high += first * stride;
		bytes->count[i] = end - first;
	}
	return share_bytes(span_around(bytes), window);
}

/* Narrows the subscripts from D on, for as long as each stride clears all that follows it, and the
   bytes do not straddle two of its steps.  */
static void search_rows(struct search *search, char *at, int d)
{
	struct buffer rest = *search->buffer;
	struct strided bytes = *search->bytes;
	struct stencil_box box = search->path;
	struct span all = level_span(&rest, at, d);

	if (!clip(&bytes, all))
		return;

	int64_t offset = bytes.first.low - all.low;

	for (int k = d; k < rest.rank; k++) {
		int64_t stride = rest.view.stride[k], low = box.low[k];

		rest.view.box.high[k] = rest.view.box.low[k] + 1;

		struct span one = level_span(&rest, at, d);
		int64_t used = one.high - one.low;

		if (box.high[k] - low == 1)
			continue;
		if (stride < used)
			break;

		int64_t first = divide_down(offset - used, stride) + 1;

		box.low[k] = max(low, low + first);
		box.high[k] = min(box.high[k],
				  low + divide_down(offset + length_of(&bytes) - 1, stride) + 1);
		offset -= first * stride;
		for (int i = 0; i < bytes.rank; i++)
			if (bytes.stride[i] % stride == 0)
				bytes.count[i] = 1;
		if (offset + length_of(&bytes) > stride)
			break;
	}
	search->found = hull_of(&search->found, &box, rest.rank);
}

static void search_from(struct search *search, char *at, int d)
{
	const struct buffer *buffer = search->buffer;
	bool leads_to_rows = buffer->tables >> d == 1;

	if (!(buffer->tables >> d)) {
		search_rows(search, at, d);
		return;
	}
	for (int64_t i = buffer->view.box.low[d]; i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d];

		if (buffer->tables >> d & 1)
			next = *(char **)next;
		if (leads_to_rows &&
		    !share_bytes((struct span){ next + search->row_low, next + search->row_high },
				 search->around))
			continue;
		search->path.low[d] = i;
		search->path.high[d] = i + 1;
		search_from(search, next, d + 1);
	}
}

struct stencil_box box_around(const struct buffer *buffer, const struct strided *bytes)
{
	struct search search = { buffer, bytes, span_around(bytes), .path = buffer->view.box };
	int rows = 0;

	while (buffer->tables >> rows)
		rows++;

	struct span row = level_span(buffer, buffer->view.base, rows);

	search.row_low = row.low - buffer->view.base;
	search.row_high = row.high - buffer->view.base;
	search_from(&search, buffer->view.base, 0);
	return search.found;
}
