/* A region's CSL text and its descriptors. */
#include "../builder.h"

const struct datum *lower_to_csl(struct plan *plan, nest_list nests, struct module *module)
{
	(void)module;
	for (int i = 0; i < plan->sweeps.count; i++)
		remark(plan->region->log, REMARK_WARNING, nests.at[i]->layout->sweep->nest->where,
		       "this loop runs on the CPU, not the wafer: that target is not implemented yet");
	return NULL;
}
