/* Puts a row's operations in order, and finds for each the conditions without which nothing needs
   it. The source's branches have become selections; this finds them again, so that work which no
   lane needs can be skipped.

       x = flag ? a / b : a        becomes        if (flag) q = a / b;  x = flag ? q : a

   A load from an array that the nest does not write waits until its first use.  */
#include "vectors.h"

enum { MAX_NESTING = 6 };

struct orderer {
	struct row *row;
	struct arena *arena;
	int depth;
	step_list steps;
	/* By node or action; and the steps whose guards are set; and by node. */
	struct table step_of, is_guarded, registers;
};

static void add_conjunct(struct arena *arena, guard *conjuncts, struct expr *condition)
{
	each (old, *conjuncts)
		if (*old == condition)
			return;
	push(arena, *conjuncts, condition);
}

guard conjuncts_of(struct arena *arena, struct expr *condition)
{
	guard conjuncts = { 0 };

	while (condition->op == OP_SELECT &&
	       (is_constant(condition->arg[1], 0) || is_constant(condition->arg[2], 0))) {
		bool holds = is_constant(condition->arg[2], 0);

		add_conjunct(arena, &conjuncts,
			     holds ? condition->arg[0] : negation(condition->arg[0]));
		condition = condition->arg[holds ? 1 : 2];
	}
	if (!is_constant(condition, 1))
		add_conjunct(arena, &conjuncts, condition);
	return conjuncts;
}

static guard joined(struct arena *arena, guard a, guard b)
{
	guard all = { 0 };

	each (condition, a)
		push(arena, all, *condition);
	each (condition, b)
		add_conjunct(arena, &all, *condition);
	return all;
}

static guard shared_by(struct arena *arena, guard a, guard b)
{
	guard shared = { 0 };

	each (first, a)
		each (second, b)
			if (*first == *second)
				push(arena, shared, *first);
	return shared;
}

static bool can_wait(const struct action *action)
{
	return action->does == STMT_LOAD && !action->access->field->written && !action->group;
}

static void collect_action(const struct row *row, const struct action *action, struct table *seen,
			   expr_list *nodes)
{
	expr_list operands = { 0 };

	add_operands(row, action, &operands);
	collect(action->when, seen, nodes);
	each (operand, operands)
		collect(*operand, seen, nodes);
	each (inner, action->body)
		collect_action(row, *inner, seen, nodes);
}

/* For a loop, they are all that its body takes from outside. */
static expr_list operands_of(const struct orderer *orderer, const struct action *action)
{
	expr_list operands = { 0 }, nodes = { 0 };
	struct table seen = { 0 };

	add_operands(orderer->row, action, &operands);
	each (inner, action->body)
		collect_action(orderer->row, *inner, &seen, &nodes);
	each (node, nodes)
		if (!varies_at(*node, orderer->depth + 1))
			push(orderer->arena, operands, *node);
	return operands;
}

static void add_step(struct orderer *orderer, struct expr *node, struct action *action)
{
	struct step *step = make(orderer->arena, struct step);

	*step = (struct step){ .node = node, .action = action };
	table_put(orderer->arena, &orderer->step_of, node ? (void *)node : action, step);
	push(orderer->arena, orderer->steps, step);
}

/* Sethi and Ullman's number. The operand that needs more goes first, or a long sum would compute
   all its terms before it adds one.  */
static int64_t registers_for(struct orderer *orderer, struct expr *e)
{
	if (!e || !varies_at(e, orderer->depth))
		return 0;

	struct expr *known = table_get(&orderer->registers, e);

	if (!known) {
		int64_t a = registers_for(orderer, e->arg[0]),
			b = registers_for(orderer, e->arg[1]);
		int64_t c = registers_for(orderer, e->arg[2]);

		b = b > c ? b : c;
		known = number(e->pool, a == b ? a + 1 : a > b ? a : b);
		table_put(orderer->arena, &orderer->registers, e, known);
	}
	return known->value;
}

