/* Turns a batch into tiles with predecessors, by split tiling: no point is computed twice.

   A tile follows those that are a trapezoid where it is a wedge, on either side. With two split
   axes, each thread has a tile of each kind:

       T T | W | T T        T  is a trapezoid on both axes, and follows only the band before
       ----+---+----        W  is a wedge on one, and follows the two T beside it
	W  | C |  W         C  is a wedge on both, and follows the four W around it
       ----+---+----
       T T | W | T T

   So a corner C follows all the tiles around it, and the next band's T waits only for the corners
   nearby. A new group waits for all of the last one's.  */
#include "schedule.h"

#include <stdlib.h>
#include <string.h>

struct builder {
	struct schedule *schedule;
	const struct stage *stages;
	int64_t band_capacity, tile_capacity, predecessor_capacity;
	/* The first corner of the latest band, and how many parts away its corners matter. */
	int64_t corners, reach[RANK];
	bool failed;
};

/* The outermost axis counts slowest, so neighbouring threads have neighbouring memory. */
static int64_t stride_of(const struct band *band, int d)
{
	int64_t stride = 1;

	while (++d < RANK)
		stride *= band->tiling.parts[d];
	return stride;
}

int64_t part_of(const struct band *band, int owner, int d)
{
	return owner / stride_of(band, d) % band->tiling.parts[d];
}

/* The owner of the part that lies OFFSET beyond OWNER's along axis D, around the ends. */
static int neighbour_of(const struct band *band, int owner, int d, int64_t offset)
{
	int64_t parts = band->tiling.parts[d], part = part_of(band, owner, d);

	return (int)(owner +
		     (((part + offset) % parts + parts) % parts - part) * stride_of(band, d));
}

static void add_predecessor(struct builder *builder, int64_t tile)
{
	struct schedule *schedule = builder->schedule;

	if (reserve(&schedule->predecessors, &builder->predecessor_capacity,
		    schedule->predecessor_count + 1, sizeof *schedule->predecessors))
		schedule->predecessors[schedule->predecessor_count++] = (int32_t)tile;
	else
		builder->failed = true;
}

/* The corners of the band before that lie near OWNER's trapezoid, along the axes from D on. */
static void follow_corners(struct builder *builder, const struct band *band, int owner, int d)
{
	if (d == RANK) {
		add_predecessor(builder, builder->corners + owner);
		return;
	}
	for (int64_t i = 0; i < min(2 * builder->reach[d], band->tiling.parts[d]); i++)
		follow_corners(builder, band,
			       neighbour_of(band, owner, d, i + 1 - builder->reach[d]), d + 1);
}

/* KINDS holds the first tile for each set of wedge axes. A wedge lies at its part's low edge. */
static void follow_sides(struct builder *builder, const struct band *band, int owner,
			 int64_t wedge_axes, const int64_t *kinds)
{
	for (int d = 0; d < RANK; d++)
		for (int side = 0; has_axis(wedge_axes, d) && side < min(2, band->tiling.parts[d]);
		     side++)
			add_predecessor(builder, kinds[wedge_axes ^ INT64_C(1) << d] +
							 neighbour_of(band, owner, d, -side));
}

static void add_tile(struct builder *builder, int owner, int64_t wedge_axes, int64_t predecessors)
{
	struct schedule *schedule = builder->schedule;

	schedule->tiles[schedule->tile_count++] =
		(struct tile){ .band = (int32_t)schedule->band_count - 1,
			       .owner = owner,
			       .wedge_axes = (int32_t)wedge_axes,
			       .first_predecessor = (int32_t)predecessors,
			       .predecessor_count =
				       (int32_t)(schedule->predecessor_count - predecessors),
			       .state = schedule->state_words };
	schedule->state_words += round_up(schedule->bands[schedule->band_count - 1].state_words,
					  CACHE_LINE / sizeof(stencil_word));
}

