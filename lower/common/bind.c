/* A nest's bind routine: it reads the cells, and works out what the runtime has to check. */
#include "builder.h"

#include <stddef.h>
#include <stdlib.h>

#define BINDING(member) ((int64_t)offsetof(struct stencil_binding, member))
#define VIEW(member) ((int64_t)offsetof(struct stencil_view, member))
#define BOX(member) ((int64_t)offsetof(struct stencil_box, member))

void store_box(struct builder *builder, struct expr *box, int d, struct expr *low,
	       struct expr *high)
{
	emit_store(builder, offset_by(box, BOX(low) + 8 * (int64_t)d), low);
	emit_store(builder, offset_by(box, BOX(high) + 8 * (int64_t)d), high);
}

void store_view(struct builder *builder, struct expr *view, const struct field *field,
		struct expr *base)
{
	emit_store(builder, offset_by(view, VIEW(base)), base);
	for (int d = 0; d < field->rank; d++) {
		emit_store(builder, offset_by(view, VIEW(stride) + 8 * (int64_t)d),
			   field->stride[d]);
		store_box(builder, offset_by(view, VIEW(box)), d, field->low[d], field->high[d]);
	}
}

static struct stencil_result *result_in(struct layout *layout, const struct expr *cell)
{
	each (result, layout->sweep->nest->live_outs)
		if (result->place == cell)
			return &layout->results.at[result - layout->sweep->nest->live_outs.at];
	return NULL;
}

/* Whether the nest makes no use of what CELL, which it stores, held before. */
static bool is_overwritten(const struct builder *builder, struct expr *cell)
{
	struct table inputs = inputs_of(builder->arena, builder->sweep->nest);

	return !table_get(&inputs, cell);
}

static void load_cell(struct builder *builder, struct expr *frame, struct expr *cell,
		      bool is_written)
{
	struct pool *pool = builder->pool;
	struct expr *address = cell->arg[0];
	struct expr *args[] = { frame, address, number(pool, cell->type.bytes),
				number(pool, is_written && is_overwritten(builder, cell)
						     ? STENCIL_OVERWRITES
						     : is_written) };

	if (table_get(&builder->layout->local_cells, cell))
		address = offset_by(builder->args, 8 * (int64_t)word_for(builder->layout, cell));
	else
		emit_call(builder, "stencil_use_cell", args, COUNT(args));
	emit(builder,
	     (struct code){ CODE_LOAD, .local = spell(builder, cell), .address = address });
}

static void read_cells(struct builder *builder, struct expr *frame)
{
	struct pool *pool = builder->pool;
	struct table was_read = { 0 };

	each (read, builder->sweep->nest->cell_reads) {
		struct expr *cell = read->cell, *done = table_get(&was_read, cell),
			    *guard = read->guard;
		const struct stencil_result *result = result_in(builder->layout, cell);
		struct expr *home =
			result ? offset_by(builder->args, 8 * result->address_word) : NULL;

		if (done) {
			guard = choose(done, truth(pool, false), guard);
		} else {
			done = emit_let(builder, "done", truth(pool, false));
			table_put(builder->arena, &was_read, cell, done);
			table_put(builder->arena, &builder->spelled, cell,
				  emit_let(builder, NULL, zero(pool, cell->type)));
			if (home)
				emit_store(builder, home, zero(pool, pointer_type));
		}

		block *outer = open_if(builder, guard);

		load_cell(builder, frame, cell, home != NULL);
		emit_set(builder, done, truth(pool, true));
		if (home)
			emit_store(builder, home, cell->arg[0]);
		builder->block = outer;
	}
}

/* One pass of the inspector, for the values that depend on just the loops of COUNTERS. */
struct inspector {
	struct builder *builder;
	unsigned counters;
};

static void inspect_body(const struct inspector *inspector, struct loop *loop)
{
	struct builder *builder = inspector->builder;

	emit_body(builder, loop);
	each (inspection, builder->sweep->inspections) {
		if (inspection->stmt->parent != loop || inspection->counters != inspector->counters)
			continue;

		block *outer = open_if(builder, inspection->stmt->when);

		emit_set(builder, inspection->low,
			 binary(OP_MIN, inspection->low, widen(inspection->value)));
		emit_set(builder, inspection->high,
			 binary(OP_MAX, inspection->high, widen(inspection->value)));
		builder->block = outer;
	}
}

