/* Fills in a nest's struct, in the order that stencil_cuda.h gives. */
#include "cuda.h"

#include <string.h>

enum { COPIED = STENCIL_PRIVATE | STENCIL_OUTLIVES };

int64_t argument_words(const struct stencil_nest *nest)
{
	const struct stencil_cuda_nest *kernel = nest->on_device;
	int64_t words = 2 * nest->phase->rank + kernel->scalar_words;
	bool has_copies = false;

	for (const struct stencil_field *field = nest->fields;
	     field < nest->fields + nest->field_count; field++) {
		words += (1 + field->rank) * (field->flags & STENCIL_OUTLIVES ? 2 : 1);
		has_copies |= field->flags & COPIED;
	}
	return words + has_copies + (nest->state_words ? 2 * nest->state_words + 1 : 0);
}

/* The copies of a field that THREADS have, element by element. */
static struct array copies_of(const struct task *task, int64_t field, int64_t threads)
{
	const struct stencil_view *view = &task->views[field];
	int64_t rank = task->stage->nest->fields[field].rank;

	return array_for(&view->box, rank, view->stride[rank - 1] * threads);
}

static int64_t bytes_of_copy(const struct task *task, int64_t field)
{
	return task->stage->nest->fields[field].flags & COPIED
		       ? 8 * divide_up(copies_of(task, field, 1).bytes, 8)
		       : 0;
}

int64_t private_bytes(const struct task *task)
{
	int64_t bytes = 0;

	for (int64_t i = 0; i < task->stage->nest->field_count; i++)
		bytes += bytes_of_copy(task, i);
	return bytes;
}

void count_trips(const struct stage *stage, int64_t *trips)
{
	const struct stencil_cuda_nest *kernel = stage->nest->on_device;
	stencil_word scalars[ARGUMENT_BYTES / 8];

	trips[0] = trips[1] = trips[2] = 1;
	kernel->pack(stage->args, scalars, trips);
	for (int i = 0; i < kernel->loop_count; i++) {
		int64_t d = kernel->axis[i];

		if (d >= 0)
			trips[i] = min(trips[i], stage->box.high[d] - stage->box.low[d]);
		trips[i] = max(trips[i], 1);
	}
}

int64_t count_places(const struct stage *stage)
{
	const struct stencil_cuda_nest *kernel = stage->nest->on_device;
	int64_t trips[STENCIL_TRIPS];

	if (!kernel->tracks)
		return 0;
	count_trips(stage, trips);
	return trips[STENCIL_PLACES];
}

static stencil_word *write_words(stencil_word *at, const stencil_word *words, int64_t count)
{
	return mempcpy(at, words, (size_t)count * sizeof *at);
}

static stencil_word *write_grid(stencil_word *at, const struct array *array, int64_t rank)
{
	*at = (stencil_word)array->memory + array->origin;
	return write_words(at + 1, array->stride, rank);
}

static stencil_word *write_mirror(stencil_word *at, const struct task *task, int64_t field)
{
	int64_t rank = task->stage->nest->fields[field].rank;
	struct array array =
		mirror_of(task, field) ? mirror_of(task, field)->array : (struct array){ 0 };

	if (task->carries && task->carries[field])
		array.origin +=
			task->carries[field] * array.stride[rank - 1] - array.stride[rank - 2];
	return write_grid(at, &array, rank);
}

stencil_word *write_arguments(stencil_word *at, const struct task *task,
			      const struct workspace *workspace)
{
	const struct stage *stage = task->stage;
	const struct stencil_nest *nest = stage->nest;
	int64_t offset = 0, trips[STENCIL_TRIPS];
	bool has_copies = false;

	at = write_words(at, stage->box.low, nest->phase->rank);
	at = write_words(at, stage->box.high, nest->phase->rank);
	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct stencil_field *field = &nest->fields[i];

		if (field->flags & COPIED) {
			struct array copies = copies_of(task, i, workspace->threads);

			copies.origin += offset;
			offset += bytes_of_copy(task, i) * workspace->threads;
			has_copies = true;
			at = write_grid(at, &copies, field->rank);
		}
		if (!(field->flags & STENCIL_PRIVATE))
			at = write_mirror(at, task, i);
	}
	if (has_copies)
		*at++ = (stencil_word)workspace->scratch;
	if (nest->state_words) {
		at = write_words(at, stage->args, 2 * nest->state_words);
		*at++ = (stencil_word)workspace->results;
	}
	cuda_nest_of(task)->pack(stage->args, at, trips);
	return at + cuda_nest_of(task)->scalar_words;
}
