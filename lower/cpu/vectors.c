/* Rows as whole vectors, since tiles make them too short for scalar remainders. Each vector is a
   loop over its lanes, which GCC's vectoriser turns into one instruction for each operation.

   Masks are slow, so the first and last vectors overlap the others instead, and compute some cells
   twice. A row that updates in place computes those two before the rest, and stores them after. */
#include "cpu.h"

/* Vectors in the shortest row that repays aligning them. */
enum { LONG_ROW = 8 };

static bool may_be_same_cell(const struct row *row, const struct access *a, const struct access *b)
{
	for (int d = 0; a->field == b->field && d < a->field->rank; d++) {
		const struct poly *gap = poly_add(subscripts_of(row->builder, a)[d],
						  subscripts_of(row->builder, b)[d], -1);

		if (poly_is_constant(gap) && constant_term(gap))
			return false;
	}
	return a->field == b->field;
}

bool may_follow(const struct row *row, enum stmt_kind first, enum stmt_kind second)
{
	each (later, row->loop->body) {
		const struct access *b = (*later)->kind == second ? access_in(row, *later) : NULL;

		if (!b || !b->field->written)
			continue;
		for (struct stmt **earlier = row->loop->body.at; earlier < later; earlier++)
			if ((*earlier)->kind == first && access_in(row, *earlier) &&
			    may_be_same_cell(row, access_in(row, *earlier), b))
				return true;
	}
	return false;
}

static block *open_lanes(const struct row *row, struct expr *start, struct expr *count)
{
	struct builder *builder = row->builder;
	struct expr *lane = builder->lane = new_local(builder, index_type, "lane");
	block *outer = open_for(builder, lane, number(builder->pool, 0),
				count ? count : number(builder->pool, row->lanes), 1, LOOP_LANES);

	emit_set(builder, row->counter, plus(start, lane));
	return outer;
}

static void close_lanes(const struct row *row, block *outer)
{
	row->builder->lane = NULL;
	row->builder->block = outer;
}

/* The vector that begins at START. The stores in DIVERTED go to their arrays of lanes. */
static void emit_vector(const struct row *row, struct expr *start, struct table diverted)
{
	block *outer = open_lanes(row, start, NULL);

	row->builder->diverted = diverted;
	emit_body(row->builder, row->loop);
	row->builder->diverted = (struct table){ 0 };
	close_lanes(row, outer);
}

static struct expr *load_part(struct builder *builder, const struct carried *carried)
{
	return emit_load(builder, carried->type, carried->name, lane_address(builder, carried));
}

/* A counter as narrow as the data, so that a mask takes one vector. */
static struct expr *narrow(const struct row *row, struct expr *e)
{
	return convert(integer_type(KIND_UNSIGNED, row->lane_bytes), e);
}

/* The vector at START, of which only the lanes from LOW to before HIGH count. With MASKS the others
   do nothing; without, they run, but leave the accumulators alone.  */
static void emit_some_lanes(const struct row *row, struct expr *start, struct expr *low,
			    struct expr *high, bool masks)
{
	struct builder *builder = row->builder;
	struct expr *place = emit_let(builder, "place", narrow(row, number(builder->pool, 0)));
	struct expr *counts =
		binary(OP_LESS, minus(place, emit_let(builder, "low", narrow(row, low))),
		       emit_let(builder, "count", narrow(row, minus(high, low))));
	block *outer = open_lanes(row, start, NULL);

	/* Accumulators are stored whole, since a load must wait long for a masked store. */
	each (carried, row->loop->carried)
		table_put(builder->arena, &builder->part_of, *carried,
			  load_part(builder, *carried));

	block *body = open_if(builder, masks ? counts : truth(builder->pool, true));

	emit_body(builder, row->loop);
	builder->block = body;
	each (carried, row->loop->carried) {
		struct expr *part = table_get(&builder->part_of, *carried);

		emit_store(builder, lane_address(builder, *carried),
			   masks ? part : choose(counts, part, load_part(builder, *carried)));
	}
	builder->part_of = (struct table){ 0 };
	emit_set(builder, place, plus(place, narrow(row, number(builder->pool, 1))));
	close_lanes(row, outer);
}

/* Fewer cells than a vector has. Only AVX-512 has masks that beat scalar code. */
static void emit_remnant(const struct row *row, struct expr *first, struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	struct expr *count = emit_let(
		builder, "count", binary(OP_AND, minus(end, first), number(pool, row->lanes - 1)));

	if (builder->isa == STENCIL_AVX512) {
		emit_some_lanes(row, first, number(pool, 0), count, true);
		return;
	}

	block *outer = open_lanes(row, first, count);

	emit_body(builder, row->loop);
	close_lanes(row, outer);
}