static void emit_inspection_loop(void *context, struct loop *loop)
{
	const struct inspector *inspector = context;
	struct builder *builder = inspector->builder;
	struct expr *end = inspector->counters >> loop->depth & 1
				   ? loop->end
				   : binary(loop->step > 0 ? OP_MIN : OP_MAX, loop->end,
					    offset_by(loop->first, loop->step));
	block *outer = open_for(builder, counter_local(builder, loop), loop->first, end, loop->step,
				LOOP_SERIAL);

	inspect_body(inspector, loop);
	builder->block = outer;
}

/* Skips all but the loops and loads that the pass needs. False if it has no values. */
static bool slice_for_inspection(const struct inspector *inspector)
{
	struct builder *builder = inspector->builder;
	struct table needed = { 0 };
	bool is_wanted = false;

	each (inspection, builder->sweep->inspections) {
		if (inspection->counters != inspector->counters)
			continue;
		collect(inspection->value, &needed, NULL);
		collect(inspection->stmt->when, &needed, NULL);
		table_put(builder->arena, &needed, inspection->stmt->parent, inspection);
		is_wanted = true;
	}
	if (!is_wanted)
		return false;

	stmt_list statements = statements_in(builder->arena, &builder->sweep->nest->top);

	builder->walk.skipped = (struct table){ 0 };
	for (int i = statements.count; i--;) {
		struct stmt *stmt = statements.at[i];
		const void *key = stmt->loop ? (void *)stmt->loop : stmt->result;

		if (key && table_get(&needed, key)) {
			collect(stmt->when, &needed, NULL);
			table_put(builder->arena, &needed, stmt->parent, stmt);
		} else {
			table_put(builder->arena, &builder->walk.skipped, stmt, stmt);
		}
	}
	return true;
}

/* The fields that the slice loads from must be up to date in the host's memory. */
static void await_inspected_fields(struct builder *builder, struct expr *frame,
				   struct expr *binding)
{
	struct expr *view = offset_by(binding, BINDING(views));

	each (field, builder->sweep->fields) {
		struct expr *args[] = { frame, view, number(builder->pool, (*field)->rank),
					number(builder->pool, (*field)->tables) };
		bool is_loaded = false;

		each (access, builder->sweep->accesses)
			is_loaded |= (*access)->field == *field &&
				     !table_get(&builder->walk.skipped, (*access)->stmt);
		if (is_loaded) {
			store_view(builder, view, *field, (*field)->base);
			emit_call(builder, "stencil_inspect", args, COUNT(args));
		}
	}
}

/* Finds the ranges of computed subscripts, and returns whether it has. It runs only if nothing
   wraps while those subscripts are taken as zero.  */
static struct expr *inspect(struct builder *builder, struct expr *frame, struct expr *binding)
{
	struct sweep *sweep = builder->sweep;
	struct pool *pool = builder->pool;
	struct expr *beyond = number(pool, INT64_C(1) << 56);
	struct inspector *inspector = make(builder->arena, struct inspector);

	inspector->builder = builder;
	each (inspection, sweep->inspections) {
		emit_set(builder, inspection->low, number(pool, 0));
		emit_set(builder, inspection->high, number(pool, 0));
	}

	struct expr *inspected = emit_let(builder, "inspected", sweep->safe);
	block *outer = open_if(builder, inspected);

	each (inspection, sweep->inspections) {
		emit_set(builder, inspection->low, beyond);
		emit_set(builder, inspection->high, unary(OP_NEGATE, beyond));
	}
	builder->walk.emit_loop = emit_inspection_loop;
	builder->walk.context = inspector;
	builder->routine->needs_vectoriser = true;
	for (; inspector->counters < 2U << sweep->nest->depth; inspector->counters += 2)
		if (slice_for_inspection(inspector)) {
			await_inspected_fields(builder, frame, binding);
			inspect_body(inspector, &sweep->nest->top);
		}
	each (inspection, sweep->inspections) {
		struct expr *none = emit_let(builder, "none",
					     binary(OP_LESS, inspection->high, inspection->low));

		emit_set(builder, inspection->low, choose(none, number(pool, 0), inspection->low));
		emit_set(builder, inspection->high,
			 choose(none, number(pool, 0), inspection->high));
		if (inspection->must_be_zero)
			emit_set(builder, inspected,
				 both(inspected,
				      binary(OP_EQUAL, inspection->high, number(pool, 0))));
		emit_set(builder, inspected,
			 both(inspected,
			      both(within(inspection->low, unary(OP_NEGATE, beyond), beyond),
				   within(inspection->high, unary(OP_NEGATE, beyond), beyond))));
	}
	builder->block = outer;
	return inspected;
}

