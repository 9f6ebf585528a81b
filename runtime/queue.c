/* Takes nests from the host, or declines them. Every check comes before a nest is queued, so one
   that is declined can run as written as soon as the queue has.  */
#include "ranks/ranks.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

bool share_tiles(const struct stage *a, const struct stage *b)
{
	return a->nest->phase == b->nest->phase && (a->step == b->step || a->nest->phase->repeats);
}

void run_on_cpu(struct stencil_frame *frame, struct batch all)
{
	if (all.first < all.end)
		recall_buffers(frame, NULL);
	for (struct batch batch = { all.first, all.first }; batch.end < all.end;) {
		batch.first = batch.end++;
		while (batch.end < all.end && share_tiles(batch.first, batch.end))
			batch.end++;
		if (batch.first->nest->phase->seam_axes && batch.end - batch.first > 1)
			run_with_seams(frame, batch);
		else
			run_stages(frame, batch);
	}
}

static void clear_queue(struct stencil_frame *frame)
{
	for (int64_t i = 0; i < frame->buffer_count; i++)
		frame->buffers[i].queue.used = frame->buffers[i].queue.written =
			frame->buffers[i].queue.mixed = frame->buffers[i].queue.unstored = false;
	frame->stage_count = frame->step = 0;
	frame->latest = NULL;
	frame->whole = frame->has_core = false;
}

void flush_queue(struct stencil_frame *frame)
{
	struct batch batch = { frame->stages, frame->stages + frame->stage_count };
	const struct device *device = frame->region->target ? choose_device(frame, batch) : NULL;

	if (frame->fused_stages)
		batch = fuse_queue(frame, device);
	catch_up(frame, &batch);
	if (frame->exchanged.to)
		undo_exchange(frame, &batch);
	if (frame->halo)
		run_with_ghosts(frame, batch, device);
	else if (!run_on_ranks(frame, batch, device))
		run_here(frame, batch, device);
	if (settings.verify) {
		recall_all();
		compare_shadows(frame);
	}
	clear_queue(frame);
}

static int64_t decline(struct stencil_frame *frame, struct problem problem)
{
	if (has_work(frame) || frame->halo)
		flush_queue(frame);
	recall_all();
	frame->forgone = 0;
	if (!frame->fell_back)
		count_fallback(frame->region->record, problem.reason, problem.subject);
	frame->fell_back = true;
	return STENCIL_DECLINED;
}

bool reserve_private_memory(struct stencil_frame *frame, int64_t scratch_bytes)
{
	int64_t scratch = larger(frame->scratch_bytes, scratch_bytes), total;
	int64_t each = scratch + 2 * divide_up(8 * frame->stage_words, CACHE_LINE) * CACHE_LINE;

	if (__builtin_mul_overflow(each, (int64_t)frame->threads, &total))
		return false;
	if (total > frame->private_capacity) {
		char *memory = aligned_alloc(CACHE_LINE, (size_t)total);

		if (!memory)
			return false;
		free(frame->private_memory);
		frame->private_memory = memory;
		frame->private_capacity = total;
	}
	frame->scratch_bytes = scratch;
	frame->private_bytes = each;
	return true;
}

/* A nest that comes no later in the source than the one before it begins a new step. */
static void take_turn(struct stencil_frame *frame, const struct stencil_nest *nest)
{
	const struct stencil_nest *latest = frame->latest;
	bool wraps = latest && nest <= latest;
	bool ends_phase =
		latest && (latest->phase != nest->phase || (wraps && !nest->phase->repeats));

	if ((ends_phase && !frame->fused_stages && !frame->region->target &&
	     frame->region->ranks != STENCIL_DISTRIBUTED) ||
	    (latest && frame->binding->verdict != STENCIL_TILE) ||
	    (wraps && frame->stage_count + frame->region->nest_count > frame->stage_capacity))
		flush_queue(frame);
	else
		frame->step += wraps;
}

/* A clash may be with the queued nests, or only with what earlier ones left on record. */
static struct problem claim(struct stencil_frame *frame, const struct stencil_nest *nest)
{
	struct problem problem = claim_memory(frame, nest);

