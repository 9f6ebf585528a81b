/* usage: planner FIRST_SEED COUNT
   Plans random queues for random machines, and follows each schedule with no kernel and no thread.
   Every point must run once, and after each point that it depends on: earlier in its own tile, or
   in a tile from which its own descends. The dependences come from the elements that the points
   touch, and not from the footprints that the planner sees. Some queues first run the cones of
   random accesses, as one tile that precedes all others.  */
#include "base/boxes.h"
#include "schedule/cone.h"
#include "schedule/schedule.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_NESTS = 5,
	MOST_FIELDS = 4,
	MOST_STAGES = 40,
	BUFFERS = 5,
	TAPS = 3,
	BORDER = 3,
	BORDERS = 2 * BORDER,
	CONES = -1
};

/* How a field's subscript follows the point, along one axis. */
enum walk { NEAR, PERIODIC, MIRRORED };

struct test_field {
	int buffer;
	enum walk walks[RANK];
	int64_t reads[TAPS][RANK], writes[RANK];
};

struct test_nest {
	struct stencil_nest nest;
	struct stencil_field fields[MOST_FIELDS];
	struct test_field details[MOST_FIELDS];
	struct stencil_box box, unwrapped;
};

struct run_of_point {
	int32_t tile, turn;
};

struct test {
	int rank, stage_count;
	int64_t extent[RANK], cells;
	struct stencil_phase phase;
	struct test_nest nests[MOST_NESTS];
	struct stage stages[MOST_STAGES];
	struct use uses[MOST_STAGES][MOST_FIELDS];
	struct stencil_box extents[MOST_FIELDS];
	struct schedule schedule;
	/* By stage and cell. */
	struct run_of_point *runs;
	int32_t tile, turn;
	/* For each tile, a bit for each that it descends from. */
	uint64_t *ancestors;
	int64_t ancestor_words;
};

static long seed;
static struct {
	long deep, split_twice, periodic, grouped, crowded, holed, taped;
} seen;

static void require(bool holds, const char *what)
{
	if (!holds)
		quit("seed %ld: %s", seed, what);
}

static int between(int low, int high)
{
	return low + (int)(lrand48() % (high - low + 1));
}

static bool one_in(int count)
{
	return !between(0, count - 1);
}

static void add_offset(struct stencil_offsets *offsets, int64_t offset, bool is_first)
{
	offsets->low = is_first ? offset : min(offsets->low, offset);
	offsets->high = is_first ? offset : max(offsets->high, offset);
}

static void make_field(struct test *test, struct test_nest *nest, int number, int64_t periodic_axes)
{
	struct stencil_field *field = &nest->fields[number];
	struct test_field *details = &nest->details[number];
	int radius = one_in(4) ? 0 : between(1, one_in(3) ? BORDER : 1);

	field->rank = test->rank;
	field->flags = number ? STENCIL_READ : STENCIL_WRITTEN | (one_in(3) ? STENCIL_READ : 0);
	details->buffer = number ? (nest->details[0].buffer + between(1, BUFFERS - 1)) % BUFFERS
				 : between(0, BUFFERS - 1);
	for (int d = 0; d < test->rank; d++) {
		enum walk walk = details->walks[d] = one_in(60) ? MIRRORED
						     : number && has_axis(periodic_axes, d)
							     ? PERIODIC
							     : NEAR;

		details->writes[d] = one_in(6) ? between(-1, 1) : 0;
		add_offset(&field->footprint.writes[d], details->writes[d], true);
		for (int tap = 0; tap < TAPS; tap++) {
			details->reads[tap][d] =
				number ? between(-radius, radius) : details->writes[d];
			add_offset(&field->footprint.reads[d], details->reads[tap][d], !tap);
		}
		field->footprint.bounded_axes |= (int64_t)(walk != MIRRORED) << d;
		field->footprint.tracks[d] = (struct stencil_track){ d, 1, 1 };
		if (walk == MIRRORED) {
			field->footprint.tracks[d] = (struct stencil_track){ 0 };
			field->footprint.reads[d] = field->footprint.writes[d] =
				(struct stencil_offsets){ 0 };
		}
		if (walk != PERIODIC)
			continue;
		field->footprint.seam_axes |= INT64_C(1) << d;
		nest->nest.seam_axes |= INT64_C(1) << d;
		nest->unwrapped.low[d] = max(nest->unwrapped.low[d], BORDER + radius);
		nest->unwrapped.high[d] =
			min(nest->unwrapped.high[d], BORDER + test->extent[d] - radius);
	}
}

