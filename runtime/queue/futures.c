/* The host computes with a result that it has not got yet. Beside each such variable it keeps a
   future, and tells us each operation, so that the value can be found when something needs it:

       sum = (the nest's result)          a leaf
       norm = sqrt(sum / n);              two operations
       if (norm < tolerance)              probes.c may show "no" from a few cells
       if (t % 100 == 0) print(norm);     the queue runs

   A future that is overwritten first is never computed.  */
#include "frame.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A larger tree is computed at once. */
enum { LARGEST_TREE = 2048 };

static struct stencil_future *new_future(struct stencil_future future)
{
	struct stencil_future *made = malloc(sizeof *made);

	future.references = 1;
	future.size++;
	if (made)
		*made = future;
	return made;
}

struct stencil_future *new_leaf(struct queue *queue, const struct stage *stage,
				const struct stencil_result *result)
{
	struct stencil_future *leaf =
		new_future((struct stencil_future){ .type = { 0, result->bytes, result->scalar },
						    .value = -INFINITY,
						    .args = stage->args,
						    .result = result,
						    .next = queue->futures.waiting });

	if (leaf)
		queue->futures.waiting = leaf;
	return leaf;
}

struct stage *stage_of(const struct queue *queue, const struct stencil_future *leaf)
{
	struct stage *stage = queue->stages + queue->stage_count;

	while ((--stage)->args != leaf->args)
		continue;
	return stage;
}

void fix_leaf(struct queue *queue, struct stencil_future *leaf, double value)
{
	struct stage *stage = stage_of(queue, leaf);
	bool is_wanted = has_effects(stage);

	for (struct stencil_future **link = &queue->futures.waiting; *link;)
		if (*link == leaf) {
			*link = leaf->next;
		} else {
			is_wanted |= (*link)->args == leaf->args;
			link = &(*link)->next;
		}
	leaf->value = value;
	leaf->is_exact = true;
	leaf->args = NULL;
	if (is_wanted)
		return;
	if (settings.report)
		queue->context.region->record->dropped_sweeps++;
	drop_stage(queue, stage);
}

static void release_operands_of(struct queue *queue, struct stencil_future *future)
{
	for (int i = 0; i < 2; i++) {
		release_future(queue, future->operands[i]);
		future->operands[i] = NULL;
	}
}

void release_future(struct queue *queue, struct stencil_future *future)
{
	if (!future || --future->references)
		return;
	if (future->args)
		fix_leaf(queue, future, 0);
	release_operands_of(queue, future);
	free(future);
}

/* A float's operation, done in double and rounded again, gives the same bits. */
double operate(const struct stencil_future *future, double a, double b)
{
	double value = a;

	switch (future->operation) {
	case STENCIL_ADD:
		value = a + b;
		break;
	case STENCIL_SUBTRACT:
		value = a - b;
		break;
	case STENCIL_MULTIPLY:
		value = a * b;
		break;
	case STENCIL_DIVIDE:
		value = a / b;
		break;
	case STENCIL_SQRT:
		value = sqrt(a);
		break;
	case STENCIL_FABS:
		value = fabs(a);
		break;
	case STENCIL_FMAX:
		value = fmax(a, b);
		break;
	case STENCIL_CONVERT:
		break;
	}
	return future->type.scalar == STENCIL_REAL && future->type.bytes == sizeof(float)
		       ? (float)value
		       : value;
}

bool settle(struct queue *queue, struct stencil_future *future)
{
	struct stencil_future *a = future->operands[0], *b = future->operands[1];

	if (!a)
		return future->is_exact;

	bool is_ready = settle(queue, a);

	is_ready &= !b || settle(queue, b);
	future->size = 1 + (is_ready ? 0 : a->size + (b ? b->size : 0));
	if (!is_ready)
		return false;
	future->value = operate(future, a->value, b ? b->value : 0);
	future->is_exact = true;
	release_operands_of(queue, future);
	return true;
}

