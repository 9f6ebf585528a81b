/* Chooses the threads, the depth of a band and the size of a block, from a group's real extents and
   the machine's caches.

   Blocks stream along the outermost axis. On a plane, the rows that a band keeps alive fit the
   second-level cache, and one stage's block fits the first; or each the next level, where many
   arrays or a small second level would make rows short. In space, rows stay whole, since short
   ones defeat the prefetchers; one stage's block then fits the second level, and the layers that
   the skew keeps alive are left to the last. Behind a small second level, a block instead has as
   many rows as let those layers fit the last.  */
#include "tiling.h"

#include <string.h>

enum {
	/* How far a band may skew, in cells. In space, a small last level gives up half of it. */
	LINE_SKEW = 256,
	PLANE_SKEW = 50,
	SPACE_SKEW = 30,
	/* On a plane, half is given up if that keeps rows of this many cells. */
	PLANE_ROW = 512,
	SHORTEST_ROW = 128,
	/* If rows would still have fewer than half as many, the last level holds rows of twice as
	   many, with up to twice the skew. Other processes want it too, so a band takes only a
	   part.  */
	LAST_LEVEL_SHARE = 3,
	/* Behind a second level of less than this, the last is nearly as fast, so long rows there
	   beat short ones in the second. It is slow to begin a row, so they are twice as long
	   again, and take a larger part.  */
	SMALL_SECOND_LEVEL = 1 << 20,
	CLOSE_LAST_LEVEL_SHARE = 2,
	/* Layers in a block along the streamed axis. */
	BLOCK_LAYERS = 4,
	/* The least height of a block, in skews of a step. */
	SKEWS_IN_BLOCK = 6,
	/* However large the last level is said to be, a thread keeps no more than this many times
	   its second.  */
	BEYOND_CACHES = 32,
	/* Time tiles gain little on fields of less than this many second levels. */
	GRIDS_BEYOND_CACHES = 2,
	LONGEST_ROW_BYTES = 32 << 10,
	/* Nests that share nothing need not have their fields in the cache together. */
	MOST_CELL_BYTES = 512,
};

/* In bytes, for one thread. */
struct caches {
	int64_t l1, l2, last;
	bool is_last_close;
};

static struct caches caches_for(const struct planner *planner, int threads)
{
	const struct machine *machine = planner->machine;
	int64_t percent = planner->tuning->block_percent;

	return (struct caches){ share_of(machine, machine->l1, threads) * percent / 100,
				share_of(machine, machine->l2, threads) * percent / 100,
				share_of(machine, machine->last, threads),
				machine->l2.bytes < SMALL_SECOND_LEVEL };
}

static int64_t kept_in_last(struct caches caches)
{
	return min(caches.last, BEYOND_CACHES * caches.l2);
}

static int64_t cell_bytes_of(struct batch batch)
{
	bool seen[count_buffers(batch)];
	int64_t bytes = 0;

	memset(seen, 0, sizeof seen);
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		for (int64_t i = 0; i < stage->nest->field_count; i++) {
			struct use use = stage->uses[i];

			if (use.buffer >= 0 && use.cell_bytes && !seen[use.buffer]) {
				seen[use.buffer] = true;
				bytes += use.cell_bytes;
			}
		}
	return min(max(bytes, 1), MOST_CELL_BYTES);
}

static int64_t window_of(const struct stage *stage, int d)
{
	int64_t layers = 1;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_footprint *footprint = &stage->nest->fields[i].footprint;

		if (has_axis(footprint->bounded_axes, d))
			layers =
				max(layers, footprint->reads[d].high - footprint->reads[d].low + 1);
	}
	return layers;
}

/* A sweep that has more than one loop in a row takes each row as one point. */
static int64_t cells_along(const struct stage *stage, int d)
{
	int64_t points = max(stage->box.high[d] - stage->box.low[d], 0);

	if (points == 1 && stage->extra_costs && d + 1 == rank_of(stage) &&
	    !has_axis(stage->nest->parallel_axes, d))
		return capped_product(1 + stage->extra_costs, STENCIL_HIDDEN_TRIPS);
	return points;
}

struct problem measure_problem(const struct group *group, struct shift *shifts)
{
	struct batch batch = group->batch;
	struct problem problem = { .group = group,
				   .stages = batch.end - batch.first,
				   .steps = steps_in(batch),
				   .cell_bytes = cell_bytes_of(batch) };

	find_shifts(batch, group->axes, shifts);
	problem.shift = widest_shift(shifts, problem.stages);
	for (int d = 0; d < group->rank; d++)
		problem.extent[d] = max(group->hull.high[d] - group->hull.low[d], 1);
	for (int d = 0; d < group->first_axis; d++)
		problem.cell_bytes *= problem.extent[d];
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		int last = group->rank - 1;

