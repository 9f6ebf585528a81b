/* The cost model: how many stages a stream takes, and the shape of its blocks. A launch takes as
   long as the scarcest of memory, arithmetic, issue slots and one block's chain of waits needs.  */
#include "stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_SECONDS 4e-6

enum {
	MOST_REGISTERS = 255,
	REGISTER_UNIT = 8,
	/* For addresses, coordinates and the arithmetic in flight. */
	SPARE_REGISTERS = 44,
	/* With no barrier between them, the compiler overlaps a plane's stages, in so many more. */
	OVERLAP_REGISTERS = 30,
	/* Of shared memory, which the driver takes for each block. */
	RESERVED_BYTES = 1024,
	/* Threads that a processor issues to in a cycle. */
	ISSUE_WIDTH = 4 * WARP,
	/* In cycles. */
	MEMORY_WAIT = 700,
	STAGE_WAIT = 60,
	/* Issue slots: of a cached load, of a value from another thread, and of a stage's tests. */
	LOAD_SLOTS = 8,
	STAGE_SLOTS = 3,
	EXCHANGE_SLOTS = 4,
	/* Each further stage must gain this many thousandths, as the kernel grows with it. */
	STAGE_TOLL = 10,
	/* Most windows have three layers, and so come round in as many. */
	UNROLLING = 3,
	/* In instructions: the tests of a stage, and of a cell in one that is not dense. */
	STAGE_CODE = 20,
	CELL_TEST_CODE = 12,
	/* Beyond these, NVRTC takes seconds, and tends to spill. */
	LARGEST_UNROLLED_CODE = 450,
	LARGEST_CODE = 640,
};

static const struct shape flat_shapes[] = { { 4, 1, 1 }, { 2, 1, 1 }, { 1, 1, 1 } };
static const struct shape solid_shapes[] = { { 4, 4, 8 },  { 4, 2, 16 }, { 4, 2, 8 }, { 4, 1, 16 },
					     { 2, 4, 8 },  { 2, 2, 16 }, { 2, 2, 8 }, { 2, 1, 16 },
					     { 1, 2, 16 }, { 1, 2, 8 } };

/* For one layer of one thread. */
struct effort {
	double doubles, slots;
	int64_t registers;
};

static double extent_of(const struct area *area, int axis)
{
	return max(area->high[axis] - area->low[axis], 0);
}

static double cells_of(const struct area *area)
{
	return extent_of(area, 0) * extent_of(area, 1) * extent_of(area, 2);
}

static double seconds_for(double bytes, double doubles, double slots)
{
	return fmax(bytes / card.bandwidth,
		    fmax(doubles / card.double_rate,
			 slots / (ISSUE_WIDTH * card.clock * card.processors)));
}

static double sweep_seconds(const struct task *task)
{
	const struct stencil_cuda_nest *kernel = cuda_nest_of(task);
	const struct stencil_nest *nest = task->stage->nest;
	double points = (double)volume_of(&task->stage->box, nest->phase->rank), bytes = 0;

	for (int64_t i = 0; i < nest->field_count; i++)
		if (kernel->windows[i].type)
			bytes += (double)(nest->fields[i].element_bytes *
					  (kernel->windows[i].reads +
					   (nest->fields[i].flags & STENCIL_WRITTEN)));
	return LAUNCH_SECONDS +
	       seconds_for(points * bytes, points * (double)kernel->double_operations,
			   points * (double)(kernel->double_operations + kernel->other_operations +
					     LOAD_SLOTS * kernel->accesses));
}

static int64_t words_of(int64_t bytes)
{
	return divide_up(bytes, 4);
}

/* The registers that a stage takes from other threads. */
static int64_t exchanged_by(const struct task *task, struct shape shape)
{
	int64_t words = 0;

	for (int64_t i = 0; i < task->stage->nest->field_count; i++) {
		const struct stencil_cuda_window *use = &cuda_nest_of(task)->windows[i];

		words += words_of(task->stage->nest->fields[i].element_bytes) *
			 ((use->high[STENCIL_X] - use->low[STENCIL_X]) * shape.cells_y +
			  (use->high[STENCIL_Y] - use->low[STENCIL_Y]) * shape.cells_x);
	}
	return words;
}

/* Instructions in the text of one layer, whether they run or not. */
static int64_t code_size(const struct pipeline *pipeline, struct shape shape)
{
	int64_t size = 0;

	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		const struct stencil_cuda_nest *kernel = cuda_nest_of(task);

		size += STAGE_CODE + (kernel->double_operations + kernel->other_operations +
				      (kernel->dense ? 0 : CELL_TEST_CODE)) *
					     shape.cells_x * shape.cells_y;
	}
	return size;
}

int unrolling_of(const struct pipeline *pipeline, struct shape shape)
{
	return code_size(pipeline, shape) <= LARGEST_UNROLLED_CODE ? UNROLLING : 1;
}

