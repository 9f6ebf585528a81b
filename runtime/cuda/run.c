/* Runs a batch on the GPU, and decides what can be saved when that fails. */
#include "stream.h"

#include <stdlib.h>

/* Why the card is of no more use, or null. */
static char *refusal;

static const char *open_cuda(void)
{
	if (refusal || card.context)
		return refusal;

	bool opened = open_card();

	if (opened) {
		enter_context();
		opened = open_transfers();
		leave_context();
	}
	return opened ? NULL : (refusal = new_text("%s", card.error));
}

struct progress {
	const struct task *next;
	/* Some cells are stale until further stages overwrite them. */
	bool owes;
};

static bool launch_all(const struct stencil_frame *frame, const struct errand *errand,
		       struct progress *progress)
{
	/* The parts of a nest that must run whole depend on each other. */
	const struct task *last = errand->end - frame->whole;

	while (progress->next < errand->end) {
		int64_t count = progress->next < last ? run_stream(frame->region, progress->next,
								   last, &progress->owes)
						      : 0;

		if (count < 0 || (!count && !run_sweep(frame->region, progress->next)))
			return false;
		for (count += !count; count--;)
			note_stores(progress->next++);
	}
	return true;
}

static bool run_errand(const struct stencil_frame *frame, const struct errand *errand,
		       struct progress *progress)
{
	bool done = supply_errand(errand) && launch_all(frame, errand, progress) &&
		    stop_stopwatch() && finish_sweep(errand->end[-1].stage);

	frame->region->record->kernel_nanoseconds += (int64_t)(1e9 * card.seconds);
	card.seconds = 0;
	card.is_timing = false;
	return done;
}

/* The host's arrays change only by a fetch, so they are as the batch found them. */
static void recover(const struct stencil_frame *frame, const struct errand *errand,
		    struct progress *progress, bool host_is_whole)
{
	bool is_dead = cuStreamSynchronize(card.stream);

	if (is_dead)
		refusal = new_text("%s", card.error);
	if (host_is_whole) {
		drop_mirrors();
		progress->next = errand->tasks;
	} else if (is_dead || progress->owes || progress->next == errand->end) {
		quit("%s:%lld: %s, and only the GPU had the arrays' latest values",
		     frame->region->file, (long long)frame->region->line, card.error);
	}
}

static const char *run_cuda(struct stencil_frame *frame, struct batch *batch, bool *failed)
{
	const struct stage *end = batch->first;
	struct errand errand;

	while (end < batch->end && !obstacle_to(end))
		end++;
	if (end == batch->first)
		return obstacle_to(end);
	enter_context();
	simplify_mirrors();
	*failed = !open_errand(&errand, frame, (struct batch){ batch->first, end }, &mirror_keeper);

	struct progress progress = { errand.tasks, false };
	bool host_is_whole = !has_dirty_mirror();

	if (*failed)
		fail("the rows of an array cannot be listed for the GPU");
	else if ((*failed = !run_errand(frame, &errand, &progress)))
		recover(frame, &errand, &progress, host_is_whole);
	batch->first += progress.next - errand.tasks;
	close_errand(&errand);
	leave_context();
	return *failed ? card.error : NULL;
}

const struct device cuda_device = { &mirror_keeper, open_cuda, weigh_batch, run_cuda };