/* Gives BAND a tile for each thread and each subset of AXES. */
static void add_tiles(struct builder *builder, struct band *band, int64_t axes, bool begins_group)
{
	struct schedule *schedule = builder->schedule;
	int64_t kinds[1 << RANK] = { 0 }, all_corners = schedule->predecessor_count;

	band->first_tile = schedule->tile_count;
	for (int64_t tile = builder->corners; begins_group && tile < band->first_tile; tile++)
		add_predecessor(builder, tile);
	for (int64_t kind = 0; kind <= axes; kind++) {
		if (kind & ~axes)
			continue;
		kinds[kind] = schedule->tile_count;
		for (int owner = 0; owner < band->tiling.threads; owner++) {
			int64_t first =
				!kind && begins_group ? all_corners : schedule->predecessor_count;

			if (kind)
				follow_sides(builder, band, owner, kind, kinds);
			else if (!begins_group)
				follow_corners(builder, band, owner, 0);
			add_tile(builder, owner, kind, first);
		}
	}
	band->end_tile = schedule->tile_count;
	builder->corners = band->end_tile - band->tiling.threads;
}

static int64_t share_along(const struct band *band, int d)
{
	return (band->interior.high[d] - band->interior.low[d]) / band->tiling.parts[d];
}

/* Ends BAND before the stage with which two wedges would meet, and returns its widest shifts. */
static struct shift fit_band(struct band *band, const struct shift *shifts)
{
	struct shift widest = { 0 };

	for (int64_t i = band->first; i < band->end; i++) {
		struct shift wider = widest_shift((struct shift[]){ widest, shifts[i] }, 2);

		for (int d = 0; d < RANK; d++)
			if (has_axis(band->tiling.split_axes, d) &&
			    wider.lag[d] + wider.lead[d] > share_along(band, d))
				band->end = i;
		if (band->end > i)
			widest = wider;
	}
	return widest;
}

static void place_stages(struct builder *builder, struct band *band)
{
	for (int64_t i = band->first; i < band->end; i++) {
		builder->schedule->placements[i].state = band->state_words;
		band->state_words += builder->stages[i].nest->state_words;
	}
	plan_prefetches(builder->schedule, builder->stages, band);
}

/* Returns the end of the band, which begins as PATTERN. */
static int64_t add_band(struct builder *builder, const struct group *group, struct band pattern)
{
	struct schedule *schedule = builder->schedule;
	struct band *band = &schedule->bands[schedule->band_count++];
	struct batch batch = { builder->stages + pattern.first, builder->stages + pattern.end };

	*band = pattern;
	find_shifts(batch, group->axes, schedule->shifts + band->first);

	struct shift widest = fit_band(band, schedule->shifts);
	int64_t wedge_axes = band->tiling.split_axes;

	assert(band->end > band->first);
	batch.end = builder->stages + band->end;
	place_stages(builder, band);
	/* An empty wedge only passes on the order, which the group's last band need not do. */
	for (int d = 0; d < RANK && batch.end == group->batch.end; d++)
		if (!widest.lag[d] && !widest.lead[d] && !has_axis(band->periodic_axes, d))
			wedge_axes &= ~(INT64_C(1) << d);
	add_tiles(builder, band, wedge_axes, batch.first == group->batch.first);
	for (int d = 0; d < RANK; d++)
		builder->reach[d] =
			max(divide_up(max(widest.lag[d], widest.lead[d]) + 2 * group->radius[d],
				      max(share_along(band, d), 1)),
			    1);
	schedule->tile_steps = max(schedule->tile_steps, steps_in(batch));
	schedule->periodic_bands += band->periodic_axes != 0;
	return band->end;
}

