/* The order within a tile: time skewing, with parallelogram blocks. Each stage runs on the block
   moved down by its lag, so it finds what the stages before it have just left in the cache.

       stage 2     1 1 2 2 2 2 3 3 3 3 4 4
       stage 1     1 1 1 2 2 2 2 3 3 3 3 4
       stage 0     1 1 1 1 2 2 2 2 3 3 3 3  */
#include "schedule.h"

#include <string.h>

struct walk {
	const struct schedule *schedule;
	const struct stage *stages;
	const struct band *band;
	int rank;
	struct trapezoid shape;
	/* On these, SHAPE is the low half of the wedge that joins the ends. */
	int64_t end_axes;
	block_visitor *visit;
	void *context;
	int64_t slab;
};

static int64_t edge_of(const struct band *band, int d, int64_t part)
{
	int64_t low = band->interior.low[d], width = band->interior.high[d] - low;

	return low + width / band->tiling.parts[d] * part +
	       width % band->tiling.parts[d] * part / band->tiling.parts[d];
}

/* The shape with the high halves of the ends along AXES. */
static struct trapezoid at_high_ends(const struct walk *walk, struct trapezoid shape, int64_t axes)
{
	for (int d = 0; d < walk->rank; d++)
		if (has_axis(axes, d)) {
			shape.base.low[d] = walk->band->interior.high[d];
			shape.base.high[d] = STENCIL_FAR;
		}
	return shape;
}

static int64_t next_subset(int64_t subset, int64_t axes)
{
	return (subset - axes) & axes;
}

/* Leaves out the boxes of DONE from FIRST on. */
static void visit_rest(const struct boxes *done, int64_t first, int64_t number,
		       struct stencil_tile block, block_visitor *visit, void *context)
{
	while (first < done->count && !boxes_meet(&done->at[first], &block.box, done->rank))
		first++;
	if (first == done->count) {
		visit(context, number, &block);
		return;
	}
	for (int d = 0; d < done->rank; d++) {
		struct stencil_tile below = block, above = block;

		below.box.high[d] = block.box.low[d] =
			max(block.box.low[d], done->at[first].low[d]);
		above.box.low[d] = block.box.high[d] =
			min(block.box.high[d], done->at[first].high[d]);
		if (!is_empty(&below.box, done->rank))
			visit_rest(done, first + 1, number, below, visit, context);
		if (!is_empty(&above.box, done->rank))
			visit_rest(done, first + 1, number, above, visit, context);
	}
}

void walk_block(const struct stage *stages, int64_t number, const struct stencil_tile *block,
		block_visitor *visit, void *context)
{
	if (stages[number].done.count)
		visit_rest(&stages[number].done, 0, number, *block, visit, context);
	else
		visit(context, number, block);
}

/* Sets BOX to the points of stage NUMBER in SHAPE's block at ORIGIN, and returns whether it has
   any. Blocks take less than a microsecond, so no box is copied.  */
static bool find_block(struct stencil_box *box, const struct walk *walk, int64_t number,
		       const struct trapezoid *shape, const int64_t *origin)
{
	const struct shift *shift = &walk->schedule->shifts[number];
	const int64_t *block = walk->band->tiling.block;
	int64_t joined = walk->end_axes & walk->band->periodic_axes;

	for (int d = 0; d < walk->rank; d++) {
		slice_along(box, d, shape, &walk->stages[number], shift);
		if (!has_axis(joined, d) && block[d] != STENCIL_FAR) {
			box->low[d] = max(box->low[d], origin[d] - shift->lag[d]);
			box->high[d] = min(box->high[d], origin[d] + block[d] - shift->lag[d]);
		}
		if (box->low[d] >= box->high[d])
			return false;
	}
	return true;
}

