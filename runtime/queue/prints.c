/* A line that shows a result is printed when the queue has run, and later output follows it.

   The call is made again from its words. On the supported targets, the first integers and the first
   reals of a call travel in two separate sets of registers, so one prototype serves for all.  */
#include "frame.h"

#include <string.h>

enum { MOST_LATER_PRINTS = 4096 };

typedef int printer(int64_t first, ...);

static bool waits(struct queue *queue, const struct stencil_print *print)
{
	bool is_waiting = queue->futures.print_count;

	for (int i = 0; i < STENCIL_PRINTED_WORDS + STENCIL_PRINTED_REALS; i++)
		is_waiting |= print->futures[i] && !settle(queue, print->futures[i]);
	return is_waiting;
}

/* Such a stage would end the tiles soon all the same. */
static bool awaits_ordered_stage(const struct queue *queue)
{
	for (const struct stencil_future *leaf = queue->futures.waiting; leaf; leaf = leaf->next)
		if (stage_of(queue, leaf)->nest->ordered)
			return true;
	return false;
}

int64_t stencil_print_later(struct stencil_frame *frame, const struct stencil_print *print)
{
	if (!frame || is_shared_frame(frame))
		return false;

	struct queue *queue = frame->queue;
	struct futures *futures = &queue->futures;

	end_watch();
	if (!waits(queue, print) || futures->print_count == MOST_LATER_PRINTS ||
	    awaits_ordered_stage(queue) ||
	    !reserve(&futures->prints, &futures->print_capacity, futures->print_count + 1,
		     sizeof *print))
		return false;
	hold_signals(&queue->cpu.signals);
	futures->prints[futures->print_count++] = *print;
	for (int i = 0; i < STENCIL_PRINTED_WORDS + STENCIL_PRINTED_REALS; i++)
		if (print->futures[i])
			print->futures[i]->references++;
	return true;
}

static void print_now(struct queue *queue, struct stencil_print print)
{
	const int64_t *words = print.words;
	const double *reals = print.reals;
	printer *function;

	for (int i = 0; i < STENCIL_PRINTED_WORDS + STENCIL_PRINTED_REALS; i++) {
		if (!print.futures[i])
			continue;
		settle(queue, print.futures[i]);
		if (i < STENCIL_PRINTED_WORDS)
			print.words[i] = (int64_t)print.futures[i]->value;
		else
			print.reals[i - STENCIL_PRINTED_WORDS] = print.futures[i]->value;
		release_future(queue, print.futures[i]);
	}
	memcpy(&function, &print.function, sizeof function);
	function(words[0], words[1], words[2], words[3], words[4], words[5], reals[0], reals[1],
		 reals[2], reals[3], reals[4], reals[5], reals[6], reals[7]);
}

void print_all(struct queue *queue)
{
	for (int64_t i = 0; i < queue->futures.print_count; i++)
		print_now(queue, queue->futures.prints[i]);
	queue->futures.print_count = 0;
}