/* The vector at START, which shares all but its cells from FIRST to before END with another. */
static void emit_shared_vector(const struct row *row, struct expr *start, struct expr *first,
			       struct expr *end)
{
	if (row->loop->carried.count)
		emit_some_lanes(row, start, minus(first, start), minus(end, start), false);
	else
		emit_vector(row, start, (struct table){ 0 });
}

static struct expr *new_lanes(const struct row *row, const struct access *access)
{
	struct expr *array = new_local(row->builder, pointer_type, access->field->name);

	emit(row->builder,
	     (struct code){ CODE_ARRAY, .local = array,
			    .amount = (int64_t)row->lanes * access->member.type.bytes });
	return array;
}

/* Computes the vector at START, and returns the arrays that hold its stores. */
static struct table hold_vector(const struct row *row, struct expr *start)
{
	struct table held = { 0 };

	each (stmt, row->loop->body)
		if ((*stmt)->kind == STMT_STORE && access_in(row, *stmt))
			table_put(row->builder->arena, &held, *stmt,
				  new_lanes(row, access_in(row, *stmt)));
	emit_vector(row, start, held);
	return held;
}

static void store_held(const struct row *row, struct expr *start, struct table held)
{
	struct builder *builder = row->builder;
	block *outer = open_lanes(row, start, NULL);

	each (stmt, row->loop->body) {
		struct expr *array = table_get(&held, *stmt);
		const struct access *access = access_in(row, *stmt);

		if (array)
			emit_store(builder, address_of(builder, access),
				   emit_load(builder, access->member.type, NULL,
					     lane_in(builder, array, access->member.type)));
	}
	close_lanes(row, outer);
}

static bool always_stores(const struct row *row)
{
	each (stmt, row->loop->body)
		if ((*stmt)->kind == STMT_STORE &&
		    !is_constant(condition_of(row->builder, *stmt), 1))
			return false;
	return true;
}

void store_vector(const struct row *row, const struct access *access, struct expr *value)
{
	struct builder *builder = row->builder;
	struct expr *address = address_of(builder, access);
	block *outer = builder->block;

	if (row->streams && access == row->anchor) {
		open_if(builder, row->streams);
		emit(builder, (struct code){ CODE_STREAM, .address = address, .value = value });
		builder->block = outer;
		open_if(builder, negation(row->streams));
	}
	emit_store(builder, address, value);
	builder->block = outer;
}

static bool fills_lane(const struct row *row, struct type type)
{
	return type.bits == 8 * row->lane_bytes && type.kind != KIND_POINTER;
}

static struct type vector_of(const struct row *row, struct type type)
{
	type.lanes = row->lanes;
	return type;
}

/* Moves the accumulators' lanes into vector locals, or back. Beside a streaming store, GCC would
   leave them in memory.  */
static void move_accumulators(const struct row *row, struct table *locals, enum code_kind kind)
{
	struct builder *builder = row->builder;

	each (carried, row->loop->carried) {
		struct expr *local = table_get(locals, *carried),
			    *array = table_get(&builder->lanes_of, *carried);

		if (!row->streams || !fills_lane(row, (*carried)->type))
			continue;
		if (!local) {
			local = new_local(builder, vector_of(row, (*carried)->type),
					  (*carried)->name);
			table_put(builder->arena, locals, *carried, local);
		}
		if (kind == CODE_LOAD)
			emit(builder, (struct code){ CODE_LOAD, .local = local, .address = array });
		else
			emit_store(builder, array, local);
	}
}

/* Moves START over the whole vectors that begin before LIMIT. */
static void emit_whole_vectors(const struct row *row, struct expr *start, struct expr *limit)
{
	struct builder *builder = row->builder;
	const struct access *anchor = row->anchor;
	struct table diverted = { 0 }, accumulators = { 0 };
	struct expr *array = row->streams ? new_lanes(row, anchor) : NULL;

	move_accumulators(row, &accumulators, CODE_LOAD);

	block *outer = open_for(builder, start, start, limit, row->lanes, LOOP_SERIAL);

	emit_set(builder, row->counter, start);
	prefetch_next_row(row);
	if (array)
		table_put(builder->arena, &diverted, anchor->stmt, array);
	move_accumulators(row, &accumulators, CODE_STORE);
	emit_vector(row, start, diverted);
	move_accumulators(row, &accumulators, CODE_LOAD);
	emit_set(builder, row->counter, start);
	if (array)
		store_vector(row, anchor,
			     emit_load(builder, vector_of(row, anchor->member.type), NULL, array));
	builder->block = outer;
}

/* The row's one store, which is all that the nest does with that array, and which no time tile
   keeps in the cache.  */
static bool may_stream(const struct row *row)
{
	const struct sweep *sweep = row->builder->sweep;
	const struct field *field = row->anchor->field;
	int stores = 0;

	each (stmt, row->loop->body)
		stores += (*stmt)->kind == STMT_STORE;
	return stores == 1 && always_stores(row) && field->written && !field->read &&
	       !field->private_array && fills_lane(row, row->anchor->member.type) &&
	       (!sweep->phase->repeats || state_of(sweep).count);
}

