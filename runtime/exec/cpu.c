#include "cpu.h"
#include "base/settings.h"
#include "race.h"

#include <stdlib.h>
#include <string.h>

enum { SMALL_PAGE = 4096 };

void open_cpu(struct cpu *cpu, const struct stencil_region *region)
{
	cpu->crew = crew_for(region);
	cpu->record = region->record;
	blame(cpu, "host code", NULL);
	cpu->scratch_bytes = 0;
	cpu->has_used_threads = false;
	cpu->signals.team_size =
		cpu->crew.uses_libgomp || (region->team == STENCIL_INNER_TEAM && !settings.forked)
			? cpu->crew.threads
			: 1;
}

void free_cpu(struct cpu *cpu)
{
	forget_schedules(cpu);
	free(cpu->scratch);
	free(cpu->ledger);
	free(cpu->tapes);
	free(cpu->signature);
}

bool reserve_scratch(struct cpu *cpu, int64_t bytes)
{
	if (bytes <= cpu->scratch_bytes)
		return true;
	/* A page each, or one thread's prefetcher would take the lines that the next is writing. */
	bytes = round_up(min(bytes, STENCIL_FAR), SMALL_PAGE);

	int64_t total = capped_product(bytes, cpu->crew.threads);

	if (total > cpu->scratch_capacity) {
		char *memory = aligned_alloc(SMALL_PAGE, (size_t)total);

		if (!memory)
			return false;
		free(cpu->scratch);
		cpu->scratch = memory;
		cpu->scratch_capacity = total;
	}
	cpu->scratch_bytes = bytes;
	return true;
}

struct planner planner_for(const struct cpu *cpu)
{
	return (struct planner){ &settings.machine, &settings.tuning, size_of_crew(&cpu->crew) };
}

struct turn {
	const struct cpu *cpu;
	const struct stage *stage;
	stencil_word *state;
	void *scratch;
};

static void run_part(void *context, int64_t number, const struct stencil_tile *block)
{
	const struct turn *turn = context;

	call_kernel(turn->cpu, &turn->stage[number], block, turn->state, turn->scratch);
}

static void run_in_turn(const struct cpu *cpu, struct batch batch)
{
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		size_t bytes = (size_t)stage->nest->state_words * sizeof(stencil_word);
		stencil_word state[stage->nest->state_words + 1];

		if (bytes)
			memcpy(state, stage->args, bytes);
		walk_block(stage, 0, &(struct stencil_tile){ .box = stage->box }, run_part,
			   &(struct turn){ cpu, stage, state, scratch_of(cpu, 0) });
		if (bytes)
			memcpy(stage->args, state, bytes);
	}
}

/* Returns the threads that ran, or zero. */
static int run_planned(struct cpu *cpu, struct batch batch, const struct planner *planner)
{
	hold_signals(&cpu->signals);

	struct race *race = find_schedule(cpu, batch, planner);

	if (!race)
		return 0;

	const struct schedule *schedule = next_runner(race, batch, planner);
	int64_t started = race->is_over ? 0 : now();
	int threads = execute_schedule(cpu, schedule, batch.first);

	if (threads && settings.report) {
		raise_to(&cpu->record->tile_steps, schedule->tile_steps);
		cpu->record->periodic_tiles += schedule->periodic_bands;
	}
	if (threads && !race->is_over && note_time(race, now() - started))
		cpu->record->retuned++;
	return threads;
}

static void count_run(const struct cpu *cpu, int threads)
{
	if (!settings.report)
		return;
	raise_to(&cpu->record->threads, threads);
	raise_to(&cpu->record->tile_steps, 1);
}

void run_batch(struct cpu *cpu, struct batch batch)
{
	if (batch.first == batch.end)
		return;

	struct planner planner = planner_for(cpu);
	int threads = is_trivial(batch, &planner) ? 0 : run_planned(cpu, batch, &planner);

	if (!threads)
		run_in_turn(cpu, batch);
	if (settings.profiles)
		count_endings(cpu, batch);
	cpu->has_used_threads |= threads > 1;
	count_run(cpu, max(threads, 1));
}

void run_at_once(struct cpu *cpu, const struct stage *stage)
{
	if (!is_empty(&stage->box, rank_of(stage)))
		run_in_turn(cpu, (struct batch){ stage, stage + 1 });
	count_run(cpu, 1);
	if (settings.report)
		cpu->record->unqueued++;
}

void run_once(struct cpu *cpu, const struct stage *stage)
{
	struct batch batch = { stage, stage + 1 };
	struct planner planner = planner_for(cpu);
	struct race race;
	int threads = 0;

	if (!is_trivial(batch, &planner) && open_race(&race, batch, &planner)) {
		threads = execute_schedule(cpu, &race.champion.schedule, stage);
		free_race(&race);
	}
	if (!threads)
		run_in_turn(cpu, batch);
}