static struct effort effort_of(const struct pipeline *pipeline, struct shape shape)
{
	int64_t cells = (int64_t)shape.cells_x * shape.cells_y, exchanged = 0;
	struct effort effort = { 0 };

	for (int i = 0; i < pipeline->window_count; i++) {
		const struct window *window = &pipeline->windows[i];

		effort.registers +=
			(window->front - window->back + 1) * cells * words_of(window->cell_bytes);
	}
	/* Each is moved once a turn of the loop, at most. */
	effort.slots = (double)effort.registers / unrolling_of(pipeline, shape);
	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		const struct stencil_cuda_nest *kernel = cuda_nest_of(task);
		struct area points = area_of(&task->stage->box, task->stage->nest->phase->rank);
		double share = fmin(cells_of(&points) / cells_of(&pipeline->tiles.all), 1);

		exchanged = max(exchanged, exchanged_by(task, shape));
		effort.doubles += share * (double)(cells * kernel->double_operations);
		effort.slots +=
			STAGE_SLOTS + share * (double)(cells * (kernel->double_operations +
								kernel->other_operations) +
						       EXCHANGE_SLOTS * exchanged_by(task, shape));
	}
	effort.registers +=
		exchanged + SPARE_REGISTERS + (shape.warps == 1 ? OVERLAP_REGISTERS : 0);
	return effort;
}

/* Half of the halo's loads find their cells in the second-level cache. */
static double traffic_of(const struct pipeline *pipeline, const struct tiles *tiles)
{
	double bytes = 0;

	for (const struct window *window = pipeline->windows;
	     window < pipeline->windows + pipeline->window_count; window++) {
		double repeats = 1,
		       cells = cells_of(needs_spare(window) ? &tiles->all : &window->touched);

		for (int axis = 0; axis < AXES; axis++)
			repeats *=
				1 + (double)(window->margin.low[axis] + window->margin.high[axis]) /
					    tiles->size[axis] / (axis == STENCIL_Z ? 1 : 2);
		bytes += window->cell_bytes *
			 (fmax(cells - cells_of(&window->skipped), 0) * repeats +
			  window->is_live * cells);
	}
	return bytes;
}

static bool cut_layers(struct tiles *tiles, const struct pipeline *pipeline, struct shape shape)
{
	*tiles = pipeline->tiles;
	tiles->all.low[STENCIL_X] &= -shape.cells_x;
	tiles->all.high[STENCIL_X] = (int)round_up(tiles->all.high[STENCIL_X], shape.cells_x);
	tiles->halo[STENCIL_X] = (int)round_up(pipeline->halo.low[STENCIL_X], shape.cells_x);
	tiles->halo[STENCIL_Y] = pipeline->halo.low[STENCIL_Y];
	tiles->size[STENCIL_X] = WARP * shape.cells_x - tiles->halo[STENCIL_X] -
				 (int)round_up(pipeline->halo.high[STENCIL_X], shape.cells_x);
	tiles->size[STENCIL_Y] = shape.warps * shape.cells_y - tiles->halo[STENCIL_Y] -
				 pipeline->halo.high[STENCIL_Y];
	return tiles->size[STENCIL_X] > 0 && tiles->size[STENCIL_Y] > 0 &&
	       extent_of(&tiles->all, STENCIL_Y) <= (double)tiles->size[STENCIL_Y] * MOST_BLOCKS_YZ;
}

/* Cuts the streamed axis so that the blocks fill the card a whole number of times. REGISTERS are a
   loaded kernel's, or zero.  */
static double stream_seconds(struct tiles *best, const struct pipeline *pipeline,
			     struct shape shape, int registers)
{
	struct effort effort = effort_of(pipeline, shape);

	effort.registers = registers ? registers : effort.registers;

	int64_t threads = (int64_t)WARP * shape.warps, shared = shared_bytes_of(pipeline, shape);
	int64_t together =
		min(min(card.blocks, card.threads / threads),
		    min(card.registers / (threads * round_up(effort.registers, REGISTER_UNIT)),
			card.shared_bytes / (shared + RESERVED_BYTES)));
	double seconds = INFINITY, places = (double)(together * card.processors);
	struct tiles tiles;

	if (effort.registers > MOST_REGISTERS || shared > card.block_bytes || !together ||
	    !cut_layers(&tiles, pipeline, shape))
		return seconds;

	double columns = ceil(extent_of(&tiles.all, STENCIL_X) / tiles.size[STENCIL_X]) *
			 ceil(extent_of(&tiles.all, STENCIL_Y) / tiles.size[STENCIL_Y]);
	double layers = extent_of(&tiles.all, STENCIL_Z),
	       wait = fmax(MEMORY_WAIT, STAGE_WAIT * (double)(pipeline->end - pipeline->first));

