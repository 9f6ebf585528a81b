#include "clauses.h"

#include <string.h>

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Insertions, deletions and replacements count one each. */
static size_t edit_distance(struct arena *arena, const char *a, const char *b)
{
	size_t length = strlen(b), *row = make_many(arena, size_t, length + 1);

	for (size_t j = 0; j <= length; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= length; j++) {
			size_t replaced = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = smaller(replaced, smaller(row[j], row[j - 1]) + 1);
		}
	}
	return row[length];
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
