/* The outer loops of a kernel, cut to its box, and the state that it carries. */
#include "vectors.h"

#include <stddef.h>
#include <stdlib.h>

static struct expr *box_edge(struct builder *builder, struct expr *box, size_t side, int d)
{
	return emit_load(builder, index_type, "edge",
			 offset_by(box, (int64_t)side + 8 * (int64_t)d));
}

/* Keeps, for each free axis, the box's edges in the counter of its loop, and for each part whether
   the box holds it. Returns whether it holds any.  */
static struct expr *read_box(struct kernel *kernel, struct expr *box)
{
	struct builder *builder = kernel->builder;
	struct sweep *sweep = builder->sweep;
	struct expr *any = truth(builder->pool, sweep->parts.count < 2);
	struct expr *low[MAX_RANK] = { 0 }, *high[MAX_RANK] = { 0 };

	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct axis *axis = &sweep->axis[d];
		struct axis *edges = make(builder->arena, struct axis);

		if (!((cut_axes(sweep) | runs_in_slabs(sweep)) >> d & 1))
			continue;
		low[d] = box_edge(builder, box, offsetof(struct stencil_box, low), d);
		high[d] = box_edge(builder, box, offsetof(struct stencil_box, high), d);
		if (axis->loop) {
			struct expr *one = number(builder->pool, 1);

			edges->low =
				axis->mirrored ? minus(one, high[d]) : minus(low[d], axis->offset);
			edges->high =
				axis->mirrored ? minus(one, low[d]) : minus(high[d], axis->offset);
			table_put(builder->arena, &kernel->edges_of, axis->loop, edges);
		}
	}
	each (part, sweep->parts) {
		struct expr *inside = truth(builder->pool, true);

		for (int d = 0; d < sweep->phase->rank && sweep->parts.count > 1; d++)
			if (low[d] && part->coordinate[d])
				inside = both(inside, within(poly_expr(part->coordinate[d]), low[d],
							     high[d]));
		inside = emit_let(builder, "inside", inside);
		table_put(builder->arena, &builder->walk.local_of, part, inside);
		any = either(any, inside);
	}
	return any;
}

struct range range_in_box(struct kernel *kernel, const struct loop *loop)
{
	struct builder *builder = kernel->builder;
	const struct axis *edges = table_get(&kernel->edges_of, loop);
	struct expr *first = loop->first, *end = loop->end,
		    *step = number(builder->pool, llabs(loop->step));

	if (edges) {
		bool upward = loop->step > 0;
		struct expr *skipped = upward ? minus(edges->low, first)
					      : minus(first, offset_by(edges->high, -1));

		skipped = binary(OP_MAX, skipped, number(builder->pool, 0));
		skipped = multiply(binary(OP_FLOOR_DIV, offset_by(skipped, step->value - 1), step),
				   step);
		first = upward ? plus(first, skipped) : minus(first, skipped);
		end = upward ? binary(OP_MIN, end, edges->high)
			     : binary(OP_MAX, end, offset_by(edges->low, -1));
	}
	first = emit_let(builder, "first", first);
	return (struct range){ first, emit_let(builder, "end", end) };
}

static block *open_lanes(struct kernel *kernel, const struct carried *carried,
			 struct expr **address)
{
	struct builder *builder = kernel->builder;
	struct pool *pool = builder->pool;
	struct expr *lane = new_local(builder, index_type, "lane");

	*address = plus(table_get(&kernel->lanes_of, carried),
			multiply(lane, number(pool, carried->type.bytes)));
	return open_for(builder, lane, number(pool, 0), number(pool, MAX_LANES), 1, LOOP_SERIAL);
}

/* An accumulator whose order is free starts afresh, with a part in each lane. */
static void open_state(struct kernel *kernel, struct expr *state, const struct carried *carried)
{
	struct builder *builder = kernel->builder;
	struct expr *local = carried_local(builder, carried), *address;

	if (!carried->merge || carried->ordered) {
		emit(builder, (struct code){ CODE_LOAD, .local = local,
					     .address = state_address(builder, state, carried) });
		return;
	}
	emit_set(builder, local, carried->neutral);
	table_put(builder->arena, &kernel->lanes_of, carried,
		  emit_array(builder, carried->name, (int64_t)MAX_LANES * carried->type.bytes));

	block *outer = open_lanes(kernel, carried, &address);

	emit_store(builder, address, carried->neutral);
	builder->block = outer;
}

static void close_state(struct kernel *kernel, struct expr *state, const struct carried *carried)
{
	struct builder *builder = kernel->builder;
	struct expr *local = carried_local(builder, carried),
		    *home = state_address(builder, state, carried);
	struct expr *address;

	if (table_get(&kernel->lanes_of, carried)) {
		block *outer = open_lanes(kernel, carried, &address);

		emit_set(builder, local,
			 merged(carried, local, emit_load(builder, carried->type, "part", address),
				NULL));
		builder->block = outer;
		local = merged(carried, emit_load(builder, carried->type, "earlier", home), local,
			       NULL);
	}
	emit_store(builder, home, local);
}

struct expr *read_flag(const struct kernel *kernel, const char *name, size_t offset)
{
	struct builder *builder = kernel->builder;

	return binary(
		OP_LESS, number(builder->pool, 0),
		emit_load(builder, index_type, name, offset_by(kernel->tile, (int64_t)offset)));
}

static bool always_calls(const struct region *region, struct expr *e, int depth, struct table *seen)
{
	if (!e || !varies_at(e, depth) || table_get(seen, e))
		return false;
	table_put(e->pool->arena, seen, e, e);
	for (int i = 0; i < (e->op == OP_SELECT ? 1 : MAX_OPERANDS); i++)
		if (always_calls(region, e->arg[i], depth, seen))
			return true;
	return e->op == OP_CALL && !has_vector_form(e) && libm_function_of(region, e) < 0;
}

bool calls_for_each_cell(const struct region *region, const struct sweep *sweep)
{
	struct table seen = { 0 };

	each (access, sweep->accesses)
		if (sweep->nest->depth && !(*access)->stmt->when->varies &&
		    always_calls(region, (*access)->stmt->value, sweep->nest->depth, &seen))
			return true;
	return false;
}

struct routine *build_kernel(struct layout *layout, enum stencil_isa isa, int *lane_bytes)
{
	struct builder *builder = begin_routine(layout, instruction_sets[isa].name, ROUTINE_KERNEL);
	struct kernel kernel = { .builder = builder, .isa = &instruction_sets[isa] };
	carried_list scalars = state_of(layout->sweep);

	builder->routine->isa = isa;
	builder->routine->keeps_exceptions = layout->sweep->nest->keeps_exceptions;
	builder->walk.emit_loop = emit_loop;
	builder->walk.context = &kernel;
	builder->args = new_param(builder, "args");
	kernel.tile = new_param(builder, "tile");

	struct expr *state = new_param(builder, "state");

	builder->scratch = new_param(builder, "scratch");
	kernel.cold = read_flag(&kernel, "cold", offsetof(struct stencil_tile, cold));
	kernel.streams = read_flag(&kernel, "streams", offsetof(struct stencil_tile, streams));
	open_if(builder, read_box(&kernel, kernel.tile));
	each (carried, scalars)
		open_state(&kernel, state, *carried);
	emit_body(builder, &layout->sweep->nest->top);
	each (carried, scalars)
		close_state(&kernel, state, *carried);
	if (kernel.lane_bytes > *lane_bytes)
		*lane_bytes = kernel.lane_bytes;
	return end_routine(builder);
}
