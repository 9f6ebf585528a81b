/* Innermost loops. Where the processor has masks, a row runs as whole aligned vectors between a
   masked head and a masked tail, since tiles make rows too short for scalar remainders. Each vector
   is a loop over its lanes, which GCC's vectoriser turns into one instruction for each operation.
 */
#include "cpu.h"

#include <string.h>

/* Vectors in the shortest row that repays aligning them. */
enum { LONG_ROW = 8, LONG_ROW_IN_PLACE = 20 };

struct row {
	struct builder *builder;
	struct loop *loop;
	struct expr *counter;
	bool independent;
};

static const struct access *access_of(const struct row *row, const struct stmt *stmt)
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
		const struct access *access = access_of(row, stmt);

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
		const struct access *access = access_of(row, *stmt);

		if (access && !is_contiguous(row, access))
			return NULL;
		if (access &&
		    (!anchor || (anchor->stmt->kind == STMT_LOAD && (*stmt)->kind == STMT_STORE)))
			anchor = access;
	}
	return anchor;
}

/* The vector that begins at START. With FIRST and END, only its lanes between them run. */
static void emit_vector(const struct row *row, int lanes, struct type lane_type, struct expr *start,
			struct expr *first, struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	struct expr *lane = new_local(builder, index_type, "lane");
	/* A counter as narrow as the data, so that the mask takes one vector. */
	struct expr *place =
		first ? emit_let(builder, "place", convert(lane_type, minus(start, first))) : NULL;
	struct expr *count =
		first ? emit_let(builder, "count", convert(lane_type, minus(end, first))) : NULL;
	block *outer = open_for(builder, lane, number(pool, 0), number(pool, lanes), 1, LOOP_LANES);
	block *body = open_if(builder, first ? binary(OP_LESS, place, count) : truth(pool, true));

	emit_set(builder, row->counter, plus(start, lane));
	builder->lane = lane;
	emit_body(builder, row->loop);
	builder->lane = NULL;
	builder->block = body;
	if (first)
		emit_set(builder, place, plus(place, integer(pool, lane_type, 1)));
	builder->block = outer;
}

static void emit_plain(const struct row *row, struct expr *first, struct expr *end, int64_t step,
		       enum loop_tag tag)
{
	block *outer = open_for(row->builder, row->counter, first, end, step, tag);

	emit_body(row->builder, row->loop);
	row->builder->block = outer;
}

static bool updates_in_place(const struct row *row)
{
	each (field, row->builder->sweep->fields)
		if ((*field)->read && (*field)->written)
			return !row->loop->carried.count;
	return false;
}

static void emit_vectors(const struct row *row, const struct access *anchor, int bytes,
			 struct expr *first, struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	int lanes = (builder->isa == STENCIL_AVX512 ? 64 : 32) / bytes;
	struct type lane_type = integer_type(KIND_UNSIGNED, bytes);
	block *outer = open_if(builder, binary(OP_LESS, first, end));

	emit_set(builder, row->counter, first);

	struct expr *element = binary(OP_SHIFT_RIGHT, widen(address_of(builder, anchor)),
				      number(pool, __builtin_ctz(anchor->member.type.bytes)));
	struct expr *start = emit_let(builder, "start", first);
	struct expr *is_long = binary(
		OP_LESS,
		offset_by(first,
			  (int64_t)(updates_in_place(row) ? LONG_ROW_IN_PLACE : LONG_ROW) * lanes),
		end);
	block *whole = open_if(builder, is_long);
	block *long_row = builder->block;

	prefetch_before_row(builder, row->loop);
	if (builder->isa == STENCIL_AVX512)
		prefetch_next_ends(builder, row->loop, first, end);
	emit_set(builder, start, minus(first, binary(OP_AND, element, number(pool, lanes - 1))));
	open_if(builder, binary(OP_LESS, start, first));
	emit_vector(row, lanes, lane_type, start, first, offset_by(start, lanes));
	emit_set(builder, start, offset_by(start, lanes));
	builder->block = long_row;
	if (builder->isa == STENCIL_AVX512)
		emit_sliding_vectors(builder, row->loop, lanes, start, end);
	/* A masked store would stall the next short row's loads, which begin within its vector. */
	if (updates_in_place(row)) {
		builder->block = whole;
		open_if(builder, negation(is_long));
		emit_plain(row, first, end, 1, LOOP_VECTOR);
		whole = long_row;
	}
	builder->block = whole;
	open_for(builder, start, start, offset_by(end, 1 - lanes), lanes, LOOP_SERIAL);
	emit_set(builder, row->counter, start);
	prefetch_next_row(builder, row->loop);
	emit_vector(row, lanes, lane_type, start, NULL, NULL);
	builder->block = whole;
	open_if(builder, binary(OP_LESS, start, end));
	emit_vector(row, lanes, lane_type, start, start, end);
	builder->block = outer;
}

static void emit_stretch(const struct row *row, struct expr *first, struct expr *end, int64_t step)
{
	struct builder *builder = row->builder;
	int bytes = row->independent ? narrowest_scalar(row) : 0;
	const struct access *anchor =
		bytes && step == 1 && builder->isa != STENCIL_PORTABLE ? lane_anchor(row) : NULL;

	builder->vectorised |= bytes && !builder->sweep->ordered;
	if (anchor)
		emit_vectors(row, anchor, bytes, first, end);
	else
		emit_plain(row, first, end, step, row->independent ? LOOP_VECTOR : LOOP_SERIAL);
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
	emit_stretch(row, inner_first, inner_end, 1);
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
		const struct access *access = access_of(row, *stmt);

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
		const struct access *access = access_of(row, stmt);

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
	struct row row = { builder, loop, counter_local(builder, loop),
			   facts_of(builder->sweep, loop)->independent };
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
		emit_stretch(&row, first, end, step);
	builder->rows = (struct table){ 0 };
	builder->spelled = spelled;
	builder->block = outer;
}
