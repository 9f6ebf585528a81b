#include "tuning.h"

const struct tuning default_tuning = {
	.thread_work = 12000,
	.tile_work = 100000,
	.queued_work = 5000,
	.checked_work = 300,
	.light_batches = 32,
	.play_work = 2,
	.spill_percent = 100,
	.block_percent = 100,
	.depth_percent = 100,
	.prefetches = true,
	.streams = true,
	.periodic_cells = 32,
	.periodic_row_bytes = 40000,
	.interior_percent = 50,
	.wrap_percent = 12,
	.profit_window = 1024,
	.race_nanoseconds = 250000000,
	.untimed_calls = 24,
	.cone_percent = 25,
	.listed_cost = 1000,
	.probe_row = 64,
};

const struct tuning eager_tuning = {
	.block_percent = 100,
	.depth_percent = 100,
	.prefetches = true,
	.streams = true,
	.periodic_cells = 1,
	.periodic_row_bytes = 1,
	.wrap_percent = 100,
	.cone_percent = 25,
	.cone_allowance = 80000000,
	.probe_row = 3,
};
