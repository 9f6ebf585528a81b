/* Launches the stream that the model has chosen. */
#include "stream.h"

#include <stdlib.h>
#include <string.h>

static struct stream_buffer buffer_of(const struct window *window)
{
	const struct mirror *mirror = window->mirror;
	const struct array *array = &mirror->array;
	struct stream_buffer buffer = {
		.in = array->memory + array->origin,
		.out = (needs_spare(window) ? mirror->spare : array->memory) + array->origin,
		.layer_bytes = array->rank > 1 ? array->stride[0] : 0,
		.row_bytes = array->rank > 2 ? array->stride[1] : 0,
		.held = area_of(&mirror->box, array->rank),
		.skipped = window->skipped,
		.margin = window->margin
	};

	if (window->is_live)
		buffer.stored = needs_spare(window) ? buffer.held : window->written;
	return buffer;
}

static bool launch_stream(const struct stream *stream, void *kernel)
{
	const struct pipeline *pipeline = &stream->pipeline;
	struct launch launch = { .threads = { WARP, stream->shape.warps, 1 },
				 .shared_bytes = shared_bytes_of(pipeline, stream->shape) };
	stencil_word words[ARGUMENT_BYTES / 8],
		*at = mempcpy(words, &stream->tiles, sizeof stream->tiles);

	for (int i = 0; i < pipeline->window_count; i++) {
		struct stream_buffer buffer = buffer_of(&pipeline->windows[i]);

		at = mempcpy(at, &buffer, sizeof buffer);
	}
	for (const struct task *task = pipeline->first; task < pipeline->end; task++)
		at = write_arguments(at, task, &(struct workspace){ 0 });
	for (int axis = 0; axis < AXES; axis++)
		launch.blocks[STENCIL_X - axis] =
			divide_up(stream->tiles.all.high[axis] - stream->tiles.all.low[axis],
				  stream->tiles.size[axis]);
	return kernel && start_stopwatch() && launch_kernel(kernel, &launch, words);
}

static bool reserve_spares(const struct pipeline *pipeline)
{
	for (int i = 0; i < pipeline->window_count; i++)
		if (needs_spare(&pipeline->windows[i]) &&
		    !reserve_spare(pipeline->windows[i].mirror))
			return false;
	return true;
}

int64_t run_stream(const struct context *context, const struct task *first, const struct task *last,
		   bool *owes)
{
	const struct stencil_region *region = first->stage->region;
	struct stream stream;
	const struct pipeline *pipeline = &stream.pipeline;
	void *kernel = NULL;

	for (bool spills = true; spills;) {
		if (!choose_stream(&stream, region, first, last) || !reserve_spares(pipeline))
			return 0;

		char *text = pipeline_text(pipeline, stream.shape);

		kernel = stream_kernel(region, text, &spills);
		free(text);
	}
	if (!launch_stream(&stream, kernel))
		return -1;
	for (const struct window *window = pipeline->windows;
	     window < pipeline->windows + pipeline->window_count; window++) {
		struct mirror *mirror = window->mirror;
		device_address old = mirror->array.memory;

		*owes |= !window->is_live && !is_void(&window->written);
		if (needs_spare(window)) {
			mirror->array.memory = mirror->spare;
			mirror->spare = old;
		}
	}
	raise_to(&context->region->record->depth,
		 pipeline->end[-1].stage->step - first->stage->step + 1);
	return pipeline->end - first;
}
