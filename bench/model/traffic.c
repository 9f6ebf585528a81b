#include "traffic.h"
#include "base/boxes.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_CELLS = 32 };

struct piece {
	/* Its thread's clock when it was loaded, or zero. */
	int64_t loaded;
	int32_t thread;
	bool is_dirty;
};

struct caches {
	int rank;
	/* In pieces along the last axis. */
	struct stencil_box grid;
	struct piece *pieces;
	/* By thread: the bytes that it has loaded. */
	int64_t *clocks, capacity;
	struct traffic traffic;
};

static struct stencil_box in_pieces(struct stencil_box box, int rank)
{
	box.low[rank - 1] /= PIECE_CELLS;
	box.high[rank - 1] = divide_up(box.high[rank - 1], PIECE_CELLS);
	return box;
}

/* Fields of lower rank are small, and are left out. */
static bool counts(const struct caches *caches, const struct stage *stage, int64_t field)
{
	return rank_of(stage) == caches->rank && stage->uses[field].buffer >= 0 &&
	       stage->uses[field].cell_bytes;
}

struct caches *open_caches(struct batch batch, int threads, int64_t bytes)
{
	struct caches *caches = allocate(1, sizeof *caches);

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		caches->rank = (int)max(caches->rank, rank_of(stage));
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		for (int64_t i = 0; i < stage->nest->field_count; i++) {
			if (!counts(caches, stage, i))
				continue;
			caches->grid = hull_of(&caches->grid, &stage->box, caches->rank);
			caches->traffic.untiled +=
				(double)(volume_of(&stage->box, caches->rank) *
					 stage->uses[i].cell_bytes *
					 (stage->nest->fields[i].flags & STENCIL_WRITTEN ? 2 : 1));
		}
	caches->grid = in_pieces(caches->grid, caches->rank);
	caches->pieces = allocate(count_buffers(batch) * volume_of(&caches->grid, caches->rank),
				  sizeof *caches->pieces);
	caches->clocks = allocate(threads, sizeof *caches->clocks);
	caches->capacity = bytes;
	return caches;
}

static struct piece *piece_at(const struct caches *caches, int64_t buffer, const int64_t *at)
{
	for (int d = 0; d < caches->rank; d++)
		buffer = buffer * (caches->grid.high[d] - caches->grid.low[d]) + at[d] -
			 caches->grid.low[d];
	return &caches->pieces[buffer];
}

/* A piece that is written goes back to memory once for each load. */
static void touch_piece(struct caches *caches, int thread, struct piece *piece, int64_t bytes,
			bool writes)
{
	if (!piece->loaded || piece->thread != thread ||
	    caches->clocks[thread] - piece->loaded >= caches->capacity) {
		*piece = (struct piece){ caches->clocks[thread] += bytes, thread, false };
		caches->traffic.moved += (double)bytes;
	}
	if (writes && !piece->is_dirty)
		caches->traffic.moved += (double)bytes;
	piece->is_dirty |= writes;
}

void touch_block(struct caches *caches, int thread, const struct stage *block)
{
	for (int64_t i = 0; i < block->nest->field_count; i++) {
		const struct stencil_field *field = &block->nest->fields[i];
		struct stencil_box box = block->box;
		int64_t at[RANK];

		if (!counts(caches, block, i))
			continue;
		for (int d = 0; d < caches->rank && field->flags & STENCIL_READ; d++)
			if (has_axis(field->footprint.bounded_axes, d)) {
				box.low[d] += field->footprint.reads[d].low;
				box.high[d] += field->footprint.reads[d].high;
			}
		box = in_pieces(box, caches->rank);
		box = overlap_of(&box, &caches->grid);
		memcpy(at, box.low, sizeof at);
		for (bool more = !is_empty(&box, caches->rank); more;
		     more = next_point(at, &box, caches->rank))
			touch_piece(caches, thread, piece_at(caches, block->uses[i].buffer, at),
				    (int64_t)PIECE_CELLS * block->uses[i].cell_bytes,
				    field->flags & STENCIL_WRITTEN);
	}
}

void close_caches(struct caches *caches, struct traffic *traffic)
{
	traffic->moved += caches->traffic.moved;
	traffic->untiled += caches->traffic.untiled;
	free(caches->pieces);
	free(caches->clocks);
	free(caches);
}
