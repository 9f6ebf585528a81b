/* Tells the user what is left as written, and why. */
#include "analysis/read/skeleton.h"
#include "notes.h"

void tell_refusals(struct plan *plan)
{
	struct region *region = plan->region;
	struct refusal *first = &plan->skeleton->first_refusal;
	/* Exchanges can precede only the loops that are understood. */
	bool needs_all = region->clauses.halos.count;
	int told = 0;

	if (!plan->sweeps.count) {
		if (region->host_loops.count && first->reason != REFUSE_SWEEP_ELSEWHERE)
			first = region->host_loops.at;
		refuse(first, REFUSE_NO_SWEEP, region->where, NULL);
		remark_refusal(region->log,
			       region->options->strict || needs_all ? REMARK_ERROR : REMARK_WARNING,
			       "stencil region",
			       region->refusals.count ? region->refusals.at[told++] : *first);
		remark(region->log, REMARK_HINT, region->where, "the region begins here");
	}
	for (; told < region->refusals.count; told++)
		remark_refusal(region->log, needs_all ? REMARK_ERROR : REMARK_WARNING,
			       "loop in stencil region", region->refusals.at[told]);
	for (int i = 0; i < region->host_loops.count && plan->sweeps.count; i++)
		remark_refusal(region->log, needs_all ? REMARK_WARNING : REMARK_DECISION,
			       needs_all ? "loop, which gets no ghosts," : "loop",
			       region->host_loops.at[i]);
	if (needs_all && (!plan->sweeps.count || region->refusals.count))
		remark(region->log, REMARK_HINT, region->where,
		       "the exchanges of 'halo' cannot be derived without it");
}
