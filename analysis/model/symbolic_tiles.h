/* Tiles with symbolic offsets and sizes, and how they pass through subscripts. */
#ifndef STENCIL_SYMBOLIC_TILES_H
#define STENCIL_SYMBOLIC_TILES_H

#include "analysis/plan.h"

/* SIZE values from OFFSET on, STRIDE apart. With no SIZE, it is the whole axis. */
struct extent {
	const struct poly *offset, *size;
	int64_t stride;
};

/* Of an array, by subscript; or of a nest's iterations, by depth. */
struct tile {
	struct extent at[MAX_LOOP_DEPTH + 1];
};

/* A reshape by PERIOD keeps a tile a box only if SIZE divides that, or is a multiple of it. */
struct tile_constraint {
	struct expr *size;
	int64_t period;
};

typedef LIST(struct tile_constraint) tile_constraints;

/* All of LOOP's iterations. */
struct extent whole_loop(const struct loop *loop);
/* The elements that ACCESS touches in the tile POINTS. Adds what that assumes to CONSTRAINTS. */
struct tile tile_of_elements(const struct access *access, const struct tile *points,
			     tile_constraints *constraints);
/* Iterations among which STORE writes all that it writes of the tile ELEMENTS. */
struct tile tile_of_points(const struct access *store, const struct tile *elements);
/* Widens INTO to hold OTHER too: to one tile with a halo if they are shifts of each other, and else
   to the whole axis.  */
void unite_tiles(struct tile *into, const struct tile *other, int rank);
const char *tile_text(struct arena *arena, const struct tile *tile, int rank);

#endif
