/* Divides a group's grid among the threads. One axis is best while each part stays much wider than
   a step's skew. With many threads it would not, and the bands would be shallow; then several axes
   are split.  */
#include "tiling.h"

#include <string.h>

/* In cells: what a cut across the rows costs, since each row then begins twice more, and the
   processor prefetches past the cut into another thread's cells.  */
#define ROW_CUT 128.0
/* In shares of the time: parts that are not contiguous, or that straddle NUMA nodes. */
#define INNER_AXIS 0.02
#define ACROSS_NODES 0.01
/* No overhead is taken to cost more than this. */
#define MOST_OVERHEAD 0.5

struct search {
	const struct problem *problem;
	const struct machine *machine;
	int64_t trial[RANK], best[RANK];
	double least_time;
};

static double time_of(const struct search *search)
{
	const struct problem *problem = search->problem;
	double share = 1, overhead = search->trial[0] % search->machine->nodes ? ACROSS_NODES : 0;

	for (int d = 0; d < problem->group->rank; d++) {
		double extent = (double)problem->extent[d],
		       skew = (double)max(problem->shift.lag[d] + problem->shift.lead[d],
					  problem->steps) /
			      (double)problem->steps;

		share *= (double)divide_up(problem->extent[d], search->trial[d]) / extent;
		if (search->trial[d] > 1)
			overhead += (skew + (d && d + 1 == problem->group->rank ? ROW_CUT : 0)) *
					    (double)search->trial[d] / extent +
				    INNER_AXIS * d;
	}
	return share * (1 + MOST_OVERHEAD * overhead / (1 + overhead));
}

/* Of the counts that leave equally many threads to the later axes, only the largest is tried. */
static void try_parts(struct search *search, int d, int64_t threads)
{
	const struct group *group = search->problem->group;

	if (d == group->rank) {
		double time = time_of(search);

		if (time < search->least_time) {
			search->least_time = time;
			memcpy(search->best, search->trial, sizeof search->best);
		}
		return;
	}

	int64_t most = has_axis(group->axes, d)
			       ? min(threads, group->interior.high[d] - group->interior.low[d])
			       : 1;

	for (int64_t parts = most; parts; parts = threads / (threads / parts + 1)) {
		search->trial[d] = parts;
		try_parts(search, d + 1, threads / parts);
	}
}

int choose_split(const struct problem *problem, const struct machine *machine, int threads,
		 int64_t *parts)
{
	struct search search = { problem, machine, .least_time = 2 };
	int64_t product = 1;

	try_parts(&search, 0, threads);
	for (int d = 0; d < RANK; d++)
		product *= parts[d] = max(search.best[d], 1);
	return (int)product;
}