		problem.extent[last] = max(problem.extent[last], cells_along(stage, last));
		problem.work = min(problem.work + work_of(stage), STENCIL_FAR);
		problem.window = max(problem.window, window_of(stage, group->first_axis));
	}
	return problem;
}

static const struct stencil_phase *phase_of(const struct problem *problem)
{
	return problem->group->batch.first->nest->phase;
}

static int dimensions_of(const struct problem *problem)
{
	return problem->group->rank - problem->group->first_axis;
}

static bool spills(int64_t bytes, int threads, const struct planner *planner)
{
	const struct machine *machine = planner->machine;

	return bytes > threads * share_of(machine, machine->l2, threads) *
			       planner->tuning->spill_percent / 100;
}

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
	return min(max(value, least), most);
}

/* Where a band on a plane keeps its rows. */
struct store {
	int64_t bytes, skew;
	bool is_last_level;
};

static struct store store_for(const struct problem *problem, struct caches caches)
{
	int last = problem->group->rank - 1;
	int64_t layers = problem->window + BLOCK_LAYERS, near = caches.l2 / 2,
		far = caches.is_last_close
			      ? min(kept_in_last(caches), caches.last / CLOSE_LAST_LEVEL_SHARE)
			      : kept_in_last(caches) / LAST_LEVEL_SHARE;
	int64_t skew = clamp(near / (PLANE_ROW * problem->cell_bytes) - layers, PLANE_SKEW / 2,
			     PLANE_SKEW),
		least_row = problem->extent[last], long_row = problem->extent[last];

	if (has_axis(problem->group->axes, last)) {
		least_row = min(least_row, PLANE_ROW / 2);
		long_row = min(long_row, (int64_t)PLANE_ROW * (caches.is_last_close ? 4 : 2));
	}

	int64_t far_skew = far / capped_product(long_row, problem->cell_bytes) - layers,
		least_bytes = capped_product(least_row, problem->cell_bytes * (skew + layers));
	bool prefers_far = caches.is_last_close && far_skew >= PLANE_SKEW / 2;

	if (!prefers_far && (near >= least_bytes || far < least_bytes))
		return (struct store){ near, skew, false };
	return (struct store){ far, clamp(far_skew, skew, 2 * (int64_t)PLANE_SKEW), true };
}

static int64_t skew_limit(const struct problem *problem, const struct planner *planner, int threads)
{
	struct caches caches = caches_for(planner, threads);
	int64_t layers = problem->window + BLOCK_LAYERS, skew = LINE_SKEW;

	if (dimensions_of(problem) == 2)
		skew = store_for(problem, caches).skew;
	else if (dimensions_of(problem) > 2)
		skew = clamp((caches.l2 + caches.last) / max(caches.l2 / layers, 1),
			     SPACE_SKEW / 2 + 1, SPACE_SKEW);
	return skew * planner->tuning->depth_percent / 100;
}

static int64_t widest_lag(const struct problem *problem)
{
	int64_t lag = 0;

	for (int d = 0; d < problem->group->rank; d++)
		lag = max(lag, problem->shift.lag[d]);
	return lag;
}

bool fills_tile(const struct problem *problem, const struct planner *planner)
{
	if (phase_of(problem)->tile_steps)
		return problem->steps >= phase_of(problem)->tile_steps;
	return max(widest_lag(problem), problem->steps) * (problem->steps + 1) / problem->steps >
	       skew_limit(problem, planner, planner->threads);
}

/* The stages in each of equal bands whose shifts, which spread by SPREAD in all, stay in LIMIT. */
static int64_t depth_within(const struct problem *problem, int64_t spread, int64_t limit)
{
	return divide_up(problem->stages, max(divide_up(spread, max(limit, 1)), 1));
}

/* A band's wedges must fit between its trapezoids, and a periodic one must stay thin. */
static int64_t depth_of(const struct problem *problem, const struct tiling *tiling,
			const struct planner *planner)
{
	const struct group *group = problem->group;
	int64_t depth =
		phase_of(problem)->tile_steps
			? min(problem->stages, phase_of(problem)->tile_steps *
						       divide_up(problem->stages, problem->steps))
			: depth_within(problem, widest_lag(problem),
				       skew_limit(problem, planner, tiling->threads));

	for (int d = 0; d < group->rank; d++) {
		int64_t spread = problem->shift.lag[d] + problem->shift.lead[d],
			width = group->interior.high[d] - group->interior.low[d];

		if (has_axis(tiling->split_axes, d))
			depth = min(depth, depth_within(problem, spread, width / tiling->parts[d]));
		if (has_axis(tiling->split_axes & group->periodic_axes, d))
			depth = min(depth,
				    depth_within(problem, spread,
						 width * planner->tuning->wrap_percent / 100));
	}
	return depth;
}

