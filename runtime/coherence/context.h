/* What a batch needs around it, wherever it runs. */
#ifndef STENCIL_CONTEXT_H
#define STENCIL_CONTEXT_H

#include "base/boxes.h"
#include "base/buffer.h"
#include "base/settings.h"
#include "exec/cpu.h"

/* A buffer that the stages use. */
struct operand {
	struct buffer *buffer;
	/* In their arguments. Under STENCIL_VERIFY it is that of a copy. */
	char *base;
	bool written;
};

struct context {
	const struct stencil_region *region;
	struct cpu *cpu;
	struct operand *operands;
	int64_t operand_count;
	/* The stages are this rank's share of a distributed batch. */
	bool is_share;
	/* The seconds that the device would have saved since the fields were last needed here. */
	double forgone;
};

/* Both first bring the operands to the host. */
void run_on_cpu(const struct context *context, struct batch batch);
/* Runs the points of STAGE that are not DONE. */
void run_outside(const struct context *context, const struct stage *stage,
		 const struct stencil_box *done);

#endif
