/* The outer loops of a kernel, cut to its box, and the state that it carries. */
#include "vectors.h"

#include <stddef.h>
#include <stdlib.h>

static struct expr *box_edge(struct builder *builder, struct expr *box, size_t side, int d)
{
	return emit_load(builder, index_type, "edge",
			 offset_by(box, (int64_t)side + 8 * (int64_t)d));
}

/* A box's edges on the axes that it may cut. */
struct edges {
	struct expr *low[MAX_RANK], *high[MAX_RANK];
};

/* Along axis D, LOOP lies at ORIGIN plus SIGN times its counter. */
static void keep_edges(struct kernel *kernel, const struct edges *box, int d,
		       const struct loop *loop, struct expr *origin, int sign)
{
	struct axis *edges = make(kernel->builder->arena, struct axis);

	edges->low =
		sign < 0 ? minus(offset_by(origin, 1), box->high[d]) : minus(box->low[d], origin);
	edges->high =
		sign < 0 ? minus(offset_by(origin, 1), box->low[d]) : minus(box->high[d], origin);
	table_put(kernel->builder->arena, &kernel->edges_of, loop, edges);
}

/* Keeps, for each free axis, the box's edges in the counter of its loop. */
static struct edges read_box(struct kernel *kernel)
{
	struct builder *builder = kernel->builder;
	struct sweep *sweep = builder->sweep;
	struct edges box = { 0 };

	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct axis *axis = &sweep->axis[d];

		if (!((cut_axes(sweep) | runs_in_slabs(sweep)) >> d & 1))
			continue;
		box.low[d] = box_edge(builder, kernel->tile, offsetof(struct stencil_box, low), d);
		box.high[d] =
			box_edge(builder, kernel->tile, offsetof(struct stencil_box, high), d);
		if (axis->loop)
			keep_edges(kernel, &box, d, axis->loop,
				   axis->mirrored ? number(builder->pool, 0) : axis->offset,
				   axis->mirrored ? -1 : 1);
	}
	return box;
}

/* Whether BOX holds PART's fixed coordinates. */
static struct expr *holds_part(const struct builder *builder, const struct edges *box,
			       const struct part *part)
{
	struct expr *inside = truth(builder->pool, true);

	for (int d = 0; d < builder->sweep->phase->rank && builder->sweep->parts.count > 1; d++)
		if (box->low[d] && part->coordinate[d] && !poly_varies_at(part->coordinate[d], 0))
			inside = both(inside, within(poly_expr(part->coordinate[d]), box->low[d],
						     box->high[d]));
	return inside;
}

/* Keeps, for each part, whether BOX holds it. Returns whether it holds any. */
static struct expr *flag_parts(struct builder *builder, const struct edges *box)
{
	struct expr *any = truth(builder->pool, builder->sweep->parts.count < 2);

	each (part, builder->sweep->parts) {
		struct expr *inside = emit_let(builder, "inside", holds_part(builder, box, part));

		table_put(builder->arena, &builder->walk.local_of, part, inside);
		any = either(any, inside);
	}
	return any;
}

static void emit_perimeter(struct kernel *kernel, const struct edges *box)
{
	struct builder *builder = kernel->builder;
	const struct sweep *sweep = builder->sweep;

	each (part, sweep->parts) {
		block *outer = open_if(builder, holds_part(builder, box, part));

		for (int d = 0, sign; d < sweep->phase->rank; d++) {
			const struct poly *coordinate = part->coordinate[d];
			const struct loop *loop = loop_of_coordinate(sweep, coordinate, &sign);

			if (loop)
				keep_edges(kernel, box, d, loop,
					   poly_expr(poly_add(coordinate, poly_of(loop->counter),
							      -sign)),
					   sign);
		}
		each (other, sweep->parts)
			table_put(builder->arena, &builder->walk.local_of, other,
				  truth(builder->pool, other == part));
		emit_body(builder, &sweep->nest->top);
		builder->block = outer;
	}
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

/* The builder's sweep is its layout's, or that one's player. Returns the size of a lane. */
static int emit_kernel(struct builder *builder, enum stencil_isa isa)
{
	const struct sweep *sweep = builder->sweep;
	const struct tape *tape = builder->layout->sweep->tape;
	struct kernel kernel = { .builder = builder, .isa = &instruction_sets[isa] };
	carried_list scalars = state_of(sweep);

	builder->routine->isa = isa;
	builder->routine->keeps_exceptions = sweep->nest->keeps_exceptions;
	builder->walk.emit_loop = emit_loop;
	builder->walk.end_body = tape_point;
	builder->walk.context = &kernel;
	builder->args = new_param(builder, "args");
	kernel.tile = new_param(builder, "tile");

	struct expr *state = new_param(builder, "state");

	builder->scratch = new_param(builder, "scratch");
	kernel.rows_ahead = emit_load(builder, index_type, "rows_ahead",
				      offset_by(kernel.tile, offsetof(struct stencil_tile, cold)));
	kernel.cold = binary(OP_LESS, number(builder->pool, 0), kernel.rows_ahead);
	kernel.creeps = read_flag(&kernel, "creeps", offsetof(struct stencil_tile, creeps));
	kernel.streams = read_flag(&kernel, "streams", offsetof(struct stencil_tile, streams));

	struct edges box = read_box(&kernel);

	open_if(builder, flag_parts(builder, &box));
	each (carried, scalars)
		open_state(&kernel, state, *carried);
	if (tape)
		open_tape(&kernel, tape);
	if (sweep->is_perimeter)
		emit_perimeter(&kernel, &box);
	else
		emit_by_strides(builder);
	each (carried, scalars)
		close_state(&kernel, state, *carried);
	if (sweep->tape)
		close_tape(&kernel);
	return kernel.lane_bytes;
}

struct routine *build_kernel(struct layout *layout, enum stencil_isa isa, int *lane_bytes)
{
	struct builder *builder = begin_routine(layout, instruction_sets[isa].name, ROUTINE_KERNEL);
	int own_bytes = emit_kernel(builder, isa);

	if (own_bytes > *lane_bytes)
		*lane_bytes = own_bytes;
	return end_routine(builder);
}

struct routine *build_player(struct layout *layout, enum stencil_isa isa)
{
	struct builder *builder = begin_routine(
		layout, arena_printf(layout->plan->arena, "player.%s", instruction_sets[isa].name),
		ROUTINE_KERNEL);

	builder->sweep = layout->sweep->tape->player;
	emit_kernel(builder, isa);
	return end_routine(builder);
}