static void make_nest(struct test *test, struct test_nest *nest, int64_t periodic_axes)
{
	nest->nest = (struct stencil_nest){ .phase = &test->phase,
					    .cost = between(1, 400),
					    .fields = nest->fields,
					    .field_count = between(1, MOST_FIELDS),
					    .ordered = one_in(40) };
	for (int d = 0; d < test->rank; d++) {
		int extent = (int)test->extent[d], low = one_in(5) ? between(0, extent - 1) : 0;

		nest->box.low[d] = BORDER + low;
		nest->box.high[d] = BORDER + (one_in(5) ? between(low + 1, extent) : extent);
		nest->unwrapped.low[d] = -STENCIL_FAR;
		nest->unwrapped.high[d] = STENCIL_FAR;
		nest->nest.parallel_axes |= (int64_t)!one_in(25) << d;
	}
	if (one_in(12)) {
		nest->nest.ordered = true;
		nest->nest.parallel_axes = 0;
		nest->nest.tape_bytes = between(1, 16);
	}
	for (int i = 0; i < nest->nest.field_count; i++)
		make_field(test, nest, i, periodic_axes);
}

static void make_queue(struct test *test)
{
	static const int longest[] = { 0, 1500, 70, 20, 8, 4 };
	int nest_count = between(1, MOST_NESTS), rotation = between(0, 2);
	int64_t periodic_axes = one_in(3) ? between(1, 31) : 0;

	test->phase.rank = test->rank = one_in(12) ? between(4, RANK) : between(1, 3);
	test->phase.tile_steps = one_in(8) ? between(1, 6) : 0;
	test->stage_count = between(1, test->rank > 3 ? 6 : MOST_STAGES);
	test->cells = 1;
	for (int d = 0; d < test->rank; d++) {
		test->extent[d] = between(one_in(4) ? BORDER : longest[test->rank] * 3 / 4,
					  longest[test->rank]);
		test->cells *= test->extent[d] + BORDERS;
		for (int i = 0; i < MOST_FIELDS; i++)
			test->extents[i].high[d] = test->extent[d] + BORDERS;
		test->phase.tile[d] = one_in(4) ? between(1, 9) : 0;
	}
	for (int i = 0; i < nest_count; i++)
		make_nest(test, &test->nests[i], periodic_axes);
	for (int i = 0; i < test->stage_count; i++) {
		struct test_nest *nest = &test->nests[i % nest_count];

		test->stages[i] = (struct stage){ .nest = &nest->nest,
						  .uses = test->uses[i],
						  .extents = test->extents,
						  .done.rank = test->rank,
						  .box = nest->box,
						  .unwrapped = nest->unwrapped,
						  .step = i / nest_count,
						  .whole = one_in(100) };
		for (int k = 0; k < nest->nest.field_count; k++)
			test->uses[i][k] = (struct use){
				(nest->details[k].buffer + i / nest_count * rotation) % BUFFERS, 8
			};
	}
}

static void plan_for_random_machine(struct test *test)
{
	struct machine machine = { { 64 << between(0, 9), 1 },
				   { 512 << between(0, 10), between(1, 2) },
				   { 4096 << between(0, 12), between(1, 16) },
				   between(1, 256),
				   between(1, 4) };
	struct tuning tuning = one_in(4) ? default_tuning : eager_tuning;
	struct planner planner = { &machine, &tuning, one_in(2) ? between(1, 8) : between(1, 256) };

	tuning.block_percent = 12 << between(0, 6);
	tuning.depth_percent = 12 << between(0, 6);
	require(plan_schedule(&test->schedule,
			      (struct batch){ test->stages, test->stages + test->stage_count },
			      &planner),
		"there is no plan");
	require(test->schedule.threads <= planner.threads, "there are too many threads");
}

static int64_t cell_at(const struct test *test, const int64_t *at)
{
	int64_t cell = 0;

	for (int d = 0; d < test->rank; d++)
		cell = cell * (test->extent[d] + BORDERS) + at[d];
	return cell;
}

static void note_block(void *context, int64_t number, const struct stencil_tile *block)
{
	struct test *test = context;
	const struct stage *stage = &test->stages[number];
	int64_t axes = stage->whole ? 0 : stage->nest->parallel_axes, at[RANK];

	if (stage->nest->ordered)
		axes = stage->nest->tape_bytes && !stage->whole ? 1 : axes & -axes;
	require(encloses(&stage->box, &block->box, test->rank), "a block leaves its stage");
	for (int d = 0; d < test->rank; d++)
		require(has_axis(axes, d) || (block->box.low[d] == stage->box.low[d] &&
					      block->box.high[d] == stage->box.high[d]),
			"a serial axis is cut");
	test->turn++;
	memcpy(at, block->box.low, sizeof at);
	do {
		struct run_of_point *run = &test->runs[number * test->cells + cell_at(test, at)];

		require(!run->turn, "a point runs twice");
		*run = (struct run_of_point){ test->tile, test->turn };
	} while (next_point(at, &block->box, test->rank));
}

