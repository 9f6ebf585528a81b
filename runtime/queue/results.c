/* The scalars that a nest leaves: given at once, promised as futures, or stored later. */
#include "frame.h"

#include <string.h>

enum { MOST_LATER_STORES = 1024 };

double scalar_at(struct stencil_member type, const void *at)
{
	union {
		float single;
		double twice;
		uint64_t bits;
	} value = { .bits = 0 };
	int unused = 64 - 8 * (int)type.bytes;

	memcpy(&value, at, (size_t)type.bytes);
	if (type.scalar == STENCIL_REAL)
		return type.bytes == sizeof(float) ? value.single : value.twice;
	return type.scalar == STENCIL_SIGNED ? (double)((int64_t)(value.bits << unused) >> unused)
					     : (double)value.bits;
}

/* The source may never have stored a result, whose place may then be read-only or shared. */
static void store_if_changed(struct stencil_member type, double value, char *address)
{
	float single = (float)value;
	int64_t integer = type.scalar == STENCIL_REAL ? 0 : (int64_t)value;
	const void *bits = type.scalar != STENCIL_REAL	 ? (const void *)&integer
			   : type.bytes == sizeof single ? (const void *)&single
							 : (const void *)&value;

	if (memcmp(address, bits, (size_t)type.bytes) != 0)
		memcpy(address, bits, (size_t)type.bytes);
}

double result_from(const struct stage *stage, const stencil_word *state,
		   const struct stencil_result *result)
{
	stencil_word args[stage->nest->word_count];

	memcpy(args, stage->args, sizeof args);
	memcpy(args, state, (size_t)stage->nest->state_words * sizeof *args);
	stage->nest->finish(args);
	return scalar_at((struct stencil_member){ 0, result->bytes, result->scalar },
			 args + result->word);
}

void settle_leaves(struct queue *queue, const struct stage *stage)
{
	for (struct stencil_future **link = &queue->futures.waiting, *leaf; (leaf = *link);) {
		if (leaf->args != stage->args) {
			link = &leaf->next;
			continue;
		}
		*link = leaf->next;
		leaf->value = result_from(stage, stage->args, leaf->result);
		leaf->is_exact = true;
		leaf->args = NULL;
	}
}

void settle_futures(struct queue *queue)
{
	struct futures *futures = &queue->futures;

	while (futures->waiting)
		settle_leaves(queue, stage_of(queue, futures->waiting));
	while (futures->store_count) {
		struct later_store store = futures->stores[--futures->store_count];

		settle(queue, store.future);
		store_if_changed(store.future->type, store.future->value, store.address);
		release_future(queue, store.future);
	}
	print_all(queue);
}

static struct span span_of(const struct later_store *store)
{
	return (struct span){ store->address, store->address + store->future->type.bytes };
}

struct later_store *find_store(const struct futures *futures, struct span span)
{
	for (int64_t i = futures->store_count; i--;)
		if (share_bytes(span_of(&futures->stores[i]), span))
			return &futures->stores[i];
	return NULL;
}

void cancel_store(struct queue *queue, struct later_store *store)
{
	struct stencil_future *future = store->future;

	*store = queue->futures.stores[--queue->futures.store_count];
	release_future(queue, future);
}

bool stores_to_operands(const struct queue *queue)
{
	for (int64_t i = 0; i < queue->futures.store_count; i++)
		for (int64_t k = 0; k < queue->context.operand_count; k++)
			if (find_span(&queue->context.operands[k].buffer->data,
				      span_of(&queue->futures.stores[i])))
				return true;
	return false;
}

/* The host's fence, or the nest's, has dealt with any earlier store to these bytes. */
bool store_later(struct stencil_frame *frame, struct stencil_future *future, char *address)
{
	struct queue *queue = frame->queue;
	struct futures *futures = &queue->futures;
	struct later_store store = { address, future };

	if (settle(queue, future) || futures->store_count == MOST_LATER_STORES ||
	    awaits_work(&queue->claims, span_of(&store), true) ||
	    may_be_shared(&queue->claims, span_of(&store)) ||
	    !reserve(&futures->stores, &futures->store_capacity, futures->store_count + 1,
		     sizeof store))
		return false;
	hold_signals(&queue->cpu.signals);
	future->references++;
	futures->stores[futures->store_count++] = store;
	return true;
}

