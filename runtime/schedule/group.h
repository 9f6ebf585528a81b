/* Which stages may share tiles. */
#ifndef STENCIL_GROUP_H
#define STENCIL_GROUP_H

#include "base/tuning.h"
#include "stage.h"

struct group {
	struct batch batch;
	/* The axes before the first only pick one of a few variables. */
	int rank, first_axis;
	/* Along these each stage is parallel, and each dependence between stages is short. */
	int64_t axes;
	/* Or there is one, whose slabs must run in order. */
	bool is_pipeline;
	/* On these of them, that holds only in the interior, away from a periodic boundary. */
	int64_t periodic_axes;
	/* Around all points; and the same, but narrowed on the periodic axes. */
	struct stencil_box hull, interior;
	/* The farthest that a point touches a buffer from itself. */
	int64_t radius[RANK];
};

/* The longest run of stages from the first of REST that can be cut along the NEEDED axes. With none
   needed, that is the heaviest stage's outermost long parallel axis. It has at least one stage.  */
struct group next_group(struct batch rest, int64_t needed, const struct tuning *tuning);
/* The longest run that can be cut into slabs of the outermost axis, if those run in order. */
struct group next_pipeline(struct batch rest);

#endif
