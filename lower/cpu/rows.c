/* Innermost loops: what is hoisted out of them, their borders, and whether they run in vectors. */
#include "cpu.h"

#include <string.h>

const struct access *access_in(const struct row *row, const struct stmt *stmt)
{
	return table_get(&row->builder->skipped, stmt)
		       ? NULL
		       : table_get(&row->builder->sweep->access_of, stmt);
}

static bool moves(const struct row *row, const struct access *access, int d)
{
	return poly_varies_at(subscripts_of(row->builder, access)[d], row->loop->depth);
}

static bool stands_still(const struct row *row, const struct access *access)
{
	for (int d = 0; d < access->field->rank; d++)
		if (moves(row, access, d))
			return false;
	return true;
}

static bool is_contiguous(const struct row *row, const struct access *access)
{
	int last = access->field->rank - 1;
	const struct poly *subscript = subscripts_of(row->builder, access)[last];

	for (int d = 0; d < last; d++)
		if (moves(row, access, d))
			return false;
	return is_constant(access->field->stride[last], access->member.type.bytes) &&
	       !poly_varies_at(poly_add(subscript, poly_of(row->loop->counter), -1),
			       row->loop->depth);
}

static bool has_vector_form(const struct expr *e)
{
	static const char *const stems[] = { "sqrt", "fabs", "copysign", "rint", "nearbyint" };

	if (e->type.bytes > 8)
		return false;
	if (e->op == OP_DIV || e->op == OP_MOD || e->op == OP_FLOOR_DIV)
		return e->type.kind == KIND_REAL || e->arg[1]->op == OP_INTEGER;
	for (int i = 0; i < COUNT(stems) && e->op == OP_CALL; i++)
		if (!strncmp(e->name, stems[i], strlen(stems[i])))
			return true;
	return e->op != OP_CALL;
}

/* The size of the narrowest scalar that varies along the row, or zero if some operation has no
   vector form. It fixes the number of lanes.  */
static int narrowest_scalar(const struct row *row)
{
	struct builder *builder = row->builder;
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	int bytes = 8;

	each (item, row->loop->body) {
		const struct stmt *stmt = *item;
		struct expr *parts[] = { stmt->when, stmt->value, stmt->result };
		const struct access *access = access_in(row, stmt);

		if (!access && !stmt->carried)
			continue;
		if (access && access->member.type.bytes < bytes)
			bytes = access->member.type.bytes;
		for (int i = 0; i < COUNT(parts); i++)
			collect(builder->interior
					? substitute(parts[i], &builder->interior->changes)
					: parts[i],
				&seen, &nodes);
	}
	each (node, nodes) {
		if (!varies_at(*node, row->loop->depth))
			continue;
		if (!has_vector_form(*node))
			return 0;
		if ((*node)->type.bits > 1 && (*node)->type.bytes < bytes)
			bytes = (*node)->type.bytes;
	}
	return bytes;
}

/* The access to align the vectors with, if the row can run in lanes at all. */
static const struct access *lane_anchor(const struct row *row)
{
	const struct access *anchor = NULL;

	each (carried, row->loop->carried)
		if (!table_get(&row->builder->lanes_of, *carried))
			return NULL;
	each (stmt, row->loop->body) {
		const struct access *access = access_in(row, *stmt);

		if (access && !is_contiguous(row, access))
			return NULL;
		if (access &&
		    (!anchor || (anchor->stmt->kind == STMT_LOAD && (*stmt)->kind == STMT_STORE)))
			anchor = access;
	}
	return anchor;
}

void emit_plain(const struct row *row, struct expr *first, struct expr *end, int64_t step,
		enum loop_tag tag)
{
	block *outer = open_for(row->builder, row->counter, first, end, step, tag);

	emit_body(row->builder, row->loop);
	row->builder->block = outer;
}

/* Left alone, GCC keeps a dozen inductions for the pieces of each row's address, and spills them.
 */
static void emit_pinned(struct row row, struct expr *first, struct expr *end)
{
	struct builder *builder = row.builder;

	builder->along = row.loop->counter;
	each (stmt, row.loop->body)
		if (access_in(&row, *stmt))
			pin_row(builder, access_in(&row, *stmt));
	emit_vectors(row, first, end);
	builder->along = NULL;
	builder->pinned = (struct table){ 0 };
}

