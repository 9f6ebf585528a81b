/* Carries out one rank's orders. Rank 0 works in the program's own arrays and frame. */
#include "distribute.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* Messages stay in the cache between packing and sending, and rank 0 may have one for every rank.
 */
enum { LARGEST_MESSAGE = 1 << 20, SMALLEST_MESSAGE = 64 << 10, ALL_MESSAGES = 64 << 20 };

stencil_word *collected_states;
int64_t first_exchange_nanoseconds;

static struct exchange exchange;

struct servant {
	struct stencil_frame *frame;
	const struct device *device;
	struct stage *stages;
	int64_t stage_count;
	/* The arguments of the stage that has a state, if this rank has a part of it. */
	const stencil_word *state;
};

static const struct buffer *buffer_of(const struct replica *array)
{
	return job->rank ? buffer_named(array) : &array->buffer;
}

static struct stencil_region *find_region(const struct region_order *order)
{
	void *object = dlopen(*order->object ? order->object : NULL, RTLD_NOW);
	struct link_map *map;

	if (!object || dlinfo(object, RTLD_DI_LINKMAP, &map))
		quit("rank %d cannot load a region's kernels: %s", job->rank, dlerror());

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives its addresses as integers. */
	struct stencil_region *region = (struct stencil_region *)(map->l_addr + order->offset);

	if (region->id != order->id)
		quit("rank %d does not run the same program as rank 0", job->rank);
	if (!region->record)
		stencil_register(region);
	return region;
}

static void enter_region(struct servant *servant, const struct region_order *order)
{
	if (job->rank) {
		fesetenv(&order->environment);
		servant->frame = take_frame(find_region(order));
		if (!servant->frame ||
		    !reserve_private_memory(servant->frame, order->scratch_bytes))
			quit("rank %d has no memory left", job->rank);
	}
	servant->device = order->uses_device ? device_if_present(servant->frame) : NULL;
	servant->stages = allocate(servant->frame->stage_capacity, sizeof *servant->stages);
}

static void queue_move(const struct order *order)
{
	const struct move_order *how = (const struct move_order *)order->words;

	exchange.group = job;
	exchange.message_limit =
		larger(smaller(ALL_MESSAGES / job->size, LARGEST_MESSAGE), SMALLEST_MESSAGE);
	add_move(&exchange,
		 &(struct move){ (enum way)how->way, (int)how->peer, *buffer_of(order->array),
				 job->rank ? NULL : order->array, order->box,
				 (enum stencil_scalar)how->scalar });
}

static void run_exchange(void)
{
	int64_t started = now();

	begin_exchange(&exchange);
	if (!end_exchange(&exchange))
		quit("rank %d got a message that its orders do not describe", job->rank);
	if (!first_exchange_nanoseconds)
		first_exchange_nanoseconds = now() - started;
}

/* Tile sizes and devices go by the frame's buffers. These only borrow their spans. */
static void note_use(struct stencil_frame *frame, const struct buffer *used, bool writes)
{
	struct buffer *buffer = frame->buffers;

	while (buffer < frame->buffers + frame->buffer_count &&
	       buffer->view.base != used->view.base)
		buffer++;
	if (buffer == frame->buffers + frame->buffer_count)
		frame->buffers[frame->buffer_count++] = *used;
	buffer->queue.used = true;
	buffer->queue.written |= writes;
}

static void queue_stage(struct servant *servant, struct order *order)
{
	struct stage_order *stage = (struct stage_order *)order->words;
	const struct stencil_nest *nest =
		(const struct stencil_nest *)((char *)servant->frame->region + stage->nest_offset);
	struct replica *const *arrays = (struct replica **)(stage->args + nest->word_count);

	for (int64_t i = 0; i < nest->field_count && job->rank; i++)
		if (arrays[i]) {
			const struct buffer *buffer = buffer_named(arrays[i]);

			stage->args[nest->fields[i].base_word] = (stencil_word)buffer->view.base;
			note_use(servant->frame, buffer, nest->fields[i].flags & STENCIL_WRITTEN);
		}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a region's order comes first. */
	servant->stages[servant->stage_count++] =
		(struct stage){ nest, kernel_of(servant->frame->region, nest, &order->box),
				stage->args, order->box, stage->step };
	if (nest->state_words)
		servant->state = stage->args;
}

static void run_queued(struct servant *servant)
{
	struct stencil_frame *frame = servant->frame;

	frame->is_share = true;
	run_here(frame, (struct batch){ servant->stages, servant->stages + servant->stage_count },
		 servant->device);
	frame->is_share = false;
	servant->stage_count = 0;
	if (job->rank)
		frame->buffer_count = 0;
}

static void fill(const struct order *order)
{
	const struct buffer *buffer = buffer_of(order->array);
	int64_t at[RANK];

	recall_box(buffer, &order->box, true);
	memcpy(at, order->box.low, sizeof at);
	do
		memcpy(element_at(buffer, at), order->words, (size_t)buffer->element_bytes);
	while (next_point(at, &order->box, buffer->rank));
}

static void collect(const struct servant *servant, int64_t words)
{
	stencil_word *none = allocate(words, sizeof *none);

	if (!job->rank)
		collected_states = reallocate(collected_states, words * job->size, sizeof *none);
	transport->collect(job, servant->state ? servant->state : none, (int)words,
			   collected_states);
	free(none);
}

static void obey_order(struct servant *servant, struct order *order)
{
	switch (order->kind) {
	case ORDER_REGION:
		enter_region(servant, (const struct region_order *)order->words);
		break;
	case ORDER_DEFINE:
		define_array(order);
		break;
	case ORDER_RELEASE:
		release_array(order->array);
		break;
	case ORDER_MOVE:
		queue_move(order);
		break;
	case ORDER_EXCHANGE:
		run_exchange();
		break;
	case ORDER_FILL:
		run_queued(servant);
		fill(order);
		break;
	case ORDER_STAGE:
		queue_stage(servant, order);
		break;
	case ORDER_RUN:
		run_queued(servant);
		break;
	case ORDER_DISOWN:
		drop_snapshots(order->array, &order->box);
		break;
	case ORDER_COLLECT:
		collect(servant, order->words[0]);
		break;
	case ORDER_STOP:
		break;
	}
}

bool obey(struct stencil_frame *frame, stencil_word *orders, int64_t word_count)
{
	struct servant servant = { .frame = frame };
	struct order *order = NULL;

	first_exchange_nanoseconds = 0;
	for (stencil_word *at = orders; at < orders + word_count;
	     at = order->words + order->word_count)
		obey_order(&servant, order = (struct order *)at);
	if (job->rank && servant.frame)
		keep_frame(servant.frame);
	free(servant.stages);
	return !order || order->kind != ORDER_STOP;
}
