/* What the planner and the tuner choose for a star stencil on a cube or a square. The clock is made
 * up. */
#include "exec/race.h"

enum { STEPS = 60, MEGABYTE = 1 << 20, RUNS = 200, SHORT_RUNS = 200000 };

struct cube {
	struct stencil_phase phase;
	struct stencil_field fields[2];
	struct stencil_result sum;
	struct stencil_nest nest;
	struct use uses[2][2];
	struct stage stages[STEPS];
};

static const struct machine machine = {
	{ 48 << 10, 1 }, { MEGABYTE, 1 }, { 32 * (int64_t)MEGABYTE, 8 }, 64, 2
};

static void require(bool holds, const char *what)
{
	if (!holds)
		quit("%s", what);
}

static struct batch fill(struct cube *cube, int side, int radius)
{
	*cube = (struct cube){ .phase.rank = 3,
			       .uses = { { { 0, 8 }, { 1, 8 } }, { { 1, 8 }, { 0, 8 } } } };
	cube->nest = (struct stencil_nest){ .phase = &cube->phase,
					    .parallel_axes = 7,
					    .cost = 15,
					    .lane_bytes = 8,
					    .field_count = 2,
					    .fields = cube->fields,
					    .results = &cube->sum };
	for (int i = 0; i < 2; i++)
		cube->fields[i] =
			(struct stencil_field){ .flags = i ? STENCIL_WRITTEN : STENCIL_READ,
						.rank = 3,
						.footprint.bounded_axes = 7 };
	for (int d = 0; d < 3; d++)
		cube->fields[0].footprint.reads[d] = (struct stencil_offsets){ -radius, radius };
	for (int t = 0; t < STEPS; t++)
		cube->stages[t] = (struct stage){ .nest = &cube->nest,
						  .uses = cube->uses[t % 2],
						  .box.high = { side, side, side },
						  .step = t };
	return (struct batch){ cube->stages, cube->stages + STEPS };
}

static int64_t steps_on_64_threads(int side, int radius)
{
	static struct cube cube;
	struct schedule schedule;

	require(plan_schedule(&schedule, fill(&cube, side, radius),
			      &(struct planner){ &machine, &default_tuning, 64 }),
		"there is no plan");
	require(schedule.threads == 64, "some threads are idle");

	int64_t steps = schedule.tile_steps;

	free_schedule(&schedule);
	return steps;
}

/* The size of BATCH's blocks along its second axis. */
static int64_t block_width(struct batch batch, int64_t second_level, int threads)
{
	struct machine own = machine;
	struct schedule schedule;

	own.l2.bytes = second_level;
	require(plan_schedule(&schedule, batch,
			      &(struct planner){ &own, &default_tuning, threads }),
		"there is no plan");

	int64_t width = schedule.bands[0].tiling.block[1];

	free_schedule(&schedule);
	return width;
}

static int64_t rows_in_cube(int64_t second_level, int threads)
{
	static struct cube cube;

	return block_width(fill(&cube, 1000, 1), second_level, threads);
}

static struct batch fill_square(struct cube *cube, int bytes)
{
	struct batch batch = fill(cube, 6000, 1);

	cube->phase.rank = 2;
	cube->nest.parallel_axes = 3;
	for (int i = 0; i < 2; i++) {
		cube->fields[i].rank = 2;
		cube->fields[i].footprint.bounded_axes = 3;
		cube->uses[i][0].cell_bytes = cube->uses[i][1].cell_bytes = bytes;
	}
	return batch;
}

/* The cells in a block's row, on a large square whose two arrays have BYTES in each cell. */
static int64_t row_on_square(int64_t bytes, int64_t second_level)
{
	static struct cube cube;

	return block_width(fill_square(&cube, bytes), second_level, 1);
}

/* How many stages prefetch, in a band whose steps have two nests over the same arrays. */
static int cold_stages(void)
{
	static struct cube cube;
	struct batch batch = fill(&cube, 330, 1);
	struct stencil_nest second = cube.nest;
	struct schedule schedule;
	int count = 0;

	for (int t = 0; t < STEPS; t++) {
		cube.stages[t].nest = t % 2 ? &second : &cube.nest;
		cube.stages[t].step = t / 2;
	}
	require(plan_schedule(&schedule, batch, &(struct planner){ &machine, &default_tuning, 1 }),
		"there is no plan");
	for (int64_t i = 0; i < schedule.bands[0].end; i++)
		count += schedule.placements[i].cold;
	free_schedule(&schedule);
	return count;
}

