#include "boxes.h"

#include <stdlib.h>
#include <string.h>

int64_t volume_of(const struct stencil_box *box, int64_t rank)
{
	int64_t volume = !is_empty(box, rank);

	for (int d = 0; d < rank && volume; d++)
		volume *= box->high[d] - box->low[d];
	return volume;
}

struct stencil_box overlap_of(const struct stencil_box *a, const struct stencil_box *b)
{
	struct stencil_box overlap;

	for (int d = 0; d < RANK; d++) {
		overlap.low[d] = max(a->low[d], b->low[d]);
		overlap.high[d] = min(a->high[d], b->high[d]);
	}
	return overlap;
}

struct stencil_box hull_of(const struct stencil_box *a, const struct stencil_box *b, int64_t rank)
{
	struct stencil_box hull = { 0 };

	if (is_empty(a, rank) || is_empty(b, rank))
		return is_empty(a, rank) ? *b : *a;
	for (int d = 0; d < rank; d++) {
		hull.low[d] = min(a->low[d], b->low[d]);
		hull.high[d] = max(a->high[d], b->high[d]);
	}
	return hull;
}

bool boxes_meet(const struct stencil_box *a, const struct stencil_box *b, int64_t rank)
{
	for (int d = 0; d < rank; d++)
		if (max(a->low[d], b->low[d]) >= min(a->high[d], b->high[d]))
			return false;
	return true;
}

bool is_same_box(const struct stencil_box *a, const struct stencil_box *b, int64_t rank)
{
	return !memcmp(a->low, b->low, (size_t)rank * sizeof *a->low) &&
	       !memcmp(a->high, b->high, (size_t)rank * sizeof *a->high);
}

bool encloses(const struct stencil_box *outer, const struct stencil_box *inner, int64_t rank)
{
	for (int d = 0; d < rank; d++)
		if (inner->low[d] < outer->low[d] || inner->high[d] > outer->high[d])
			return is_empty(inner, rank);
	return true;
}

bool next_point(int64_t *at, const struct stencil_box *box, int64_t axes)
{
	for (int64_t d = axes; d--; at[d] = box->low[d])
		if (++at[d] < box->high[d])
			return true;
	return false;
}

bool next_piece(struct stencil_box *piece, const struct stencil_box *box, int64_t rank,
		int64_t cells)
{
	int64_t cut = rank - 1;

	if (is_empty(box, rank))
		return false;
	for (; cut && box->high[cut] - box->low[cut] <= cells; cut--)
		cells /= box->high[cut] - box->low[cut];
	if (is_empty(piece, rank))
		*piece = *box;
	else if (piece->high[cut] < box->high[cut])
		piece->low[cut] = piece->high[cut];
	else if (next_point(piece->low, box, cut))
		piece->low[cut] = box->low[cut];
	else
		return false;
	for (int d = 0; d < cut; d++)
		piece->high[d] = piece->low[d] + 1;
	piece->high[cut] = min(piece->low[cut] + cells, box->high[cut]);
	return true;
}

static void append(struct boxes *set, struct stencil_box box)
{
	if (set->count == set->capacity) {
		set->capacity = 2 * set->count + 4;
		set->at = reallocate(set->at, set->capacity, sizeof box);
	}
	set->at[set->count++] = box;
}

void remove_box(struct boxes *set, const struct stencil_box *box)
{
	for (int64_t i = set->count; i--;) {
		if (!boxes_meet(&set->at[i], box, set->rank))
			continue;

		struct stencil_box rest = set->at[i];

		set->at[i] = set->at[--set->count];
		for (int d = 0; d < set->rank; d++) {
			struct stencil_box below = rest, above = rest;

			below.high[d] = rest.low[d] = max(rest.low[d], box->low[d]);
			above.low[d] = rest.high[d] = min(rest.high[d], box->high[d]);
			if (below.low[d] < below.high[d])
				append(set, below);
			if (above.low[d] < above.high[d])
				append(set, above);
		}
	}
}

/* Whether two disjoint boxes together are one. */
static bool are_joinable(const struct stencil_box *a, const struct stencil_box *b, int64_t rank)
{
	int seams = 0;

	for (int d = 0; d < rank; d++)
		if (a->high[d] == b->low[d] || b->high[d] == a->low[d])
			seams++;
		else if (a->low[d] != b->low[d] || a->high[d] != b->high[d])
			return false;
	return seams == 1;
}

void add_box(struct boxes *set, const struct stencil_box *box)
{
	struct stencil_box joined = *box;

	if (is_empty(box, set->rank))
		return;
	each_box (known, *set)
		if (encloses(known, box, set->rank))
			return;
	remove_box(set, box);
	for (int64_t i = set->count; i--;)
		if (are_joinable(&set->at[i], &joined, set->rank)) {
			joined = hull_of(&set->at[i], &joined, set->rank);
			set->at[i] = set->at[--set->count];
			i = set->count;
		}
	append(set, joined);
}

struct boxes part_inside(const struct stencil_box *box, const struct boxes *set)
{
	struct boxes part = { .rank = set->rank };

	each_box (known, *set)
		if (boxes_meet(known, box, set->rank))
			append(&part, overlap_of(known, box));
	return part;
}

struct boxes part_outside(const struct stencil_box *box, const struct boxes *set)
{
	struct boxes part = { .rank = set->rank };

	each_box (known, *set)
		if (encloses(known, box, set->rank))
			return part;
	if (!is_empty(box, set->rank))
		append(&part, *box);
	each_box (known, *set)
		remove_box(&part, known);
	return part;
}

void free_boxes(struct boxes *set)
{
	free(set->at);
	*set = (struct boxes){ .rank = set->rank };
}