/* Where in a cache line the byte at BELOW of a private array should lie: where the nest's first
   shared array has it, so that one peel aligns the vectors of both. It stays a multiple of 16,
   which suits any element. Short rows get no peel, so there it begins a line.  */
static struct expr *place_in_line(struct builder *builder, struct expr *below)
{
	enum { LONGEST_UNPEELED_BYTES = 512 };
	struct pool *pool = builder->pool;

	each (item, builder->sweep->fields) {
		const struct field *field = *item;
		int last = field->rank - 1;

		if (field->private_array || field->tables)
			continue;

		struct expr *row_bytes =
			multiply(minus(field->high[last], field->low[last]), field->stride[last]);

		return choose(
			binary(OP_LESS, number(pool, LONGEST_UNPEELED_BYTES), row_bytes),
			binary(OP_AND, plus(widen(field->base), below), number(pool, 64 - 16)),
			number(pool, 0));
	}
	return number(pool, 0);
}

/* Gives each private array a place in the scratch memory, and returns the bytes that all take. */
static struct expr *place_private_arrays(struct builder *builder)
{
	struct pool *pool = builder->pool;
	struct expr *total = number(pool, 0), *none = total, *line = number(pool, 64);

	each (item, builder->sweep->fields) {
		const struct field *field = *item;
		struct expr *below = none, *above = field->stride[field->rank - 1],
			    *used = truth(pool, true);

		if (!field->private_array)
			continue;
		for (int d = 0; d < field->rank; d++) {
			struct expr *a = multiply(field->low[d], field->stride[d]);
			struct expr *b = multiply(offset_by(field->high[d], -1), field->stride[d]);

			below = plus(below, binary(OP_MIN, a, b));
			above = plus(above, binary(OP_MAX, a, b));
			used = choose(binary(OP_LESS, field->low[d], field->high[d]), used,
				      truth(pool, false));
		}
		below = minus(below, emit_let(builder, "padding", place_in_line(builder, below)));
		emit_set(builder, table_get(&builder->layout->offset_of, field),
			 minus(total, below));

		struct expr *bytes = choose(used, minus(above, below), none);

		total = emit_let(
			builder, "scratch",
			plus(total,
			     multiply(binary(OP_FLOOR_DIV, offset_by(bytes, 63), line), line)));
	}
	if (builder->layout->private_bytes)
		emit_set(builder, builder->layout->private_bytes, total);
	return multiply(total, number(pool, 1 + builder->layout->private_lanes));
}

/* Kernels never use the program's copy of a local scratch array. If its address escaped to them,
   GCC could no longer tell it from other arrays, and would slow the loops as written.  */
static struct expr *bound_base(const struct field *field)
{
	const struct expr *root = root_of(poly_of(field->base));

	return field->private_array && !field->outlives && root && root->op == OP_OBJECT
		       ? zero(field->base->pool, pointer_type)
		       : field->base;
}

static void store_views(struct builder *builder, struct expr *binding)
{
	struct expr *view = offset_by(binding, BINDING(views));

	each (field, builder->sweep->fields) {
		struct expr *base = bound_base(*field), *root = root_of(poly_of(base));

		store_view(builder, view, *field, base);
		emit_store(builder, offset_by(view, VIEW(root)), root ? root : base);
		view = offset_by(view, sizeof(struct stencil_view));
	}
}

static void store_states(struct builder *builder)
{
	carried_list state = state_of(builder->sweep);
	struct expr *neutrals = offset_by(builder->args, 8 * (int64_t)builder->layout->state_words);

	each (item, state) {
		const struct carried *carried = *item;
		struct expr *first = carried->neutral;

		each (stmt, builder->sweep->nest->top.body)
			if ((*stmt)->kind == STMT_SET && (*stmt)->carried == carried)
				first = (*stmt)->value;
		emit_store(builder, state_address(builder, builder->args, carried), first);
		if (carried->merge)
			emit_store(builder, state_address(builder, neutrals, carried),
				   carried->neutral);
	}
}

