/* The entry points that generated host code calls. Where a team of the user's threads runs the
   skeleton, they share one frame under its lock, and a nest is submitted by one for all.  */
#include "coherence/replicas.h"
#include "frame.h"

#include <errno.h>
#include <string.h>

static struct stencil_frame *enter_together(struct stencil_region *region)
{
	struct stencil_frame *frame;
	bool is_open = false, *verdict = NULL;

#pragma omp single copyprivate(frame, verdict)
	{
		frame = take_frame(region);
		verdict = &is_open;
	}
	if (!frame)
		return NULL;
		/* The queue and the signals are the first thread's. */
#pragma omp master
	*verdict = open_frame(frame);
#pragma omp barrier
	frame = *verdict ? frame : NULL;
#pragma omp barrier
	return frame;
}

struct stencil_frame *stencil_enter(struct stencil_region *region)
{
	const char *trusted = end_trust();

	/* Another constructor may get here before the region's own. */
	if (!region->record)
		return NULL;

	int error = errno;
	struct stencil_frame *frame;

	if (region->team == STENCIL_OUTER_TEAM)
		frame = enter_together(region);
	else if ((frame = take_frame(region)) && !open_frame(frame))
		frame = NULL;
	if (frame && region->team != STENCIL_OUTER_TEAM)
		frame->trusted = trusted;
	errno = error;
	return frame;
}

struct stencil_frame *stencil_enter_late(struct stencil_region *region)
{
	struct stencil_frame *frame = stencil_enter(region);

	if (frame && region->least_points)
		frame->profit.window = (struct window){ 0 };
	return frame;
}

void stencil_blame(struct stencil_frame *frame, const char *statement)
{
	if (!frame)
		return;
	lock_frame(frame);
	blame(&frame->queue->cpu, statement, NULL);
	unlock_frame(frame);
}

void stencil_own_block(struct stencil_frame *frame, const stencil_word *args)
{
	if (!frame)
		quit("a 'halo' region ran before its file's constructors, or with no memory left");
	if (frame->region->team != STENCIL_OUTER_TEAM) {
		attach_halo(frame, args);
		return;
	}
#pragma omp master
	attach_halo(frame, args);
#pragma omp barrier
}

void stencil_leave(struct stencil_frame *frame)
{
	end_watch();
	if (!frame)
		return;
	if (frame->region->team != STENCIL_OUTER_TEAM) {
		close_frame(frame);
		return;
	}
#pragma omp barrier
#pragma omp master
	close_frame(frame);
#pragma omp barrier
}

/* The host is about to use any array, with nothing queued. */
static void recall_without_frame(void)
{
	end_trust();
	recall_all();
}

int64_t stencil_submit(struct stencil_frame *frame, const struct stencil_region *region,
		       int64_t nest, stencil_word *args)
{
	if (!frame ||
	    (!is_shared_frame(frame) && frame->fell_back && skips_nests(&frame->profit, 1))) {
		if (frame) {
			frame->queue->claims.table_epoch++;
			frame->tolls.total.nests++;
		}
		recall_without_frame();
		return STENCIL_DECLINED;
	}
	lock_frame(frame);

	int64_t outcome = submit_nest(frame, region, &region->nests[nest], args);

	/* Under STENCIL_VERIFY, no other thread may flush until the loops as written have run. */
	if (!frame->awaited)
		unlock_frame(frame);
	return outcome;
}

/* Also empties the list. */
static bool threads_agree(struct team *team, const void *own, int64_t bytes)
{
	for (const struct private_values *other = atomic_exchange(&team->arrivals, NULL); other;
	     other = other->earlier)
		if (memcmp(other->at, own, (size_t)bytes) != 0)
			return false;
	return true;
}

int64_t stencil_submit_together(struct stencil_frame *frame, const struct stencil_region *region,
				int64_t nest, stencil_word *args, const void *own, int64_t bytes)
{
	struct private_values mine = { own, NULL };

	if (!frame) {
		recall_without_frame();
		return STENCIL_DECLINED;
	}
	end_watch();
	if (bytes)
		mine.earlier = atomic_exchange(&frame->team.arrivals, &mine);
		/* To the program, it is as if the first thread had been given every iteration. */
#pragma omp barrier
#pragma omp master
	frame->team.outcome =
		threads_agree(&frame->team, own, bytes)
			? submit_nest(frame, region, &region->nests[nest], args)
			: decline(frame, (struct objection){
						 "the threads disagree on a private value", NULL });
#pragma omp barrier
	return frame->team.outcome == STENCIL_TAKEN && omp_get_thread_num() ? STENCIL_TAKEN_BY_OTHER
									    : frame->team.outcome;
}

void stencil_ran_as_written(struct stencil_frame *frame, int64_t is_collective, stencil_word *args)
{
	if (frame && frame->cones.is_ready)
		frame->cones.is_ready = false;
	if (frame && frame->profit.written_since && !(is_collective && omp_get_thread_num())) {
		lock_frame(frame);
		end_as_written(frame);
		unlock_frame(frame);
	}
	if (!frame || !settings.verify)
		return;
	if (!is_collective) {
		lock_frame(frame);
		if (frame->awaited)
			unlock_frame(frame);
		check_as_written(frame, args);
		unlock_frame(frame);
		return;
	}
#pragma omp barrier
#pragma omp master
	check_as_written(frame, args);
#pragma omp barrier
}

void stencil_rejoin(void)
{
#pragma omp barrier
}

void stencil_wait(struct stencil_frame *frame)
{
	if (!frame)
		return;
	lock_frame(frame);
	if (has_work(frame))
		flush_queue(frame);
	admit_signals(frame);
	unlock_frame(frame);
}

void stencil_output(struct stencil_frame *frame)
{
	if (!frame)
		return;
	lock_frame(frame);
	if (has_work(frame) && (frame->queue->futures.print_count || is_far_ahead(frame) ||
				shares_operands(&frame->queue->claims, true)))
		flush_queue(frame);
	if (frame->pace.shares_replicas)
		recall_all();
	hide_deferred_work(frame);
	admit_signals(frame);
	unlock_frame(frame);
}

void stencil_flush(struct stencil_frame *frame)
{
	if (!frame) {
		recall_without_frame();
		return;
	}
	lock_frame(frame);
	if (has_work(frame))
		flush_queue(frame);
	recall_all();
	begin_epoch(frame);
	release_signals(&frame->queue->cpu.signals);
	unlock_frame(frame);
}

void stencil_flush_together(struct stencil_frame *frame)
{
	if (!frame) {
		recall_without_frame();
		return;
	}
#pragma omp single
	stencil_flush(frame);
#pragma omp master
	release_signals(&frame->queue->cpu.signals);
}
