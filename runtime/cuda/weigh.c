/* Decides between the GPU and the CPU. The CPU's rate is the one that it has shown on this region;
   the GPU's comes from counted work, corrected by what it has shown. Nothing tells how many steps
   will follow, so the CPU runs until the time that it has lost would have paid for the move. Copies
   that the host then forces count against the GPU, which is left by the same rule.  */
#include "stream.h"

#include <math.h>

/* In a second: operations of a GPU thread, and of all; bytes of its memory; and bytes over the
   link, packing included.  */
#define GPU_THREAD_RATE 1e8
#define GPU_RATE 8e12
#define GPU_BANDWIDTH 2e12
#define LINK_RATE 1e10
/* In seconds: a launch; a batch, with its wait; and opening the card. */
#define LAUNCH_TIME 5e-6
#define BATCH_TIME 3e-5
#define START_TIME 0.5

/* The steps that a stream usually takes through a plane, and through a solid. */
enum { FLAT_DEPTH = 6, SOLID_DEPTH = 2 };

/* The card's time over the counted one. */
static struct estimate correction = { .value = 1 };
/* Since the latest batch was weighed: its verdict, and the bytes that copies have cost. */
static bool is_on_card;
static int64_t copied;

void note_copy(int64_t bytes)
{
	copied += BYTES_IN_WAIT + bytes;
}

const char *obstacle_to(const struct stage *stage)
{
	if (!stage->nest->on_device)
		return "a loop has no CUDA kernel";
	return 8 * argument_words(stage->nest) > ARGUMENT_BYTES
		       ? "a loop has too many arrays and scalars for a CUDA kernel"
		       : NULL;
}

static double counted_seconds(const struct stage *stage, int64_t steps)
{
	const struct stencil_nest *nest = stage->nest;
	const struct stencil_cuda_nest *kernel = nest->on_device;
	double points = (double)volume_of(&stage->box, nest->phase->rank), bytes = 0;
	double depth =
		kernel->windows && nest->phase->repeats
			? (double)min(steps, nest->phase->rank < AXES ? FLAT_DEPTH : SOLID_DEPTH)
			: 1;
	int64_t trips[STENCIL_TRIPS];

	count_trips(stage, trips);
	for (const struct stencil_field *field = nest->fields;
	     field < nest->fields + nest->field_count; field++)
		bytes += field->rank < nest->phase->rank ? 0 : (double)field->element_bytes;

	double threads = (double)trips[0] * (double)trips[1] * (double)trips[2];

	return LAUNCH_TIME / depth +
	       points * fmax((double)nest->cost / fmin(threads * GPU_THREAD_RATE, GPU_RATE),
			     bytes / depth / GPU_BANDWIDTH);
}

static double counted_batch(struct batch batch)
{
	double seconds = BATCH_TIME;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		seconds += counted_seconds(stage, max(steps_in(batch), 1));
	return seconds;
}

void note_gpu_time(struct batch batch, double seconds)
{
	if (settings.offloads)
		return;

	double counted = counted_batch(batch);

	revise_estimate(&correction, (correction.value + (BATCH_TIME + seconds) / counted) / 2,
			counted);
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
	double work = 0, taped = 0;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		if (obstacle_to(stage))
			return obstacle_to(stage);
		work += (double)work_of(stage);
		taped += (double)(count_places(stage) * stage->nest->tape_bytes);
	}

	struct stencil_record *record = context->region->record;
	/* Until the CPU has run a batch, it counts as taking no time. */
	double saving = work * record->cpu_seconds_per_work.value -
			correction.value * counted_batch(batch) - taped / LINK_RATE;
	double price = price_of(context, false), leaving = price_of(context, true);
	/* The price has covered the copies that end a stay. */
	bool stays = is_on_card && has_replicas();

	context->forgone = fmax(
		context->forgone + saving - (stays ? (double)copied / LINK_RATE : 0), -leaving);
	copied = 0;
	is_on_card = false;
	if (context->forgone + leaving <= ldexp(price, stays ? 0 : record->failed_moves)) {
		record->failed_moves += stays && context->forgone < 0;
		return too_small();
	}
	lost_before_start += fmax(fmin(saving, context->forgone - price), 0);
	if (!card.context && lost_before_start < START_TIME)
		return too_small();
	/* A stay must repay itself: the wait for it is no credit. */
	if (!stays && record->failed_moves)
		context->forgone = fmin(context->forgone, price);
	is_on_card = true;
	return NULL;
}