/* The executor finds tiles only through their owners' lists. */
static void check_lists(const struct schedule *schedule)
{
	int64_t listed = 0;

	for (int thread = 0; thread < schedule->threads; thread++)
		for (int i = schedule->first_tiles[thread]; i >= 0;
		     i = schedule->tiles[i].next, listed++)
			require(schedule->tiles[i].owner == thread &&
					(schedule->tiles[i].next < 0 ||
					 schedule->tiles[i].next > i),
				"a thread's list is out of order");
	require(listed == schedule->tile_count, "a tile is in no list");
}

static bool descends(const struct test *test, int64_t tile, int64_t earlier)
{
	return test->ancestors[tile * test->ancestor_words + earlier / 64] >> earlier % 64 & 1;
}

/* Tapes are played in order, each after it is written and before it is written again. */
static void check_tapes(const struct test *test, const struct band *band)
{
	const struct tile *tiles = test->schedule.tiles;
	const struct stage *stage = &test->stages[band->first];

	require(points_in_layers(stage, band->tiling.slab) * stage->nest->tape_bytes <=
			test->schedule.tape_bytes,
		"a tape is too short");
	for (int64_t i = band->first_tile; i < band->end_tile; i++) {
		require(tiles[i].plays == (i - band->first_tile) % 2 &&
				tiles[i].slab == (i - band->first_tile) / 2,
			"a slab is not written and then played");
		for (int64_t k = band->first_tile; k < i; k++)
			require(descends(test, i, k) || (tiles[k].owner != tiles[i].owner &&
							 !(tiles[k].plays && tiles[i].plays)),
				"a tape is used out of turn");
	}
}

static void follow_schedule(struct test *test)
{
	const struct schedule *schedule = &test->schedule;

	test->ancestor_words = divide_up(schedule->tile_count, 64);
	test->ancestors = allocate(schedule->tile_count * test->ancestor_words, sizeof(uint64_t));
	for (test->tile = 0; test->tile < schedule->tile_count; test->tile++) {
		const struct tile *tile = &schedule->tiles[test->tile];
		uint64_t *own = test->ancestors + test->tile * test->ancestor_words;

		for (int i = 0; i < tile->predecessor_count; i++) {
			int earlier = schedule->predecessors[tile->first_predecessor + i];

			require(earlier >= 0 && earlier < test->tile, "a predecessor comes later");
			own[earlier / 64] |= UINT64_C(1) << earlier % 64;
			for (int word = 0; word <= earlier / 64; word++)
				own[word] |= test->ancestors[earlier * test->ancestor_words + word];
		}
		walk_tile(schedule, test->stages, tile, note_block, test);
	}
	for (int64_t i = 0; i < schedule->band_count; i++)
		if (schedule->bands[i].tiling.has_tapes)
			check_tapes(test, &schedule->bands[i]);
}

static bool precedes(const struct test *test, struct run_of_point a, struct run_of_point b)
{
	if (a.tile != b.tile && (a.tile == CONES || b.tile == CONES))
		return !a.turn || a.tile == CONES;
	return !a.turn || (a.tile == b.tile ? a.turn <= b.turn : descends(test, b.tile, a.tile));
}

static int64_t element_of(const struct test *test, const struct test_field *field,
			  const int64_t *point, const int64_t *offsets)
{
	int64_t at[RANK];

	for (int d = 0; d < test->rank; d++) {
		int64_t extent = test->extent[d];

		at[d] = point[d] + offsets[d];
		if (field->walks[d] == PERIODIC)
			at[d] = BORDER + (at[d] - BORDER + extent) % extent;
		else if (field->walks[d] == MIRRORED)
			at[d] = extent + BORDERS - 1 - at[d];
	}
	return cell_at(test, at);
}

/* WRITERS has, for each element, its nearest writer in the direction that the stages come from. */
static void check_stage(struct test *test, int number, struct run_of_point *writers, bool forwards)
{
	const struct stage *stage = &test->stages[number];
	const struct test_nest *nest = (const struct test_nest *)stage->nest;
	int64_t at[RANK];

	memcpy(at, stage->box.low, sizeof at);
	do {
		struct run_of_point run = test->runs[number * test->cells + cell_at(test, at)];

		require(run.turn, "a point does not run");
		for (int64_t i = nest->nest.field_count; i--;)
			for (int tap = 0; tap < (i ? TAPS : 1); tap++) {
				struct run_of_point *writer =
					&writers[stage->uses[i].buffer * test->cells +
						 element_of(test, &nest->details[i], at,
							    nest->details[i].reads[tap])];

				require(forwards ? precedes(test, *writer, run)
						 : !writer->turn || precedes(test, run, *writer),
					"a dependence is broken");
				if (!i)
					*writer = run;
			}
	} while (next_point(at, &stage->box, test->rank));
}

