/* What the files that turn an innermost loop into DSD operations share. */
#ifndef STENCIL_LOWER_CSL_STRIPS_H
#define STENCIL_LOWER_CSL_STRIPS_H

#include "csl.h"

/* When a value can be computed for a whole strip. Each kind may use those before it. */
enum timing {
	/* It is the same in every iteration. */
	UNIFORM,
	/* Before any of the strip's stores. */
	EARLY,
	/* Only in the loop's own order. */
	LATE,
};

/* An innermost loop, before it is rewritten. */
struct row {
	struct wafer_nest *nest;
	struct pass *pass;
	struct arena *arena;
	struct action *loop;
	/* The one along which its counter moves. */
	int axis;
	/* By result, the action of the loop's body; and by expression, its timing. */
	struct table source_of, timings;
};

/* timing.c */
enum timing timing_of(struct row *row, struct expr *e);
/* The cells from one iteration's to the next, if a DSD can describe them; otherwise zero. */
int stride_of(struct row *row, const struct action *access);
/* Its coordinate along the row when the counter is FIRST. It must have a stride. */
struct expr *coordinate_at(const struct row *row, const struct action *access, struct expr *first);
/* Whether the two never touch one cell within the loop. */
bool never_meet(struct row *row, const struct action *store, const struct action *other);
/* Whether LOAD may read what STORE has written within the loop. */
bool feeds(struct row *row, const struct action *store, const struct action *load);

/* buffers.c. STRIPS is a rewritten loop. */
/* Moves some operations on the PE's own columns to the front, to run while the halos travel. */
void advance_own_terms(struct arena *arena, struct action *strips);
/* Whether it can take each arm of PASS straight from the fabric. */
bool can_stream(struct arena *arena, const struct pass *pass, const struct action *strips);
/* Numbers the buffers, and returns how many it takes. */
int allot_buffers(struct arena *arena, const struct action *strips);

#endif
