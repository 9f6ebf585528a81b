/* From bytes back to subscripts. */
#include "replicas.h"

struct search {
	const struct buffer *buffer;
	struct span span;
	/* The subscripts so far, and the hull of the hits. */
	struct stencil_box path, found;
};

/* Narrows the subscripts from D on, for as long as each stride clears all that follows it. */
static void search_rows(struct search *search, char *at, int d)
{
	struct buffer rest = *search->buffer;
	struct stencil_box box = search->path;
	struct span all = level_span(&rest, at, d);

	if (all.high <= search->span.low || search->span.high <= all.low)
		return;

	int64_t first = (search->span.low > all.low ? search->span.low : all.low) - all.low;
	int64_t last = (search->span.high < all.high ? search->span.high : all.high) - all.low - 1;

	for (int k = d; k < rest.rank; k++) {
		int64_t stride = rest.view.stride[k];

		rest.view.box.high[k] = rest.view.box.low[k] + 1;

		struct span one = level_span(&rest, at, d);

		if (box.high[k] - box.low[k] == 1)
			continue;
		if (stride < one.high - one.low)
			break;
		box.high[k] = min(box.high[k], box.low[k] + last / stride + 1);
		box.low[k] += first / stride;
		if (first / stride != last / stride)
			break;
		first %= stride;
		last %= stride;
	}
	search->found = hull_of(&search->found, &box, rest.rank);
}

static void search_from(struct search *search, char *at, int d)
{
	const struct buffer *buffer = search->buffer;

	if (!(buffer->tables >> d)) {
		search_rows(search, at, d);
		return;
	}
	for (int64_t i = buffer->view.box.low[d]; i < buffer->view.box.high[d]; i++) {
		char *next = at + i * buffer->view.stride[d];

		search->path.low[d] = i;
		search->path.high[d] = i + 1;
		search_from(search, buffer->tables >> d & 1 ? *(char **)next : next, d + 1);
	}
}

struct stencil_box box_around(const struct buffer *buffer, struct span span)
{
	struct search search = { buffer, span, buffer->view.box, { { 0 }, { 0 } } };

	search_from(&search, buffer->view.base, 0);
	return search.found;
}
