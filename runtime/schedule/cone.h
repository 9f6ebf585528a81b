/* The queued points that something needs now: its dependence cone. */
#ifndef STENCIL_CONE_H
#define STENCIL_CONE_H

#include "stage.h"

/* What is about to be done to one buffer, as boxes of its subscripts. All zeros is nothing. */
struct demand {
	struct stencil_box touched, written;
};

void add_demand(struct demand *demand, int64_t rank, const struct stencil_box *box, bool writes);
/* Grows POINTS to the least box of STAGE that may run apart from its other points. */
void round_out(const struct stage *stage, struct stencil_box *points);
/* Adds what STAGE's POINTS do to DEMANDS, which has one for each buffer. */
void demand_points(struct demand *demands, const struct stage *stage,
		   const struct stencil_box *points);
/* Gives each stage of BATCH a box in NEEDS that holds the points which must precede DEMANDS. It may
   be empty, and some of it may be done. DEMANDS is used up.  */
void find_cone(struct batch batch, struct demand *demands, struct stencil_box *needs);

#endif