	if (problem.reason && frame->stage_count) {
		flush_queue(frame);
		problem = claim_memory(frame, nest);
	}
	if (problem.reason) {
		flush_queue(frame);
		forget_buffers(frame);
		problem = claim_memory(frame, nest);
	}
	if (problem.reason)
		flush_queue(frame);
	return problem;
}

/* Returns the stage's own copy of ARGS. A nest with no points needs no stage. */
static stencil_word *enqueue(struct stencil_frame *frame, const struct stencil_nest *nest,
			     const stencil_word *args)
{
	stencil_word *copy = frame->words + frame->stage_count * frame->stage_words;

	memcpy(copy, args, (size_t)nest->word_count * sizeof *args);
	frame->latest = nest;
	frame->whole = frame->binding->verdict == STENCIL_WHOLE;
	narrow_core(frame, nest->phase, &frame->binding->core);
	if (!is_empty(&frame->binding->box, nest->phase->rank))
		frame->stages[frame->stage_count++] =
			(struct stage){ nest, kernel_of(frame->region, nest, &frame->binding->box),
					copy, frame->binding->box, frame->step };
	return copy;
}

static void finish(struct stencil_frame *frame, const struct stencil_nest *nest, stencil_word *args)
{
	struct batch batch = { frame->stages, frame->stages + frame->stage_count };

	if (nest->state_words && (run_ahead(frame, batch) || run_without_copy(frame, batch)))
		clear_queue(frame);
	else if (nest->state_words || frame->whole)
		flush_queue(frame);
	if (nest->finish)
		nest->finish(args);
}

static void deliver(const struct stencil_nest *nest, const stencil_word *from, stencil_word *args)
{
	for (int64_t i = 0; i < nest->result_count; i++) {
		const struct stencil_result *result = &nest->results[i];
		void *home = args + result->word;

		if (result->address_word >= 0) {
			/* The source may never have stored it, and it may be read-only or shared.
			 */
			if (!memcmp(from + result->word, from + result->old_word,
				    (size_t)result->bytes))
				continue;
			memcpy(&home, from + result->address_word, sizeof home);
		}
		if (home)
			memcpy(home, from + result->word, (size_t)result->bytes);
	}
}

int64_t submit_nest(struct stencil_frame *frame, const struct stencil_nest *nest,
		    stencil_word *args)
{
	static const struct problem too_small = { "its loops are too small to gain", NULL };

	bool is_thrifty = frame->region->ranks == STENCIL_ONE_RANK;

	if (is_thrifty && skips_submission(&frame->thrift))
		return decline(frame, too_small);
	frame->cell_count = 0;
	nest->bind(frame, args, frame->binding);
	refresh_ghosts(frame, nest, args);
	if (frame->disabled)
		return decline(frame, (struct problem){ frame->disabled, NULL });
	if (is_thrifty && is_too_small(&frame->thrift, nest, &frame->binding->box))
		return decline(frame, too_small);
	if (frame->binding->verdict == STENCIL_UNSAFE)
		return decline(frame, (struct problem){ "a bound or subscript may wrap or collide",
							NULL });
	if ((frame->binding->scratch_bytes || nest->state_words) &&
	    !reserve_private_memory(frame, frame->binding->scratch_bytes))
		return decline(frame,
			       (struct problem){ "there is no memory for scratch arrays", NULL });
	take_turn(frame, nest);

	struct problem problem = claim(frame, nest);

	if (problem.reason)
		return decline(frame, problem);
	if (!frame->ran && settings.report)
		frame->region->record->runs++;
	frame->ran = true;

	stencil_word *queued = enqueue(frame, nest, args);

	if (settings.verify) {
		redirect_to_shadows(frame, nest, queued);
		frame->awaited = queued;
		return STENCIL_DECLINED;
	}
	finish(frame, nest, queued);
	deliver(nest, queued, args);
	return STENCIL_TAKEN;
}

void check_as_written(struct stencil_frame *frame, const struct stencil_nest *nest,
		      const stencil_word *args)
{
	stencil_word *queued = frame->awaited;

	if (!queued)
		return;
	frame->awaited = NULL;
	finish(frame, nest, queued);
	compare_results(frame, nest, queued, args);
}
