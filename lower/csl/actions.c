/* Trees of actions: making, copying and trimming them. */
#include "csl.h"

#include <stdlib.h>

struct operands operands_of(struct action *action)
{
	return (struct operands){ { &action->when, &action->value, &action->at[AXIS_X],
				    &action->at[AXIS_Y], &action->at[AXIS_Z], &action->first,
				    &action->end, &action->sources[0].scalar,
				    &action->sources[1].scalar, &action->sources[2].scalar } };
}

static void add_all(struct arena *arena, action_list body, action_list *all)
{
	each (action, body) {
		push(arena, *all, *action);
		add_all(arena, (*action)->body, all);
	}
}

action_list actions_in(struct arena *arena, action_list body)
{
	action_list all = { 0 };

	add_all(arena, body, &all);
	return all;
}

bool is_innermost(const struct action *action)
{
	each (inner, action->body)
		if ((*inner)->loop)
			return false;
	return action->loop;
}

bool is_same_cell(const struct action *a, const struct action *b)
{
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++)
		if (a->at[axis] != b->at[axis])
			return false;
	return a->grid == b->grid;
}

struct expr *lowest_of(const struct action *loop)
{
	return loop->loop->step > 0 ? loop->first : offset_by(loop->end, 1);
}

struct expr *highest_of(const struct action *loop)
{
	return loop->loop->step > 0 ? loop->end : offset_by(loop->first, 1);
}

void clip(struct action *loop, struct expr *low, struct expr *high)
{
	bool upward = loop->loop->step > 0;
	struct expr *step = number(low->pool, llabs(loop->loop->step));
	struct expr *first = upward ? binary(OP_MAX, loop->first, low)
				    : binary(OP_MIN, loop->first, offset_by(high, -1));

	if (step->value > 1) {
		struct expr *skipped =
			upward ? minus(first, loop->first) : minus(loop->first, first);

		skipped = multiply(binary(OP_FLOOR_DIV, offset_by(skipped, step->value - 1), step),
				   step);
		first = upward ? plus(loop->first, skipped) : minus(loop->first, skipped);
	}
	loop->first = first;
	loop->end = upward ? binary(OP_MIN, loop->end, high)
			   : binary(OP_MAX, loop->end, offset_by(low, -1));
}

static void clip_to_tile(const struct wafer_nest *nest, struct action *loop)
{
	const struct sweep *sweep = nest->sweep;
	struct expr *one = number(nest->plan->pool, 1);

	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct axis *axis = &sweep->axis[d];

		if (axis->loop != loop->loop || !(sweep->phase->free_axes >> d & 1))
			continue;
		if (axis->mirrored)
			clip(loop, minus(one, nest->tile_high[d]), minus(one, nest->tile_low[d]));
		else
			clip(loop, minus(nest->tile_low[d], axis->offset),
			     minus(nest->tile_high[d], axis->offset));
	}
}

/* Whether the stage's box holds a part that needs ACCESS. The others' memory may not be there. */
static struct expr *is_in_tile(const struct wafer_nest *nest, const struct access *access)
{
	const struct sweep *sweep = nest->sweep;
	struct pool *pool = nest->plan->pool;
	struct expr *any = truth(pool, false);

	if (sweep->parts.count < 2 || (sweep->inspections.count && access->stmt->result))
		return truth(pool, true);
	each (part, sweep->parts) {
		struct expr *inside = truth(pool, access->parts >> (part - sweep->parts.at) & 1);

		for (int d = 0; d < sweep->phase->rank; d++)
			if (part->coordinate[d] && sweep->phase->free_axes >> d & 1)
				inside = choose(inside,
						within(poly_expr(part->coordinate[d]),
						       nest->tile_low[d], nest->tile_high[d]),
						inside);
		any = choose(inside, truth(pool, true), any);
	}
	return any;
}

static void locate(const struct wafer_nest *nest, struct action *action)
{
	action->grid = grid_of(nest, action->access->field);
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++) {
		const struct poly *coordinate = coordinate_of(nest, action->access, axis);

		action->at[axis] = coordinate ? poly_expr(coordinate) : nest->low[axis];
	}
	action->when = choose(is_in_tile(nest, action->access), action->when,
			      truth(nest->plan->pool, false));
}

static action_list list_body(struct wafer_nest *nest, const struct loop *loop)
{
	action_list body = { 0 };

	each (item, loop->body) {
		const struct stmt *stmt = *item;
		const struct access *access = table_get(&nest->sweep->access_of, stmt);

		if (is_constant(stmt->when, 0) ||
		    (stmt->carried ? !loop->depth : !stmt->loop && !access))
			continue;

		struct action *action = make(nest->arena, struct action);

		*action = (struct action){ .kind = stmt->kind,
					   .where = stmt->where ? stmt->where
								: nest->sweep->nest->where,
					   .when = stmt->when,
					   .result = stmt->result,
					   .value = stmt->value,
					   .carried = stmt->carried,
					   .access = stmt->carried ? NULL : access,
					   .loop = stmt->loop };
		if (action->access)
			locate(nest, action);
		if (stmt->loop) {
			action->first = stmt->loop->first;
			action->end = stmt->loop->end;
			action->body = list_body(nest, stmt->loop);
			clip_to_tile(nest, action);
		}
		push(nest->arena, body, action);
	}
	return body;
}

action_list list_actions(struct wafer_nest *nest)
{
	return list_body(nest, &nest->sweep->nest->top);
}

struct slicer {
	struct arena *arena;
	bool (*keeps)(const struct action *action, const void *context);
	const void *context;
	struct table needed;
};

static action_list slice_body(struct slicer *slicer, action_list body)
{
	action_list reversed = { 0 }, kept = { 0 };

	for (int i = body.count; i--;) {
		struct action *action = make(slicer->arena, struct action);

		*action = *body.at[i];
		action->body = slice_body(slicer, action->body);
		if (action->loop     ? !action->body.count
		    : action->result ? !table_get(&slicer->needed, action->result)
				     : !slicer->keeps(action, slicer->context))
			continue;
		for (int k = 0; k < ACTION_EXPRS; k++)
			collect(*operands_of(action).at[k], &slicer->needed, NULL);
		push(slicer->arena, reversed, action);
	}
	while (reversed.count--)
		push(slicer->arena, kept, reversed.at[reversed.count]);
	return kept;
}

action_list slice(struct arena *arena, action_list body,
		  bool (*keeps)(const struct action *action, const void *context),
		  const void *context)
{
	return slice_body(&(struct slicer){ arena, keeps, context, { 0 } }, body);
}

void substitute_actions(struct arena *arena, action_list body, struct table *changes)
{
	each_action (action, arena, body)
		for (int k = 0; k < ACTION_EXPRS; k++) {
			struct expr **operand = operands_of(*action).at[k];

			if (*operand)
				*operand = substitute(*operand, changes);
		}
}

int64_t uses_of(const struct table *uses, const struct expr *e)
{
	const struct expr *count = table_get(uses, e);

	return count ? count->value : 0;
}

static void count_use(struct table *uses, struct expr *e)
{
	if (!e)
		return;

	int64_t earlier = uses_of(uses, e);

	table_put(e->pool->arena, uses, e, number(e->pool, earlier + 1));
	for (int i = 0; i < MAX_OPERANDS && !earlier && e->varies; i++)
		count_use(uses, e->arg[i]);
}

struct table count_uses(struct arena *arena, action_list body)
{
	struct table uses = { 0 };

	each_action (action, arena, body)
		for (int k = 0; k < ACTION_EXPRS; k++)
			count_use(&uses, *operands_of(*action).at[k]);
	return uses;
}
