/* The entry points that generated host code calls. Where a team of the user's threads runs the
   skeleton, they share one frame under its lock, and a nest is submitted by one for all.  */
#include "ranks/ranks.h"

#include <fenv.h>
#include <stdlib.h>

/* Stages that may wait beyond one step's, and buffers on record beyond the region's fields. */
enum { SPARE_STAGES = 254, SPARE_BUFFERS = 64 };

void free_frame(struct stencil_frame *frame)
{
	if (!frame)
		return;
	forget_buffers(frame);
	omp_destroy_nest_lock(&frame->lock);
	free(frame->binding);
	free(frame->cells);
	free(frame->buffers);
	free(frame->stages);
	free(frame->words);
	free(frame->fused_stages);
	free(frame->trials);
	free(frame->fused_words);
	free(frame->fused_binding);
	free(frame->private_memory);
	free(frame->ahead);
	free_halo(frame->halo);
	free(frame);
}

static struct stencil_binding *new_binding(int64_t fields)
{
	return calloc(1, sizeof(struct stencil_binding) +
				 (size_t)fields * sizeof(struct stencil_view));
}

static bool make_room_for_fusions(struct stencil_frame *frame)
{
	const struct stencil_region *region = frame->region;
	size_t stages = (size_t)frame->stage_capacity;
	int64_t fields = 0;

	for (int64_t i = 0; i < 2 * region->nest_count; i++) {
		const struct stencil_fusion *fusion = region->nests[i / 2].fusion[i % 2];

		if (!fusion)
			continue;
		fields = larger(fields, fusion->nest->field_count);
		frame->fused_share = larger(frame->fused_share, divide_up(fusion->nest->word_count,
									  fusion->member_count));
	}
	if (!frame->fused_share)
		return true;
	frame->fused_binding = new_binding(fields);
	frame->fused_stages = reallocarray(NULL, stages, sizeof *frame->fused_stages);
	frame->trials = reallocarray(NULL, stages, sizeof *frame->trials);
	frame->fused_words =
		reallocarray(NULL, stages * (size_t)frame->fused_share, sizeof *frame->fused_words);
	return frame->fused_binding && frame->fused_stages && frame->trials && frame->fused_words;
}

static struct stencil_frame *new_frame(struct stencil_region *region)
{
	struct stencil_frame *frame = calloc(1, sizeof *frame);
	int64_t fields = 0, cells = 1;

	if (!frame)
		return NULL;
	omp_init_nest_lock(&frame->lock);
	frame->region = region;
	frame->stage_capacity = 2 * region->nest_count + SPARE_STAGES;
	frame->buffer_capacity = SPARE_BUFFERS;
	frame->stage_words = 1;
	for (const struct stencil_nest *nest = region->nests;
	     nest < region->nests + region->nest_count; nest++) {
		fields = larger(fields, nest->field_count);
		cells = larger(cells, nest->cell_count);
		frame->stage_words = larger(frame->stage_words, nest->word_count);
		frame->buffer_capacity += nest->field_count;
	}
	frame->binding = new_binding(fields);
	frame->cells = reallocarray(NULL, (size_t)cells, sizeof *frame->cells);
	frame->buffers = reallocarray(NULL, (size_t)frame->buffer_capacity, sizeof *frame->buffers);
	frame->stages = reallocarray(NULL, (size_t)frame->stage_capacity, sizeof *frame->stages);
	frame->words = reallocarray(NULL, (size_t)(frame->stage_capacity * frame->stage_words),
				    sizeof *frame->words);
	if (frame->binding && frame->cells && frame->buffers && frame->stages && frame->words &&
	    make_room_for_fusions(frame))
		return frame;
	free_frame(frame);
	return NULL;
}

void limit_threads(struct stencil_frame *frame)
{
	if (settings.most_threads)
		frame->threads = (int)smaller(frame->threads, settings.most_threads);
}

struct stencil_frame *take_frame(struct stencil_region *region)
{
	struct stencil_frame *frame = atomic_exchange(&region->record->spare, NULL);

	if (!frame && !(frame = new_frame(region)))
		return NULL;
	frame->ran = frame->fell_back = frame->fused = frame->closing = frame->keeps_copies = false;
	frame->era++;
	frame->started = settings.report ? now() : 0;
	frame->level = omp_get_level();
	if (region->team == STENCIL_OUTER_TEAM && frame->level)
		frame->threads = omp_get_num_threads();
	else
		frame->threads = omp_get_active_level() < omp_get_max_active_levels()
					 ? omp_get_max_threads()
					 : 1;
	limit_threads(frame);
	return frame;
}

void keep_frame(struct stencil_frame *frame)
{
	free_frame(atomic_exchange(&frame->region->record->spare, frame));
}

static struct stencil_frame *open_frame(struct stencil_region *region)
{
	const char *disabled = region->record->disabled;

	check_demanded_device();
	/* Vector code computes in lanes that it then drops, which could trap. */
	if (!disabled && fegetexcept())
		disabled = "floating-point traps are enabled";