static int64_t bytes_of(const struct problem *problem)
{
	int64_t bytes = problem->cell_bytes;

	for (int d = problem->group->first_axis; d < problem->group->rank; d++)
		bytes = capped_product(bytes, problem->extent[d]);
	return bytes;
}

static bool needs_blocks(const struct problem *problem, int threads, const struct planner *planner)
{
	return spills(bytes_of(problem), threads, planner) || has_own_sizes(phase_of(problem));
}

static struct tiling split_among(const struct problem *problem, const struct planner *planner,
				 int threads)
{
	struct tiling tiling = { 0 };

	tiling.threads = choose_split(problem, planner->machine, threads, tiling.parts);
	if (needs_blocks(problem, tiling.threads, planner))
		tiling.split_axes = problem->group->periodic_axes;
	for (int d = 0; d < RANK; d++) {
		tiling.split_axes |= (int64_t)(tiling.parts[d] > 1) << d;
		tiling.block[d] = STENCIL_FAR;
	}
	tiling.depth = depth_of(problem, &tiling, planner);
	return tiling;
}

/* Each thread's work between two waits must repay them. */
static bool repays(const struct problem *problem, const struct tiling *tiling,
		   const struct tuning *tuning)
{
	int64_t each = problem->work / problem->stages / tiling->threads;

	return tiling->threads == 1 || each >= tuning->thread_work ||
	       each * tiling->depth >=
		       (widest_lag(problem) ? tuning->tile_work : tuning->thread_work);
}

/* Sets the block along axis D to about WANTED, such that the blocks come out even. */
static int64_t cut(const struct problem *problem, struct tiling *tiling, int d, int64_t wanted)
{
	int64_t extent = divide_up(problem->extent[d], tiling->parts[d]),
		skew = tiling->parts[d] > 1
			       ? 0
			       : problem->shift.lag[d] * tiling->depth / problem->stages;
	bool may_cut = has_axis(problem->group->axes, d);

	wanted = max(wanted, 1);
	if (may_cut && phase_of(problem)->tile[d])
		tiling->block[d] = phase_of(problem)->tile[d];
	else if (may_cut && wanted < extent)
		tiling->block[d] =
			d > problem->group->first_axis
				? divide_up(extent + skew, divide_up(extent + skew, wanted))
				: wanted;
	return min(tiling->block[d], extent);
}

/* A lone sweep needs only the rows of its window in the cache. */
static void cut_sweep(const struct problem *problem, struct tiling *tiling, struct caches caches)
{
	int first = problem->group->first_axis;
	int64_t rows = max(problem->window, BLOCK_LAYERS - 1);

	cut(problem, tiling, first + 1,
	    max(caches.l2 * 3 / 4 / (rows * problem->cell_bytes), SHORTEST_ROW));
	cut(problem, tiling, first, STENCIL_FAR);
}

/* How many layers of the streamed axis a band keeps alive. */
static int64_t live_layers(const struct problem *problem, const struct tiling *tiling)
{
	return problem->shift.lag[problem->group->first_axis] * tiling->depth / problem->stages +
	       problem->window + BLOCK_LAYERS;
}

static void cut_plane(const struct problem *problem, struct tiling *tiling, struct caches caches)
{
	int first = problem->group->first_axis;
	int64_t rows = live_layers(problem, tiling);
	struct store store = store_for(problem, caches);
	int64_t width = cut(problem, tiling, first + 1,
			    max(store.bytes / (rows * problem->cell_bytes), SHORTEST_ROW));
	/* A step must find most of its block where the step before has left it. */
	int64_t skew = clamp(divide_up(problem->shift.lag[first], problem->steps), 1, BLOCK_LAYERS);
	int64_t row_bytes = width * problem->cell_bytes;

	/* Half of it is enough if that is in the first level. */
	if (2 * skew <= BLOCK_LAYERS && BLOCK_LAYERS * row_bytes <= caches.l1)
		skew = 1;
	cut(problem, tiling, first,
	    store.is_last_level
		    ? clamp(caches.l2 / 2 / row_bytes, BLOCK_LAYERS, BLOCK_LAYERS * skew)
		    : max(caches.l1 * 2 / 3 / row_bytes, BLOCK_LAYERS * skew));
}

/* The most rows of a block in space, if the layers that its band keeps alive are to stay in the
   last level. It is zero where that is far slower than the second.  */
static int64_t rows_in_last_level(const struct problem *problem, const struct tiling *tiling,
				  struct caches caches, int64_t row_bytes)
{
	if (!caches.is_last_close || dimensions_of(problem) != 3 || problem->stages == 1)
		return 0;
	return kept_in_last(caches) * 3 / 4 / row_bytes / live_layers(problem, tiling);
}

