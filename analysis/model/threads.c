/* A serial nest must not replace the user's threads, or hide planes that could each have some.

       for (k...)                                   No loop is parallel for the whole nest, so it
	   for (i...) for (j...)                    goes back to the skeleton, and each plane
	       u[k][i][j] = u[k-1][i+1][j+1];       becomes a nest with threads.  */
#include "analysis/passes.h"

static bool has_parallel_loop(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->band_depth && d < MAX_RANK; d++)
		if (facts_of(sweep, sweep->band[d])->parallel)
			return true;
	return false;
}

bool check_threads(struct plan *plan, struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;

	(void)plan;
	if (has_parallel_loop(sweep) || !nest->outermost)
		return true;
	if (nest->threaded)
		return refuse(&sweep->refusal, REFUSE_SERIAL, nest->where, NULL);
	if (nest->depth > 2 && !sweep->ordered && !nest->private_arrays.count)
		each (stmt, nest->outermost->body)
			if ((*stmt)->loop && has_inner_loop((*stmt)->loop) &&
			    facts_of(sweep, (*stmt)->loop)->independent)
				return false;
	return true;
}
