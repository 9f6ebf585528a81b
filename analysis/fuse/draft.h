/* A draft is a copy of one or more neighbouring nests that the passes of this folder rewrite. All
   drafts share their counters, inputs and arrays, so equal subscripts are equal expressions.

   The members' own run-time checks have passed whenever a fused nest runs, and it visits only their
   points. So a draft needs no checks against wrap or overlap, only those of its own rewrites.  */
#ifndef STENCIL_DRAFT_H
#define STENCIL_DRAFT_H

#include "analysis/model/model.h"

/* A nest, by its number in the plan, that touches an array. */
struct use {
	int sweep;
	bool reads, writes;
};

/* One array in all the nests. The accesses of drafts point to its FIELD. */
struct array {
	struct field field;
	LIST(struct use) uses;
	bool temporary;
	/* The members read more of it than their draft does. */
	bool hides_reads;
};

typedef LIST(struct array *) array_list;
typedef LIST(struct access *) access_list;

/* A sliding window over the levels LOW to HIGH from a sequential loop's counter. */
struct kcache {
	struct array *array;
	const struct loop *loop;
	int64_t low, high;
	/* The loads before the loop; and those in it, and its stores. Later passes remove some. */
	stmt_list entry_fills, level_fills, flushes;
};

struct draft {
	struct nest *nest;
	/* Its members' numbers in the plan. */
	int first, last;
	/* What its rewrites assume of the inputs. */
	struct expr *safe;
	/* Arrays that have lost stores. */
	array_list unstored;
	LIST(struct kcache) kcaches;
	note_list notes;
	/* Its members' tiles span several steps, which is worth more than any reordering of loops.
	 */
	bool time_tiled;
	/* Its first member's sequential loop has moved innermost. */
	bool sunk;
	/* It is worth running even with one member. */
	bool improved;
};

/* How a member's values and fields appear in drafts. */
struct drafted {
	LIST(struct fusion_link) links;
	/* By the member's field: its array, and its strides. */
	struct table array_of, strides_of;
};

struct fuser {
	struct plan *plan;
	struct pool *pool;
	struct arena *arena;
	/* A device's threads each take a point or a column, so it wants no strips and no blocks. */
	bool for_device;
	/* For each of the plan's sweeps. */
	struct drafted *members;
	/* By meaning. */
	struct table inputs, arrays;
	int input_count;
	/* By statement. A STMT_GET that has one gives the value of that element. */
	struct table access_of;
	/* By loop: the user's name for its counter; and whether its iterations are independent. */
	struct table counter_names, parallel;
	/* Statements that have been taken out. */
	struct table removed;
};

struct copier {
	struct fuser *fuser;
	const struct table *access_of;
	/* Of expressions, carried scalars and fields. */
	struct table changes;
};

static inline struct array *array_of(const struct access *access)
{
	return (struct array *)access->field;
}

static inline bool is_store(const struct access *access)
{
	return access->stmt->kind == STMT_STORE;
}

/* draft.c */
/* These three append to INTO. The new loop is like MODEL, but empty. */
struct loop *add_loop(struct copier *copier, const struct loop *model, struct loop *into);
struct stmt *add_stmt(struct fuser *fuser, struct loop *into, struct stmt stmt);
/* The copy runs only if WHEN holds as well. */
struct stmt *copy_stmt(struct copier *copier, const struct stmt *stmt, struct loop *into,
		       struct expr *when);