	struct stencil_frame *frame =
		!disabled || region->ranks == STENCIL_HALOS ? take_frame(region) : NULL;

	if (frame)
		frame->disabled = disabled;
	else
		count_fallback(region->record,
			       disabled ? disabled : "there is no memory for the queue", NULL);
	return frame;
}

static void close_frame(struct stencil_frame *frame)
{
	struct stencil_record *record = frame->region->record;

	frame->closing = true;
	if (has_work(frame))
		flush_queue(frame);
	if (!recall_unless_resident(frame))
		frame->forgone = 0;
	if (settings.report) {
		record->fused += frame->fused;
		record->nanoseconds += now() - frame->started;
	}
	keep_frame(frame);
}

struct stencil_frame *stencil_enter(struct stencil_region *region)
{
	struct stencil_frame *frame = NULL;

	/* Another constructor may get here before the region's own. */
	if (!region->record)
		return NULL;
	if (region->team != STENCIL_OUTER_TEAM)
		return open_frame(region);
#pragma omp single copyprivate(frame)
	frame = open_frame(region);
	return frame;
}

void stencil_leave(struct stencil_frame *frame)
{
	if (!frame)
		return;
	if (frame->region->team != STENCIL_OUTER_TEAM) {
		close_frame(frame);
		return;
	}
#pragma omp barrier
#pragma omp single
	close_frame(frame);
}

static void lock(struct stencil_frame *frame)
{
	if (frame->region->team)
		omp_set_nest_lock(&frame->lock);
}

static void unlock(struct stencil_frame *frame)
{
	if (frame->region->team)
		omp_unset_nest_lock(&frame->lock);
}

int64_t stencil_submit(struct stencil_frame *frame, int64_t number, stencil_word *args)
{
	if (!frame ||
	    (!frame->region->team && frame->fell_back && skips_submission(&frame->thrift))) {
		recall_all();
		return STENCIL_DECLINED;
	}

	const struct stencil_nest *nest = &frame->region->nests[number];

	if (!nest->collective) {
		lock(frame);

		int64_t outcome = submit_nest(frame, nest, args);

		/* Under STENCIL_VERIFY, no other thread may flush until the loops as written have
		 * run. */
		if (!frame->awaited)
			unlock(frame);
		return outcome;
	}
	/* To the program, it is as if the first thread had been given every iteration. */
#pragma omp barrier
#pragma omp master
	frame->team_outcome = submit_nest(frame, nest, args);
#pragma omp barrier
	return frame->team_outcome == STENCIL_TAKEN && omp_get_thread_num() ? STENCIL_TAKEN_BY_OTHER
									    : frame->team_outcome;
}

void stencil_ran_as_written(struct stencil_frame *frame, int64_t number, stencil_word *args)
{
	if (!frame || !settings.verify)
		return;

	const struct stencil_nest *nest = &frame->region->nests[number];

	if (!nest->collective) {
		lock(frame);
		if (frame->awaited)
			unlock(frame);
		check_as_written(frame, nest, args);
		unlock(frame);
		return;
	}
#pragma omp barrier
#pragma omp single
	check_as_written(frame, nest, args);
}

void stencil_rejoin(void)
{
#pragma omp barrier
}

void stencil_wait(struct stencil_frame *frame)
{
	if (!frame)
		return;
	lock(frame);
	if (has_work(frame))
		flush_queue(frame);
	unlock(frame);
}

void stencil_output(struct stencil_frame *frame)
{
	(void)frame;
}

void stencil_flush(struct stencil_frame *frame)
{
	if (frame) {
		lock(frame);
		if (has_work(frame))
			flush_queue(frame);
		frame->era++;
		frame->forgone = 0;
		unlock(frame);
	}
	recall_all();
}

void stencil_flush_together(struct stencil_frame *frame)
{
	if (!frame) {
		recall_all();
		return;
	}
#pragma omp single
	stencil_flush(frame);
}

void stencil_touch(struct stencil_frame *frame, const void *address, int64_t bytes, int64_t writes)
{
	struct span span = { (char *)address, (char *)address + bytes };

	if (frame) {
		lock(frame);
		if (has_work(frame) && awaits_queue(frame, span, writes))
			flush_queue(frame);
		unlock(frame);
	}
	recall_span(span, writes);
}

void stencil_inspect(struct stencil_frame *frame, const struct stencil_view *view, int64_t rank,
		     int64_t tables)
{
	struct buffer buffer = { .rank = rank,
				 .element_bytes = view->stride[rank - 1],
				 .view = *view };

	stencil_wait(frame);
	if (tables)
		recall_span((struct span){ NULL, (char *)UINTPTR_MAX }, false);
	else if (!is_empty(&view->box, rank))
		recall_span(level_span(&buffer, view->base, 0), false);
}

void stencil_use_cell(struct stencil_frame *frame, const void *address, int64_t bytes,
		      int64_t writes)
{
	stencil_touch(frame, address, bytes, writes);
	frame->cells[frame->cell_count++] =
		(struct cell){ { (char *)address, (char *)address + bytes }, writes };
}
