#include "slice.h"

void taint(struct slice *slice, struct expr *e)
{
	table_put(slice->arena, &slice->tainted, e, e);
}

bool is_tainted(const struct slice *slice, const struct expr *e)
{
	return e && table_get(&slice->tainted, e);
}

/* A product that a sum takes unrounded stays with it. */
static void keep_products(struct slice *slice, struct expr *sum)
{
	if ((sum->op != OP_ADD && sum->op != OP_SUB) || !sum->value)
		return;

	struct expr *term = sum->arg[sum->value == UNROUNDED_SECOND];

	table_put(slice->arena, &slice->unrounded, term, term);
	if (term->op == OP_NEGATE)
		table_put(slice->arena, &slice->unrounded, term->arg[0], term);
}

void spread_taint(struct slice *slice, expr_list nodes)
{
	each (node, nodes) {
		for (int i = 0; i < MAX_OPERANDS; i++)
			if (is_tainted(slice, (*node)->arg[i]))
				taint(slice, *node);
		if (is_tainted(slice, *node))
			keep_products(slice, *node);
	}
}

void find_inputs(struct slice *slice, struct expr *e, int depth, expr_list *inputs)
{
	if (!e || !varies_at(e, depth) || table_get(&slice->searched, e))
		return;
	table_put(slice->arena, &slice->searched, e, e);
	if (!is_tainted(slice, e) && !table_get(&slice->unrounded, e)) {
		push(slice->arena, *inputs, e);
		return;
	}
	for (int i = 0; i < MAX_OPERANDS; i++)
		find_inputs(slice, e->arg[i], depth, inputs);
}
