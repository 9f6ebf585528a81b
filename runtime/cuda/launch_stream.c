/* Launches the stream that the model has chosen. */
#include "stream.h"

#include <stdio.h>
#include <string.h>

static struct stream_buffer buffer_of(const struct window *window)
{
	const struct mirror *mirror = window->mirror;
	const struct array *array = &mirror->array;
	struct stream_buffer buffer = {
		.in = array->memory + array->origin,
		.shift = needs_spare(window) ? (int64_t)(mirror->spare - array->memory) : 0,
		.layer_bytes = array->rank > 1 ? array->stride[0] : 0,
		.row_bytes = array->rank > 2 ? (uint32_t)array->stride[1] : 0,
		.held = area_of(&mirror->box, array->rank),
		.skipped = window->skipped,
		.margin = window->margin
	};

	if (window->is_live)
		buffer.stored = needs_spare(window) ? buffer.held : window->written;
	return buffer;
}

static int64_t blocks_along(const struct tiles *tiles, int axis)
{
	return divide_up(tiles->all.high[axis] - tiles->all.low[axis], tiles->size[axis]);
}

/* The variant's further buffers and stages are all zeros, and so empty. */
static bool launch_stream(const struct stream *stream)
{
	const struct pipeline *pipeline = &stream->pipeline;
	const struct variant *variant = stream->variant;
	struct launch launch = { .threads = { WARP, stream->shape.warps, 1 },
				 .shared_bytes = variant->shared_bytes };
	stencil_word words[ARGUMENT_BYTES / 8];
	stencil_word *at = mempcpy(memset(words, 0, (size_t)variant->argument_bytes),
				   &stream->tiles, sizeof stream->tiles);

	for (int i = 0; i < variant->window_count; i++) {
		struct stream_buffer buffer = i < pipeline->window_count
						      ? buffer_of(&pipeline->windows[i])
						      : (struct stream_buffer){ 0 };

		at = mempcpy(at, &buffer, sizeof buffer);
	}
	for (const struct task *task = pipeline->first; task < pipeline->end; task++)
		at = write_arguments(at, task, &(struct workspace){ 0 });
	for (int axis = 0; axis < AXES; axis++)
		launch.blocks[STENCIL_X - axis] = blocks_along(&stream->tiles, axis);
	return start_stopwatch() && launch_kernel(variant->kernel, &launch, words);
}

static bool reserve_spares(const struct pipeline *pipeline)
{
	for (int i = 0; i < pipeline->window_count; i++)
		if (needs_spare(&pipeline->windows[i]) &&
		    !reserve_spare(pipeline->windows[i].mirror))
			return false;
	return true;
}

static void print_stream(const struct stream *stream)
{
	const struct pipeline *pipeline = &stream->pipeline;
	const struct stencil_region *region = pipeline->first->stage->region;
	const struct tiles *tiles = &stream->tiles;
	int64_t blocks = 1, points = 0;

	for (int axis = 0; axis < AXES; axis++)
		blocks *= blocks_along(tiles, axis);
	for (const struct task *task = pipeline->first; task < pipeline->end; task++)
		points += volume_of(&task->stage->box, task->stage->nest->phase->rank);
	fprintf(stderr,
		"stencil: %s:%lld: a new stream: stages=%td points=%lld cells=%dx%d warps=%d blocks=%lld layers=%d unrolled=%d\n",
		region->file, (long long)region->line, pipeline->end - pipeline->first,
		(long long)points, stream->shape.cells_x, stream->shape.cells_y,
		stream->shape.warps, (long long)blocks,
		tiles->warm_up + tiles->size[STENCIL_Z] + tiles->cool_down,
		stream->variant->unrolling);
}

int64_t run_stream(const struct context *context, struct progress *progress,
		   const struct task *last)
{
	const struct task *first = progress->next;
	const struct stream *stream;

	for (;; discard_plan()) {
		if (!(stream = plan_launch(first, last)))
			return 0;
		if (!settings.offloads && !is_compiled(stream->variant->module)) {
			progress->unstreamed_end = stream->pipeline.end;
			return 0;
		}
		if (!reserve_spares(&stream->pipeline))
			return 0;
		if (stream->variant->kernel && !stream->variant->spills)
			break;
		/* The next plan knows its registers, and whether it spills. */
		if (!load_variant(stream->variant))
			return -1;
	}

	const struct pipeline *pipeline = &stream->pipeline;

	if (!launch_stream(stream))
		return -1;
	if (count_launch() == 1 && settings.prints_schedules)
		print_stream(stream);
	for (const struct window *window = pipeline->windows;
	     window < pipeline->windows + pipeline->window_count; window++) {
		struct mirror *mirror = window->mirror;
		device_address old = mirror->array.memory;

		progress->owes |= !window->is_live && !is_void(&window->written);
		if (needs_spare(window)) {
			mirror->array.memory = mirror->spare;
			mirror->spare = old;
		}
	}
	raise_to(&context->region->record->depth,
		 pipeline->end[-1].stage->step - first->stage->step + 1);
	return pipeline->end - first;
}
