/* Runs a batch on the GPU, and decides what can be saved when that fails. */
#include "nvrtc.h"
#include "stream.h"

#include <stdlib.h>

/* Why the card is of no more use, or null. */
static char *refusal;

static const char *open_cuda(void)
{
	if (!refusal && was_reset()) {
		evict_mirrors();
		forget_plans();
		forget_variants();
		forget_modules();
		forget_pools();
	} else if (refusal || card.context) {
		return refusal;
	}

	bool opened = open_card() && find_nvrtc();

	if (opened) {
		enter_context();
		opened = open_transfers();
		leave_context();
	}
	return opened ? NULL : (refusal = new_text("%s", card.error));
}

/* Where a stream from NEXT must end, given an EARLIER answer. The parts of a nest that must run
   whole depend on each other.  */
static const struct task *limit_of(const struct offload *offload, const struct task *next,
				   const struct task *earlier)
{
	const struct task *last = earlier > next ? earlier : next;

	while (last < offload->end && !last->stage->whole)
		last++;
	return last;
}

/* Starts to compile all that the offload lacks, side by side. */
static void request_kernels(const struct offload *offload)
{
	for (const struct task *task = offload->tasks, *last = task; task < offload->end;) {
		last = limit_of(offload, task, last);

		const struct stream *stream = task < last ? plan_launch(task, last) : NULL;

		if (!stream)
			module_of_sweep(task);
		task = stream ? stream->pipeline.end : task + 1;
	}
}

/* Starts to compile only the sweeps, which can stand in for any stream. Returns whether they are
   ready. A first move also waits for those of the rest of the step, or the fields would have to
   come back.  */
static bool has_sweeps(const struct offload *offload)
{
	bool is_ready = is_compiled(request_copies());

	for (const struct task *task = offload->tasks; task < offload->end; task++)
		is_ready &= is_compiled(module_of_sweep(task));
	return is_ready && (has_dirty_mirror() || !awaits_sweeps());
}

static bool launch_all(const struct context *context, const struct offload *offload,
		       struct progress *progress)
{
	const struct task *last = progress->next;

	while (progress->next < offload->end) {
		last = limit_of(offload, progress->next, last);

		int64_t count = progress->next < last && progress->next >= progress->unstreamed_end
					? run_stream(context, progress, last)
					: 0;

		if (count < 0 || (!count && !run_sweep(progress->next)))
			return false;
		for (count += !count; count--;)
			note_stores(progress->next++);
	}
	return true;
}

static bool run_offload(const struct context *context, const struct offload *offload,
			struct progress *progress)
{
	/* The CPU works meanwhile, unless the user wants the GPU. */
	if (!settings.offloads && !has_sweeps(offload))
		return fail("its kernels were still being compiled");
	if (!make_room(offload))
		return false;
	request_copies();
	sign_offload(offload);
	request_kernels(offload);

	bool done = supply_offload(offload) && launch_all(context, offload, progress) &&
		    stop_stopwatch() && finish_sweep(offload->end[-1].stage);

	if (done)
		note_gpu_time((struct batch){ offload->tasks->stage, offload->end[-1].stage + 1 },
			      card.seconds);
	context->region->record->kernel_nanoseconds += (int64_t)(1e9 * card.seconds);
	card.seconds = 0;
	card.is_timing = false;
	return done;
}

/* The host's arrays change only by a fetch, so they are as the batch found them. */
static void recover(const struct context *context, const struct offload *offload,
		    struct progress *progress, bool host_is_whole)
{
	bool is_dead = cuStreamSynchronize(card.stream);

	if (is_dead)
		refusal = new_text("%s", card.error);
	if (host_is_whole) {
		drop_mirrors();
		progress->next = offload->tasks;
	} else if (is_dead || progress->owes || progress->next == offload->end) {
		quit("%s:%lld: %s, and only the GPU had the arrays' latest values",
		     context->region->file, (long long)context->region->line, card.error);
	}
}

static const char *run_cuda(struct context *context, struct batch *batch, bool *failed)
{
	const struct stage *end = batch->first;
	struct offload offload;

	while (end < batch->end && !obstacle_to(end))
		end++;
	if (end == batch->first)
		return obstacle_to(end);
	enter_context();
	simplify_mirrors();
	*failed = !open_offload(&offload, context, (struct batch){ batch->first, end },
				&mirror_space);

	struct progress progress = { offload.tasks, offload.tasks, false };
	bool host_is_whole = !has_dirty_mirror();

	if (*failed)
		fail("the rows of an array cannot be listed for the GPU");
	else if ((*failed = !run_offload(context, &offload, &progress)))
		recover(context, &offload, &progress, host_is_whole);
	context->region->record->compile_nanoseconds += card.compile_nanoseconds;
	card.compile_nanoseconds = 0;
	batch->first += progress.next - offload.tasks;
	close_offload(&offload);
	leave_context();
	return *failed ? card.error : NULL;
}

const struct device cuda_device = { &mirror_space, open_cuda, weigh_batch, run_cuda };