/* The model may widen a bound, but the box of a plain sweep must hold just its points. */
static void store_axis(struct builder *builder, struct expr *box, int d)
{
	const struct axis *axis = &builder->sweep->axis[d];
	struct expr *low = axis->low, *high = axis->high;

	if (is_plain_sweep(builder->sweep)) {
		const struct loop *loop = axis->loop;
		struct expr *least = loop->step > 0 ? loop->first : offset_by(loop->end, 1),
			    *end = loop->step > 0 ? loop->end : offset_by(loop->first, 1);

		low = binary(OP_MAX, low, plus(least, axis->offset));
		high = binary(OP_MIN, high, plus(end, axis->offset));
	}
	store_box(builder, box, d, low, high);
}

static bool is_plain_size(const struct expr *e)
{
	for (int i = 0; i < MAX_OPERANDS && e->op != OP_CELL; i++)
		if (e->arg[i] && !is_plain_size(e->arg[i]))
			return false;
	if (e->op == OP_DIV || e->op == OP_MOD || e->op == OP_FLOOR_DIV)
		return e->arg[1]->op == OP_INTEGER && e->arg[1]->value > 0;
	return !e->varies && e->op != OP_CALL;
}

/* By the longest of the deepest loops, unless one of those is an axis. */
static struct expr *extra_costs(struct builder *builder)
{
	const struct sweep *sweep = builder->sweep;
	stmt_list statements = statements_in(builder->arena, &sweep->nest->top);
	struct expr *extra = number(builder->pool, 0);

	if (sweep->is_perimeter)
		return extra;
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].loop && sweep->axis[d].loop->depth == sweep->nest->depth)
			return extra;
	each (stmt, statements) {
		const struct loop *loop = (*stmt)->loop;

		if (!loop || loop->depth < sweep->nest->depth ||
		    llabs(loop->step) > STENCIL_HIDDEN_TRIPS || !is_plain_size(loop->first) ||
		    !is_plain_size(loop->end))
			continue;
		extra = binary(
			OP_MAX, extra,
			offset_by(binary(OP_DIV, minus(loop->end, loop->first),
					 number(builder->pool, loop->step * STENCIL_HIDDEN_TRIPS)),
				  -1));
	}
	return extra;
}

struct routine *build_bind(struct layout *layout)
{
	struct sweep *sweep = layout->sweep;
	struct builder *builder = begin_routine(
		layout, "bind", sweep->inspections.count ? ROUTINE_KERNEL : ROUTINE_SUPPORT);
	struct pool *pool = builder->pool;
	struct expr *frame = new_param(builder, "frame"), *safe = sweep->safe;

	builder->args = new_param(builder, "args");
	builder->binding = true;

	struct expr *binding = new_param(builder, "binding");

	read_cells(builder, frame);
	each (field, sweep->fields)
		emit_set(builder, table_get(&layout->base_of, *field), bound_base(*field));
	if (sweep->inspections.count)
		safe = choose(inspect(builder, frame, binding), safe, truth(pool, false));
	emit_store(builder, offset_by(binding, BINDING(verdict)),
		   choose(safe,
			  choose(sweep->whole,
				 number(pool, sweep->is_perimeter ? STENCIL_UNSAFE : STENCIL_WHOLE),
				 number(pool, STENCIL_TILE)),
			  number(pool, STENCIL_UNSAFE)));
	emit_store(builder, offset_by(binding, BINDING(scratch_bytes)),
		   place_private_arrays(builder));
	emit_store(builder, offset_by(binding, BINDING(extra_costs)), extra_costs(builder));
	for (int d = 0; d < sweep->phase->rank; d++) {
		store_axis(builder, offset_by(binding, BINDING(box)), d);
		if (sweep->seam_axes >> d & 1)
			store_box(builder, offset_by(binding, BINDING(unwrapped)), d,
				  offset_by(sweep->seam[d].below, 1), sweep->seam[d].above);
	}
	store_views(builder, binding);
	store_states(builder);
	for (int i = 0; i < layout->values.count; i++) {
		struct transfer value = layout->values.at[i];

		if (value.leaf->op != OP_VARIABLE && value.leaf->op != OP_OBJECT)
			emit_store(builder, offset_by(builder->args, 8 * (int64_t)value.word),
				   value.leaf);
	}
	return end_routine(builder);
}