/* Gives STMT a copy of MODEL as its access. */
struct access *attach(struct fuser *fuser, struct stmt *stmt, const struct access *model);
struct stmt *add_load(struct fuser *fuser, struct loop *into, const struct access *element);
void replace_counter(struct copier *copier, const struct loop *loop, struct expr *index);
/* Applies CHANGES to STMT's own expressions and subscripts. */
void change_stmt(struct fuser *fuser, struct stmt *stmt, struct table *changes);
void remove_stmt(struct fuser *fuser, const struct stmt *stmt);
/* Closes the gaps that remove_stmt has left in LOOP, and drops loops that are now empty. */
void tidy(struct fuser *fuser, struct loop *loop);
void find_outline(struct arena *arena, struct nest *nest);
/* The loads and stores inside LOOP, in order. */
access_list accesses_in(struct fuser *fuser, const struct loop *loop);
bool is_parallel(const struct fuser *fuser, const struct loop *loop);
/* The innermost loop, if all that stands outside it is unconditional loops and loads; or NULL. */
struct loop *perfect_core(const struct draft *draft);
bool same_subscripts(const struct access *a, const struct access *b);
/* Whether they differ by a constant in a subscript that is fixed from the loop at DEPTH inward. */
bool are_apart(const struct access *a, const struct access *b, int depth);
/* The subscript that A and B share and that tells the counter at DEPTH, or -1. */
int shared_axis(const struct access *a, const struct access *b, int depth);
void require(struct draft *draft, struct expr *condition);
int line_of_member(const struct fuser *fuser, int member);
void add_note(struct fuser *fuser, struct draft *draft, int member, const char *text);

/* members.c */
void survey_arrays(struct fuser *fuser);
/* NULL, with a reason in *WHY, if the sweep cannot be part of a fused nest. */
struct draft *draft_sweep(struct fuser *fuser, int number, const char **why);

/* probe.c: ISL's answers about a draft. A condition on the inputs is NULL if it could hold only for
   degenerate sizes.  */
struct model *open_probe(struct fuser *fuser, struct draft *draft);
/* When CONDITION holds wherever STMT runs. */
struct expr *holds_throughout(struct model *probe, struct stmt *stmt, struct expr *condition);
/* When LOAD reads only what earlier ones of ACCESSES, which are in order, have surely stored. */
struct expr *is_never_exposed(struct model *probe, access_list accesses, struct access *load);
bool may_be_read_later(struct model *probe, access_list accesses, struct access *store);

/* The merges. Each returns NULL once FIRST holds both drafts, or else why it changed nothing. */
/* by_domain.c. Unless PARTLY, no parallel loop of one may be left beside a loop of the other. */
const char *fuse_by_domain(struct fuser *fuser, struct draft *first, struct draft *second,
			   bool partly);
/* by_access.c */
const char *fuse_into_consumer(struct fuser *fuser, struct draft *first, struct draft *second,
			       bool in_blocks);
const char *fuse_into_producer(struct fuser *fuser, struct draft *first, struct draft *second);

/* forward.c: replaces loads of values that are at hand, and drops stores that are overwritten. */
void forward_values(struct fuser *fuser, struct draft *draft);
void drop_unused_loads(struct fuser *fuser, struct draft *draft);

/* kcache.c */
void cache_levels(struct fuser *fuser, struct draft *draft);
void explain_kcaches(struct fuser *fuser, struct draft *draft);

/* temporaries.c */
/* Whether, as far as the region's nests show, nothing reads what members up to LAST leave there. */
bool is_dead_after(const struct fuser *fuser, const struct array *array, int last);
bool is_unstored(const struct draft *draft, const struct array *array);
void mark_unstored(struct fuser *fuser, struct draft *draft, struct array *array);
void drop_unread_temporaries(struct fuser *fuser, struct draft *draft);
void demote_temporaries(struct fuser *fuser, struct draft *draft);
/* An array in scratch memory, for each iteration of the loop at DEPTH. */
struct array *new_scratch(struct fuser *fuser, const char *name, int depth, int rank);

/* strips.c */
bool needs_strips(struct fuser *fuser, const struct draft *draft);
void cut_into_strips(struct fuser *fuser, struct draft *draft);

/* finish.c: NULL if the analyses of a nest do not pass it. */
struct fusion *finish_draft(struct fuser *fuser, struct draft *draft);

#endif
