/* Plays contests between kernels and loops of known speeds, on a clock of its own. */
#include "queue/contest.h"

#include <stdio.h>

enum { NESTS = 3, QUEUED_STEPS = 20 };

struct program {
	const char *name;
	int steps, threads;
	bool has_vectors;
	/* Of a step: its operations; and its time by contestant, before and after the step TURN. */
	int64_t work, before[2], after[2];
	int64_t turn;
	/* More time in the kernels' first step; and a nest that runs only in that step. */
	int64_t cold, faults;
	/* The time that the whole may take, in percent of the best that is possible. */
	int64_t percent;
	/* The steps before this one are on a grid an eighth the size, where the kernels lose. */
	int64_t coarse_steps;
	/* How often its queue runs, in steps; or zero for the usual. */
	int64_t queued_steps;
};

static const struct program programs[] = {
	{ "fast kernels", 60, 2, true, 1e8, { 5e6, 25e6 }, .percent = 100 },
	{ "very fast kernels", 5000, 8, true, 1e8, { 1e6, 90e6 }, .percent = 103 },
	{ "slow scalar kernels", 10, 2, false, 1e8, { 12e6, 10e6 }, .percent = 105 },
	{ "much slower kernels", 5000, 2, true, 1e7, { 20e6, 2e6 }, .percent = 106 },
	{ "slightly slower vectors", 5000, 2, true, 1e8, { 12e6, 10e6 }, .percent = 102 },
	{ "cold kernels", 200, 2, false, 1e8, { 6e6, 10e6 }, .cold = 8e6, .percent = 106 },
	{ "interrupted vectors", 2000, 1, true, 1e6, { 1e5, 2e5 }, .cold = 2e7, .percent = 116 },
	{ "threads that start slowly",
	  500,
	  2,
	  true,
	  5e6,
	  { 1e5, 2e5 },
	  .cold = 12e5,
	  .percent = 110 },
	{ "first touches",
	  160,
	  1,
	  true,
	  1e8,
	  { 9e6, 20e6 },
	  .cold = 1e9,
	  .faults = 1e5,
	  .percent = 175 },
	{ "a coarse start", 100, 1, false, 1e8, { 5e6, 10e6 }, .percent = 106, .coarse_steps = 6 },
	{ "vectors with no edge",
	  40,
	  1,
	  true,
	  3e7,
	  { 9e5, 75e4 },
	  .cold = 9e5,
	  .percent = 107,
	  .queued_steps = 1 },
	{ "better vectors", 40, 1, true, 3e7, { 4e5, 8e5 }, .percent = 106, .queued_steps = 1 },
	{ "short steps", 100000, 1, false, 1e4, { 4000, 2000 }, .percent = 104 },
	{ "a machine that clears",
	  3000,
	  2,
	  false,
	  1e8,
	  { 15e6, 10e6 },
	  { 5e6, 10e6 },
	  100,
	  .percent = 110 },
};

static void run_queue(struct contest *contest, int64_t *queued)
{
	if (is_lap_of(contest, KERNELS))
		contest->lap.nanoseconds += *queued;
	*queued = 0;
	if (contest->next == KERNELS)
		settle_lap(contest);
}

static int64_t play(const struct program *program, int64_t *best)
{
	static const char nests[NESTS + 1];
	struct contest contest = { 0 };
	int64_t total = 0, queued = 0;
	int64_t queued_steps = program->queued_steps ? program->queued_steps : QUEUED_STEPS;

	for (int step = 0; step < program->steps; step++) {
		const int64_t *times =
			program->turn && step >= program->turn ? program->after : program->before;
		int64_t work = program->work,
			coarse[] = { program->before[LOOPS] / 2, program->before[LOOPS] / 8 };

		if (step < program->coarse_steps) {
			times = coarse;
			work /= 8;
		}
		*best += min(times[KERNELS], times[LOOPS]);
		for (int i = step || !program->cold; i <= NESTS; i++) {
			struct entrant entrant = { &nests[i],
						   work / NESTS,
						   program->has_vectors,
						   { program->threads, 1 },
						   false };

			if (queued && wants_early_time(&contest, &entrant))
				run_queue(&contest, &queued);

			enum contestant runner = choose_contestant(&contest, &entrant, !queued);
			int64_t time = i ? times[runner] / NESTS : program->cold;

			if (queued && (runner == LOOPS || (i == 1 && step % queued_steps == 0)))
				run_queue(&contest, &queued);
			count_entrant(&contest, &entrant);
			contest.lap.page_faults += i ? 0 : program->faults;
			total += time;
			queued += runner == KERNELS ? time : 0;
			if (runner == LOOPS && is_lap_of(&contest, LOOPS)) {
				contest.lap.nanoseconds += time;
				settle_lap(&contest);
			}
		}
	}
	return total;
}

int main(void)
{
	int failures = 0;

	for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
		int64_t best = 0, percent = 100 * play(&programs[i], &best);

		percent /= max(best, 1);
		printf("%s: %d%%\n", programs[i].name, (int)percent);
		failures += percent > programs[i].percent;
	}
	return failures;
}