static void cut_space(const struct problem *problem, struct tiling *tiling, struct caches caches)
{
	int first = problem->group->first_axis;
	int last = problem->group->rank - 1;
	int64_t row_bytes = problem->cell_bytes *
			    cut(problem, tiling, last, LONGEST_ROW_BYTES / problem->cell_bytes);
	int64_t rows = caches.l2 * 3 / 4 / row_bytes,
		layers = problem->stages > 1 ? BLOCK_LAYERS + problem->window : 2,
		skew = divide_up(problem->shift.lag[first], problem->steps),
		far_rows = rows_in_last_level(problem, tiling, caches, row_bytes);

	if (far_rows > max(max(rows / layers, 2 * (int64_t)BLOCK_LAYERS), SKEWS_IN_BLOCK * skew)) {
		cut(problem, tiling, first + 1, far_rows);
		cut(problem, tiling, first, max(skew, BLOCK_LAYERS));
		return;
	}
	/* Under a wide stencil such a block would be mostly edge, and the next step would find none
	   of it. Then only the window of layers is kept in the second level.  */
	if (last == first + 2 && problem->steps > 1 && skew > 1 &&
	    rows / layers < SKEWS_IN_BLOCK * skew) {
		cut(problem, tiling, first + 1, SKEWS_IN_BLOCK * skew);
		cut(problem, tiling, first, 2 * skew);
		tiling->stays_cold = tiling->begins_cold;
		return;
	}
	for (int d = last - 1; d > first; d--)
		rows /= cut(problem, tiling, d,
			    max(rows / layers / (d > first + 1 ? layers : 1),
				2 * (int64_t)BLOCK_LAYERS));
	cut(problem, tiling, first, max(rows - problem->window, BLOCK_LAYERS));
}

/* Lines that do not fill a vector are solved one by one. */
static void round_to_lanes(const struct problem *problem, struct tiling *tiling)
{
	struct batch batch = problem->group->batch;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		for (int d = 0; d < problem->group->rank; d++)
			if (has_axis(stage->nest->line_axes, d) &&
			    tiling->block[d] != STENCIL_FAR && !phase_of(problem)->tile[d])
				tiling->block[d] =
					round_up(tiling->block[d], stage->nest->line_lanes);
}

struct tiling choose_tiling(const struct problem *problem, const struct planner *planner)
{
	const struct tuning *tuning = planner->tuning;
	int threads = (int)clamp(problem->work / max(tuning->thread_work, 1),
				 tuning->thread_work ? 1 : planner->threads, planner->threads);
	struct tiling tiling = split_among(problem, planner, threads);

	while (!repays(problem, &tiling, tuning))
		tiling = split_among(problem, planner, tiling.threads / 2);
	if (!needs_blocks(problem, tiling.threads, planner))
		return tiling;

	struct caches caches = caches_for(planner, tiling.threads);
	int64_t bytes = bytes_of(problem);

	tiling.begins_cold = tuning->prefetches && spills(bytes, tiling.threads, planner);
	tiling.streams = tuning->streams && problem->stages == 1 &&
			 bytes / BEYOND_CACHES > tiling.threads * planner->machine->l2.bytes;
	if (dimensions_of(problem) == 1)
		cut(problem, &tiling, problem->group->first_axis,
		    problem->stages > 1 ? caches.l1 / 2 / problem->cell_bytes : STENCIL_FAR);
	else if (dimensions_of(problem) == 2)
		(problem->stages > 1 ? cut_plane : cut_sweep)(problem, &tiling, caches);
	else
		cut_space(problem, &tiling, caches);
	round_to_lanes(problem, &tiling);
	return tiling;
}

static int64_t most_points(struct batch batch)
{
	int64_t points = 0;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		int64_t own = 1;

		for (int d = 0; d < rank_of(stage); d++)
			own = capped_product(own, cells_along(stage, d));
		points = max(points, own);
	}
	return points;
}

/* Whether the largest grid of BATCH spills, if it is divided by SHARE. */
static bool grid_spills(struct batch batch, int64_t share, int threads,
			const struct planner *planner)
{
	int64_t points = most_points(batch);

	return spills(capped_product(points, MOST_CELL_BYTES) / share, threads, planner) &&
	       spills(capped_product(points, cell_bytes_of(batch)) / share, threads, planner);
}

bool is_trivial(struct batch batch, const struct planner *planner)
{
	int64_t work = 0;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		work = min(work + work_of(stage), STENCIL_FAR);
		if (has_own_sizes(stage->nest->phase))
			return false;
	}
	/* No band is deep enough for threads to repay stages this small. */
	return (planner->threads == 1 || work < 2 * planner->tuning->thread_work ||
		work / (batch.end - batch.first) < 2 * planner->tuning->tile_work / PLANE_SKEW) &&
	       !grid_spills(batch, 1, 1, planner);
}

bool outgrows_caches(struct batch batch, const struct planner *planner)
{
	return grid_spills(batch, GRIDS_BEYOND_CACHES, planner->threads, planner);
}
