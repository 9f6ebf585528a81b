/* The notes of `report` on grids, halos and messages. */
#include "analysis/passes.h"
#include "notes.h"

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

	remark_briefly(log, sweep->nest->where, "distributed on the process grid (%s)%s%s",
		       grid_text(plan->arena, phase),
		       phase->grid.ranks[0] ? "" : ", where the run chooses each *",
		       phase->repeats ? "; one deep halo is exchanged for each time tile" : "");
	for (int d = 0; d < phase->rank; d++)
		if (phase->summed_axes >> d & 1)
			remark(log, REMARK_DECISION, sweep->nest->where,
			       "ranks sum their parts of '%s' from zero, and add them up afterwards",
			       expr_text(sweep->axis[d].loop->counter));
}

/* How far the loads of FIELD lie from the nest's anchor along its subscript D; and in *CORNERS,
   whether one lies off it along several.  */
static struct offsets radius_of(const struct sweep *sweep, const struct field *field, int d,
				bool *corners)
{
	struct offsets radius = { .bounded = true };

	each (load, sweep->accesses) {
		const struct neighbour *neighbour = &(*load)->neighbour;
		int axes = 0;

		if ((*load)->field != field || (*load)->stmt->kind != STMT_LOAD)
			continue;
		for (int k = 0; k < MAX_RANK; k++)
			axes += neighbour->offset[k] != 0;
		*corners |= axes > 1 || neighbour->pattern == PATTERN_IRREGULAR;
		radius.low = neighbour->offset[d] < radius.low ? neighbour->offset[d] : radius.low;
		radius.high =
			neighbour->offset[d] > radius.high ? neighbour->offset[d] : radius.high;
		radius.bounded &= neighbour->pattern != PATTERN_IRREGULAR;
	}
	return radius;
}

static void explain_halo(struct plan *plan, const struct sweep *sweep, const struct field *field)
{
	const char *text = "", *face = "";
	bool corners = false, reaches = false;

	for (int d = 0; d < anchor_of(sweep, 0)->field->rank; d++) {
		struct offsets radius = radius_of(sweep, field, d, &corners);

		reaches |= !radius.bounded || radius.low || radius.high;
		text = radius.bounded ? arena_printf(plan->arena, "%s[%ld, %ld]", text,
						     (long)-radius.low, (long)radius.high)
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
