/* A model, not a measurement. Linked into a program with the runtime's own objects, it gives the
   planner a large machine, and replays each schedule on that machine in place of running it. So the
   program's results are wrong.

   A tile takes as long as the operations of its blocks. Each thread runs its own tiles in order,
   each when its predecessors have ended, and takes none from others.  */
#include "base/settings.h"
#include "exec/cpu.h"
#include "traffic.h"

#include <stdlib.h>

/* In the time of one scalar operation: to see another thread's progress; and to start a crew. */
enum { SIGNAL_WORK = 3000, START_WORK = 30000 };

static struct {
	/* Of the stages uncut, of all tiles, of the busiest thread, and of the longest chain. */
	double uncut, tiles, busiest, critical_path;
	double elapsed;
	struct traffic traffic;
	int64_t tile_steps;
	int threads;
} totals;

struct replay {
	const struct stage *stages;
	struct caches *caches;
	int thread;
	double work;
};

/* When a tile ends: on its thread, and with a thread for each tile. */
struct ending {
	double own, earliest;
};

/* A server of 16 cores to a NUMA node and 8 to a last-level cache. */
struct machine model_machine(void) __asm__("__wrap_read_machine");
struct machine model_machine(void)
{
	int cores = default_crew().threads;

	return (struct machine){
		{ 32 << 10, 1 }, { 1 << 20, 1 }, { 32 << 20, 8 }, cores, (int)divide_up(cores, 16)
	};
}

static double later(double a, double b)
{
	return a > b ? a : b;
}

static void replay_block(void *context, int64_t number, const struct stencil_tile *block)
{
	struct replay *replay = context;
	struct stage part = replay->stages[number];

	part.box = block->box;
	replay->work += (double)work_of(&part);
	touch_block(replay->caches, replay->thread, &part);
}

static struct ending start_of(const struct schedule *schedule, const struct tile *tile,
			      const struct ending *endings, double free)
{
	struct ending start = { free, 0 };

	for (int32_t i = 0; i < tile->predecessor_count; i++) {
		int32_t earlier = schedule->predecessors[tile->first_predecessor + i];
		double delay = schedule->tiles[earlier].owner == tile->owner ? 0 : SIGNAL_WORK;

		start.own = later(start.own, endings[earlier].own + delay);
		start.earliest = later(start.earliest, endings[earlier].earliest);
	}
	return start;
}

int replay_schedule(struct cpu *cpu, const struct schedule *schedule,
		    const struct stage *stages) __asm__("__wrap_execute_schedule");
int replay_schedule(struct cpu *cpu, const struct schedule *schedule, const struct stage *stages)
{
	const struct machine *machine = &settings.machine;
	struct batch batch = { stages, stages + schedule->bands[schedule->band_count - 1].end };
	struct caches *caches =
		open_caches(batch, schedule->threads,
			    share_of(machine, machine->l2, schedule->threads) +
				    share_of(machine, machine->last, schedule->threads));
	struct ending *endings = allocate(schedule->tile_count, sizeof *endings), last = { 0 };
	struct {
		double free, busy;
	} *threads = allocate(schedule->threads, sizeof *threads);
	double busiest = 0;

	for (int64_t i = 0; i < schedule->tile_count; i++) {
		const struct tile *tile = &schedule->tiles[i];
		struct replay replay = { stages, caches, tile->owner, 0 };
		struct ending start = start_of(schedule, tile, endings, threads[tile->owner].free);

		walk_tile(schedule, stages, tile, replay_block, &replay);
		if (tile->plays)
			replay.work = (double)tape_capacity(&schedule->bands[tile->band], stages);
		endings[i] =
			(struct ending){ start.own + replay.work, start.earliest + replay.work };
		threads[tile->owner].free = endings[i].own;
		busiest = later(busiest, threads[tile->owner].busy += replay.work);
		last = (struct ending){ later(last.own, endings[i].own),
					later(last.earliest, endings[i].earliest) };
		totals.tiles += replay.work;
	}
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		totals.uncut += (double)work_of(stage);
	totals.busiest += busiest;
	totals.critical_path += last.earliest;
	totals.elapsed += last.own + START_WORK;
	totals.tile_steps = max(totals.tile_steps, schedule->tile_steps);
	totals.threads = cpu->crew.threads;
	close_caches(caches, &totals.traffic);
	free(endings);
	free(threads);
	/* The time of a replay says nothing of the schedule. */
	settings.tuning.race_nanoseconds = INT64_MAX;
	return schedule->threads;
}

__attribute__((destructor)) static void print_totals(void)
{
	if (!totals.threads)
		return;

	double each = totals.tiles / totals.threads;

	fprintf(stderr,
		"model: tile_steps=%lld in_use=%f balance=%f critical_path=%f cuts=%f traffic=%f\n",
		(long long)totals.tile_steps, each / totals.elapsed, each / totals.busiest,
		totals.critical_path / totals.elapsed, totals.tiles / totals.uncut - 1,
		totals.traffic.moved / totals.traffic.untiled);
}
