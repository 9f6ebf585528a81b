/* The plan's list of sweeps: one for each nest that the reader finds and no pass has refused. */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "meaning.h"

static void open_skeleton(struct plan *plan)
{
	struct region *region = plan->region;

	plan->skeleton = make(plan->arena, struct skeleton);
	*plan->skeleton = (struct skeleton){ .region = region, .flow = find_flow(region->listing) };
	plan->meanings = find_meanings(region, plan->skeleton->flow);
}

void read_region(struct plan *plan)
{
	struct region *region = plan->region;

	if (!plan->skeleton)
		open_skeleton(plan);
	find_nests(plan->skeleton);
	plan->sweeps.count = 0;
	if (region->nests.count > MAX_NESTS) {
		region->refusals.count = region->host_loops.count = 0;
		plan->skeleton->first_refusal =
			(struct refusal){ REFUSE_LIMIT, region->where, "2000 nests in a region" };
		return;
	}
	each (nest, region->nests) {
		struct sweep *sweep = table_get(&plan->sweep_of, *nest);

		if (!sweep) {
			sweep = make(plan->arena, struct sweep);
			*sweep = (struct sweep){ .nest = *nest, .is_stale = true };
			table_put(plan->arena, &plan->sweep_of, *nest, sweep);
			learn_shapes(plan, *nest);
		}
		push(plan->arena, plan->sweeps, sweep);
	}
}

void reject_sweep(struct plan *plan, const struct sweep *sweep)
{
	reject_nest(plan->skeleton, sweep->nest, sweep->refusal);
	plan->is_stale = true;
}

const char *verify_sweep(const struct sweep *sweep)
{
	each (item, sweep->accesses) {
		const struct access *access = *item;
		const struct field *field = access->field;

		if (table_get(&sweep->access_of, access->stmt) != access)
			return "an access is not its statement's";
		if (!field || !(access->stmt->kind == STMT_STORE ? field->written : field->read))
			return "a field does not know of an access";
		for (int d = 0; d < field->rank; d++)
			if (!access->subscript[d])
				return "an access lacks a subscript";
	}
	return verify_nest(sweep->nest);
}
