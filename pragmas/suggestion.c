#include "clauses.h"

#include <string.h>

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours count one each. */
static size_t edit_distance(struct arena *arena, const char *a, const char *b)
{
	size_t rows = strlen(a) + 1, width = strlen(b) + 1,
	       *cost = make_many(arena, size_t, rows * width);

	for (size_t i = 0; i < rows; i++)
		for (size_t j = 0; j < width; j++) {
			size_t *at = &cost[i * width + j];

			*at = i + j;
			if (i && j)
				*at = smaller(*(at - width - 1) + (a[i - 1] != b[j - 1]),
					      smaller(*(at - 1), *(at - width)) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				*at = smaller(*at, *(at - 2 * width - 2) + 1);
		}
	return cost[rows * width - 1];
}

const char *suggestion(struct arena *arena, const char *word, const char *const *candidates,
		       int count)
{
	size_t limit = strlen(word) / 2 + 2;
	const char *nearest = NULL;

	for (int i = 0; i < count; i++) {
		size_t distance = edit_distance(arena, word, candidates[i]);

		if (distance < limit) {
			limit = distance;
			nearest = candidates[i];
		}
	}
	return nearest ? arena_printf(arena, "; did you mean '%s'?", nearest) : "";
}