/* Forwards it finds the flow and output dependences, and backwards the anti-dependences. */
static void check_dependences(struct test *test, bool forwards)
{
	struct run_of_point *writers = allocate(BUFFERS * test->cells, sizeof *writers);

	for (int i = 0; i < test->stage_count; i++)
		check_stage(test, forwards ? i : test->stage_count - 1 - i, writers, forwards);
	free(writers);
}

static bool holds_cell(const struct test *test, const struct stencil_box *box, int64_t cell)
{
	for (int d = test->rank; d--; cell /= test->extent[d] + BORDERS) {
		int64_t at = cell % (test->extent[d] + BORDERS);

		if (at < box->low[d] || at >= box->high[d])
			return false;
	}
	return true;
}

/* No point of the stage that still waits may write the host's BOX, or read what the host WRITES. */
static void check_access(const struct test *test, int number, int buffer,
			 const struct stencil_box *box, bool writes)
{
	const struct stage *stage = &test->stages[number];
	const struct test_nest *nest = (const struct test_nest *)stage->nest;
	int64_t at[RANK];

	memcpy(at, stage->box.low, sizeof at);
	do
		for (int i = 0; i < (writes ? nest->nest.field_count : 1); i++)
			for (int tap = 0; tap < TAPS && stage->uses[i].buffer == buffer; tap++)
				require(test->runs[number * test->cells + cell_at(test, at)].turn ||
						!holds_cell(
							test, box,
							element_of(test, &nest->details[i], at,
								   nest->details[i].reads[tap])),
					"the host does not wait");
	while (next_point(at, &stage->box, test->rank));
}

/* The host touches a small box when COUNT stages have been queued. */
static void run_random_cone(struct test *test, int count)
{
	struct demand demands[BUFFERS] = { 0 };
	struct stencil_box box, needs[MOST_STAGES];
	int buffer = between(0, BUFFERS - 1);
	bool writes = one_in(2);

	for (int d = 0; d < RANK; d++) {
		box.low[d] = between(0, (int)test->extent[d] + BORDERS - 1);
		box.high[d] = box.low[d] + (one_in(4) ? between(1, 99) : 1);
	}
	add_demand(&demands[buffer], test->rank, &box, writes);
	find_cone((struct batch){ test->stages, test->stages + count }, demands, needs);
	test->tile = CONES;
	for (int i = 0; i < count; i++) {
		if (!is_empty(&needs[i], test->rank))
			walk_block(test->stages, i, &(struct stencil_tile){ .box = needs[i] },
				   note_block, test);
		add_box(&test->stages[i].done, &needs[i]);
		check_access(test, i, buffer, &box, writes);
	}
}

static void run_random_cones(struct test *test)
{
	for (int count = between(1, 8); count <= test->stage_count; count += between(0, 12))
		run_random_cone(test, count);
	seen.holed += test->stages[0].done.count &&
		      !encloses(test->stages[0].done.at, &test->stages[0].box, test->rank);
}

static void note_variety(const struct schedule *schedule)
{
	seen.deep += schedule->tile_steps > 2 && schedule->threads > 1;
	seen.split_twice += __builtin_popcountll(schedule->bands[0].tiling.split_axes) > 1 &&
			    schedule->bands[0].end > 1;
	seen.periodic += schedule->periodic_bands > 0;
	seen.grouped += schedule->band_count > 1;
	seen.taped += schedule->tape_bytes > 0;
	seen.crowded += schedule->threads > 128;
}

int main(int count, char **arguments)
{
	if (count != 3)
		quit("usage: planner FIRST_SEED COUNT");
	seed = strtol(arguments[1], NULL, 10);
	for (long end = seed + strtol(arguments[2], NULL, 10); seed < end; seed++) {
		struct test *test = allocate(1, sizeof *test);

		srand48(seed);
		make_queue(test);
		test->runs = allocate(test->stage_count * test->cells, sizeof *test->runs);
		if (seed % 2)
			run_random_cones(test);
		plan_for_random_machine(test);
		check_lists(&test->schedule);
		follow_schedule(test);
		check_dependences(test, true);
		check_dependences(test, false);
		note_variety(&test->schedule);
		free_schedule(&test->schedule);
		for (int i = 0; i < test->stage_count; i++)
			free_boxes(&test->stages[i].done);
		free(test->runs);
		free(test->ancestors);
		free(test);
	}
	printf("deep=%ld split_twice=%ld periodic=%ld several_bands=%ld over_128_threads=%ld cones=%ld tapes=%ld\n",
	       seen.deep, seen.split_twice, seen.periodic, seen.grouped, seen.crowded, seen.holed,
	       seen.taped);
	return 0;
}
