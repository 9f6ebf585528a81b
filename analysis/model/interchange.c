/* Loop interchange: puts the loops of a perfect, rectangular nest in the order of memory.

       for (j...) for (i...) u[i][j] = ...;     ->     for (i...) for (j...) u[i][j] = ...;

   That is legal where the band is fully permutable.  */
#include "analysis/passes.h"

/* Outside the innermost loop there may only be loads that can move into it. */
static bool is_movable(const struct sweep *sweep, const struct loop *loop)
{
	if (loop->first->varies || loop->end->varies ||
	    (loop->depth > 1 && !is_constant(loop->stmt->when, 1)) ||
	    loop->carried.count != sweep->band[0]->carried.count)
		return false;
	if (loop->depth == sweep->band_depth)
		return true;
	each (item, loop->body) {
		const struct stmt *stmt = *item;
		const struct access *access = table_get(&sweep->access_of, stmt);

		if (stmt->carried || stmt->is_check || (access && access->field->written))
			return false;
	}
	return true;
}

bool is_rectangular(const struct sweep *sweep)
{
	if (sweep->band_depth != sweep->nest->depth)
		return false;
	each (field, sweep->fields)
		if ((*field)->private_array)
			return false;
	for (int d = 0; d < sweep->band_depth; d++)
		if (!is_movable(sweep, sweep->band[d]))
			return false;
	return true;
}

bool may_interchange(const struct sweep *sweep)
{
	return sweep->band_depth > 1 && !sweep->ordered && is_rectangular(sweep) &&
	       is_fully_permutable(sweep);
}

/* Blocks and whole loops give the same result where the loops may stand in any order. */
bool check_untiling(struct plan *plan, struct sweep *sweep)
{
	int depth = sweep->nest->reordered_depth;

	(void)plan;
	if (!depth)
		return true;
	if (sweep->band_depth < depth || sweep->ordered)
		return false;
	each (field, sweep->fields)
		if ((*field)->outlives)
			return false;
	for (int d = 0; d < depth; d++) {
		if (!facts_of(sweep, sweep->band[d])->tileable)
			return false;
		each (carried, sweep->band[d]->carried)
			if ((*carried)->ordered)
				return false;
	}
	sweep->nest->reordered_depth = 0;
	return true;
}

void sink_loads(struct plan *plan, struct sweep *sweep, struct table *changes)
{
	struct loop *innermost = sweep->band[sweep->band_depth - 1];
	stmt_list body = { 0 };

	for (int d = 0; d < sweep->band_depth; d++) {
		struct loop *loop = sweep->band[d];
		stmt_list old = loop->body;

		loop->body = (stmt_list){ 0 };
		each (item, old) {
			struct stmt *stmt = *item;

			if (stmt->loop) {
				push(plan->arena, loop->body, stmt);
				continue;
			}
			if (stmt->result && loop != innermost) {
				struct expr *temp = new_temp(plan->pool, stmt->result->type, NULL,
							     1U << innermost->depth);

				table_put(plan->arena, changes, stmt->result, temp);
				stmt->result = temp;
			}
			if (stmt->kind == STMT_ASSUME && !stmt->value->varies &&
			    !stmt->when->varies) {
				stmt->parent = &sweep->nest->top;
				push(plan->arena, stmt->parent->body, stmt);
				continue;
			}
			stmt->parent = innermost;
			push(plan->arena, body, stmt);
		}
	}
	innermost->body = body;
}

bool interchange_loops(struct plan *plan, struct sweep *sweep)
{
	const struct access *anchor = !sweep->interchanged &&
						      !has_loop_grid(plan->region, sweep->nest) &&
						      may_interchange(sweep)
					      ? anchor_of(sweep, 0)
					      : NULL;
	struct loop order[MAX_LOOP_DEPTH];
	struct table changes = { 0 };
	unsigned placed = 0;
	int count = 0;

	for (int d = 0; anchor && d < anchor->field->rank; d++) {
		const struct loop *loop = loop_along(sweep, anchor->subscript[d]);

		if (loop && !(placed >> loop->depth & 1)) {
			placed |= 1U << loop->depth;
			order[count++] = *loop;
		}
	}
	if (!count || count != sweep->band_depth || order[count - 1].depth == count)
		return true;
	sink_loads(plan, sweep, &changes);
	for (int d = 0; d < count; d++) {
		struct loop *loop = sweep->band[d];
		struct expr *counter = order[d].counter;

		loop->counter =
			leaf(plan->pool, OP_COUNTER, counter->type, loop->depth, counter->name);
		loop->first = order[d].first;
		loop->end = order[d].end;
		loop->step = order[d].step;
		table_put(plan->arena, &changes, counter, loop->counter);
	}
	substitute_in(&sweep->nest->top, &changes);
	sweep->interchanged = sweep->is_stale = true;
	return true;
}
