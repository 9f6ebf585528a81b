/* What keeps an accepted nest from each kind of gain, in the user's terms. */
#ifndef STENCIL_OBSTACLES_H
#define STENCIL_OBSTACLES_H

#include "analysis/plan.h"

/* CAUSE is NULL if there is none, and FIX if none is known. */
struct obstacle {
	source_loc where;
	const char *cause, *fix;
};

/* The texts are made in ARENA. */
struct obstacle obstacle_to_threads(struct arena *arena, const struct sweep *sweep);

#endif
