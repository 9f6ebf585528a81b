/* The numbers behind the runtime's choices. None of them can change a result, but for the order of
   a sum that the user lets us reorder. Work is counted in scalar operations.  */
#ifndef STENCIL_TUNING_H
#define STENCIL_TUNING_H

#include "base.h"

struct tuning {
	/* The least work that repays waking a thread; and the same for a time tile of light stages,
	   whose wedges move from core to core.  */
	int64_t thread_work, tile_work;
	/* A nest with less work than this runs at once, unless it depends on queued work. */
	int64_t queued_work;
	/* One with less than this runs as written, if nothing is queued. */
	int64_t checked_work;
	/* After a batch with neither threads nor tiles, so many batches' nests run at once. */
	int64_t light_batches;
	/* What it costs to play one place of a tape. */
	int64_t play_work;
	/* Fields are cut into blocks when they fill this percentage of the second-level caches. */
	int64_t spill_percent;
	/* Of what the cost model gives: a block's size, and a time tile's depth. */
	int64_t block_percent, depth_percent;
	/* Whether a block's first step prefetches, and a lone sweep's stores bypass the caches. */
	bool prefetches, streams;

	/* A periodic axis is cut if it has this many cells, or as a row that many bytes; and if the
	   interior is this percentage of it. Its wedge then takes at most the last percentage.  */
	int64_t periodic_cells, periodic_row_bytes, interior_percent, wrap_percent;
	/* Submissions between decisions on whether a region is too small; or zero for never. */
	int64_t profit_window;
	/* How long a schedule runs before it is timed against others. */
	int64_t race_nanoseconds;
	/* The calls of a kernel on short rows before it is timed against the nest's others; or zero
	   for never.  */
	int64_t untimed_calls;
	/* Cones may cost this percentage of the queued work, and so much more. */
	int64_t cone_percent, cone_allowance;
	/* What the host takes to visit a listed cell. */
	int64_t listed_cost;
	/* The cells along a row of the smallest probe. */
	int64_t probe_row;
};

/* The eager one uses every method on the smallest grid, as STENCIL_TARGET asks. */
extern const struct tuning default_tuning, eager_tuning;

#endif