/* The two ends of a periodic axis depend on each other, so each stage runs both, uncut. */
static void run_block(const struct walk *walk, const struct trapezoid *shape, const int64_t *origin)
{
	const struct band *band = walk->band;
	int64_t joined = walk->end_axes & band->periodic_axes;
	struct stencil_tile block = { .streams = band->tiling.streams };

	for (int64_t i = band->first; i < band->end; i++) {
		/* The kernels have pushed these out of the first-level cache. */
		__builtin_prefetch(&walk->schedule->shifts[i + 1]);
		__builtin_prefetch(&walk->stages[i + 1].box);
		block.cold = walk->schedule->placements[i].cold;
		block.creeps = walk->schedule->placements[i].creeps;
		if (find_block(&block.box, walk, i, shape, origin))
			walk_block(walk->stages, i, &block, walk->visit, walk->context);
		for (int64_t ends = 0; (ends = next_subset(ends, joined));) {
			struct trapezoid end = at_high_ends(walk, *shape, ends);

			if (find_block(&block.box, walk, i, &end, origin))
				walk_block(walk->stages, i, &block, walk->visit, walk->context);
		}
	}
}

/* Where the blocks of SHAPE have their origins. It is empty along an axis if the shape is. */
static struct stencil_box origins_of(const struct walk *walk, const struct trapezoid *shape)
{
	int64_t joined = walk->end_axes & walk->band->periodic_axes;
	struct stencil_box origins;

	for (int d = 0; d < RANK; d++) {
		origins.low[d] = STENCIL_FAR;
		origins.high[d] = -STENCIL_FAR;
	}
	for (int64_t i = walk->band->first; i < walk->band->end; i++) {
		const struct shift *shift = &walk->schedule->shifts[i];
		struct stencil_box box = slice_of(shape, &walk->stages[i], shift);

		for (int d = 0; d < walk->rank; d++)
			if (has_axis(joined, d)) {
				origins.low[d] = 0;
				origins.high[d] = 1;
			} else if (box.low[d] < box.high[d]) {
				origins.low[d] = min(origins.low[d], box.low[d] + shift->lag[d]);
				origins.high[d] = max(origins.high[d], box.high[d] + shift->lag[d]);
			}
	}
	return origins;
}

static void run_blocks(const struct walk *walk, const struct trapezoid *shape)
{
	struct stencil_box origins = origins_of(walk, shape);
	int64_t origin[RANK], slab = walk->band->tiling.slab;

	if (slab) {
		origins.low[0] = walk->band->interior.low[0] + walk->slab * slab;
		origins.high[0] = origins.low[0] + slab;
	}
	memcpy(origin, origins.low, sizeof origin);
	for (int d = is_empty(&origins, walk->rank) ? walk->rank : 0; d < walk->rank;) {
		run_block(walk, shape, origin);
		for (d = 0; d < walk->rank &&
			    (origin[d] += walk->band->tiling.block[d]) >= origins.high[d];
		     d++)
			origin[d] = origins.low[d];
	}
}

void walk_tile(const struct schedule *schedule, const struct stage *stages, const struct tile *tile,
	       block_visitor *visit, void *context)
{
	const struct band *band = &schedule->bands[tile->band];
	struct walk walk = { schedule,	     stages, band,  rank_of(&stages[band->first]),
			     all_of_space(), 0,	     visit, context,
			     tile->slab };
	struct stencil_box *base = &walk.shape.base;

	if (tile->plays)
		return;
	walk.shape.wedge_axes = tile->wedge_axes;
	for (int d = 0; d < walk.rank; d++) {
		if (!has_axis(band->tiling.split_axes, d))
			continue;

		int64_t part = part_of(band, tile->owner, d);
		bool is_wedge = has_axis(tile->wedge_axes, d);

		base->high[d] = edge_of(band, d, part + !is_wedge);
		if (is_wedge && !part)
			walk.end_axes |= INT64_C(1) << d;
		else
			base->low[d] = edge_of(band, d, part);
	}

	int64_t ends = 0;

	do {
		struct trapezoid shape = at_high_ends(&walk, walk.shape, ends);

		run_blocks(&walk, &shape);
	} while ((ends = next_subset(ends, walk.end_axes & ~band->periodic_axes)));
}
