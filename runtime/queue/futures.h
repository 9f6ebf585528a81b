/* Results that the host has been promised, but that queued stages have yet to compute. */
#ifndef STENCIL_FUTURES_H
#define STENCIL_FUTURES_H

#include "base/spans.h"
#include "schedule/stage.h"

/* A leaf is a stage's result, or a constant. Any other is an operation on one or two futures. */
struct stencil_future {
	int64_t references;
	struct stencil_member type;
	/* Every type that a future may have fits. */
	double value;
	bool is_exact;

	enum stencil_operation operation;
	struct stencil_future *operands[2];
	/* The futures in its tree. */
	int64_t size;

	/* Of a leaf that is not exact: its stage is the one with these arguments. VALUE is then
	   what probes have shown.  */
	const stencil_word *args;
	const struct stencil_result *result;
	struct stencil_future *next;
};

struct later_store {
	char *address;
	struct stencil_future *future;
};

/* One queue's. All zeros has none, and there are none once the queue has run. */
struct futures {
	/* The leaves that are not exact. */
	struct stencil_future *waiting;
	struct later_store *stores;
	int64_t store_count, store_capacity;
	struct stencil_print *prints;
	int64_t print_count, print_capacity;
};

struct queue;

/* futures.c. The new ones have one reference; or are null if there is no memory. */
struct stencil_future *new_leaf(struct queue *queue, const struct stage *stage,
				const struct stencil_result *result);
/* LEAF no longer waits. A stage that stores nothing leaves the queue with its last one. */
void fix_leaf(struct queue *queue, struct stencil_future *leaf, double value);
/* FUTURE may be null. */
void release_future(struct queue *queue, struct stencil_future *future);
/* Whether it is exact, or could now be made so. */
bool settle(struct queue *queue, struct stencil_future *future);
double operate(const struct stencil_future *future, double a, double b);
/* Runs as much of the queue as that takes. */
double resolve(struct stencil_frame *frame, struct stencil_future *future);
struct stage *stage_of(const struct queue *queue, const struct stencil_future *leaf);

/* results.c */
double scalar_at(struct stencil_member type, const void *at);
/* RESULT as it would be if STATE were STAGE's last. */
double result_from(const struct stage *stage, const stencil_word *state,
		   const struct stencil_result *result);
/* Gives ARGS the results of STAGE, which has just been queued, or futures for them. */
void deliver_results(struct stencil_frame *frame, const struct stage *stage, stencil_word *args);
/* The same for a stage that has run. */
void finish_results(struct stencil_frame *frame, const struct stage *stage, stencil_word *args);
/* Runs the queue if they need that, and leaves them in STAGE's arguments. */
void compute_results(struct stencil_frame *frame, const struct stage *stage);
/* All of STAGE has run. */
void settle_leaves(struct queue *queue, const struct stage *stage);
/* The queue has run. */
void settle_futures(struct queue *queue);
/* False, with nothing done, if the store must not wait. */
bool store_later(struct stencil_frame *frame, struct stencil_future *future, char *address);
/* The waiting store that shares a byte with SPAN, or null. */
struct later_store *find_store(const struct futures *futures, struct span span);
void cancel_store(struct queue *queue, struct later_store *store);
bool stores_to_operands(const struct queue *queue);

/* prints.c: once every leaf is exact. */
void print_all(struct queue *queue);

#endif
