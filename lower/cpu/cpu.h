/* A kernel runs a nest over one box. The runtime's loops over tiles and threads call it. */
#ifndef STENCIL_CPU_H
#define STENCIL_CPU_H

#include "../builder.h"

enum { MAX_LANES = 64 };

/* rows.c: an innermost loop, whose counter runs from FIRST to before END. */
void emit_row(struct builder *builder, struct loop *loop, struct expr *first, struct expr *end);
/* slide.c: whole vectors of a row whose accesses are all contiguous, from START on, which it moves.
   It may leave up to two vectors before END. It emits nothing if it does not apply.  */
void emit_sliding_vectors(struct builder *builder, struct loop *loop, int lanes, struct expr *start,
			  struct expr *end);
/* prefetch.c: for a vector of LOOP, all of whose accesses are contiguous, at its counter. */
void prefetch_next_row(struct builder *builder, const struct loop *loop);
/* The same, for the first vector. */
void prefetch_before_row(struct builder *builder, const struct loop *loop);
/* The same, for the partial vectors at both ends. The counter is FIRST, before and after. */
void prefetch_next_ends(struct builder *builder, struct loop *loop, struct expr *first,
			struct expr *end);
/* interior.c: NULL if LOOP's statements are the same all along it. */
struct interior *find_interior(struct sweep *sweep, const struct loop *loop);

#endif
