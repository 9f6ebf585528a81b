/* Scalars that must see the cells in order, such as a sum that may not be regrouped. Vectors
   compute all that does not depend on them into buffers, and the rest follows:

       for (j ...) sum += f(j);      becomes      for (j ...) term[j] = f(j);
						  for (j ...) sum += term[j];  */
#include "vectors.h"

/* Operations in a row that repay the buffers, unless all that is left is a sum. */
enum { LEAST_WORK = 8, MAX_BUFFERS = 8 };

struct slicer {
	struct row *row;
	struct arena *arena;
	/* The nodes that depend on an ordered scalar; the products that those take unrounded; and
	   the nodes searched for inputs.  */
	struct table tainted, unrounded, searched;
	action_list stores;
};

static bool is_ordered(const struct row *row, const struct carried *carried)
{
	each (item, row->loop->carried)
		if (*item == carried)
			return !table_get(&row->kernel->lanes_of, carried);
	return false;
}

static bool is_tainted(const struct slicer *slicer, const struct expr *e)
{
	return e && table_get(&slicer->tainted, e);
}

/* A product that a sum takes unrounded stays with it. */
static void keep_products(struct slicer *slicer, struct expr *sum)
{
	if ((sum->op != OP_ADD && sum->op != OP_SUB) || !sum->value)
		return;

	struct expr *term = sum->arg[sum->value == UNROUNDED_SECOND];

	table_put(slicer->arena, &slicer->unrounded, term, term);
	if (term->op == OP_NEGATE)
		table_put(slicer->arena, &slicer->unrounded, term->arg[0], term);
}

/* Returns the number of nodes that are left to the vectors. */
static int taint(struct slicer *slicer)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	each (action, slicer->row->actions) {
		const struct stmt *stmt = (*action)->stmt;

		if (stmt->kind == STMT_GET && is_ordered(slicer->row, stmt->carried))
			table_put(slicer->arena, &slicer->tainted, stmt->result, stmt->result);
		collect((*action)->when, &seen, &nodes);
		collect((*action)->value, &seen, &nodes);
	}

	int left = 0;

	each (node, nodes) {
		for (int i = 0; i < MAX_OPERANDS; i++)
			if (is_tainted(slicer, (*node)->arg[i]))
				table_put(slicer->arena, &slicer->tainted, *node, *node);
		left += !is_tainted(slicer, *node) && differs_by_lane(slicer->row, *node);
	}
	each (node, nodes)
		if (is_tainted(slicer, *node))
			keep_products(slicer, *node);
	return left;
}

static struct action *buffer(struct slicer *slicer, const struct stmt *stmt, struct expr *value)
{
	struct action *store = make(slicer->arena, struct action);

	*store = (struct action){ stmt,
				  STMT_STORE,
				  truth(value->pool, true),
				  value,
				  .kind = ACCESS_BUFFERED,
				  .type = in_memory(value->type),
				  .pitch = 1,
				  .term = value };
	push(slicer->arena, slicer->stores, store);
	return store;
}

static void buffer_inputs(struct slicer *slicer, const struct stmt *stmt, struct expr *e)
{
	if (!e || !varies_at(e, slicer->row->loop->depth) || table_get(&slicer->searched, e))
		return;
	table_put(slicer->arena, &slicer->searched, e, e);
	if (!is_tainted(slicer, e) && !table_get(&slicer->unrounded, e)) {
		struct action *store = buffer(slicer, stmt, e);

		push(slicer->arena, slicer->row->ordered.inputs, store);
		return;
	}
	for (int i = 0; i < MAX_OPERANDS; i++)
		buffer_inputs(slicer, stmt, e->arg[i]);
}

bool plan_ordered_work(struct row *row)
{
	struct slicer slicer = { .row = row, .arena = row->builder->arena };
	action_list kept = { 0 };
	bool any = false, any_real = false;

	each (carried, row->loop->carried) {
		any |= is_ordered(row, *carried);
		any_real |= is_ordered(row, *carried) && (*carried)->type.kind == KIND_REAL;
	}
	if (!any)
		return true;
	/* GCC's vectoriser regroups integers. */
	if (!any_real || row->loop->step != 1 || has_inner_loop(row->loop))
		return false;

	int work = taint(&slicer);

	each (item, row->actions) {
		struct action *action = *item;
		expr_list operands = { 0 };

		if (is_ordered(row, action->stmt->carried)) {
			buffer_inputs(&slicer, action->stmt, action->when);
			buffer_inputs(&slicer, action->stmt, action->value);
			push(slicer.arena, row->ordered.serial, action);
			continue;
		}
		add_operands(row, action, &operands);
		push(slicer.arena, operands, action->when);
		each (operand, operands)
			if (is_tainted(&slicer, *operand))
				return false;
		push(slicer.arena, kept, action);
	}
	each (store, slicer.stores)
		push(slicer.arena, kept, *store);
	row->actions = kept;
	plan_exact_sums(row, &slicer.tainted);
	return slicer.stores.count <= MAX_BUFFERS &&
	       (work >= LEAST_WORK || row->ordered.sums.count);
}

bool has_ordered_work(const struct row *row)
{
	return row->ordered.serial.count;
}

static void emit_serial(struct row *row, struct range range)
{
	struct builder *builder = row->builder;
	struct table changes = { 0 };
	block *outer = open_for(builder, row->counter, range.first, range.end, 1, LOOP_SERIAL);

	each (input, row->ordered.inputs)
		table_put(
			builder->arena, &changes, (*input)->term,
			emit_load(builder, (*input)->term->type, NULL, first_address(row, *input)));
	each (item, row->ordered.serial) {
		const struct stmt *stmt = (*item)->stmt;
		struct expr *local = carried_local(builder, stmt->carried);

		if (stmt->kind == STMT_GET)
			emit_set(builder, stmt->result, local);
		else
			emit_set(builder, local,
				 choose(substitute((*item)->when, &changes),
					substitute((*item)->value, &changes), local));
	}
	builder->block = outer;
}

void emit_ordered_work(struct row *row, struct range range)
{
	block *outer = close_exact_sums(row);

	if (has_ordered_work(row))
		emit_serial(row, range);
	row->builder->block = outer;
}
