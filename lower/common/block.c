/* The routine that tells, on entry to a `halo` region, which cells the rank owns. */
#include "builder.h"

static void read_cells_of(struct builder *builder, struct expr *e, struct table *seen)
{
	expr_list nodes = { 0 };

	collect(e, seen, &nodes);
	each (node, nodes)
		if ((*node)->op == OP_CELL)
			table_put(builder->arena, &builder->spelled, *node,
				  emit_load(builder, (*node)->type, NULL, (*node)->arg[0]));
}

struct routine *build_measure_block(struct layout *layout, struct dispatch *entry)
{
	const struct plan *plan = layout->plan;
	struct builder *builder = begin_routine(layout, "block", ROUTINE_SUPPORT);
	struct table seen = { 0 };

	builder->args = new_param(builder, "args");

	struct expr *owned = new_param(builder, "owned");

	for (int d = 0; d < MAX_RANK; d++) {
		read_cells_of(builder, plan->owned_low[d], &seen);
		read_cells_of(builder, plan->owned_high[d], &seen);
		store_box(builder, owned, d, plan->owned_low[d], plan->owned_high[d]);
	}
	entry->word_count = layout->word_count;
	each (value, layout->values)
		if (value->leaf->op == OP_VARIABLE || value->leaf->op == OP_OBJECT)
			push(plan->arena, entry->inputs, *value);
	return end_routine(builder);
}
