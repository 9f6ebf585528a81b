/* Lays a loop that runs along several walls at once on the grid.

       for (k = 1; k <= n; k++) {
	   u[0][k] = u[1][k];           a part at (0, k)
	   u[k][0] = u[k][1];           a part at (k, 0)
       }

   No axis then has a loop of its own. Each part has its counters among its coordinates, and the
   kernel runs the loops once for each part. That needs parts that do not depend on each other.

   A sponge that damps opposite sides, u[i][k] *= w[k] and u[i][n - 1 - k] *= w[k], is one too.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* Loops of up to so many iterations may have walls that touch. A sponge this thin says nothing of
   whether its sides do.  */
enum { THIN_GRID = 16, THIN_SPONGE = 1 };

struct loop *loop_of_coordinate(const struct sweep *sweep, const struct poly *coordinate, int *sign)
{
	struct loop *loop = loop_along(sweep, coordinate);
	const struct poly *slope = loop ? coefficient_of(coordinate, loop->counter) : NULL;

	if (!slope || !poly_is_constant(slope) || llabs(constant_term(slope)) != 1)
		return NULL;
	*sign = (int)constant_term(slope);
	return loop;
}

/* For each axis, four bits with the depth of STORE's loop along it. Zero unless each loop has just
   one axis.  */
static unsigned course_of(const struct sweep *sweep, const struct access *store, int rank)
{
	unsigned course = 0, loops = 0;
	int sign;

	for (int d = 0; d < rank && store->field->rank == rank; d++) {
		const struct loop *loop = loop_of_coordinate(sweep, store->subscript[d], &sign);

		if (loop ? loops >> loop->depth & 1 : poly_varies_at(store->subscript[d], 0))
			return 0;
		loops |= loop ? 1U << loop->depth : 0;
		course |= loop ? (unsigned)loop->depth << 4 * d : 0;
	}
	return __builtin_popcount(loops) == sweep->nest->depth ? course : 0;
}

static bool has_several_courses(const struct sweep *sweep, int rank)
{
	unsigned first = 0;
	bool differ = false;
	int stores = 0;

	each (access, sweep->accesses) {
		if ((*access)->stmt->kind != STMT_STORE)
			continue;

		unsigned course = course_of(sweep, *access, rank);

		if (!course || ++stores > MAX_PARTS)
			return false;
		differ |= first && course != first;
		first = first ? first : course;
	}
	return differ;
}

/* Whether LOOP's length has nothing to do with SPAN, as a sponge's has not with the grid's. */
static bool is_short_of(const struct loop *loop, const struct poly *span)
{
	struct expr *trips = minus(loop->end, loop->first);

	each (term, span->terms)
		for (int i = 0; i < term->degree; i++)
			if (!contains(trips, term->factor[i]))
				return true;
	return poly_is_constant(span) && poly_is_constant(poly_of(trips)) &&
	       4 * llabs(constant_term(poly_of(trips))) < llabs(constant_term(span));
}

unsigned sponge_axes(const struct sweep *sweep, int rank)
{
	const struct access *first = NULL;
	unsigned axes = 0;
	int stores = 0, sign;

	each (item, sweep->accesses) {
		const struct access *store = *item;

		if (store->stmt->kind != STMT_STORE)
			continue;
		first = first ? first : store;
		if (!store->field->read || ++stores > MAX_PARTS || sweep->nest->depth != rank ||
		    !course_of(sweep, store, rank) ||
		    course_of(sweep, store, rank) != course_of(sweep, first, rank))
			return 0;
		for (int d = 0; d < rank; d++) {
			const struct poly *span =
				poly_add(store->subscript[d], first->subscript[d], 1);

			if (poly_varies_at(span, 0))
				continue;
			if (!is_short_of(loop_of_coordinate(sweep, first->subscript[d], &sign),
					 span))
				return 0;
			axes |= 1U << d;
		}
	}
	return axes;
}

bool looks_like_perimeter(struct plan *plan, const struct sweep *sweep, int rank)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);

	each (item, statements) {
		const struct stmt *stmt = *item;

		if (stmt->carried ||
		    (stmt->loop &&
		     (stmt->when->varies || stmt->loop->first->varies || stmt->loop->end->varies)))
			return false;
	}
	return may_have_seams(plan->region) && !sweep->nest->private_arrays.count &&
	       !sweep->inspections.count && sweep->band_depth == sweep->nest->depth &&
	       (sweep->nest->depth < rank ? has_several_courses(sweep, rank)
					  : sponge_axes(sweep, rank) != 0);
}

/* The sizes at which each of the nest's loops has an iteration more than STEPS from its first. */
static __isl_give isl_set *sizes_beyond(struct plan *plan, struct sweep *sweep, int64_t steps)
{
	struct stmt *far = stmt_in(sweep->band[sweep->band_depth - 1]);

	for (int d = 0; d < sweep->band_depth; d++) {
		const struct loop *loop = sweep->band[d];
		struct expr *counter = widen(loop->counter);

		far->when = both(far->when, binary(OP_LESS, number(plan->pool, steps),
						   loop->step > 0 ? minus(counter, loop->first)
								  : minus(loop->first, counter)));
	}

	const struct domain *domain = domain_of(sweep->model, far);

	return domain ? isl_set_params(isl_set_copy(domain->set)) : NULL;
}

/* Whether some access serves several parts, or one part's iterations depend on each other. */
static bool has_tied_parts(const struct sweep *sweep)
{
	each (dependence, sweep->dependences)
		if (__builtin_popcount(dependence->source->parts) > 1 ||
		    __builtin_popcount(dependence->sink->parts) > 1 ||
		    (dependence->carrier && dependence->source->parts == dependence->sink->parts))
			return true;
	return false;
}

bool spares_large_grids(struct plan *plan, struct sweep *sweep, __isl_keep isl_set *sizes)
{
	if (isl_set_is_empty(sizes) == isl_bool_true)
		return true;

	bool is_sponge = sweep->nest->depth == sweep->axis_count;
	own(set) large = sizes_beyond(plan, sweep, is_sponge ? THIN_SPONGE : THIN_GRID);

	/* A sponge may be as wide as it likes, if the grid is wider. */
	if (is_sponge)
		return !has_tied_parts(sweep) && isl_set_is_subset(large, sizes) == isl_bool_false;
	return isl_set_is_empty(large) == isl_bool_false &&
	       isl_set_is_disjoint(large, sizes) == isl_bool_true;
}
