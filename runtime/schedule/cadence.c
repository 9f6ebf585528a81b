#include "cadence.h"

enum {
	MOST_DEPTH = 64,
	/* Waits of this part of a run show that a neighbour runs at other steps. */
	WAITED_PART = 3,
	/* All ranks try twice the depth at each power of two from the first of these on, and at
	   each multiple of the second.  */
	FIRST_TRIAL = 128,
	TRIAL_PERIOD = 2048,
};

static int64_t depth_within(int64_t steps)
{
	int64_t depth = MOST_DEPTH;

	while (depth > steps && depth >= LEAST_CADENCE)
		depth /= 2;
	return depth < LEAST_CADENCE ? 1 : depth;
}

void restart_cadence(struct cadence *cadence)
{
	*cadence = (struct cadence){ .depth = cadence->depth };
}

bool begin_step(struct cadence *cadence)
{
	cadence->step++;
	if (!cadence->depth)
		return false;

	bool is_due = cadence->depth > 1 && cadence->step % cadence->depth == 0;

	if (cadence->step >= FIRST_TRIAL &&
	    (!(cadence->step & (cadence->step - 1)) || cadence->step % TRIAL_PERIOD == 0)) {
		cadence->depth = depth_within(max(2 * cadence->depth, LEAST_CADENCE));
		cadence->waited = 0;
	}
	return is_due;
}

/* A deeper rank's delay arrives early in the cycle, and a shallower one's from its middle on. */
bool counts_waits(const struct cadence *cadence)
{
	return cadence->step - cadence->last_run >= max(cadence->depth / 2, 1) &&
	       cadence->step >= cadence->settled;
}

void note_run(struct cadence *cadence, int64_t nanoseconds)
{
	int64_t held = cadence->step - cadence->last_run;

	if (cadence->waited > nanoseconds / WAITED_PART && held > 1) {
		cadence->settled = cadence->step + max(held, cadence->depth);
		cadence->depth = depth_within(cadence->depth ? cadence->depth / 2
							     : max(held, LEAST_CADENCE));
	}
	cadence->last_run = cadence->step;
	cadence->waited = 0;
}
