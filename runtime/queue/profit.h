/* Leaves a region as written where generated code would not gain. Small nests and short rows are
   judged by counted work, so that a program does the same on every run. The clock decides the
   rest, but only between versions that give the same bits.  */
#ifndef STENCIL_PROFIT_H
#define STENCIL_PROFIT_H

#include "claims.h"
#include "contest.h"

/* The latest submissions, weighed against their dispatch. */
struct window {
	bool resting;
	int64_t seen, entries, skips, surplus;
	/* While resting: when the skips were granted, or zero; and the samples left out in a row.
	 */
	int64_t since, naps;
	/* The one before had a surplus. */
	bool has_gained;
};

/* One region's. All zeros is a new one. */
struct profit {
	struct window window;
	/* The first nest that was only weighed, or null; the steps since; and whether that
	   probation is over.  */
	const struct stencil_nest *first_weighed;
	int64_t weighed_steps;
	bool has_begun;
	/* Operations that have run as written since row tables were last listed. */
	int64_t forgone;
	struct contest contest;
	/* Some nest's bits might depend on the winner, or the user has chosen. */
	bool has_no_contest;
	/* The nest at hand. */
	struct entrant entrant;
	/* So many more submissions are taken to be like it. */
	int64_t unweighed;
	/* When the clock of the kernels' lap was started, or zero; and how many calls have asked.
	 */
	int64_t since;
	int depth;
	/* The process's page faults before the queued work, or zero if they are not counted. */
	int64_t earlier_faults;
	/* When the loops as written began, if they are being timed; and their nest's tally, or
	 * null.
	 */
	atomic_llong written_since;
	struct tally *written;
};

struct stencil_frame;

extern const struct objection too_small, on_trial;

/* Its skips have run out. Returns whether it has been given more, in place of a sample. */
bool rests_on(struct window *window);

/* Whether to leave the next COUNT nests as written, without even binding them. */
static inline bool skips_nests(struct profit *profit, int64_t count)
{
	if (profit->window.skips < count &&
	    !(rests_on(&profit->window) && profit->window.skips >= count))
		return false;
	profit->window.skips -= count;
	return true;
}

static inline bool is_on_probation(const struct profit *profit)
{
	return profit->first_weighed && !profit->has_begun;
}

/* At the head of the region's time loop. */
void weigh_step(struct profit *profit);
/* For each region, as it is loaded. */
void note_rounding(const struct stencil_region *region);
/* For the nest that has just been bound. It may run the queue. */
struct objection weigh_submission(struct stencil_frame *frame);
/* It has been queued, or is about to run at once. */
void note_taken(struct profit *profit);
/* Around whatever generated code costs. The pairs may nest. Once the queue has run, it IS_SETTLED.
 */
void start_clock(struct profit *profit);
void stop_clock(struct profit *profit, bool is_settled);
/* Around a declined nest. */
void begin_as_written(struct stencil_frame *frame, const struct stencil_nest *nest);
void end_as_written(struct stencil_frame *frame);

#endif
