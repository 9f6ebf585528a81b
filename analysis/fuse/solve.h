/* What fusion by access is built from. */
#ifndef STENCIL_SOLVE_H
#define STENCIL_SOLVE_H

#include "draft.h"

/* One nest's counters, by depth, in the terms of another. */
struct solution {
	const struct poly *counter[MAX_LOOP_DEPTH + 1];
};

/* solve.c */
/* Finds the only iteration in which PATTERN touches ELEMENT. */
bool solve(const struct access *pattern, const struct access *element, struct solution *solution);
/* Copies the iteration SOLUTION of LOOP and the loops around it. */
struct copier copier_for(struct fuser *fuser, const struct loop *loop,
			 const struct solution *solution);
/* The conditions under which LOOP and the loops around it have the iteration that COPIER picks. */
expr_list bounds_at(struct copier *copier, const struct loop *loop);
bool is_unconditional(const struct stmt *stmt);
/* Adds to ASSUMED what makes STORE write, just once, each element that LOAD reads; or says why not.
 */
const char *cover(struct fuser *fuser, struct model *probe, const struct access *store,
		  const struct access *load, struct draft *assumed);

/* by_access.c: in operations. */
int64_t cost_of_value(struct expr *value);

/* blocks.c: puts the producer, whose accesses are PRODUCED, into CONSUMER. Returns how its array is
   then kept, or NULL if nothing has changed.  */
const char *pass_through_blocks(struct fuser *fuser, struct draft *consumer, access_list produced);

#endif