/* The tuning that wins, when smaller blocks save GAIN percent each, down to a quarter. */
static struct tuning winner(struct batch batch, int64_t gain)
{
	struct planner planner = { &machine, &default_tuning, 2 };
	struct race race;

	require(open_race(&race, batch, &planner), "there is no plan");
	for (int run = 0; run < RUNS && !race.is_over; run++) {
		bool is_champion = next_runner(&race, batch, &planner) == &race.champion.schedule;
		int64_t percent = (is_champion ? race.champion : race.challenger)
					  .tuning.block_percent,
			halvings = percent == 25 ? 2 : percent == 50;

		if (!race.is_over)
			note_time(&race, (100 - gain * halvings + run % 3) * 1000000);
	}
	require(race.is_over, "the race does not end");
	free_race(&race);
	return race.champion.tuning;
}

/* The threads that a small step ends with, if starting any costs START nanoseconds. Until the run
   numbered CALM, that is a hundred times as much.  */
static int threads_for_small_step(int64_t start, int calm)
{
	static struct cube cube;
	struct batch batch = { fill(&cube, 48, 1).first, cube.stages + 1 };
	struct planner planner = { &machine, &default_tuning, 16 };
	struct race race;

	require(open_race(&race, batch, &planner), "there is no plan");
	for (int run = 0; run < SHORT_RUNS && !race.is_over; run++) {
		int threads = next_runner(&race, batch, &planner)->threads;

		if (!race.is_over)
			note_time(&race,
				  32000 / threads + (threads > 1) * start * (run < calm ? 100 : 1));
	}
	require(race.is_over, "the race does not end");

	int threads = race.champion.schedule.threads;

	free_race(&race);
	return threads;
}

/* How far beyond its block the second nest of one step prefetches, if it costs so many TIMES the
 * first. */
static int64_t beyond_block(int times)
{
	static struct cube cube;
	static struct stencil_nest second;
	struct batch batch = fill_square(&cube, 36);
	struct schedule schedule;

	second = cube.nest;
	second.cost *= times;
	cube.stages[1].nest = &second;
	cube.stages[1].step = 0;
	batch.end = batch.first + 2;
	require(plan_schedule(&schedule, batch, &(struct planner){ &machine, &default_tuning, 1 }),
		"there is no plan");

	int64_t rows = schedule.placements[1].cold - schedule.bands[0].tiling.block[0];

	free_schedule(&schedule);
	return rows;
}

int main(void)
{
	static struct cube cube;
	struct batch batch = fill(&cube, 330, 1);

	require(steps_on_64_threads(328, 1) >= 12, "many threads get shallow tiles");
	require(steps_on_64_threads(392, 4) >= 4, "many threads get no tiles of a wide stencil");
	require(row_on_square(8, MEGABYTE) < 1024, "rows leave a second level that holds them");
	require(cold_stages() == 1, "a nest prefetches what another has just swept");
	require(beyond_block(10) > 0, "memory idles while a heavy nest runs");
	require(beyond_block(1) < 0, "a light nest prefetches for another");
	require(row_on_square(8, MEGABYTE / 2) > 2048, "a small second level gets short rows");
	require(row_on_square(100, MEGABYTE / 2) > 1024, "many arrays get short rows");
	require(rows_in_cube(MEGABYTE, 1) <= 10, "blocks leave a large second level");
	require(rows_in_cube(MEGABYTE / 2, 1) > 16, "a small second level gets low blocks");
	require(rows_in_cube(MEGABYTE / 2, 64) <= 10, "many threads overfill the last level");
	require(winner(batch, 20).block_percent == 25, "the tuner misses a faster schedule");
	require(winner(batch, 0).block_percent == 100, "the tuner follows noise");
	require(threads_for_small_step(2000, 0) == 16, "the tuner gives up threads that gain");
	require(threads_for_small_step(50000, 0) == 1, "the tuner keeps threads that lose");
	require(threads_for_small_step(2000, 1000) == 16,
		"a slow start costs the threads for good");
	cube.sum.approximate = cube.nest.result_count = 1;
	require(winner(batch, 20).block_percent == 100, "the clock decides the order of a sum");
	return 0;
}
