/* Decides between the GPU and the CPU by counted work. Nothing tells how many steps will follow, so
   the CPU runs until the time that it has lost would have paid for the move.  */
#include "stream.h"

#include <math.h>

/* In a second: operations of a CPU thread, without vectors and with; those of a GPU thread, and of
   all; and bytes over the link, packing included.  */
#define SCALAR_RATE 5e9
#define VECTOR_RATE 2.5e10
#define GPU_THREAD_RATE 1e8
#define GPU_RATE 2e12
#define LINK_RATE 1e10
/* In seconds: a launch; a batch, with its wait; and opening the card and compiling. */
#define LAUNCH_TIME 5e-6
#define BATCH_TIME 3e-5
#define START_TIME 1.0

const char *obstacle_to(const struct stage *stage)
{
	if (!stage->nest->on_device)
		return "a loop has no CUDA kernel";
	return 8 * argument_words(stage->nest) > ARGUMENT_BYTES
		       ? "a loop has too many arrays and scalars for a CUDA kernel"
		       : NULL;
}

static double saving_of(const struct context *context, const struct stage *stage)
{
	const struct stencil_nest *nest = stage->nest;
	double work = (double)volume_of(&stage->box, nest->phase->rank) * (double)nest->cost;
	int64_t trips[3];

	count_trips(stage, trips);

	double threads = (double)trips[0] * (double)trips[1] * (double)trips[2];

	return work / (nest->lane_bytes ? VECTOR_RATE : SCALAR_RATE) /
		       fmin(context->cpu->crew.threads, threads) -
	       work / fmin(threads * GPU_THREAD_RATE, GPU_RATE) - LAUNCH_TIME;
}

/* In seconds, to move the queue's buffers that are on the device, or those that are not. */
static double price_of(const struct context *context, bool mirrored)
{
	double bytes = 0;

	for (int64_t i = 0; i < context->operand_count; i++) {
		const struct buffer *buffer = context->operands[i].buffer;

		if (is_mirrored(buffer) == mirrored)
			bytes += (double)(volume_of(&buffer->view.box, buffer->rank) *
					  buffer->element_bytes) *
				 (1 + context->operands[i].written);
	}
	return bytes / LINK_RATE;
}

static const char *too_small(void)
{
	static int has_driver = -1;

	/* Only to tell the truer reason. */
	if (settings.report && has_driver < 0)
		has_driver = find_driver();
	return has_driver ? "the problem is too small to repay the copies to the GPU"
			  : "there is no CUDA driver";
}

const char *weigh_batch(struct context *context, struct batch batch)
{
	static double lost_before_start;
	double saving = -BATCH_TIME;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		if (obstacle_to(stage))
			return obstacle_to(stage);
		saving += saving_of(context, stage);
	}

	double price = price_of(context, false), leaving = price_of(context, true);

	context->forgone = fmax(context->forgone + saving, -leaving);
	if (context->forgone + leaving <= price)
		return too_small();
	lost_before_start += fmax(fmin(saving, context->forgone - price), 0);
	return card.context || lost_before_start >= START_TIME ? NULL : too_small();
}
