/* A sweep in place, or a table of dynamic programming, runs at the latency of the chain along its
   row. Several rows advance together here, each some columns behind the one above, so that their
   chains overlap (Lamport, "The Parallel Execution of DO Loops"):

       row 0     h h h 0 1 2 3 4 5              the digits are fronts, whose cells are independent;
       row 1     h h 0 1 2 3 4 5 t              heads and tails run as written
       row 2     h 0 1 2 3 4 5 t t

   The fronts have no branches where the loads under them are known to be safe.  */
#include "cpu.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 8, MOST_MARGIN = 4, STATEMENTS_IN_FRONT = 160 };

/* Axis 0 is the outer loop, and axis 1 the inner. Both count upwards, whichever way they run. */
struct wavefront {
	struct kernel *kernel;
	struct builder *builder;
	struct loop *loop[2];
	int rows;
	int64_t skew;
	/* One cell of a front; and how far inside the loops' bounds it must lie. */
	struct loop cell;
	int64_t before[2], after[2];
};

static struct access *access_of(const struct wavefront *front, const struct stmt *stmt)
{
	return table_get(&front->builder->sweep->access_of, stmt);
}

/* The constant A - B along subscript D, or INT64_MAX. */
static int64_t gap_between(const struct access *a, const struct access *b, int d)
{
	const struct poly *gap = poly_add(a->subscript[d], b->subscript[d], -1);

	return poly_is_constant(gap) ? constant_term(gap) : INT64_MAX;
}

static bool is_same_member(const struct access *a, const struct access *b)
{
	return a->field == b->field && a->member.offset == b->member.offset &&
	       same_type(a->member.type, b->member.type);
}

static bool is_same_element(const struct access *a, const struct access *b)
{
	for (int d = 0; d < a->field->rank && is_same_member(a, b); d++)
		if (gap_between(a, b, d))
			return false;
	return is_same_member(a, b);
}

static bool may_meet(const struct access *a, const struct access *b)
{
	if (!b || a->field != b->field)
		return false;
	for (int d = 0; d < a->field->rank; d++)
		if (gap_between(a, b, d) && gap_between(a, b, d) != INT64_MAX)
			return false;
	return true;
}

static void copy_statements(struct wavefront *front, const struct loop *loop)
{
	struct arena *arena = front->builder->arena;

	each (item, loop->body) {
		if ((*item)->loop || !is_emitted(front->builder, *item))
			continue;

		struct stmt *stmt = *push(arena, front->cell.body, make(arena, struct stmt));
		struct access *access = make(arena, struct access);

		*stmt = **item;
		if (!access_of(front, *item))
			continue;
		*access = *access_of(front, *item);
		access->stmt = stmt;
		table_put(arena, &front->builder->sweep->access_of, stmt, access);
	}
}

/* `if (c) a[i] = x; else a[i] = y;` becomes `a[i] = c ? x : y`. */
static void merge_stores(struct wavefront *front)
{
	stmt_list *body = &front->cell.body;

	for (int i = body->count; i--;) {
		struct stmt *early = body->at[i];
		const struct access *store =
			early->kind == STMT_STORE ? access_of(front, early) : NULL;
		int next = i + 1;

		while (store && next < body->count &&
		       !may_meet(store, access_of(front, body->at[next])))
			next++;

		struct stmt *late = store && next < body->count ? body->at[next] : NULL;

		if (!late || late->kind != STMT_STORE ||
		    !is_same_element(store, access_of(front, late)))
			continue;

		struct expr *any = either(early->when, late->when);

		late->value = choose(given(late->when, any), late->value, early->value);
		late->when = any;
		memmove(body->at + i, body->at + i + 1,
			(size_t)(--body->count - i) * sizeof(struct stmt *));
	}
}

/* The axis along which SUBSCRIPT moves by one, up or down; or -1. SIGN gets that step. */
static int axis_along(const struct wavefront *front, const struct poly *subscript, int64_t *sign)
{
	for (int axis = 0; axis < 2; axis++) {
		const struct loop *loop = front->loop[axis];

		*sign = loop->step;
		if (!poly_varies_at(poly_add(subscript, poly_of(loop->counter), -1),
				    front->loop[0]->depth))
			return axis;
	}
	return -1;
}

