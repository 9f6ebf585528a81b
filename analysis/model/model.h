/* A nest as polyhedra. Every set lives in one space, with a dimension for each loop depth; the
   dimensions deeper than a statement are zero. Invariant values are parameters.

   Our functions borrow their arguments. What a struct here points to lives as long as the plan.  */
#ifndef STENCIL_MODEL_H
#define STENCIL_MODEL_H

#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include "analysis/plan.h"

#define DEFINE_OWNER(T)                               \
	static inline void drop_##T(isl_##T **object) \
	{                                             \
		isl_##T##_free(*object);              \
	}
DEFINE_OWNER(set)
DEFINE_OWNER(map)
DEFINE_OWNER(pw_aff)
DEFINE_OWNER(val)
/* A local that is freed when its scope ends. */
#define own(T) __attribute__((cleanup(drop_##T))) isl_##T *

struct kept {
	isl_set *set;
	isl_map *map;
};

/* context.c */
void open_isl(struct plan *plan);
/* Clears ISL's error, and gives the next analysis a whole budget of operations. */
void renew_budget(struct plan *plan);
void renew_budget_for(struct plan *plan, const struct nest *nest);
/* The same, with a budget other than the usual one. */
void grant_budget(struct plan *plan, unsigned operations);
bool isl_has_failed(const struct plan *plan);
/* Why it has: the budget is spent, or we have misused it. */
struct refusal isl_refusal(struct plan *plan, source_loc where);
__isl_keep isl_set *keep_set(struct plan *plan, __isl_take isl_set *set);
__isl_keep isl_map *keep_map(struct plan *plan, __isl_take isl_map *map);

struct model {
	struct plan *plan;
	struct sweep *sweep;
	isl_set *universe;
	/* Indices. */
	expr_list parameters;
	struct table parameter_ids;
	struct table domains, ranges;
	/* The parameter values for which some assumption is false. */
	isl_set *unsafe;
};

/* The iterations in which a statement may run; or does run, if EXACT. */
struct domain {
	isl_set *set;
	bool exact;
	struct expr *nonempty;
};

/* The values that a subscript may take in each iteration of a domain. */
struct range {
	isl_map *values;
	bool exact;
	/* Their least and greatest, where the domain is not empty. Set by bound_range. */
	struct expr *low, *high;
};

enum { MAX_PARTS = 32 };

/* perimeters.c: whether the nest's stores run along different axes of a grid of RANK, or along
   opposite sides.  */
bool looks_like_perimeter(struct plan *plan, const struct sweep *sweep, int rank);
/* Whether SIZES, at which the parts depend on each other, are only those of small grids. */
bool spares_large_grids(struct plan *plan, struct sweep *sweep, __isl_keep isl_set *sizes);

/* domains.c. NULL means a refusal in the sweep, or an error in ISL. */
struct model *new_model(struct plan *plan, struct sweep *sweep);
const struct domain *domain_of(struct model *model, const struct stmt *stmt);
struct range *range_of(struct model *model, const struct poly *value, struct stmt *stmt);
/* range_of, with LOW and HIGH. */
const struct range *bound_range(struct model *model, const struct poly *value, struct stmt *stmt);
/* As range_of's values, but exact where a remainder by a size wraps a few times at most. NULL if
   that would need an inspection. It assumes nothing that range_of does not.  */
__isl_give isl_map *values_by_laps(struct model *model, const struct poly *value,
				   struct stmt *stmt);
/* From the iterations of ACCESS to the elements that it may touch. */
isl_map *relation_of(struct model *model, struct access *access);
bool has_exact_subscripts(struct model *model, const struct access *access);
/* Whether ACCESS surely touches every element of its relation. */
bool is_exact(struct model *model, const struct access *access);
void add_unsafe(struct model *model, __isl_take isl_set *violations);

/* dependences.c */
struct loop *common_loop(const struct stmt *a, const struct stmt *b);
/* The pairs of RELATION whose first comes earlier in LOOP. */
__isl_give isl_map *earlier_in(__isl_take isl_map *relation, const struct loop *loop);

/* footprints.c: the range of VALUES plus CONSTANT. False if a footprint cannot be that wide. */
bool bound_offsets(isl_set *values, int64_t constant, struct offsets *offsets);

/* to_isl.c */
enum precision {
	/* What is not piecewise linear fails. */
	EXACTLY,
	/* It takes any value of its type. */
	BY_TYPE,
	/* It takes the values that an inspection finds, if one can. */
	BY_INSPECTION,
};

struct translation {
	struct model *model;
	enum precision precision;
	struct stmt *stmt;
	/* The iterations in which the result would be wrong. The caller frees it. */
	isl_set *violations;
	int visits;
	bool counts_laps;
};

/* Null bounds mean failure. A wild side is limited only by a type. */
struct bounds {
	isl_pw_aff *low, *high;
	bool exact, wild_low, wild_high;
};

struct translation begin_translation(struct model *model, enum precision precision,
				     struct stmt *stmt);
/* VALUE over the iterations WHERE. The caller frees the result with drop_bounds. */
struct bounds bounds_of(struct translation *translation, const struct poly *value, isl_set *where);
void drop_bounds(struct bounds *bounds);
/* The iterations of WHERE in which CONDITION may equal HOLDS. Clears *EXACT if that is a guess. */
__isl_give isl_set *where_it_may(struct translation *translation, struct expr *condition,
				 bool holds, isl_set *where, bool *exact);

/* inspect.c: asks for VALUE's range in STMT to be found at run time; NULL if it cannot be. */
struct inspection *inspect(struct sweep *sweep, struct expr *value, struct stmt *stmt);

/* from_isl.c: over parameters only. NULL on an error in ISL. */
struct expr *set_to_expr(struct pool *pool, isl_set *set);
/* Valid only where VALUE is defined. */
struct expr *pw_aff_to_expr(struct pool *pool, __isl_take isl_pw_aff *value);

#endif
