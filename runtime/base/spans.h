/* Sets of bytes, as sorted intervals. */
#ifndef STENCIL_SPANS_H
#define STENCIL_SPANS_H

#include "base.h"

struct span {
	char *low, *high;
};

/* Sorted and disjoint, once sealed. */
struct spans {
	struct span *at;
	int64_t count, capacity;
};

static inline bool share_bytes(struct span a, struct span b)
{
	return a.low < b.high && b.low < a.high;
}

bool add_span(struct spans *spans, struct span span);
/* Returns whether any overlapped. */
bool seal_spans(struct spans *spans);
/* The first span that shares a byte with SPAN, or null. */
const struct span *find_span(const struct spans *spans, struct span span);
bool spans_meet(const struct spans *a, const struct spans *b);

#endif