static void add_group(struct builder *builder, const struct group *group,
		      const struct planner *planner)
{
	struct schedule *schedule = builder->schedule;
	int64_t first = group->batch.first - builder->stages,
		end = group->batch.end - builder->stages;
	struct problem problem = measure_problem(group, schedule->shifts + first);
	struct band band = { .tiling = choose_tiling(&problem, planner),
			     .interior = group->interior };
	int64_t tiles = (int64_t)band.tiling.threads
			<< __builtin_popcountll(band.tiling.split_axes);

	band.periodic_axes = group->periodic_axes & band.tiling.split_axes;
	schedule->threads = (int)max(schedule->threads, band.tiling.threads);
	for (band.first = first; band.first < end && !builder->failed;) {
		band.end = min(band.first + band.tiling.depth, end);
		builder->failed = !reserve(&schedule->bands, &builder->band_capacity,
					   schedule->band_count + 1, sizeof band) ||
				  !reserve(&schedule->tiles, &builder->tile_capacity,
					   schedule->tile_count + tiles, sizeof(struct tile));
		if (!builder->failed)
			band.first = add_band(builder, group, band);
	}
}

/* BEFORE is the pipeline's previous band, if any. Its last stage trails by LAG. */
static void add_slabs(struct builder *builder, const struct band *before, int64_t lag,
		      int64_t slabs, int owner)
{
	struct schedule *schedule = builder->schedule;
	struct band *band = &schedule->bands[schedule->band_count - 1];

	band->first_tile = schedule->tile_count;
	for (int64_t slab = 0; slab < slabs; slab++) {
		int64_t first = schedule->predecessor_count;

		if (slab)
			add_predecessor(builder, schedule->tile_count - 1);
		if (before)
			add_predecessor(builder, min(before->first_tile + slab +
							     divide_up(lag, band->tiling.slab),
						     before->end_tile - 1));
		for (int64_t tile = builder->corners; !before && !slab && tile < band->first_tile;
		     tile++)
			add_predecessor(builder, tile);
		add_tile(builder, owner, 0, first);
		schedule->tiles[schedule->tile_count - 1].slab = (int32_t)slab;
		schedule->tiles[schedule->tile_count - 1].state =
			schedule->tiles[band->first_tile].state;
	}
	band->end_tile = schedule->tile_count;
	builder->corners = band->end_tile - 1;
}

static void add_pipeline(struct builder *builder, const struct group *group,
			 const struct planner *planner)
{
	struct schedule *schedule = builder->schedule;
	int64_t first = group->batch.first - builder->stages,
		end = group->batch.end - builder->stages, lag = 0;
	struct problem problem = measure_problem(group, schedule->shifts + first);
	struct tiling tiling = choose_pipeline(&problem, planner);

	schedule->threads = (int)max(schedule->threads, tiling.threads);
	for (int64_t turn = 0; first < end && !builder->failed; turn++, first += tiling.depth) {
		struct batch batch = { builder->stages + first,
				       builder->stages + min(first + tiling.depth, end) };

		find_shifts(batch, group->axes, schedule->shifts + first);

		int64_t own_lag = widest_shift(schedule->shifts + first, batch.end - batch.first)
					  .lag[0],
			slabs = divide_up(problem.extent[0] + own_lag, tiling.slab);

		builder->failed = !reserve(&schedule->bands, &builder->band_capacity,
					   schedule->band_count + 1, sizeof(struct band)) ||
				  !reserve(&schedule->tiles, &builder->tile_capacity,
					   schedule->tile_count + slabs, sizeof(struct tile));
		if (builder->failed)
			return;

		struct band *band = &schedule->bands[schedule->band_count++];

		*band = (struct band){ first, batch.end - builder->stages, .tiling = tiling,
				       .interior = group->hull };
		place_stages(builder, band);
		add_slabs(builder, turn ? band - 1 : NULL, lag + 2 * group->radius[0], slabs,
			  (int)(turn % tiling.threads));
		schedule->tile_steps = max(schedule->tile_steps, steps_in(batch));
		lag = own_lag;
	}
}

int64_t tape_capacity(const struct band *band, const struct stage *stages)
{
	return round_up(points_in_layers(&stages[band->first], band->tiling.slab), CACHE_LINE);
}

