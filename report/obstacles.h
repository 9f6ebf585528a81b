/* What keeps an accepted nest from each kind of gain, in the user's terms. Texts are made in ARENA.
 */
#ifndef STENCIL_OBSTACLES_H
#define STENCIL_OBSTACLES_H

#include "analysis/plan.h"

/* CAUSE is NULL if there is none, and FIX if none is known. */
struct obstacle {
	source_loc where;
	const char *cause, *fix;
};

struct obstacle obstacle_to_threads(struct arena *arena, const struct plan *plan,
				    const struct sweep *sweep);
struct obstacle obstacle_to_vectors(struct arena *arena, const struct sweep *sweep);
/* Leaves aside whether any loop repeats the nest. */
struct obstacle obstacle_to_time_tiles(struct arena *arena, const struct plan *plan,
				       const struct sweep *sweep);
/* The instruction AT, or the nest that begins there, ends the tiles at every step. */
struct obstacle obstacle_at(struct arena *arena, const struct plan *plan, int at);
/* The instruction that REFUSAL blames, or -1. */
int instr_of_refusal(const struct region *region, const struct refusal *refusal);

#endif
