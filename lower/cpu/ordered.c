/* Scalars that must see the cells in order, such as a sum that may not be regrouped. Vectors
   compute all that does not depend on them into buffers, and the rest follows:

       for (j ...) sum += f(j);      becomes      for (j ...) term[j] = f(j);
						  for (j ...) sum += term[j];  */
#include "ir/slice.h"
#include "vectors.h"

/* Operations in a row that repay the buffers, unless all that is left is a sum. */
enum { LEAST_WORK = 8, MAX_BUFFERS = 8 };

struct slicer {
	struct row *row;
	struct arena *arena;
	/* What depends on an ordered scalar. */
	struct slice slice;
	action_list stores;
};

static bool is_ordered(const struct row *row, const struct carried *carried)
{
	each (item, row->loop->carried)
		if (*item == carried)
			return !table_get(&row->kernel->lanes_of, carried);
	return false;
}

/* Returns the number of nodes that are left to the vectors. */
static int slice_row(struct slicer *slicer)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	int left = 0;

	each (action, slicer->row->actions) {
		const struct stmt *stmt = (*action)->stmt;

		if (stmt->kind == STMT_GET && is_ordered(slicer->row, stmt->carried))
			taint(&slicer->slice, stmt->result);
		collect((*action)->when, &seen, &nodes);
		collect((*action)->value, &seen, &nodes);
	}
	spread_taint(&slicer->slice, nodes);
	each (node, nodes)
		left += !is_tainted(&slicer->slice, *node) && differs_by_lane(slicer->row, *node);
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

/* The serial loop can load such a term again, so it needs no buffer. */
static bool stays_in_memory(const struct action *load)
{
	return load->does == STMT_LOAD && load->kind == ACCESS_CONTIGUOUS &&
	       is_constant(load->when, 1) && !load->access->field->written;
}

static void buffer_inputs(struct slicer *slicer, const struct action *action)
{
	expr_list inputs = { 0 };

	find_inputs(&slicer->slice, action->when, slicer->row->loop->depth, &inputs);
	find_inputs(&slicer->slice, action->value, slicer->row->loop->depth, &inputs);
	each (input, inputs) {
		struct action *source = table_get(&slicer->row->source_of, *input);

		if (source && stays_in_memory(source))
			source->term = *input;
		else
			source = buffer(slicer, action->stmt, *input);
		push(slicer->arena, slicer->row->ordered.inputs, source);
	}
}

bool writes_tape(const struct row *row)
{
	return row->builder->sweep->tape && row->builder->sweep->tape->loop == row->loop;
}

/* Most terms have a buffer already. */
static void buffer_tracks(struct slicer *slicer)
{
	struct builder *builder = slicer->row->builder;
	const struct tape *tape = builder->sweep->tape;

	for (int i = 0; i < tape->terms.count; i++) {
		struct expr *term = specialised(builder, tape->terms.at[i]);
		struct action *found = NULL;

		each (store, slicer->stores)
			found = (*store)->term == term && !(*store)->track ? *store : found;
		found = found ? found : buffer(slicer, tape->statements.at[0], term);
		found->track = tape->player->fields.at[i];
	}
}

bool plan_ordered_work(struct row *row)
{
	struct slicer slicer = { .row = row,
				 .arena = row->builder->arena,
				 .slice.arena = row->builder->arena };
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

	int work = slice_row(&slicer);

	each (item, row->actions) {
		struct action *action = *item;
		expr_list operands = { 0 };

		if (is_ordered(row, action->stmt->carried)) {
			buffer_inputs(&slicer, action);
			push(slicer.arena, row->ordered.serial, action);
			continue;
		}
		add_operands(row, action, &operands);
		push(slicer.arena, operands, action->when);
		each (operand, operands)
			if (is_tainted(&slicer.slice, *operand))
				return false;
		push(slicer.arena, kept, action);
	}

	int buffers = slicer.stores.count;

	if (writes_tape(row))
		buffer_tracks(&slicer);
	each (store, slicer.stores)
		push(slicer.arena, kept, *store);
	row->actions = kept;
	plan_exact_sums(row, &slicer.slice.tainted);
	return buffers <= MAX_BUFFERS && (work >= LEAST_WORK || row->ordered.sums.count);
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
	struct kernel *kernel = row->kernel;
	block *outer = row->builder->block;

	if (writes_tape(row)) {
		open_if(row->builder, kernel->has_tape);
		emit_set(row->builder, kernel->taped,
			 plus(kernel->taped, minus(range.end, range.first)));
		open_else(row->builder, outer);
	}
	close_exact_sums(row);
	if (has_ordered_work(row))
		emit_serial(row, range);
	row->builder->block = outer;
}