	for (int fills = 1; fills <= 16; fills += divide_up(fills, 3)) {
		tiles.size[STENCIL_Z] = (int)ceil(
			layers / fmin(fmax(floor(fills * places / columns), 1), MOST_BLOCKS_YZ));

		double blocks = columns * ceil(layers / tiles.size[STENCIL_Z]),
		       waves = ceil(blocks / places);
		double walked = tiles.size[STENCIL_Z] + tiles.warm_up + tiles.cool_down;
		double turns =
			(double)threads * walked * ceil(blocks / card.processors) * card.processors;
		double busy = seconds_for(traffic_of(pipeline, &tiles), turns * effort.doubles,
					  turns * effort.slots);
		double total =
			LAUNCH_SECONDS + hypot(busy, waves * (walked + 1) * wait / card.clock);

		if (total < seconds) {
			seconds = total;
			*best = tiles;
		}
	}
	return seconds;
}

/* The best of one kind of candidate, so far. */
struct lead {
	struct stream *stream;
	double gain;
	bool exists;
};

/* A run of stages; and what a stream of them is worth, in seconds. */
struct candidate {
	struct pipeline pipeline;
	double separately, worth;
};

/* Returns whether any shape fits. */
static bool try_shapes(struct lead *lead, const struct candidate *candidate)
{
	const struct pipeline *pipeline = &candidate->pipeline;
	bool is_solid = pipeline->first->stage->nest->phase->rank == AXES, fits = false;
	const struct shape *shapes = is_solid ? solid_shapes : flat_shapes;
	size_t count = (is_solid ? sizeof solid_shapes : sizeof flat_shapes) / sizeof *shapes;

	for (const struct shape *shape = shapes; shape < shapes + count; shape++) {
		struct tiles tiles = { 0 };
		bool is_one_step = pipeline->first->stage->step == pipeline->end[-1].stage->step;

		if (code_size(pipeline, *shape) > LARGEST_CODE && !is_one_step &&
		    !pipeline->first->stage->nest->phase->tile_steps)
			continue;

		double seconds = stream_seconds(&tiles, pipeline, *shape, 0);

		fits |= isfinite(seconds);
		if (candidate->worth / seconds <= lead->gain || !may_have_variant(pipeline, *shape))
			continue;
		*lead->stream = (struct stream){ *pipeline, *shape, tiles, seconds,
						 .separately = candidate->separately };
		*lead = (struct lead){ lead->stream, candidate->worth / seconds, true };
	}
	return fits;
}

static void try_variants(struct lead *lead, const struct candidate *candidate)
{
	char *stages = stages_text(&candidate->pipeline);

	for (struct variant *variant = variants; variant; variant = variant->next) {
		if (variant->record != candidate->pipeline.first->stage->region->record ||
		    variant->spills || strncmp(variant->stages, stages, strlen(stages)) != 0)
			continue;

		struct pipeline pipeline = candidate->pipeline;
		struct tiles tiles = { 0 };

		adopt_variant(&pipeline, variant);

		double seconds =
			stream_seconds(&tiles, &pipeline, variant->shape, variant->registers);

		if (candidate->worth / seconds <= lead->gain)
			continue;
		*lead->stream = (struct stream){ pipeline, variant->shape,	  tiles,
						 seconds,  candidate->separately, 0,
						 variant };
		*lead = (struct lead){ lead->stream, candidate->worth / seconds, true };
	}
	free(stages);
}

bool choose_stream(struct stream *best, const struct task *first, const struct task *last,
		   bool reuses)
{
	int64_t asked = first->stage->nest->phase->tile_steps;
	struct stream reused;
	struct lead any = { best, asked ? 0 : 1, false }, known = { &reused, 0, false };
	struct candidate candidate = { .separately = 0 };
	double toll = 1;

	for (const struct task *end = first + 1;
	     end <= last && end <= first + MOST_STAGES && may_stream(end - 1); end++) {
		const struct stage *stage = end[-1].stage;
		int64_t steps = stage->step - first->stage->step + 1;

		candidate.separately += sweep_seconds(end - 1);
		toll += STAGE_TOLL * 1e-3;
		/* Streams end where steps do, so that the same few kernels serve again and again.
		 * Strips may end them sooner. */
		if (end < last && !writes_strips(end - 1) && end->stage->step == stage->step &&
		    may_share_stream(stage, end->stage) && may_stream(end))
			continue;
		if ((asked && steps > asked) ||
		    !plan_pipeline(&candidate.pipeline, first, end, last))
			break;
		if (is_void(&candidate.pipeline.tiles.all))
			continue;
		/* The user's depth, or the nearest that fits, beats any other. */
		candidate.worth = asked ? ldexp(candidate.separately, 10 * (int)steps)
					: candidate.separately / toll;
		if (!try_shapes(&any, &candidate))
			break;
		if (reuses)
			try_variants(&known, &candidate);
	}
	if (known.exists && (!asked || !any.exists || reused.pipeline.end == best->pipeline.end)) {
		reused.regret =
			reused.seconds -
			reused.separately * (any.exists ? best->seconds / best->separately : 1);
		*best = reused;
		return true;
	}
	if (any.exists)
		best->variant = variant_for(&best->pipeline, best->shape);
	return any.exists;
}
