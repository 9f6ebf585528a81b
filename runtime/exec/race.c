#include "race.h"

#include <errno.h>
#include <fenv.h>
#include <string.h>

enum change {
	HALF_THREADS,
	ONE_THREAD,
	/* The rest wait for the tuning's time. By then, what held up the threads may have passed.
	 */
	ALL_THREADS,
	LARGER_BLOCKS,
	SMALLER_BLOCKS,
	DEEPER,
	SHALLOWER,
	STREAMS,
	PREFETCHES,
	CHANGES
};

enum {
	/* The first run also pays for page faults. */
	LEAST_RUNS = 3,
	/* Runs of fewer operations share a lap of so many nanoseconds, and try only other threads.
	 */
	LEAST_WORK = 1000000,
	LEAST_LAP = 100000,
	/* Tiles of more nanoseconds surely repay their threads. */
	SHORT_TILE = 50000,
	/* Fewer threads are tried once the runs so far have taken this many times their lap. */
	REPAYMENTS = 16,
	/* Two laps each, in turns. All the challenger's must beat all the champion's by this much.
	 */
	LAPS = 4,
	WINNING_PERCENT = 96,
	/* Fewer threads may leave the next schedule's data in the wrong caches. */
	WINNING_PERCENT_OF_FEWER = 90,
	LEAST_PERCENT = 12,
	MOST_PERCENT = 800,
};

/* The planner's arithmetic and allocations are not the program's. */
static bool plan_quietly(struct contender *contender, struct batch batch, struct planner planner)
{
	int error = errno;
	fenv_t environment;

	planner.tuning = &contender->tuning;
	planner.threads = contender->threads;
	fegetenv(&environment);
	fesetenv(FE_DFL_ENV);

	bool is_planned = plan_schedule(&contender->schedule, batch, &planner);

	fesetenv(&environment);
	errno = error;
	return is_planned;
}

bool open_race(struct race *race, struct batch batch, const struct planner *planner)
{
	int64_t work = 0;

	*race = (struct race){ .champion = { *planner->tuning, .threads = planner->threads },
			       .is_over = !planner->tuning->race_nanoseconds };
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		/* The tiles decide the order of a reordered sum. */
		race->is_over |= reorders_sums(stage->nest);
		work = min(work + work_of(stage), LEAST_WORK);
	}
	race->has_short_runs = work < LEAST_WORK;
	if (!plan_quietly(&race->champion, batch, *planner))
		return false;
	race->is_over |= race->has_short_runs && race->champion.schedule.threads == 1;
	return true;
}

void free_race(struct race *race)
{
	free_schedule(&race->champion.schedule);
	free_schedule(&race->challenger.schedule);
}

static struct tuning changed(struct tuning tuning, enum change change)
{
	int64_t *percent = change < DEEPER ? &tuning.block_percent : &tuning.depth_percent;

	if (change == LARGER_BLOCKS || change == DEEPER)
		*percent = min(*percent * 2, MOST_PERCENT);
	else if (change == SMALLER_BLOCKS || change == SHALLOWER)
		*percent = max(*percent / 2, LEAST_PERCENT);
	tuning.streams &= change != STREAMS;
	tuning.prefetches &= change != PREFETCHES;
	return tuning;
}

/* For the change that is next. */
static int threads_of_challenger(const struct race *race, const struct planner *planner)
{
	const struct schedule *schedule = &race->champion.schedule;
	bool has_short_tiles = race->has_short_runs ||
			       race->best * schedule->threads / schedule->tile_count < SHORT_TILE;

	if (race->change == HALF_THREADS && (has_short_tiles || schedule->tape_bytes))
		return (int)max(schedule->threads / 2, 1);
	if (race->change == ONE_THREAD && has_short_tiles && schedule->threads > 3)
		return 1;
	return race->change == ALL_THREADS ? planner->threads : race->champion.threads;
}

static bool is_trial_due(const struct race *race, int threads, const struct planner *planner)
{
	int64_t wait = planner->tuning->race_nanoseconds;

	if (race->change < ALL_THREADS)
		wait = min(wait, REPAYMENTS * max(race->best, LEAST_LAP) *
					 race->champion.schedule.threads / threads);
	return race->total >= wait;
}

static bool differ(const struct schedule *a, const struct schedule *b)
{
	if (a->band_count != b->band_count || a->threads != b->threads)
		return true;
	for (int64_t i = 0; i < a->band_count; i++) {
		const struct tiling *one = &a->bands[i].tiling, *other = &b->bands[i].tiling;

		if (memcmp(one->block, other->block, sizeof one->block) != 0 ||
		    one->streams != other->streams || one->begins_cold != other->begins_cold)
			return true;
	}
	return false;
}

static void end_trial(struct race *race, bool goes_on)
{
	free_schedule(&race->challenger.schedule);
	race->laps = 0;
	race->change += !goes_on;
	race->is_over = race->change == (race->has_short_runs ? LARGER_BLOCKS : CHANGES);
}

static bool is_challengers_turn(const struct race *race)
{
	return race->challenger.schedule.tile_count && race->laps % 2 == 0;
}

const struct schedule *next_runner(struct race *race, struct batch batch,
				   const struct planner *planner)
{
	while (!race->is_over && !race->challenger.schedule.tile_count && race->best &&
	       !race->lap_runs && race->runs >= LEAST_RUNS) {
		int threads = threads_of_challenger(race, planner);

		if (race->change <= ALL_THREADS && threads == race->champion.threads) {
			end_trial(race, false);
			continue;
		}
		if (!is_trial_due(race, threads, planner))
			break;
		race->challenger.tuning = changed(race->champion.tuning, (enum change)race->change);
		race->challenger.threads = threads;
		race->worst = 0;
		if (!plan_quietly(&race->challenger, batch, *planner) ||
		    !differ(&race->challenger.schedule, &race->champion.schedule))
			end_trial(race, false);
	}
	return is_challengers_turn(race) ? &race->challenger.schedule : &race->champion.schedule;
}

/* The time of a run in the lap that this one ends; or zero if it ends none. The first of short runs
   fetches its data from where another schedule has left them.  */
static int64_t end_run(struct race *race, int64_t nanoseconds)
{
	race->runs++;
	race->total += nanoseconds;
	if (!race->has_short_runs)
		return max(nanoseconds, 1);
	if (!race->lap_runs++)
		return 0;
	race->lap_nanoseconds += nanoseconds;
	if (race->lap_nanoseconds < LEAST_LAP)
		return 0;
	nanoseconds = divide_up(race->lap_nanoseconds, race->lap_runs - 1);
	race->lap_runs = race->lap_nanoseconds = 0;
	return nanoseconds;
}

bool note_time(struct race *race, int64_t nanoseconds)
{
	nanoseconds = end_run(race, nanoseconds);
	if (!nanoseconds)
		return false;
	if (!race->challenger.schedule.tile_count) {
		race->best = nanoseconds;
		return false;
	}
	if (is_challengers_turn(race))
		race->worst = max(race->worst, nanoseconds);
	else
		race->best = min(race->best, nanoseconds);

	bool leads = race->worst * 100 < race->best * (race->change < ALL_THREADS
							       ? WINNING_PERCENT_OF_FEWER
							       : WINNING_PERCENT);

	if (leads && ++race->laps < LAPS)
		return false;
	if (leads) {
		struct contender winner = race->challenger;

		race->challenger = race->champion;
		race->champion = winner;
		race->best = race->worst;
	}
	end_trial(race, leads);
	return leads;
}
