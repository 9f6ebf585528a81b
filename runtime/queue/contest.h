/* Times a region's kernels against its loops as written, on the program's own steps, and keeps the
   faster. Laps of the two alternate. The loser's come so seldom that they cost about a fiftieth of
   the time, and ever less while it goes on losing. It reads no clock, and has no side effects.  */
#ifndef STENCIL_CONTEST_H
#define STENCIL_CONTEST_H

#include "base/base.h"

enum contestant { KERNELS, LOOPS };

/* A nest that is about to run. */
struct entrant {
	const void *nest;
	int64_t work;
	/* Or a wavefront, which gains as much. */
	bool has_vectors;
	/* The threads that it gets, by contestant. */
	int threads[2];
	/* As written. */
	bool starts_team;
};

/* Whole steps: it ends when a nest comes round again, at about the same size. A multigrid cycle
   runs one nest at many.  */
struct lap {
	struct entrant first, later;
	int64_t nests, teams;
	/* In operations: what has been submitted; of that, what has run, and what is in vectors. */
	int64_t work, done_work, vector_work;
	/* Until a nest first came round. */
	int64_t step_work;
	int64_t nanoseconds, done_nanoseconds;
	/* Of those: in checking nests that were then queued. */
	int64_t check_nanoseconds;
	int64_t page_faults;
};

/* All zeros is a new one, which begins with a lap of the kernels. */
struct contest {
	enum contestant winner, next;
	/* The operations that must pass before the lap of NEXT. It is on once they have. */
	int64_t wait;
	bool is_between_laps;
	struct lap lap;
	/* The nanoseconds of the laps in which vector kernels were slow, before any of the loops.
	 */
	int64_t doubted;
	/* For each contestant: nanoseconds for 2^20 operations in its last lap, or zero. */
	int64_t pace[2];
	/* The most operations of any entrant. A lap has as many, so none holds only coarse grids.
	 */
	int64_t largest;
	/* The most that the checks took in one lap. They start afresh after the loops' turn. */
	int64_t check_nanoseconds;
	bool loops_led;
	/* The kernels' last lap was too long to owe much to a cold start, or to starting threads.
	 */
	bool is_sure;
	/* The entrants between laps, before the loops have had one. */
	int64_t unseen;
	/* The laps since the winner last changed. */
	int streak;
	/* The laps that did not count, since they were the first to touch their memory. */
	int void_laps;
};

/* Whether the queue should run before ENTRANT is judged, so that doubtful kernels are timed early.
 */
bool wants_early_time(const struct contest *contest, const struct entrant *entrant);
/* Who runs ENTRANT. A lap of the kernels begins only if the queue IS_EMPTY, or when it has run. */
enum contestant choose_contestant(struct contest *contest, const struct entrant *entrant,
				  bool is_empty);
/* ENTRANT has been queued, or has been left to the loops as written. */
void count_entrant(struct contest *contest, const struct entrant *entrant);
/* How many of the next entrants, up to MOST, may be left to the winner unseen. Counts them. */
int64_t pass_over(struct contest *contest, int64_t most);
/* All that has been counted has run. */
void settle_lap(struct contest *contest);

static inline bool is_lap_of(const struct contest *contest, enum contestant who)
{
	return !contest->is_between_laps && contest->next == who;
}

#endif
