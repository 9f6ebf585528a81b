/* A serial nest must not replace the user's threads, or hide planes that could each have some.

       for (k...)                                   No loop is parallel for the whole nest, so it
	   for (i...) for (j...)                    goes back to the skeleton, and each plane
	       u[k][i][j] = u[k-1][i+1][j+1];       becomes a nest with threads.

   Nor may a loop over a few variables hide whole sweeps, since only it could be cut into tiles.

       for (v = 0; v < 5; v++) {
	   for (i...) for (j...) flux[v][i][j] = ...;
	   for (i...) for (j...) u[v][i][j] += ...;
       }  */
#include "analysis/passes.h"

enum { MOST_VARIABLES = 16 };

static bool has_parallel_loop(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->band_depth && d < MAX_RANK; d++)
		if (facts_of(sweep, sweep->band[d])->parallel)
			return true;
	return false;
}

/* Those loops just inside the outermost that would be nests with threads of their own. */
static int count_planes(const struct sweep *sweep)
{
	int count = 0;

	each (stmt, sweep->nest->outermost->body)
		count += (*stmt)->loop && has_inner_loop((*stmt)->loop) &&
			 facts_of(sweep, (*stmt)->loop)->independent;
	return count;
}

/* An axis of space is long, or has borders or neighbours. */
static bool counts_variables(const struct sweep *sweep, const struct loop *loop)
{
	each (access, sweep->accesses)
		for (int d = 0; d < (*access)->field->rank; d++)
			if (coefficient_of((*access)->subscript[d], loop->counter)->terms.count &&
			    constant_term((*access)->subscript[d]))
				return false;
	if (loop->end->op == OP_INTEGER)
		return loop->step == 1 && loop->end->value <= MOST_VARIABLES;
	return loop->step == 1 && is_constant(loop->first, 0) && !constant_term(poly_of(loop->end));
}

static bool hides_sweeps(const struct region *region, const struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;

	return nest->time_loop >= 0 && !nest->threaded && !nest->collective &&
	       !nest->private_arrays.count && !region->clauses.distribute &&
	       !region->clauses.halos.count && count_planes(sweep) > 1 &&
	       counts_variables(sweep, nest->outermost);
}

bool check_threads(struct plan *plan, struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;

	if (!nest->outermost)
		return true;
	if (has_parallel_loop(sweep))
		return !hides_sweeps(plan->region, sweep);
	if (nest->threaded)
		return refuse(&sweep->refusal, REFUSE_SERIAL, nest->where, NULL);
	return sweep->ordered || nest->private_arrays.count || !count_planes(sweep);
}