static void visit(struct orderer *orderer, struct expr *e);

static void visit_action(struct orderer *orderer, struct action *action)
{
	guard conjuncts = conjuncts_of(orderer->arena, action->when);
	expr_list operands = operands_of(orderer, action);

	each (condition, conjuncts)
		visit(orderer, *condition);
	each (operand, operands)
		visit(orderer, *operand);
	add_step(orderer, NULL, action);
}

static void visit(struct orderer *orderer, struct expr *e)
{
	if (!e || !varies_at(e, orderer->depth) || table_get(&orderer->step_of, e))
		return;

	struct action *source = table_get(&orderer->row->source_of, e);

	if (source && can_wait(source)) {
		visit_action(orderer, source);
		table_put(orderer->arena, &orderer->step_of, e,
			  table_get(&orderer->step_of, source));
	} else if (!source) {
		bool is_second_first =
			e->op != OP_SELECT &&
			registers_for(orderer, e->arg[1]) > registers_for(orderer, e->arg[0]);

		visit(orderer, is_second_first ? e->arg[1] : NULL);
		for (int i = 0; i < MAX_OPERANDS; i++)
			visit(orderer, e->arg[i]);
		add_step(orderer, e, NULL);
	}
}

/* Something uses E where NEED holds. */
static void use(struct orderer *orderer, struct expr *e, guard need)
{
	struct step *step = e ? table_get(&orderer->step_of, e) : NULL;

	if (!step)
		return;
	step->guard = table_get(&orderer->is_guarded, step)
			      ? shared_by(orderer->arena, step->guard, need)
			      : need;
	table_put(orderer->arena, &orderer->is_guarded, step, step);
}

/* What decides an address or a mask is needed wherever the source has it. */
static void pass_on_action(struct orderer *orderer, struct step *step)
{
	guard own = conjuncts_of(orderer->arena, step->action->when);
	expr_list operands = operands_of(orderer, step->action);

	for (int i = 0; i < own.count; i++)
		use(orderer, own.at[i], (guard){ own.at, i, i });
	each (operand, operands)
		use(orderer, *operand, own);
	step->guard = joined(orderer->arena, step->guard, own);
}

static void pass_on_node(struct orderer *orderer, const struct step *step)
{
	struct expr *e = step->node;
	bool branches = e->op == OP_SELECT && e->type.bits > 1 && step->guard.count < MAX_NESTING;

	for (int i = 0; i < MAX_OPERANDS; i++) {
		guard need = step->guard;

		if (branches && i)
			need = joined(orderer->arena, need,
				      conjuncts_of(orderer->arena,
						   i == 1 ? e->arg[0] : negation(e->arg[0])));
		use(orderer, e->arg[i], need);
	}
}

/* Scalars, and combinations of masks, are spelled where they are used. */
static bool is_work(struct row *row, const struct step *step)
{
	return step->action || (differs_by_lane(row, step->node) &&
				(step->node->op != OP_SELECT || step->node->type.bits > 1));
}

step_list order_steps(struct row *row, action_list actions, int depth)
{
	struct orderer orderer = { .row = row, .arena = row->builder->arena, .depth = depth };
	step_list work = { 0 };

	each (action, actions) {
		if (!can_wait(*action) &&
		    (!(*action)->group || (*action)->group->leader == *action))
			visit_action(&orderer, *action);
		if ((*action)->does == STMT_LOOP)
			(*action)->steps = order_steps(row, (*action)->body, depth + 1);
	}
	for (int i = orderer.steps.count; i--;)
		if (orderer.steps.at[i]->action)
			pass_on_action(&orderer, orderer.steps.at[i]);
		else
			pass_on_node(&orderer, orderer.steps.at[i]);
	each (step, orderer.steps)
		if (is_work(row, *step))
			push(orderer.arena, work, *step);
	return work;
}
