/* Autotuning. A schedule that keeps coming back is timed against its neighbours, one change of the
   tuning at a time, on the program's own steps. All of them give the same bits.  */
#ifndef STENCIL_RACE_H
#define STENCIL_RACE_H

#include "schedule/schedule.h"

struct contender {
	struct tuning tuning;
	/* The most that it may use. */
	int threads;
	struct schedule schedule;
};

struct race {
	/* The challenger has no tiles between trials. */
	struct contender champion, challenger;
	/* The change on trial, and the laps that the trial has had. The challenger's come first. */
	int change, laps;
	/* In nanoseconds a run: the champion's best lap of late, and the challenger's worst. */
	int64_t best, worst;
	int64_t runs, total;
	/* A lap is one run; or, if runs are short, so many so far, timed from the second on. */
	int64_t lap_runs, lap_nanoseconds;
	bool has_short_runs, is_over;
};

/* False, with nothing to free, if there is no memory. */
bool open_race(struct race *race, struct batch batch, const struct planner *planner);
void free_race(struct race *race);
/* The schedule to run. Unless the race is over, note_time must follow. */
const struct schedule *next_runner(struct race *race, struct batch batch,
				   const struct planner *planner);
/* Returns whether the champion has changed. */
bool note_time(struct race *race, int64_t nanoseconds);

#endif
