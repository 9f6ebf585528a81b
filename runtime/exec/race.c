#include "race.h"

#include <errno.h>
#include <fenv.h>
#include <string.h>

enum change { LARGER_BLOCKS, SMALLER_BLOCKS, DEEPER, SHALLOWER, STREAMS, PREFETCHES, CHANGES };

enum {
	/* The first run also pays for page faults. */
	LEAST_RUNS = 3,
	/* A run shorter than this, in operations, cannot be timed well. */
	LEAST_WORK = 1000000,
	/* Two runs each, in turns. All the challenger's must beat all the champion's by this much.
	 */
	LAPS = 4,
	WINNING_PERCENT = 96,
	LEAST_PERCENT = 12,
	MOST_PERCENT = 800,
};

/* The planner's arithmetic and allocations are not the program's. */
static bool plan_quietly(struct contender *contender, struct batch batch, struct planner planner)
{
	int error = errno;
	fenv_t environment;

	planner.tuning = &contender->tuning;
	fegetenv(&environment);
	fesetenv(FE_DFL_ENV);

	bool is_planned = plan_schedule(&contender->schedule, batch, &planner);

	fesetenv(&environment);
	errno = error;
	return is_planned;
}

/* The tiles decide the order of a reordered sum. */
static bool may_race(struct batch batch)
{
	int64_t work = 0;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		if (reorders_sums(stage->nest))
			return false;
		work = min(work + work_of(stage), LEAST_WORK);
	}
	return work == LEAST_WORK;
}

bool open_race(struct race *race, struct batch batch, const struct planner *planner)
{
	*race = (struct race){ .champion.tuning = *planner->tuning,
			       .is_over = !planner->tuning->race_nanoseconds || !may_race(batch) };
	return plan_quietly(&race->champion, batch, *planner);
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

static bool differ(const struct schedule *a, const struct schedule *b)
{
	if (a->band_count != b->band_count)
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
	race->is_over = race->change == CHANGES;
}

static bool is_challengers_turn(const struct race *race)
{
	return race->challenger.schedule.tile_count && race->laps % 2 == 0;
}

const struct schedule *next_runner(struct race *race, struct batch batch,
				   const struct planner *planner)
{
	while (!race->is_over && !race->challenger.schedule.tile_count &&
	       race->runs >= LEAST_RUNS && race->total >= planner->tuning->race_nanoseconds) {
		race->challenger.tuning = changed(race->champion.tuning, (enum change)race->change);
		race->worst = 0;
		if (!plan_quietly(&race->challenger, batch, *planner) ||
		    !differ(&race->challenger.schedule, &race->champion.schedule))
			end_trial(race, false);
	}
	return is_challengers_turn(race) ? &race->challenger.schedule : &race->champion.schedule;
}

bool note_time(struct race *race, int64_t nanoseconds)
{
	race->runs++;
	race->total += nanoseconds;
	if (!race->challenger.schedule.tile_count) {
		race->best = nanoseconds;
		return false;
	}
	if (is_challengers_turn(race))
		race->worst = max(race->worst, nanoseconds);
	else
		race->best = min(race->best, nanoseconds);

	bool leads = race->worst * 100 < race->best * WINNING_PERCENT;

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
