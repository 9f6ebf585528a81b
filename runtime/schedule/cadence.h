/* When the ranks of a program with its own exchange run their queues. One that runs its queue holds
   up its neighbours. If each does so at a step of its own, they all work in turn:

       rank 0    cccc RRRR .... cccc RRRR        c cones, R a run of the queue, . waiting
       rank 1    cccc .... RRRR cccc ....

   They cannot agree by messages, since the communicators are the program's. But they count the same
   steps. So a rank that has had to wait runs its queue at the multiples of a power of two, and
   halves that for as long as it waits. All then settle on the depth that the shallowest can hold.
 */
#ifndef STENCIL_CADENCE_H
#define STENCIL_CADENCE_H

#include "base/base.h"

/* Cones do not repay fewer steps. */
enum { LEAST_CADENCE = 4 };

/* One region's. All zeros is a new one. */
struct cadence {
	/* The steps between runs of the queue. Zero if the rank has never had to wait; one if each
	   message waits for the whole queue.  */
	int64_t depth;
	/* Counted from the region's entry: this step, that of the last run, and the first whose
	   waits are not due to a change of depth.  */
	int64_t step, last_run, settled;
	/* Nanoseconds in MPI since the last run, in the steps after its own. */
	int64_t waited;
};

void restart_cadence(struct cadence *cadence);
/* Whether the queue should run now. */
bool begin_step(struct cadence *cadence);
/* Whether a wait in this step could be for a neighbour's run. */
bool counts_waits(const struct cadence *cadence);
/* The queue has run, for whatever reason, and took so many NANOSECONDS. */
void note_run(struct cadence *cadence, int64_t nanoseconds);

#endif