/* The first counter after FIRST at which the anchor is aligned. */
static struct expr *next_aligned(const struct row *row, struct expr *first)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;

	emit_set(builder, row->counter, first);

	struct expr *element = binary(OP_SHIFT_RIGHT, widen(address_of(builder, row->anchor)),
				      number(pool, __builtin_ctz(row->anchor->member.type.bytes)));

	return minus(offset_by(first, row->lanes),
		     binary(OP_AND, element, number(pool, row->lanes - 1)));
}

static struct expr *is_long(const struct row *row, struct expr *first, struct expr *end)
{
	return binary(OP_LESS, offset_by(first, (int64_t)LONG_ROW * row->lanes), end);
}

/* Aligns START, and moves it as far as registers can serve the neighbours. */
static void begin_long_row(const struct row *row, struct expr *first, struct expr *start,
			   struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;

	if (row->streams) {
		emit_set(builder, row->counter, start);

		struct expr *skew = binary(OP_AND, widen(address_of(builder, row->anchor)),
					   number(pool, row->lanes * row->lane_bytes - 1));

		emit_set(builder, row->streams,
			 both(builder->streams, binary(OP_EQUAL, skew, number(pool, 0))));
	}
	emit_set(builder, row->counter, first);
	prefetch_before_row(row);
	prefetch_next_ends(row, first, end);
	if (can_slide(row))
		emit_sliding_vectors(row, first, start, end);
}

static void emit_overlapping(const struct row *row, struct expr *first, struct expr *end,
			     bool in_place)
{
	struct builder *builder = row->builder;
	struct expr *last = offset_by(end, -row->lanes), *start = emit_let(builder, "start", first);
	struct table head = { 0 }, tail = in_place ? hold_vector(row, last) : head;
	block *outer = open_if(builder, is_long(row, first, end));

	emit_set(builder, start, next_aligned(row, first));
	if (in_place)
		head = hold_vector(row, first);
	else
		emit_shared_vector(row, first, first, start);
	begin_long_row(row, first, start, end);
	builder->block = outer;
	emit_whole_vectors(row, start, last);
	if (!in_place) {
		emit_shared_vector(row, last, start, end);
		return;
	}
	store_held(row, last, tail);
	open_if(builder, is_long(row, first, end));
	store_held(row, first, head);
	builder->block = outer;
}

/* Each cell once. START ends at the remnant. */
static void emit_exactly(const struct row *row, struct expr *first, struct expr *start,
			 struct expr *end)
{
	struct builder *builder = row->builder;
	block *outer = open_if(builder, is_long(row, first, end));

	emit_set(builder, start, next_aligned(row, offset_by(first, -1)));
	emit_remnant(row, first, start);
	begin_long_row(row, first, start, end);
	builder->block = outer;
	emit_whole_vectors(row, start, offset_by(end, 1 - row->lanes));
}

/* Every lane is computed, and every other one stored. Scalar code runs at the two ends. */
static void emit_alternate(const struct row *row, struct expr *first, struct expr *end)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	struct expr *rest = emit_let(builder, "rest", first);
	block *outer = open_if(
		builder, binary(OP_LESS, offset_by(first, (int64_t)LONG_ROW * row->lanes), end));
	struct expr *start = emit_let(builder, "start", next_aligned(row, offset_by(first, -1)));

	emit_plain(row, first, start, 2, LOOP_SERIAL);
	/* The last cell before END may lie beyond all that the loop touches. */
	begin_long_row(row, first, start, offset_by(end, -1));
	emit_set(builder, rest, plus(start, binary(OP_AND, minus(start, first), number(pool, 1))));
	builder->block = outer;
	emit_plain(row, rest, end, 2, LOOP_VECTOR);
}

void emit_vectors(struct row row, struct expr *first, struct expr *end)
{
	struct builder *builder = row.builder;

	if (row.loop->step == 2) {
		emit_alternate(&row, first, end);
		return;
	}

	bool in_place = may_follow(&row, STMT_LOAD, STMT_STORE);
	bool overlaps = !in_place || (!row.loop->carried.count && always_stores(&row) &&
				      !may_follow(&row, STMT_STORE, STMT_LOAD));
	struct expr *rest = emit_let(builder, "rest", first);

	if (may_stream(&row))
		row.streams = emit_let(builder, "streams", truth(builder->pool, false));

	block *outer = open_if(builder, binary(OP_AT_MOST, offset_by(first, row.lanes), end));

	if (overlaps) {
		emit_overlapping(&row, first, end, in_place);
		emit_set(builder, rest, end);
	} else {
		emit_exactly(&row, first, rest, end);
	}
	builder->block = outer;
	open_if(builder, binary(OP_LESS, rest, end));
	emit_remnant(&row, rest, end);
	builder->block = outer;
}
