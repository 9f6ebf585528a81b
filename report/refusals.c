/* Tells the user what is left as written, and why. */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "notes.h"

static int odds_at(const struct plan *plan, int at)
{
	enum { AT_EACH_STEP = 3, GIVEN_MEMORY = 100 };
	const struct instr *call = &plan->region->listing->instrs.at[at];

	return call->odds_of_sweeping + AT_EACH_STEP * is_at_each_step(plan, at) +
	       GIVEN_MEMORY * call->may_sweep;
}

/* Of the calls of the user's functions that are not read in place: the likeliest to sweep. */
static const struct instr *busiest_call(const struct plan *plan)
{
	const struct region *region = plan->region;
	const struct instr *instrs = region->listing->instrs.at;
	int best = -1, most = 0;

	for (int at = region->begin; at < region->end; at++) {
		if (instrs[at].callee < CALLS_USER || instrs[at].is_unexpected)
			continue;

		int odds = odds_at(plan, at);

		if (best < 0 || odds > most) {
			best = at;
			most = odds;
		}
	}
	return best < 0 ? NULL : &instrs[best];
}

/* The refusal that best says why the region has no nest. */
static struct refusal main_refusal(const struct plan *plan)
{
	const struct region *region = plan->region;
	const struct instr *call = busiest_call(plan);
	struct refusal found = plan->skeleton->first_refusal;

	if (region->refusals.count)
		return region->refusals.at[0];
	if (call && call->refusal.reason)
		return call->refusal;
	if (call && call->may_sweep)
		refuse(&found, call->reason, call->where, culprit_of(call));
	each (loop, region->host_loops)
		if (loop->reason != REFUSE_NO_SWEEP)
			refuse(&found, loop->reason, loop->where, loop->subject);
	refuse(&found, REFUSE_NO_SWEEP, region->where, NULL);
	return found;
}

/* Copies of a helper repeat its loops. */
static void tell_once(struct plan *plan, enum severity severity, const char *what,
		      struct refusal refusal)
{
	struct log *log = plan->region->log;

	remark_refusal(log, severity, what, refusal);

	const struct remark *added = &log->remarks.at[log->remarks.count - 1];

	for (const struct remark *old = log->remarks.at; old < added; old++)
		if (old->where == added->where && old->reason == added->reason) {
			log->remarks.count--;
			return;
		}
}

static void tell_for_routine(struct plan *plan)
{
	const struct region *region = plan->region;
	bool is_strict = region->options->strict_for_all && !region->is_quiet;
	enum severity severity = region->is_quiet ? REMARK_DECISION : REMARK_WARNING;

	each (refusal, region->refusals)
		tell_once(plan, is_strict ? REMARK_ERROR : severity, "loop in stencil routine",
			  *refusal);
	each (refusal, region->host_loops)
		tell_once(plan, is_strict ? REMARK_ERROR : REMARK_DECISION, "loop", *refusal);
}

/* Whether the callee is a routine shows only at run time, so this can be no warning. */
static void tell_of_callee(const struct plan *plan)
{
	struct region *region = plan->region;
	const struct instr *call = busiest_call(plan);

	if (call && !region->options->routines && !first_joined_call(region, CALLS_ROUTINE))
		remark(region->log, REMARK_DECISION, call->where,
		       "this region's work is done by '%s', so it gains only if that is a routine; put '#pragma stencil routine' before its definition, or build every file with -fplugin-arg-stencil-routines",
		       call->subject)
			->is_urgent = true;
}

/* A clock at each step leaves no time tiles, which are most of the gain. */
static void tell_of_clock(const struct plan *plan)
{
	struct region *region = plan->region;

	each (fence, region->fences) {
		const struct instr *instr = &region->listing->instrs.at[fence->at];

		if (instr->callee != CALLS_CLOCK || !is_at_each_step(plan, fence->at))
			continue;
		remark(region->log, REMARK_DECISION, place_of_call(region, fence->at),
		       "this clock waits for the sweeps at every step, so they get no time tiles; if its readings may run ahead of them, add 'nowait(%s)' to the region",
		       names_of_call(region, fence->at).at[0])
			->is_urgent = true;
		return;
	}
}

static void tell_of_observers(const struct plan *plan)
{
	struct region *region = plan->region;
	const struct instr *call =
		(region->keeps_errno || region->keeps_flags) && region->options->routines
			? busiest_call(plan)
			: NULL;

	if (call && call->callee == CALLS_USER && call->may_sweep)
		remark(region->log, REMARK_DECISION, region->where,
		       "this file tests %s, so routines of other files do not join this region; move that test to another file",
		       region->keeps_errno ? "errno" : "the floating-point flags")
			->is_urgent = true;
}

/* Such a loop goes on to call a routine, and so has no refusal of its own. */
static void tell_of_failed_imports(struct plan *plan)
{
	const struct region *region = plan->region;

	each (fence, region->fences)
		if (fence->joins && region->listing->instrs.at[fence->at].refusal.reason)
			tell_once(plan, REMARK_DECISION, "loop",
				  region->listing->instrs.at[fence->at].refusal);
}

void tell_refusals(struct plan *plan)
{
	struct region *region = plan->region;
	const struct options *options = region->options;
	/* Exchanges can precede only the loops that are understood. */
	bool needs_all = region->clauses.halos.count, is_empty = !plan->sweeps.count;

	if (region->clauses.is_routine) {
		tell_for_routine(plan);
		tell_of_failed_imports(plan);
		return;
	}
	if (!is_empty || runs_routines(region))
		tell_of_clock(plan);
	if (is_empty && runs_routines(region)) {
		tell_of_callee(plan);
		is_empty = false;
	} else if (is_empty) {
		remark_refusal(region->log,
			       options->strict || needs_all ? REMARK_ERROR : REMARK_WARNING,
			       "stencil region", main_refusal(plan));
		remark(region->log, REMARK_HINT, region->where, "the region begins here");
	}
	tell_of_observers(plan);
	each (refusal, region->refusals)
		tell_once(plan,
			  needs_all || options->strict_for_all ? REMARK_ERROR : REMARK_WARNING,
			  "loop in stencil region", *refusal);
	each (loop, region->host_loops) {
		if (is_empty)
			break;
		if (options->strict_for_all)
			tell_once(plan, REMARK_ERROR, "loop in stencil region", *loop);
		else if (needs_all && loop->reason != REFUSE_NO_SWEEP)
			tell_once(plan, REMARK_WARNING, "loop, which gets no ghosts,", *loop);
		else
			tell_once(plan, REMARK_DECISION, "loop", *loop);
	}
	tell_of_failed_imports(plan);
	if (needs_all && (is_empty || region->refusals.count))
		remark(region->log, REMARK_HINT, region->where,
		       "the exchanges of 'halo' cannot be derived without it");
}
