/* The dependences within a nest, and what they allow. All questions of legality are asked here. */
#ifndef STENCIL_DEPENDENCES_H
#define STENCIL_DEPENDENCES_H

#include "ir/region.h"

struct access;
struct plan;
struct sweep;

enum dependence_kind { DEPENDENCE_FLOW, DEPENDENCE_ANTI, DEPENDENCE_OUTPUT };

/* The sink's counter minus the source's, in the loop's direction, whatever the sizes are. A side
   with no bound is INT64_MIN or INT64_MAX.  */
struct distance {
	int64_t low, high;
};

struct dependence {
	enum dependence_kind kind;
	struct access *source, *sink;
	/* The loop that carries it, or NULL within one iteration of all that the two share. */
	struct loop *carrier;
	struct isl_map *relation;
	/* The distance vector, over the loops that enclose both, from the outermost in. */
	int depth;
	struct distance distance[MAX_LOOP_DEPTH];
};

struct loop_facts {
	/* It carries no dependence through memory, so it may run in vectors. */
	bool independent;
	/* Every distance along it is zero: its iterations may run in parallel, in any tiles. */
	bool parallel;
	/* No distance along it is negative: it may be cut into tiles that run in order. */
	bool tileable;
};

const struct loop_facts *facts_of(const struct sweep *sweep, const struct loop *loop);
/* The first dependence that LOOP carries, or NULL. */
const struct dependence *carried_by(const struct sweep *sweep, const struct loop *loop);
/* Whether every distance along LOOP is zero, whatever scalars it carries. */
bool carries_no_memory(const struct sweep *sweep, const struct loop *loop);
/* Whether two accesses with different addresses may meet within one iteration of LOOP. */
bool may_alias_within(const struct sweep *sweep, const struct loop *loop);
/* Whether the loops of the band may stand in any order. */
bool is_fully_permutable(const struct sweep *sweep);
/* Whether a store of the nest may reach LOAD: within one run of LOOP, if that is not NULL. */
bool is_fed_in(const struct sweep *sweep, const struct access *load, const struct loop *loop);
/* The columns by which each row of OUTER must trail the one before; or zero if its rows cannot
   overlap, or would gain nothing. The inner loop is OUTER's last statement.  */
int64_t wavefront_skew(const struct sweep *sweep, const struct loop *outer);
/* A condition on the sizes that holds wherever DEPENDENCE links two iterations. */
struct expr *may_occur(struct plan *plan, const struct dependence *dependence);
/* Such as (1, -1), (0, 1..) or (*). */
const char *distance_text(struct arena *arena, const struct dependence *dependence);

#endif