static void emit_stretch(struct row row, struct expr *first, struct expr *end, int64_t step)
{
	struct builder *builder = row.builder;

	row.lane_bytes = row.independent ? narrowest_scalar(&row) : 0;
	if (row.lane_bytes && !builder->sweep->ordered && row.lane_bytes > builder->lane_bytes)
		builder->lane_bytes = row.lane_bytes;
	if (row.lane_bytes && builder->isa != STENCIL_PORTABLE &&
	    !builder->sweep->nest->keeps_exceptions) {
		row.anchor = lane_anchor(&row);
		row.lanes = stencil_vector_bytes(builder->isa) / row.lane_bytes;
	}
	/* AVX2 gathers a stride across its two halves too slowly to repay the wider arithmetic. */
	if (row.anchor && step > 1 && builder->isa == STENCIL_AVX2)
		builder->routine->has_short_vectors = true;
	if (row.anchor && (step == 1 || (step == 2 && can_slide(&row))))
		emit_pinned(row, first, end);
	else
		emit_plain(&row, first, end, step, row.independent ? LOOP_VECTOR : LOOP_SERIAL);
}

/* The general body runs before and after the interior, from one copy. */
static void emit_with_borders(const struct row *row, struct interior *interior, struct expr *first,
			      struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	struct expr *inner_first =
		emit_let(builder, "inner_first",
			 binary(OP_MIN, binary(OP_MAX, first, interior->first), end));
	struct expr *inner_end =
		emit_let(builder, "inner_end",
			 binary(OP_MAX, binary(OP_MIN, end, interior->end), inner_first));
	struct expr *side = new_local(builder, index_type, "side"),
		    *is_low = binary(OP_EQUAL, side, number(pool, 0));

	open_for(builder, side, number(pool, 0), number(pool, 2), 1, LOOP_SERIAL);
	emit_plain(row, choose(is_low, first, inner_end), choose(is_low, inner_first, end), 1,
		   LOOP_SERIAL);
	open_if(builder, is_low);
	builder->interior = interior;
	emit_stretch(*row, inner_first, inner_end, 1);
	builder->interior = NULL;
}

/* GCC moves other invariants itself, but not these from under a mask, which they would then defeat.
 */
static void hoist_divisions_and_calls(const struct row *row)
{
	struct builder *builder = row->builder;
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	each (stmt, row->loop->body) {
		const struct access *access = access_in(row, *stmt);

		collect((*stmt)->when, &seen, &nodes);
		if ((*stmt)->kind != STMT_ASSUME)
			collect((*stmt)->value, &seen, &nodes);
		for (int d = 0; access && d < access->field->rank; d++)
			collect(poly_expr(access->subscript[d]), &seen, &nodes);
	}
	builder->spelled = (struct table){ 0 };
	each (node, nodes)
		if (!varies_at(*node, row->loop->depth) && !has_vector_form(*node) &&
		    (*node)->arg[0] && (*node)->op != OP_CELL)
			table_put(builder->arena, &builder->spelled, *node,
				  emit_let(builder, NULL, *node));
}

/* Loads once what does not change along the row: row pointers, and coefficients. */
static void hoist_invariants(const struct row *row)
{
	struct builder *builder = row->builder;

	each (item, row->loop->body) {
		struct stmt *stmt = *item;
		const struct access *access = access_in(row, stmt);

		if (!access)
			continue;
		hoist_rows(builder, access, row->loop->depth);
		if (!access->field->written && stands_still(row, access) &&
		    !varies_at(stmt->when, row->loop->depth)) {
			emit_stmt(builder, stmt);
			table_put(builder->arena, &builder->skipped, stmt, stmt);
		}
	}
}

static bool may_reverse(const struct row *row)
{
	each (carried, row->loop->carried)
		if (!table_get(&row->builder->lanes_of, *carried))
			return false;
	return row->independent;
}

void emit_row(struct builder *builder, struct loop *loop, struct expr *first, struct expr *end)
{
	struct row row = { .builder = builder,
			   .loop = loop,
			   .counter = counter_local(builder, loop),
			   .independent = facts_of(builder->sweep, loop)->independent };
	struct table spelled = builder->spelled;
	int64_t step = loop->step;

	if (step == -1 && may_reverse(&row)) {
		struct expr *top = first;

		first = offset_by(end, 1);
		end = offset_by(top, 1);
		step = 1;
	}

	struct interior *interior = step == 1 ? find_interior(builder->sweep, loop) : NULL;
	block *outer = open_if(builder, step > 0 ? binary(OP_LESS, first, end)
						 : binary(OP_LESS, end, first));

	hoist_divisions_and_calls(&row);
	hoist_invariants(&row);
	if (interior)
		emit_with_borders(&row, interior, first, end);
	else
		emit_stretch(row, first, end, step);
	builder->rows = (struct table){ 0 };
	builder->spelled = spelled;
	builder->block = outer;
}
