/* One pass through a row's steps. A condition that all lanes share is a branch. One that differs is
   a mask, and also a branch around long work that no lane needs.  */
#include "vectors.h"

#include <assert.h>

/* Steps that repay a test of their mask. */
enum { LONG_BRANCH = 16 };

struct pack pack_of(struct vector *vector, struct expr *e)
{
	const struct pack *pack = table_get(&vector->packs, e);

	if (pack)
		return *pack;
	if (!differs_by_lane(vector->row, e))
		return broadcast(vector->row, e);
	assert(e->op == OP_SELECT && e->type.bits == 1);
	return mask_of(vector, e, 0);
}

static struct pack combine_masks(struct vector *vector, struct expr *e, int bytes)
{
	struct pack test = mask_of(vector, e->arg[0], bytes);
	struct expr *yes = e->arg[1], *no = e->arg[2];

	if (yes->op == OP_INTEGER) {
		yes = e->arg[2];
		no = e->arg[1];
		test = invert_mask(test);
	}
	if (no->op != OP_INTEGER)
		return select_pack(test, mask_of(vector, yes, bytes), mask_of(vector, no, bytes));
	if (yes->op == OP_INTEGER)
		return yes->value ? test : invert_mask(test);
	if (!no->value)
		return both_masks(test, mask_of(vector, yes, bytes));
	return invert_mask(both_masks(test, invert_mask(mask_of(vector, yes, bytes))));
}

/* With no BYTES, in the size that comes easiest. */
struct pack mask_of(struct vector *vector, struct expr *condition, int bytes)
{
	struct arena *arena = vector->row->builder->arena;
	struct expr *size = number(condition->pool, bytes);
	struct pack *mask = table_get2(&vector->masks, condition, size);

	if (mask)
		return *mask;
	mask = make(arena, struct pack);
	if (condition->op == OP_SELECT && differs_by_lane(vector->row, condition))
		*mask = combine_masks(vector, condition, bytes);
	else
		*mask = pack_of(vector, condition);
	if (bytes)
		*mask = resize_mask(*mask, bytes);
	table_put2(arena, &vector->masks, condition, size, mask);
	return *mask;
}

/* A value that a branch skips is zero, so that it does not live on from the last iteration. */
static void clear_before_branches(struct vector *vector, struct pack locals)
{
	struct builder *builder = vector->row->builder;
	block *here = builder->block;

	builder->block = vector->clears;
	set_pack(vector->row, locals, broadcast(vector->row, zero(builder->pool, locals.type)));
	builder->block = here;
}

void define_pack(struct vector *vector, struct expr *e, struct pack value)
{
	struct arena *arena = vector->row->builder->arena;
	struct pack *locals = make(arena, struct pack);

	*locals = let_pack(vector->row, value);
	if (vector->clears)
		clear_before_branches(vector, *locals);
	table_put(arena, &vector->packs, e, locals);
}

/* The lanes in which ACTION runs, once the branches have been taken; absent if that is all. */
static struct pack lanes_for(struct vector *vector, const struct action *action)
{
	guard conjuncts = conjuncts_of(vector->row->builder->arena, action->when);
	struct pack mask = vector->is_partial ? vector->active : (struct pack){ 0 };

	each (condition, conjuncts)
		if (differs_by_lane(vector->row, *condition))
			mask = both_masks(mask, mask_of(vector, *condition, 0));
	return mask;
}

static struct pack carried_pack(struct row *row, const struct carried *carried)
{
	return *(struct pack *)table_get(&row->carried, carried);
}

static void emit_steps(struct vector *vector, struct step *const *steps, int count, int level);

static void emit_inner_loop(struct vector *vector, const struct action *action, struct pack mask)
{
	struct builder *builder = vector->row->builder;
	const struct loop *loop = action->stmt->loop;
	block *outer = builder->block, *clears = vector->clears;

	if (mask.count)
		open_if(builder, any_lane(mask));

	struct range range = range_in_box(vector->row->kernel, loop);

	open_for(builder, counter_local(builder, loop), range.first, range.end, loop->step,
		 LOOP_SERIAL);
	if (vector->row->solves_lines)
		prefetch_down_columns(vector->row, action);
	vector->clears = NULL;
	emit_steps(vector, action->steps.at, action->steps.count, 0);
	vector->clears = clears;
	builder->block = outer;
}

