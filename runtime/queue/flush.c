/* Runs the queue: chooses the device, fuses, hands the batch on, and settles the futures. */
#include "frame.h"
#include "ranks/ranks.h"
#include "verify.h"

/* Less work than this says nothing of the pace. */
enum { TIMED_WORK = 1000000 };

/* A device's code, and what the ranks are told, is one region's. The fields stay in between. */
static void run_by_region(struct context *context, struct batch rest, const struct device *device)
{
	while (rest.first < rest.end) {
		struct batch batch = { rest.first, rest.first };

		while (batch.end < rest.end && batch.end->region == batch.first->region)
			batch.end++;
		if (!run_on_ranks(context, batch, device))
			run_here(context, batch, device);
		rest.first = batch.end;
	}
}

static void run_anywhere(struct stencil_frame *frame, struct batch batch,
			 const struct device *device)
{
	struct context *context = &frame->queue->context;

	if (device || frame->region->ranks) {
		hold_signals(&context->cpu->signals);
		frame->pace.shares_replicas |= shares_operands(&frame->queue->claims, false);
	}
	if (frame->halo)
		run_with_ghosts(frame->halo, context, batch, device);
	else if (device || frame->region->ranks)
		run_by_region(context, batch, device);
	else
		run_on_cpu(context, batch);
}

static void note_time(struct stencil_frame *frame, const struct device *device, int64_t nanoseconds)
{
	if (!frame->region->target) {
		note_pace(&frame->pace, frame->queue->work, nanoseconds);
		note_run(&frame->cadence, nanoseconds);
		return;
	}
	note_place(&frame->pace, device);
	if (!device)
		note_cpu_time(frame->region->record, frame->queue->work, nanoseconds);
}

/* A batch that gets neither threads nor tiles will most likely be followed by more of its kind. */
static struct light_nests light_nests_after(const struct queue *queue)
{
	struct batch batch = batch_of(queue);
	struct planner planner = planner_for(&queue->cpu);
	struct light_nests light = { 0 };

	planner.threads = 1;
	if (!queue->stage_count || queue->cpu.has_used_threads || !is_trivial(batch, &planner))
		return light;
	light.count = queue->stage_count * settings.tuning.light_batches;
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		light.work = max(light.work, work_of(stage));
	return light;
}

static void run_queue(struct stencil_frame *frame, bool is_last)
{
	struct queue *queue = frame->queue;
	struct context *context = &queue->context;
	struct batch batch = batch_of(queue);
	const struct device *device = frame->region->target ? choose_device(context, batch) : NULL;
	int64_t started = queue->work >= TIMED_WORK || frame->region->target ? now() : 0;

	start_clock(&frame->profit);
	close_cones(frame);
	if (queue->has_fusions)
		batch = fuse_batch(&queue->fuser, &(struct fusion_request){ frame, context, batch,
									    device, is_last });
	run_anywhere(frame, batch, device);
	if (!is_last)
		queue->light = light_nests_after(queue);
	if (started && queue->work)
		note_time(frame, device, now() - started);
	if (settings.verify) {
		recall_all();
		compare_shadows(&queue->verifier, context);
	}
	frame->pace.epoch_work = min(frame->pace.epoch_work + queue->work, STENCIL_FAR);
	settle_futures(queue);
	close_probes(&frame->probes);
	clear_stages(queue);
	release_operands(&queue->claims, 0);
	stop_clock(&frame->profit, true);
}

void flush_queue(struct stencil_frame *frame)
{
	run_queue(frame, false);
}

void flush_for_good(struct stencil_frame *frame)
{
	run_queue(frame, true);
}
