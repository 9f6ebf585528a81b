/* Work that a convergence test would keep out of time tiles: steps run ahead, and copies saved.
   Meanwhile two arrays hold other values than the host has asked for.  */
#ifndef STENCIL_SPECULATION_H
#define STENCIL_SPECULATION_H

#include "coherence/context.h"

/* A stage that copies one operand to another. The buffers have the stage's bases, and no spans. */
struct copy_back {
	int32_t from_operand, to_operand;
	struct buffer from, to;
	struct stage stage;
	struct use uses[2];
};

/* One region's. All zeros has done nothing. The operands must stay while it is under way. */
struct speculation {
	/* Each of these arrays holds the other's values within the stage's box. */
	bool is_exchanged;
	struct copy_back exchanged;
	bool keeps_copies;
	bool is_ahead;
	struct ahead *ahead;
};

/* The queue, whose last stage has just been bound, and has a result that the host waits for. */
struct request {
	const struct context *context;
	struct batch batch;
	/* The last stage's, with the bases of its arguments. */
	const struct stencil_view *views;
	int64_t epoch;
};

static inline bool is_speculating(const struct speculation *speculation)
{
	return speculation->is_exchanged || speculation->is_ahead;
}

/* Whether it has served the request. If not, the batch is still to run. */
bool speculate(struct speculation *speculation, const struct request *request);
/* Puts the arrays right. It may run the first stage, and then takes it off BATCH. */
void end_speculation(struct speculation *speculation, const struct context *context,
		     struct batch *batch);

#endif