void compute_results(struct stencil_frame *frame, const struct stage *stage)
{
	blame(&frame->queue->cpu, "the result of the nest", stage->nest);
	if (stage->nest->state_words)
		flush_queue(frame);
	if (stage->nest->finish)
		stage->nest->finish(stage->args);
}

static char *home_of(const struct stage *stage, const struct stencil_result *result)
{
	char *home;

	memcpy(&home, stage->args + result->address_word, sizeof home);
	return home;
}

/* FINISHED is what the nest's finish routine has left. */
static void give(struct stencil_frame *frame, const struct stage *stage,
		 const struct stencil_result *result, const stencil_word *finished,
		 stencil_word *args)
{
	const stencil_word *value = finished + result->word;
	void *home = args + result->word;

	if (result->address_word >= 0) {
		if (!memcmp(value, finished + result->old_word, (size_t)result->bytes))
			return;
		home = home_of(stage, result);
		hide_deferred_work(frame);
	}
	if (home)
		memmove(home, value, (size_t)result->bytes);
}

static void set_future(stencil_word *args, const struct stencil_result *result,
		       const struct stencil_future *future)
{
	if (result->future_word >= 0)
		args[result->future_word] = (stencil_word)future;
}

static void give_all(struct stencil_frame *frame, const struct stage *stage, stencil_word *args)
{
	for (int64_t i = 0; i < stage->nest->result_count; i++) {
		set_future(args, &stage->nest->results[i], NULL);
		give(frame, stage, &stage->nest->results[i], stage->args, args);
	}
}

void finish_results(struct stencil_frame *frame, const struct stage *stage, stencil_word *args)
{
	if (stage->nest->finish)
		stage->nest->finish(stage->args);
	give_all(frame, stage, args);
}

/* Only on grids that time tiles would serve. */
static bool may_defer(struct stencil_frame *frame, const struct stage *stage)
{
	return stage->nest->defers_results && !is_empty(&stage->box, rank_of(stage)) &&
	       !is_shared_frame(frame) && may_gain_by_tiles(frame);
}

static void promise_results(struct stencil_frame *frame, struct stage stage, stencil_word *args)
{
	struct queue *queue = frame->queue;
	const struct stencil_nest *nest = stage.nest;
	struct stencil_future *leaves[nest->result_count + 1];
	stencil_word finished[nest->word_count];
	bool is_wanted = has_effects(&stage);

	memcpy(finished, stage.args, sizeof finished);
	if (nest->finish)
		nest->finish(finished);
	for (int64_t i = 0; i < nest->result_count; i++) {
		const struct stencil_result *result = &nest->results[i];

		leaves[i] = result->needs_state ? new_leaf(queue, &stage, result) : NULL;
		if (result->needs_state && !leaves[i])
			quit("there is no memory left");
		is_wanted |= result->needs_state;
		set_future(args, result, leaves[i]);
	}
	if (!is_wanted)
		drop_stage(queue, &queue->stages[queue->stage_count - 1]);
	for (int64_t i = 0; i < nest->result_count; i++) {
		const struct stencil_result *result = &nest->results[i];
		char *home = result->address_word >= 0 ? home_of(&stage, result) : NULL;

		if (!leaves[i] || result->address_word < 0) {
			give(frame, &stage, result, finished, args);
			continue;
		}
		if (home && !store_later(frame, leaves[i], home))
			store_if_changed(leaves[i]->type, resolve(frame, leaves[i]), home);
		release_future(queue, leaves[i]);
	}
}

void deliver_results(struct stencil_frame *frame, const struct stage *stage, stencil_word *args)
{
	if (may_defer(frame, stage)) {
		promise_results(frame, *stage, args);
		return;
	}
	compute_results(frame, stage);
	give_all(frame, stage, args);
}