/* Whether LOAD's element is the one that SURE touches in a nearby iteration. The margins grow to
   keep that iteration within the loops.  */
static bool is_touched_nearby(struct wavefront *front, const struct access *load,
			      const struct access *sure)
{
	int64_t offset[2] = { 0 }, sign;
	unsigned axes = 0;

	if (!sure || !is_constant(sure->stmt->when, 1) || !is_same_member(load, sure))
		return false;
	for (int d = 0; d < load->field->rank; d++) {
		int64_t gap = gap_between(load, sure, d);
		int axis = axis_along(front, sure->subscript[d], &sign);

		if (axis < 0 ? gap || poly_varies_at(sure->subscript[d], front->loop[0]->depth)
			     : llabs(gap) > MOST_MARGIN || axes >> axis & 1)
			return false;
		if (axis >= 0) {
			offset[axis] = gap * sign;
			axes |= 1U << axis;
		}
	}
	for (int axis = 0; axis < 2; axis++) {
		front->before[axis] =
			-offset[axis] > front->before[axis] ? -offset[axis] : front->before[axis];
		front->after[axis] =
			offset[axis] > front->after[axis] ? offset[axis] : front->after[axis];
	}
	return true;
}

static void speculate_loads(struct wavefront *front)
{
	stmt_list safe = { 0 };

	each (load, front->cell.body) {
		if ((*load)->kind != STMT_LOAD || is_constant((*load)->when, 1))
			continue;
		each (sure, front->cell.body)
			if (is_touched_nearby(front, access_of(front, *load),
					      access_of(front, *sure))) {
				push(front->builder->arena, safe, *load);
				break;
			}
	}
	each (load, safe)
		(*load)->when = truth(front->builder->pool, true);
}

/* Chains of integers are short, and each row needs registers. */
static void plan_front(struct wavefront *front)
{
	bool has_reals = false;

	copy_statements(front, front->loop[0]);
	copy_statements(front, front->loop[1]);
	merge_stores(front);
	speculate_loads(front);
	each (stmt, front->cell.body)
		has_reals |= (*stmt)->value && (*stmt)->value->type.kind == KIND_REAL;
	front->rows = has_reals ? MOST_ROWS : MOST_ROWS / 2;
	while (front->rows * front->cell.body.count > STATEMENTS_IN_FRONT)
		front->rows /= 2;
}

/* Between a counter and its axis, either way. */
static struct expr *upwards(const struct wavefront *front, int axis, struct expr *e)
{
	return front->loop[axis]->step > 0 ? e : unary(OP_NEGATE, e);
}

static void move_to(const struct wavefront *front, int axis, struct expr *place)
{
	emit_set(front->builder, counter_local(front->builder, front->loop[axis]),
		 upwards(front, axis, place));
}

static struct range range_along(const struct wavefront *front, int axis)
{
	struct range range = range_in_box(front->kernel, front->loop[axis]);

	return (struct range){ upwards(front, axis, range.first), upwards(front, axis, range.end) };
}

static struct range within_margins(const struct wavefront *front, int axis, struct range range)
{
	const struct loop *loop = front->loop[axis];

	return (struct range){
		binary(OP_MAX, range.first,
		       offset_by(upwards(front, axis, loop->first), front->before[axis])),
		binary(OP_MIN, range.end,
		       offset_by(upwards(front, axis, loop->end), -front->after[axis]))
	};
}

