/* Keeps deferred work from being seen. The host's counters and output run ahead of the grids, so
   signals wait while the two disagree, and the queue is kept short wherever a handler or a reader
   could tell.  */
#include "coherence/replicas.h"
#include "frame.h"

enum {
	/* A millisecond or so. The cost of a point can be misjudged a hundredfold. */
	FIRST_LIMIT = 5000000,
	/* Where the clock must not decide. */
	FIXED_LIMIT = 1000000000,
	DEVICE_SPEEDUP = 100,
	PACE_NANOSECONDS = 250000000,
	/* So little is run sooner than signals can be held and released. */
	LEAST_HIDDEN_WORK = 50000,
};

/* Where the queue ends decides the order of a reordered sum, and what a device is offered. */
struct pace first_pace(const struct stencil_region *region)
{
	bool is_measured = !region->target;

	for (const struct stencil_nest *nest = region->nests;
	     nest < region->nests + region->nest_count; nest++)
		is_measured &= !reorders_sums(nest);
	return (struct pace){ .limit = is_measured ? FIRST_LIMIT : FIXED_LIMIT,
			      .is_measured = is_measured };
}

void share_pace(struct pace *pace, const struct stencil_region *region)
{
	if (pace->is_measured && !first_pace(region).is_measured)
		*pace = (struct pace){ FIXED_LIMIT, false, pace->epoch_work,
				       pace->shares_replicas };
}

void note_pace(struct pace *pace, int64_t work, int64_t nanoseconds)
{
	if (pace->is_measured)
		pace->limit = max(
			capped_product(work / 1000, PACE_NANOSECONDS / max(nanoseconds / 1000, 1)),
			FIRST_LIMIT);
}

void note_place(struct pace *pace, bool is_on_device)
{
	pace->limit = (int64_t)FIXED_LIMIT * (is_on_device ? DEVICE_SPEEDUP : 1);
}

bool is_far_ahead(const struct stencil_frame *frame)
{
	/* A `halo` region's queue holds one tile at most. */
	return frame->queue->work >= frame->pace.limit && !frame->halo &&
	       holds_tile(frame->queue, 0);
}

void hide_deferred_work(struct stencil_frame *frame)
{
	struct queue *queue = frame->queue;

	if (!has_work(frame))
		return;
	if (frame->pace.epoch_work + queue->work <
		    min(LEAST_HIDDEN_WORK, settings.tuning.tile_work) &&
	    !frame->region->ranks && !is_shared_frame(frame))
		flush_queue(frame);
	else
		hold_signals(&queue->cpu.signals);
}

void admit_signals(struct stencil_frame *frame)
{
	struct signal_hold *signals = &frame->queue->cpu.signals;

	if (!signals->is_held || frame->queue->submissions)
		return;
	if (frame->ran && has_replicas()) {
		if (!is_signal_waiting(signals))
			return;
		recall_all();
	}
	release_signals(signals);
}
