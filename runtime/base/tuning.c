#include "tuning.h"

const struct tuning default_tuning = {
	.thread_work = 12000,
	.tile_work = 100000,
	.spill_percent = 100,
	.block_percent = 100,
	.depth_percent = 100,
	.prefetches = true,
	.streams = true,
	.periodic_cells = 32,
	.periodic_row = 2500,
	.interior_percent = 50,
	.wrap_percent = 12,
	.profit_window = 1024,
	.race_nanoseconds = 250000000,
	.radii_in_row = 768,
	.radii_in_column = 16,
	.speculated_caches = 4,
	.speculated_cost = 2,
	.speculated_block = { STENCIL_FAR, STENCIL_FAR },
};

const struct tuning eager_tuning = {
	.block_percent = 100,
	.depth_percent = 100,
	.prefetches = true,
	.streams = true,
	.periodic_cells = 1,
	.periodic_row = 1,
	.wrap_percent = 100,
	.radii_in_row = 4,
	.radii_in_column = 4,
	.speculated_cost = INT32_MAX,
	.speculated_block = { 11, 21 },
};
