/* One stage, divided among the ranks. */
#ifndef STENCIL_DIVISION_H
#define STENCIL_DIVISION_H

#include "distribute.h"

struct portion {
	/* The points that the rank owns. With none, it has no survey. */
	struct stencil_box tile;
	struct task survey;
	/* The rank that has the same elements' totals, if this one only sums a part of them; or
	 * itself. */
	int leader;
	/* Another rank has the same tile, and only that one's state counts. */
	bool is_twin;
};

struct division {
	const struct task *task;
	/* For each of the grid's ranks. */
	struct portion *portions;
	int size;
};

/* False, with nothing to free, if the ranks' stores could not be told apart. */
bool divide_stage(struct division *division, const struct task *task, const struct grid *grid);
void free_division(struct division *division);
/* Whether all that TASK may store to is surely the program's arrays, so that ranks may each keep a
   version of it.  */
bool may_be_repeated(const struct task *task);

#endif