static void emit_action(struct vector *vector, const struct action *action)
{
	struct row *row = vector->row;
	const struct stmt *stmt = action->stmt;
	struct pack mask = lanes_for(vector, action);

	row->builder->where = stmt->where ? stmt->where : row->builder->where;
	switch (action->does) {
	case STMT_LOAD:
		emit_vector_load(vector, action, mask);
		break;
	case STMT_STORE:
		emit_vector_store(vector, action, mask);
		break;
	case STMT_GET:
		define_pack(vector, stmt->result, carried_pack(row, stmt->carried));
		break;
	case STMT_SET:
		set_pack(row, carried_pack(row, stmt->carried),
			 select_pack(both_masks(mask, vector->active),
				     pack_of(vector, action->value),
				     carried_pack(row, stmt->carried)));
		break;
	default:
		emit_inner_loop(vector, action, mask);
	}
}

static struct pack counter_pack(struct vector *vector, struct expr *counter)
{
	struct row *row = vector->row;
	struct pack pack = broadcast(row, convert(counter->type, vector->at));
	struct pack offsets = series(row, counter->type, (int)row->step);

	for (int i = 0; i < pack.count; i++)
		pack.part[i] = vector_op(OP_ADD, pack.part[i]->type, pack.part[i], offsets.part[i]);
	return wrap_pack(pack);
}

static void emit_step(struct vector *vector, const struct step *step)
{
	if (step->action)
		emit_action(vector, step->action);
	else if (step->node->op == OP_COUNTER)
		define_pack(vector, step->node, counter_pack(vector, step->node));
	else
		define_pack(vector, step->node, operate(vector, step->node));
}

static struct expr *condition_at(const struct step *step, int level)
{
	return level < step->guard.count ? step->guard.at[level] : NULL;
}

static bool is_slow(const struct step *step)
{
	return step->node && !has_vector_form(step->node);
}

static void emit_branch(struct vector *vector, struct step *const *steps, int count, int level)
{
	struct builder *builder = vector->row->builder;
	struct expr *condition = condition_at(steps[0], level);
	block *outer = builder->block, *clears = vector->clears,
	      *body = make(builder->arena, block);
	bool is_long = count >= LONG_BRANCH;

	for (int i = 0; i < count; i++)
		is_long |= is_slow(steps[i]);
	if (differs_by_lane(vector->row, condition)) {
		if (!is_long) {
			emit_steps(vector, steps, count, level + 1);
			return;
		}
		condition = any_lane(mask_of(vector, condition, 0));
	}
	vector->clears = clears ? clears : outer;
	builder->block = body;
	emit_steps(vector, steps, count, level + 1);
	builder->block = outer;
	vector->clears = clears;
	emit(builder, (struct code){ CODE_IF, .value = condition, .body = *body });
}

/* The steps share the first LEVEL conditions of their guards. */
static void emit_steps(struct vector *vector, struct step *const *steps, int count, int level)
{
	for (int begin = 0, end; begin < count; begin = end) {
		struct expr *condition = condition_at(steps[begin], level);

		for (end = begin + 1;
		     condition && end < count && condition_at(steps[end], level) == condition;)
			end++;
		if (condition)
			emit_branch(vector, steps + begin, end - begin, level);
		else
			emit_step(vector, steps[begin]);
	}
}

void emit_vector(struct vector *vector)
{
	struct row *row = vector->row;

	emit_set(row->builder, row->counter, vector->at);
	each (action, row->all_actions)
		if ((*action)->does == STMT_LOAD && (*action)->kind == ACCESS_UNIFORM)
			emit_set(row->builder, (*action)->stmt->result,
				 zero(row->builder->pool, (*action)->stmt->result->type));
	emit_steps(vector, row->steps.at, row->steps.count, 0);
}
