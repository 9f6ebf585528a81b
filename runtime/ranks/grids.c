/* Process grids, and each rank's block on them. */
#include "distribute.h"

#include <math.h>

/* A cut across rows gives strided messages, and pages that two ranks both need. */
#define ROW_CUT_PENALTY 4

struct search {
	const struct stencil_phase *phase;
	struct grid trial, best;
	double least_surface;
};

static int64_t extent_of(const struct grid *grid, int64_t d)
{
	return grid->hull.high[d] - grid->hull.low[d];
}

/* Shares RANKS among the axes from D on. SURFACE is that of the cuts so far, for each cell. */
static void try_cuts(struct search *search, int d, int64_t ranks, double surface)
{
	int64_t rank = search->phase->rank;

	if (d == rank) {
		if (ranks == 1 && surface < search->least_surface) {
			search->best = search->trial;
			search->least_surface = surface;
		}
		return;
	}

	int64_t extent = extent_of(&search->trial, d);

	for (int64_t cuts = search->phase->free_axes >> d & 1 ? min(ranks, extent) : 1; cuts;
	     cuts--)
		if (ranks % cuts == 0) {
			search->trial.ranks[d] = cuts;
			try_cuts(search, d + 1, ranks / cuts,
				 surface + (double)(cuts - 1) / (double)extent *
						   (d + 1 == rank ? ROW_CUT_PENALTY : 1));
		}
}

static void choose_freely(struct grid *grid, const struct stencil_phase *phase)
{
	struct search search = { phase, *grid, *grid, INFINITY };

	for (int64_t ranks = job->size; isinf(search.least_surface); ranks--)
		try_cuts(&search, 0, ranks, 0);
	*grid = search.best;
	for (int d = 0; d < phase->rank; d++)
		grid->follows[d] = d;
}

static double size_of(const struct grid *grid)
{
	double size = 1;

	for (int axis = 0; axis < RANK; axis++)
		size *= (double)grid->ranks[axis];
	return size;
}

/* A grid that is larger than the job shrinks along its longest axis. */
static void choose_as_asked(struct grid *grid, const struct stencil_grid *asked)
{
	for (int axis = 0; axis < RANK; axis++) {
		grid->ranks[axis] = min(max(asked->ranks[axis], 1), job->size);
		grid->follows[axis] = asked->follows[axis];
	}
	while (size_of(grid) > job->size) {
		int longest = 0;

		for (int axis = 1; axis < RANK; axis++)
			longest = grid->ranks[axis] >= grid->ranks[longest] ? axis : longest;
		grid->ranks[longest]--;
	}
}

struct grid lone_grid(const struct stage *stage)
{
	struct grid grid = { .size = 1, .hull = stage->box };

	for (int axis = 0; axis < RANK; axis++) {
		grid.ranks[axis] = 1;
		grid.follows[axis] = -1;
	}
	return grid;
}

/* The stages of a phase share their blocks, so that cells stay where they are. */
struct grid choose_grid(const struct stage *stage, struct batch batch)
{
	const struct stencil_phase *phase = stage->nest->phase;
	struct grid grid = lone_grid(stage);

	for (const struct stage *other = batch.first; other < batch.end; other++)
		if (other->nest->phase == phase)
			grid.hull = hull_of(&grid.hull, &other->box, phase->rank);
	if (phase->grid.ranks[0])
		choose_as_asked(&grid, &phase->grid);
	else
		choose_freely(&grid, phase);
	grid.size = (int64_t)size_of(&grid);
	return grid;
}

int64_t coordinate_of(const struct grid *grid, int rank, int64_t axis)
{
	int64_t rest = rank;

	for (int earlier = 0; earlier < axis; earlier++)
		rest /= grid->ranks[earlier];
	return rest % grid->ranks[axis];
}

struct stencil_box block_of(const struct grid *grid, int rank)
{
	struct stencil_box block = grid->hull;

	for (int d = 0; d < RANK; d++) {
		if (grid->follows[d] < 0)
			continue;

		int64_t at = coordinate_of(grid, rank, grid->follows[d]),
			ranks = grid->ranks[grid->follows[d]];

		block.low[d] = grid->hull.low[d] + divide_up(extent_of(grid, d) * at, ranks);
		block.high[d] = grid->hull.low[d] + divide_up(extent_of(grid, d) * (at + 1), ranks);
	}
	return block;
}

int projection_of(const struct grid *grid, int rank, int64_t axes)
{
	int64_t projection = 0;

	for (int axis = RANK; axis--;) {
		bool counts = false;

		for (int d = 0; d < RANK; d++)
			counts |= axes >> d & 1 && grid->follows[d] == axis;
		projection = projection * grid->ranks[axis] +
			     (counts ? coordinate_of(grid, rank, axis) : 0);
	}
	return (int)projection;
}
