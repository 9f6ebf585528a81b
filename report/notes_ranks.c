/* The notes of `report` on grids, halos and messages. */
#include "analysis/passes.h"

static const char *grid_text(struct arena *arena, const struct phase *phase)
{
	const char *text = NULL;

	for (int d = 0; d < phase->rank; d++) {
		int64_t ranks =
			phase->grid.follows[d] < 0 ? 1 : phase->grid.ranks[phase->grid.follows[d]];
		const char *count = !phase->grid.ranks[0] ? (phase->free_axes >> d & 1 ? "*" : "1")
				    : ranks == ALL_RANKS  ? "*"
							  : arena_printf(arena, "%ld", (long)ranks);

		text = text ? arena_printf(arena, "%s, %s", text, count) : count;
	}
	return text;
}

static void explain_grid(struct plan *plan, const struct sweep *sweep)
{
	const struct phase *phase = sweep->phase;
	struct log *log = plan->region->log;

	remark(log, REMARK_DECISION, sweep->nest->where, "distributed on the process grid (%s)%s%s",
	       grid_text(plan->arena, phase),
	       phase->grid.ranks[0] ? "" : ", where the run chooses each *",
	       phase->repeats ? "; one deep halo is exchanged for each time tile" : "");
	for (int d = 0; d < phase->rank; d++)
		if (phase->summed_axes >> d & 1)
			remark(log, REMARK_DECISION, sweep->nest->where,
			       "ranks sum their parts of '%s' from zero, and add them up afterwards",
			       expr_text(sweep->axis[d].loop->counter));
}

/* How far the loads of FIELD lie from the nest's point along axis D; and in *CORNERS, whether one
   lies off it along several axes.  */
static struct offsets reach_of(const struct sweep *sweep, const struct field *field, int d,
			       bool *corners)
{
	const struct access *anchor = anchor_of(sweep, field->rank);
	struct offsets reach = { .bounded = true };

	each (item, sweep->accesses) {
		int axes = 0;

		for (int k = 0;
		     k < field->rank && (*item)->field == field && (*item)->stmt->kind == STMT_LOAD;
		     k++) {
			const struct poly *offset =
				poly_add((*item)->subscript[k], anchor->subscript[k], -1);
			int64_t distance = constant_term(offset);

			axes += distance || !poly_is_constant(offset);
			if (k == d)
				reach = (struct offsets){
					distance < reach.low ? distance : reach.low,
					distance > reach.high ? distance : reach.high,
					reach.bounded && poly_is_constant(offset)
				};
		}
		*corners |= axes > 1;
	}
	return reach;
}

static void explain_halo(struct plan *plan, const struct sweep *sweep, const struct field *field)
{
	const char *text = "", *face = "";
	bool corners = false, reaches = false;

	for (int d = 0; d < field->rank; d++) {
		struct offsets reach = reach_of(sweep, field, d, &corners);

		reaches |= !reach.bounded || reach.low || reach.high;
		text = reach.bounded ? arena_printf(plan->arena, "%s[%ld, %ld]", text,
						    (long)-reach.low, (long)reach.high)
				     : arena_printf(plan->arena, "%s[any]", text);
		face = d ? arena_printf(plan->arena, "%s x b%d", face, d) : face;
	}
	if (reaches)
		remark(plan->region->log, REMARK_DECISION, sweep->nest->where,
		       "the halo of '%s' is %s layers below and above, %s corners; for a block of sides b, a layer of axis 0 is a message of %ld%s bytes",
		       field->name, text, corners ? "with" : "without",
		       (long)field->stride[field->rank - 1]->value, face);
}

void explain_ranks(struct plan *plan)
{
	bool distributes = plan->region->clauses.distribute;

	each (item, plan->sweeps) {
		const struct sweep *sweep = *item;

		if (distributes)
			explain_grid(plan, sweep);
		else if (plan->region->clauses.halos.count && !sweep->ghosts)
			remark(plan->region->log, REMARK_DECISION, sweep->nest->where,
			       "only some ranks may run this nest, so no exchange precedes it");
		each (field, sweep->fields)
			if (distributes ? !(*field)->private_array
					: (*field)->has_ghosts && sweep->ghosts)
				explain_halo(plan, sweep, *field);
	}
}