static void add_slab_tile(struct builder *builder, int64_t slab, bool plays, int64_t predecessors)
{
	struct schedule *schedule = builder->schedule;
	const struct band *band = &schedule->bands[schedule->band_count - 1];
	struct tile *tile = &schedule->tiles[schedule->tile_count];

	add_tile(builder, (int)(slab % band->tiling.threads), 0, predecessors);
	tile->slab = (int32_t)slab;
	tile->plays = plays;
	tile->state = schedule->tiles[band->first_tile].state;
}

static void add_tapes(struct builder *builder, const struct stage *stage, struct tiling tiling)
{
	struct schedule *schedule = builder->schedule;
	int64_t slabs = divide_up(stage->box.high[0] - stage->box.low[0], tiling.slab);

	builder->failed = !reserve(&schedule->bands, &builder->band_capacity,
				   schedule->band_count + 1, sizeof(struct band)) ||
			  !reserve(&schedule->tiles, &builder->tile_capacity,
				   schedule->tile_count + 2 * slabs, sizeof(struct tile));
	if (builder->failed)
		return;

	struct band *band = &schedule->bands[schedule->band_count++];

	*band = (struct band){ stage - builder->stages,
			       stage - builder->stages + 1,
			       schedule->tile_count,
			       schedule->tile_count + 2 * slabs,
			       tiling,
			       .interior = stage->box };
	place_stages(builder, band);
	for (int64_t slab = 0; slab < slabs; slab++) {
		int64_t first = schedule->predecessor_count, writer = schedule->tile_count;

		/* The owner's tape must have been played. */
		if (slab >= tiling.threads)
			add_predecessor(builder, writer - 2 * (int64_t)tiling.threads + 1);
		for (int64_t tile = builder->corners;
		     slab < tiling.threads && tile < band->first_tile; tile++)
			add_predecessor(builder, tile);
		add_slab_tile(builder, slab, false, first);
		first = schedule->predecessor_count;
		add_predecessor(builder, writer);
		if (slab)
			add_predecessor(builder, writer - 1);
		add_slab_tile(builder, slab, true, first);
	}
	builder->corners = band->end_tile - 1;
	schedule->threads = (int)max(schedule->threads, tiling.threads);
	schedule->tile_steps = max(schedule->tile_steps, 1);
	schedule->tape_bytes = max(schedule->tape_bytes,
				   tape_capacity(band, builder->stages) * stage->nest->tape_bytes);
}

static void link_owners(struct schedule *schedule)
{
	for (int thread = 0; thread < schedule->threads; thread++)
		schedule->first_tiles[thread] = -1;
	for (int64_t i = schedule->tile_count; i--;) {
		struct tile *tile = &schedule->tiles[i];

		tile->next = schedule->first_tiles[tile->owner];
		schedule->first_tiles[tile->owner] = (int32_t)i;
	}
}

bool plan_schedule(struct schedule *schedule, struct batch batch, const struct planner *planner)
{
	size_t count = (size_t)(batch.end - batch.first);
	struct builder builder = { .schedule = schedule, .stages = batch.first };

	*schedule = (struct schedule){ .shifts = calloc(count, sizeof *schedule->shifts),
				       .placements = calloc(count, sizeof *schedule->placements),
				       .first_tiles = calloc((size_t)planner->threads,
							     sizeof *schedule->first_tiles) };
	builder.failed = !schedule->shifts || !schedule->placements || !schedule->first_tiles;
	while (batch.first < batch.end && !builder.failed) {
		struct group group = choose_group(batch, planner);
		struct tiling tapes = choose_tapes(batch.first, planner);

		if (group.is_pipeline)
			add_pipeline(&builder, &group, planner);
		else if (tapes.has_tapes)
			add_tapes(&builder, batch.first, tapes);
		else
			add_group(&builder, &group, planner);
		batch.first = group.batch.end;
	}
	if (builder.failed)
		free_schedule(schedule);
	else
		link_owners(schedule);
	return !builder.failed;
}

void free_schedule(struct schedule *schedule)
{
	free(schedule->shifts);
	free(schedule->placements);
	free(schedule->bands);
	free(schedule->tiles);
	free(schedule->predecessors);
	free(schedule->first_tiles);
	*schedule = (struct schedule){ 0 };
}
