#include "chart.h"

#include <string.h>

/* A twin's copy keeps its place in a cache line. Before it stand its row tables, of one entry. */
enum { TWIN_ROOM = TWIN_BYTES + 2 * CACHE_LINE };

struct call {
	const struct stage *stage;
	stencil_word *state;
	char *scratch;
};

static int64_t argument_bytes(const struct stencil_nest *source)
{
	return round_up(source->word_count * (int64_t)sizeof(stencil_word), CACHE_LINE);
}

int64_t twin_scratch_bytes(const struct stencil_nest *source, int64_t twins)
{
	return argument_bytes(source) + __builtin_popcountll(twins) * (int64_t)TWIN_ROOM;
}

/* Copies one ROW of the field at BASE to ROOM. Returns the base that has it there. */
static char *copy_row(const struct stencil_field *field, const int64_t *strides, char *base,
		      const struct stencil_box *row, char *room)
{
	int64_t last = field->rank - 1;

	for (int d = 0; d <= last; d++) {
		base += row->low[d] * strides[d];
		base = has_axis(field->tables, d) ? *(char **)base : base;
	}

	char *copy = memcpy(room + CACHE_LINE + (uintptr_t)base % CACHE_LINE, base,
			    (size_t)((row->high[last] - row->low[last] - 1) * strides[last] +
				     field->element_bytes));

	for (int64_t d = last; d >= 0; d--) {
		if (has_axis(field->tables, (int)d)) {
			((char **)room)[d] = copy;
			copy = (char *)&((char **)room)[d];
		}
		copy -= row->low[d] * strides[d];
	}
	return copy;
}

static void run_rows(const struct call *call, const struct stencil_tile *tile)
{
	const struct chart *chart = call->stage->chart;
	const struct stencil_nest *source = chart->source;
	int64_t last = source->phase->rank - 1, cells = TWIN_BYTES;
	stencil_word *args = memcpy(call->scratch + chart->scratch_offset, call->stage->args,
				    (size_t)source->word_count * sizeof *args);
	struct stencil_tile row = { .cold = tile->cold };

	for (int64_t twins = chart->twins; twins; twins &= twins - 1)
		cells = min(cells, TWIN_BYTES / chart->twin_strides[__builtin_ctzll(twins)][last]);
	cells = min(cells, tile->box.high[last] - tile->box.low[last]);
	while (next_piece(&row.box, &tile->box, last + 1, cells)) {
		char *room = (char *)args + argument_bytes(source);

		for (int64_t twins = chart->twins; twins; twins &= twins - 1, room += TWIN_ROOM) {
			int number = __builtin_ctzll(twins);
			const struct stencil_field *field = &source->fields[number];
			char *base;

			memcpy(&base, &call->stage->args[field->base_word], sizeof base);
			base = copy_row(field, chart->twin_strides[number], base, &row.box, room);
			memcpy(&args[field->base_word], &base, sizeof base);
		}
		run_checked(call->stage, args, &row, call->state, call->scratch);
	}
}

static void run_source(const struct call *call, const struct stencil_tile *tile)
{
	if (is_empty(&tile->box, call->stage->chart->source->phase->rank))
		return;
	if (call->stage->chart->twins)
		run_rows(call, tile);
	else
		run_checked(call->stage, call->stage->args, tile, call->state, call->scratch);
}

/* Whole rows, and whole planes, are one range of the loop. */
static void run_folded(const struct call *call, const struct stencil_tile *tile)
{
	const struct chart *chart = call->stage->chart;
	const struct stencil_box *box = &tile->box;
	struct stencil_tile range = { .streams = tile->streams };
	int inner = rank_of(call->stage) - 1;
	int64_t at[RANK];

	while (inner && (box->high[inner] - box->low[inner]) * chart->stride[inner] ==
				chart->stride[inner - 1])
		inner--;
	memcpy(at, box->low, sizeof at);
	do {
		int64_t first = 0;

		for (int d = 0; d <= inner; d++)
			first += at[d] * chart->stride[d];
		range.box.low[0] = max(first, chart->first);
		range.box.high[0] =
			min(first + (box->high[inner] - box->low[inner]) * chart->stride[inner],
			    chart->end);
		run_source(call, &range);
	} while (next_point(at, box, inner));
}

void run_charted(const struct stage *stage, const struct stencil_tile *tile, stencil_word *state,
		 char *scratch)
{
	const struct chart *chart = stage->chart;
	struct call call = { stage, state, scratch };
	struct stencil_tile own = *tile;

	if (chart->stride[0]) {
		run_folded(&call, tile);
		return;
	}
	for (int k = 0; k < chart->source->phase->rank; k++) {
		int64_t d = chart->axis[k];

		own.box.low[k] = -divide_down(chart->origin[k] - tile->box.low[d], chart->pitch[k]);
		own.box.high[k] =
			-divide_down(chart->origin[k] - tile->box.high[d], chart->pitch[k]);
	}
	run_source(&call, &own);
}
