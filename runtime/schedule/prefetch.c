/* Which stages of a band prefetch. One that is the first to meet its arrays fetches each next row.
   If it does little else, it waits for memory, which then idles while a heavy stage computes. So
   that one fetches the next block:

       stream     . . . n n n N N N          N  what the next block will need
       collide    . . c c c                  c  prefetches those rows  */
#include "schedule.h"

#include <string.h>

/* A heavy stage costs this many times a light one. */
enum { HEAVY = 4 };

/* Whether STAGE is a sweep of the grid, and not of a border. */
static bool is_solid(const struct stage *stage, const struct band *band)
{
	for (int d = 0; d < rank_of(stage); d++)
		if (2 * points_along(stage->nest, &stage->box, d) <
		    band->interior.high[d] - band->interior.low[d])
			return false;
	return true;
}

/* Whether at least half of STAGE's memory is in buffers that are not yet SWEPT. To prefetch what
   the cache already has only costs time.  */
static bool meets_new_memory(const struct stage *stage, const bool *swept)
{
	int64_t surplus = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		struct use use = stage->uses[i];

		if (use.buffer >= 0)
			surplus += swept[use.buffer] ? -use.cell_bytes : use.cell_bytes;
	}
	return surplus >= 0;
}

/* Whether HEAVY sweeps all the grids that LIGHT does. */
static bool covers(const struct stage *heavy, const struct stage *light)
{
	for (int64_t i = 0; i < light->nest->field_count; i++) {
		bool is_met = light->uses[i].buffer < 0 || !light->uses[i].cell_bytes;

		for (int64_t k = 0; k < heavy->nest->field_count; k++)
			is_met |= heavy->uses[k].buffer == light->uses[i].buffer;
		if (!is_met)
			return false;
	}
	return true;
}

/* Deeper bands spend little of their time on memory. */
static void relieve(struct schedule *schedule, const struct stage *stages, const struct band *band,
		    int64_t light)
{
	int axis = rank_of(&stages[light]) - 2;

	if (axis < 0 || band->tiling.block[axis] == STENCIL_FAR ||
	    (axis && band->tiling.block[axis - 1] != STENCIL_FAR) ||
	    stages[band->end - 1].step > stages[band->first].step + 1)
		return;
	for (int64_t i = light + 1; i < band->end; i++)
		if (stages[i].nest->cost >= HEAVY * stages[light].nest->cost &&
		    is_solid(&stages[i], band) && covers(&stages[i], &stages[light])) {
			schedule->placements[i].cold =
				max(schedule->placements[i].cold,
				    band->tiling.block[axis] + 1 + schedule->shifts[i].lag[axis] -
					    schedule->shifts[light].lag[axis]);
			return;
		}
}

void plan_prefetches(struct schedule *schedule, const struct stage *stages, const struct band *band)
{
	bool swept[count_buffers((struct batch){ stages + band->first, stages + band->end })];

	memset(swept, 0, sizeof swept);
	for (int64_t i = band->first; i < band->end; i++) {
		const struct stage *stage = &stages[i];
		bool cold =
			band->tiling.stays_cold ||
			(band->tiling.begins_cold && stage->step <= stages[band->first].step + 1 &&
			 meets_new_memory(stage, swept));

		for (int64_t k = 0; k < stage->nest->field_count; k++)
			if (stage->uses[k].buffer >= 0 && is_solid(stage, band))
				swept[stage->uses[k].buffer] = true;
		schedule->placements[i].cold = max(schedule->placements[i].cold, cold);
		schedule->placements[i].creeps = band->tiling.begins_cold && !cold;
		if (cold && is_solid(stage, band))
			relieve(schedule, stages, band, i);
	}
}
