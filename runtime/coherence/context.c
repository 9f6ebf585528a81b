#include "replicas.h"

void run_on_cpu(const struct context *context, struct batch batch)
{
	if (batch.first < batch.end)
		recall_operands(context, NULL);
	run_batch(context->cpu, batch);
}

void run_outside(const struct context *context, const struct stage *stage,
		 const struct stencil_box *done)
{
	struct boxes shell = { .rank = rank_of(stage) };
	struct stage side = *stage;

	add_box(&shell, &stage->box);
	remove_box(&shell, done);
	each_box (box, shell) {
		side.box = *box;
		run_on_cpu(context, (struct batch){ &side, &side + 1 });
	}
	free_boxes(&shell);
}