/* FRONTS are the columns of the top row. */
static void emit_fronts(const struct wavefront *front, struct expr *top, struct range fronts)
{
	struct builder *builder = front->builder;
	struct expr *column = new_local(builder, index_type, "front");
	struct table pointers[MOST_ROWS];

	for (int row = 0; row < front->rows; row++) {
		move_to(front, 0, offset_by(top, row));
		each (stmt, front->cell.body)
			if (access_of(front, *stmt))
				hoist_rows(builder, access_of(front, *stmt), front->loop[1]->depth);
		pointers[row] = builder->walk.rows;
		builder->walk.rows = (struct table){ 0 };
	}
	open_for(builder, column, fronts.first, fronts.end, 1, LOOP_SERIAL);
	for (int row = 0; row < front->rows; row++) {
		builder->walk.rows = pointers[row];
		move_to(front, 0, offset_by(top, row));
		move_to(front, 1, offset_by(column, -row * front->skew));
		emit_body(builder, &front->cell);
	}
	builder->walk.rows = (struct table){ 0 };
}

static void emit_as_written(const struct wavefront *front, struct range columns)
{
	struct builder *builder = front->builder;
	struct loop *inner = front->loop[1];

	each (stmt, front->loop[0]->body)
		if (!(*stmt)->loop && is_emitted(builder, *stmt))
			emit_stmt(builder, *stmt);

	block *outer =
		open_for(builder, counter_local(builder, inner), upwards(front, 1, columns.first),
			 upwards(front, 1, columns.end), inner->step, LOOP_SERIAL);

	emit_body(builder, inner);
	builder->block = outer;
}

/* Heads, tails and the rows that fill no strip share one copy of the body. */
static void emit_strips(const struct wavefront *front)
{
	struct builder *builder = front->builder;
	struct pool *pool = builder->pool;
	struct range rows = range_along(front, 0), columns = range_along(front, 1);
	struct range safe_rows = within_margins(front, 0, rows),
		     fronts = within_margins(front, 1, columns);
	struct expr *top = new_local(builder, index_type, "top"),
		    *half = new_local(builder, index_type, "half");
	struct expr *row = new_local(builder, index_type, "row"),
		    *is_head = binary(OP_EQUAL, half, number(pool, 0));

	fronts.first = offset_by(fronts.first, (front->rows - 1) * front->skew);
	open_for(builder, top, rows.first, rows.end, 1, LOOP_SERIAL);

	struct expr *fits = emit_let(
		builder, "fits",
		both(within(top, safe_rows.first, offset_by(safe_rows.end, 1 - front->rows)),
		     binary(OP_LESS, fronts.first, fronts.end)));
	struct expr *height = choose(fits, number(pool, front->rows), number(pool, 1));
	block *strip = open_for(builder, half, number(pool, 0), number(pool, 2), 1, LOOP_SERIAL);
	block *halves = open_for(builder, row, number(pool, 0), height, 1, LOOP_SERIAL);
	struct expr *cut = choose(fits,
				  minus(choose(is_head, fronts.first, fronts.end),
					multiply(row, number(pool, front->skew))),
				  columns.end);

	move_to(front, 0, plus(top, row));
	emit_as_written(front, (struct range){ choose(is_head, columns.first, cut),
					       choose(is_head, cut, columns.end) });
	builder->block = halves;
	open_if(builder, both(is_head, fits));
	emit_fronts(front, top, fronts);
	builder->block = strip;
	emit_set(builder, top, plus(top, offset_by(height, -1)));
}

bool emit_wavefront(struct kernel *kernel, struct loop *outer)
{
	struct builder *builder = kernel->builder;
	struct wavefront front = {
		kernel, builder, { outer }, .skew = wavefront_skew(builder->sweep, outer)
	};
	block *around = builder->block;

	if (!front.skew)
		return false;
	front.loop[1] = outer->body.at[outer->body.count - 1]->loop;
	plan_front(&front);
	if (front.rows < 2)
		return false;
	if (!kernel->isa->bytes)
		remark(builder->layout->plan->region->log, REMARK_DECISION, outer->stmt->where,
		       "wavefront: %d rows along '%s' advance together, with a skew of %d",
		       front.rows, expr_text(outer->counter), (int)front.skew);
	builder->routine->keeps_order = builder->sweep->has_wavefront = true;
	emit_strips(&front);
	builder->block = around;
	return true;
}
