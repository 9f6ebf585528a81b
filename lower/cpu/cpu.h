/* A kernel runs a nest over one box. The runtime's loops over tiles and threads call it. */
#ifndef STENCIL_CPU_H
#define STENCIL_CPU_H

#include "lower/common/builder.h"

enum { MAX_LANES = 64 };

/* An innermost loop. */
struct row {
	struct builder *builder;
	struct loop *loop;
	struct expr *counter;
	bool independent;
	/* Once it is known to run in vectors: the access that they are aligned with. */
	const struct access *anchor;
	int lanes, lane_bytes;
	/* If not null: whether the anchor's aligned vectors go past the caches. */
	struct expr *streams;
};

/* rows.c: LOOP's counter runs from FIRST to before END. */
void emit_row(struct builder *builder, struct loop *loop, struct expr *first, struct expr *end);
/* NULL if STMT is no access, or has been hoisted out of the row. */
const struct access *access_in(const struct row *row, const struct stmt *stmt);
void emit_plain(const struct row *row, struct expr *first, struct expr *end, int64_t step,
		enum loop_tag tag);
/* vectors.c: a row whose accesses are all contiguous. */
void emit_vectors(struct row row, struct expr *first, struct expr *end);
/* Whether, within an iteration, an access of kind SECOND may meet an earlier one of kind FIRST. */
bool may_follow(const struct row *row, enum stmt_kind first, enum stmt_kind second);
/* VALUE is a whole vector of ACCESS's cells, from the counter on. */
void store_vector(const struct row *row, const struct access *access, struct expr *value);
/* slide.c: whole vectors of such a row, from START on, which it moves. It may leave up to two
   vectors before END. With a step of two, it stores the lanes of FIRST's parity.  */
void emit_sliding_vectors(const struct row *row, struct expr *first, struct expr *start,
			  struct expr *end);
bool can_slide(const struct row *row);
/* prefetch.c: for the vector at the row's counter. */
void prefetch_next_row(const struct row *row);
/* The same, for the first vector. */
void prefetch_before_row(const struct row *row);
/* The same, for the vectors at both ends. The counter is FIRST, before and after. */
void prefetch_next_ends(const struct row *row, struct expr *first, struct expr *end);
/* interior.c: NULL if LOOP's statements are the same all along it. */
struct interior *find_interior(struct sweep *sweep, const struct loop *loop);

#endif