/* Whether FUTURE needed only thin stages, such as a sum along an outlet, which have now run. */
static bool run_thin_leaves(struct stencil_frame *frame, const struct stencil_future *future)
{
	if (!future || future->is_exact)
		return true;
	if (future->args)
		return finish_if_thin(frame, stage_of(frame->queue, future));
	return run_thin_leaves(frame, future->operands[0]) &&
	       run_thin_leaves(frame, future->operands[1]);
}

double resolve(struct stencil_frame *frame, struct stencil_future *future)
{
	if (!settle(frame->queue, future) && !probe_flag(frame, future) &&
	    !run_thin_leaves(frame, future) && frame->queue->futures.waiting) {
		blame(&frame->queue->cpu, "the result of the nest",
		      stage_of(frame->queue, frame->queue->futures.waiting)->nest);
		flush_queue(frame);
	}
	settle(frame->queue, future);
	return future->value;
}

static void set_slot(struct stencil_frame *frame, struct stencil_future **slot,
		     struct stencil_future *future)
{
	struct stencil_future *old = *slot;

	*slot = future;
	release_future(frame->queue, old);
}

static struct stencil_future *share(struct stencil_future *future)
{
	if (future)
		future->references++;
	return future;
}

void stencil_copy_future(struct stencil_frame *frame, struct stencil_future **slot,
			 struct stencil_future *future)
{
	set_slot(frame, slot, share(future));
}

static struct stencil_future *operand_for(struct stencil_future *future, double value)
{
	struct stencil_future *operand =
		future ? share(future)
		       : new_future((struct stencil_future){ .value = value, .is_exact = true });

	if (!operand)
		quit("there is no memory left");
	return operand;
}

void stencil_derive(struct stencil_frame *frame, struct stencil_future **slot, int64_t operation,
		    int64_t bytes, struct stencil_future *a, double a_value,
		    struct stencil_future *b, double b_value)
{
	if (!a && !b) {
		set_slot(frame, slot, NULL);
		return;
	}

	struct stencil_future *future = allocate(1, sizeof *future);

	*future = (struct stencil_future){ .references = 1,
					   .type = { 0, bytes, STENCIL_REAL },
					   .operation = (enum stencil_operation)operation,
					   .operands = { operand_for(a, a_value),
							 operand_for(b, b_value) } };
	set_slot(frame, slot, future);
	if (!settle(frame->queue, future) && future->size > LARGEST_TREE)
		resolve(frame, future);
}

/* The slot must be right before a signal handler can run, as that may not return. */
double stencil_resolve(struct stencil_frame *frame, struct stencil_future **slot)
{
	end_watch();

	double value = resolve(frame, *slot);

	set_slot(frame, slot, NULL);
	admit_signals(frame);
	return value;
}

double stencil_compare(struct stencil_frame *frame, struct stencil_future **slot,
		       struct stencil_future *other, double limit, int64_t minds_nan)
{
	int error = errno;

	end_watch();
	if (settle(frame->queue, *slot) || (other && !settle(frame->queue, other)) ||
	    !exceeds(frame, *slot, other ? other->value : limit, minds_nan))
		return stencil_resolve(frame, slot);
	errno = error;
	return (*slot)->value;
}

double stencil_store_future(struct stencil_frame *frame, struct stencil_future **slot,
			    void *address)
{
	return store_later(frame, *slot, address) ? 0 : stencil_resolve(frame, slot);
}

struct stencil_future *stencil_load_future(struct stencil_frame *frame, const void *address,
					   int64_t bytes)
{
	struct span span = { (char *)address, (char *)address + bytes };
	struct later_store *store =
		frame && !is_shared_frame(frame) ? find_store(&frame->queue->futures, span) : NULL;

	if (store && store->address == address && store->future->type.bytes == bytes &&
	    store->future->type.scalar == STENCIL_REAL)
		return share(store->future);
	stencil_touch(frame, address, bytes, false, NULL);
	return NULL;
}

double stencil_return_future(struct stencil_frame *frame, struct stencil_future **slot,
			     struct stencil_future **expected)
{
	if (!expected || is_shared_frame(frame))
		return stencil_resolve(frame, slot);
	if ((intptr_t)expected != STENCIL_UNREAD_RESULT)
		set_slot(frame, expected, share(*slot));
	return 0;
}
