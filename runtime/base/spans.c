#include "spans.h"

#include <stdlib.h>

bool add_span(struct spans *spans, struct span span)
{
	if (!reserve(&spans->at, &spans->capacity, spans->count + 1, sizeof span))
		return false;
	spans->at[spans->count++] = span;
	return true;
}

static int compare_spans(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return (x->low > y->low) - (x->low < y->low);
}

/* As rows mostly are, when they were allocated one after another. */
static bool is_sorted(const struct spans *spans)
{
	for (int64_t i = 1; i < spans->count; i++)
		if (spans->at[i].low < spans->at[i - 1].low)
			return false;
	return true;
}

bool seal_spans(struct spans *spans)
{
	int64_t last = 0, count = spans->count;

	if (count < 2)
		return false;
	if (!is_sorted(spans))
		qsort(spans->at, (size_t)count, sizeof *spans->at, compare_spans);
	for (int64_t i = 1; i < count; i++)
		if (spans->at[i].low >= spans->at[last].high)
			spans->at[++last] = spans->at[i];
		else if (spans->at[i].high > spans->at[last].high)
			spans->at[last].high = spans->at[i].high;
	spans->count = last + 1;
	return spans->count < count;
}

const struct span *find_span(const struct spans *spans, struct span span)
{
	int64_t low = 0, high = spans->count;

	while (low < high) {
		int64_t middle = (low + high) / 2;

		if (spans->at[middle].high <= span.low)
			low = middle + 1;
		else
			high = middle;
	}
	return low < spans->count && spans->at[low].low < span.high ? &spans->at[low] : NULL;
}

bool spans_meet(const struct spans *a, const struct spans *b)
{
	if (!a->count || !b->count || a->at[a->count - 1].high <= b->at[0].low ||
	    b->at[b->count - 1].high <= a->at[0].low)
		return false;
	for (int64_t i = 0, j = 0; i < a->count && j < b->count;)
		if (a->at[i].high <= b->at[j].low)
			i++;
		else if (b->at[j].high <= a->at[i].low)
			j++;
		else
			return true;
	return false;
}
