/* A sweep in place, or a sum in source order, has no parallel axis, but its outermost loop may
   always be cut into slabs that run in order. So it can share time tiles along that axis. Threads
   then take whole bands, and each trails the one before:

       band 1, thread 1         . . 0 1 2 3        a tile follows its band's previous one, and the
       band 0, thread 0         0 1 2 3 . .        one of the band before that is far enough ahead
 */
#include "tiling.h"

/* The stages that need their order must have this share of the work, or the others' blocks and
   threads are worth more.  */
enum { LEAST_SHARE = 8, MOST_STAGES = 256, SLAB_ROWS = 8, TILES_FOR_THREAD = 16 };

static bool is_serial(const struct stage *stage)
{
	return !has_axis(stage->nest->parallel_axes, 0);
}

static bool needs_order(const struct stage *stage)
{
	return !stage->nest->parallel_axes || stage->nest->ordered;
}

/* What is left of a serial STAGE's work if it writes tapes, where it may. */
static double serial_work(const struct stage *stage, const struct planner *planner)
{
	int64_t work = work_of(stage), points = volume_of(&stage->box, rank_of(stage));

	return (double)(choose_tapes(stage, planner).has_tapes ? min(work, points) : work);
}

/* Threads cannot outnumber the steps. */
static bool is_worth_pipelining(const struct group *group, const struct planner *planner)
{
	double work = 0, serial = 0, ordered = 0;

	for (const struct stage *stage = group->batch.first; stage < group->batch.end; stage++) {
		double own = (double)work_of(stage);

		work += own;
		serial += is_serial(stage) ? serial_work(stage, planner) : 0;
		ordered += needs_order(stage) ? own : 0;
	}
	return group->axes && !group->periodic_axes && steps_in(group->batch) > 1 &&
	       LEAST_SHARE * ordered >= work &&
	       work / (double)min(planner->threads, steps_in(group->batch)) <=
		       1.5 * (serial + (work - serial) / planner->threads);
}

struct group choose_group(struct batch rest, const struct planner *planner)
{
	struct group group = next_group(rest, 0, planner->tuning);

	if (group.batch.end == rest.end ||
	    !(needs_order(rest.first) || needs_order(group.batch.end)))
		return group;

	struct group pipeline = next_pipeline(
		(struct batch){ rest.first, rest.first + min(rest.end - rest.first, MOST_STAGES) });

	return is_worth_pipelining(&pipeline, planner) ? pipeline : group;
}

struct group first_repeating_group(struct batch rest, const struct planner *planner)
{
	struct group group = choose_group(rest, planner);

	while (group.batch.end < rest.end && group.batch.end->step == rest.first->step)
		group = choose_group((struct batch){ group.batch.end, rest.end }, planner);
	return group;
}

struct tiling choose_pipeline(const struct problem *problem, const struct planner *planner)
{
	struct planner alone = { planner->machine, planner->tuning, 1 };
	struct tiling tiling = choose_tiling(problem, &alone);
	int64_t tiles = TILES_FOR_THREAD * (int64_t)planner->threads;

	if (!problem->group->batch.first->nest->phase->tile[0])
		tiling.block[0] = problem->group->rank > 1
					  ? SLAB_ROWS
					  : min(tiling.block[0], problem->extent[0]);
	tiling.slab = round_up(divide_up(problem->extent[0], tiles), tiling.block[0]);
	tiling.threads =
		(int)min(min(planner->threads, problem->steps),
			 max(problem->work / tiles / max(planner->tuning->thread_work, 1), 1));

	int64_t bands = round_up(divide_up(problem->stages, tiling.depth), tiling.threads);

	tiling.depth = divide_up(problem->stages, bands);
	return tiling;
}
