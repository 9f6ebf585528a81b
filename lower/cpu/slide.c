/* Rows that read neighbours along themselves. A vector one cell off its alignment straddles two
   cache lines, which doubles the cost of loading it. So each row is loaded once, into a window of
   three registers, and the neighbours are shuffled out of those.  */
#include "cpu.h"

/* The loads from one row, at offsets LOW to HIGH from the counter. */
struct stream {
	struct access centre;
	int64_t low, high;
	struct expr *before, *here, *after;
};

struct slider {
	const struct row *row;
	struct builder *builder;
	struct loop *loop;
	/* With a step of two: which lanes are stored. */
	struct expr *parity;
	struct type vector;
	stmt_list statements;
	LIST(struct stream) streams;
	/* By scalar expression, and by accumulator. */
	struct table vectors;
};

static struct expr *as_written(const struct slider *slider, struct expr *e)
{
	return slider->builder->interior ? substitute(e, &slider->builder->interior->changes) : e;
}

static const struct access *access_of(const struct slider *slider, const struct stmt *stmt)
{
	return table_get(&slider->builder->sweep->access_of, stmt);
}

/* NULL unless E is arithmetic in the vector's type, which may choose by a comparison in it. */
static struct expr *in_vectors(struct slider *slider, struct expr *e)
{
	struct expr *result = table_get(&slider->vectors, e), *args[MAX_OPERANDS] = { 0 };
	struct type type = is_comparison(e) ? e->arg[0]->type : e->type;
	bool is_arithmetic = e->op == OP_ADD || e->op == OP_SUB || e->op == OP_MUL ||
			     e->op == OP_DIV || e->op == OP_NEGATE || e->op == OP_ABS ||
			     e->op == OP_SELECT || is_comparison(e);

	if (result || type.kind != KIND_REAL || type.bits != slider->vector.bits)
		return result;
	if (!is_comparison(e) && !varies_at(e, slider->loop->depth))
		return convert(slider->vector, e);
	for (int i = 0; i < MAX_OPERANDS && e->arg[i] && is_arithmetic; i++)
		is_arithmetic = (args[i] = in_vectors(slider, e->arg[i])) != NULL;
	if (!is_arithmetic)
		return NULL;
	table_put(slider->builder->arena, &slider->vectors, e, result = rebuild(e, args));
	return result;
}

static int64_t offset_of(const struct slider *slider, const struct access *access)
{
	return constant_term(subscripts_of(slider->builder, access)[access->field->rank - 1]);
}

static bool is_same_cell(const struct access *a, const struct access *b)
{
	bool same = a->field == b->field;

	for (int d = 0; same && d < a->field->rank; d++)
		same = poly_expr(a->subscript[d]) == poly_expr(b->subscript[d]);
	return same;
}

/* The stream that serves ACCESS, which may be new; or NULL. */
static struct stream *stream_for(struct slider *slider, const struct access *access)
{
	struct builder *builder = slider->builder;
	int64_t offset = offset_of(slider, access);
	struct stream wanted = { .centre = *access, .low = offset, .high = offset };

	if (offset <= -slider->vector.lanes || offset >= slider->vector.lanes)
		return NULL;
	for (int d = 0; d < access->field->rank; d++)
		wanted.centre.subscript[d] =
			poly_offset(subscripts_of(builder, access)[d],
				    d + 1 == access->field->rank ? -offset : 0);
	each (stream, slider->streams)
		if (is_same_cell(&stream->centre, &wanted.centre)) {
			stream->low = offset < stream->low ? offset : stream->low;
			stream->high = offset > stream->high ? offset : stream->high;
			return stream;
		}
	return push(builder->arena, slider->streams, wanted);
}

/* With offsets on one side only, the window would read cells that the loop does not. */
static bool slides(const struct stream *stream)
{
	return stream && stream->low <= 0 && stream->high >= 0 && stream->high - stream->low > 1;
}

static bool is_in_lanes(const struct slider *slider, struct type type)
{
	return type.kind == KIND_REAL && type.bits == slider->vector.bits;
}

/* Whether STMT, which gets or sets an accumulator, can do so in a register. */
static bool add_accumulation(struct slider *slider, struct stmt *stmt)
{
	struct builder *builder = slider->builder;

	if (slider->loop->step != 1 || !is_in_lanes(slider, stmt->carried->type) ||
	    !is_constant(as_written(slider, stmt->when), 1))
		return false;
	if (!table_get(&slider->vectors, stmt->carried))
		table_put(builder->arena, &slider->vectors, stmt->carried,
			  new_local(builder, slider->vector, stmt->carried->name));
	if (stmt->kind == STMT_GET)
		table_put(builder->arena, &slider->vectors, stmt->result,
			  new_local(builder, slider->vector, NULL));
	push(builder->arena, slider->statements, stmt);
	return stmt->kind == STMT_GET || in_vectors(slider, as_written(slider, stmt->value));
}

static bool find_streams(struct slider *slider)
{
	struct builder *builder = slider->builder;
	bool any = slider->loop->step == 2;

	each (item, slider->loop->body) {
		struct stmt *stmt = *item;
		const struct access *access = access_of(slider, stmt);

		if (stmt->carried && !add_accumulation(slider, stmt))
			return false;
		if (!access)
			continue;
		if (table_get(&builder->skipped, stmt)) {
			if (is_in_lanes(slider, access->member.type))
				table_put(builder->arena, &slider->vectors, stmt->result,
					  convert(slider->vector, stmt->result));
			continue;
		}
		if (!is_constant(as_written(slider, stmt->when), 1) ||
		    !is_in_lanes(slider, access->member.type))
			return false;
		if (stmt->result) {
			table_put(builder->arena, &slider->vectors, stmt->result,
				  new_local(builder, slider->vector, NULL));
			any |= slides(stream_for(slider, access));
		} else if (!in_vectors(slider, as_written(slider, stmt->value))) {
			return false;
		}
		push(builder->arena, slider->statements, stmt);
	}
	return any;
}

static struct expr *load_at(struct slider *slider, const struct access *access, int64_t cells)
{
	return emit_load(
		slider->builder, slider->vector, NULL,
		offset_by(address_of(slider->builder, access), cells * slider->vector.bytes));
}

static void store_alternate(struct slider *slider, const struct access *access, struct expr *value)
{
	struct builder *builder = slider->builder;

	emit(builder, (struct code){ CODE_STORE_ALTERNATE, .address = address_of(builder, access),
				     .value = value, .end = slider->parity });
}

static void emit_accumulation(struct slider *slider, const struct stmt *stmt)
{
	struct expr *parts = table_get(&slider->vectors, stmt->carried);

	if (stmt->kind == STMT_GET)
		emit_set(slider->builder, in_vectors(slider, stmt->result), parts);
	else
		emit_set(slider->builder, parts,
			 in_vectors(slider, as_written(slider, stmt->value)));
}

/* Loads the accumulators' lanes into their registers, or stores them. */
static void move_parts(struct slider *slider, enum code_kind kind)
{
	each (carried, slider->loop->carried) {
		struct expr *parts = table_get(&slider->vectors, *carried),
			    *array = table_get(&slider->builder->lanes_of, *carried);

		if (parts && kind == CODE_LOAD)
			emit(slider->builder,
			     (struct code){ CODE_LOAD, .local = parts, .address = array });
		else if (parts)
			emit_store(slider->builder, array, parts);
	}
}

static void emit_vector_stmt(struct slider *slider, const struct stmt *stmt)
{
	struct builder *builder = slider->builder;
	const struct access *access = access_of(slider, stmt);
	const struct stream *stream = stmt->result ? stream_for(slider, access) : NULL;
	int offset = (int)offset_of(slider, access);

	builder->where = stmt->where;
	if (!stmt->result && slider->parity)
		store_alternate(slider, access,
				in_vectors(slider, as_written(slider, stmt->value)));
	else if (!stmt->result)
		store_vector(slider->row, access,
			     in_vectors(slider, as_written(slider, stmt->value)));
	else
		emit_set(builder, in_vectors(slider, stmt->result),
			 !slides(stream) ? load_at(slider, access, 0)
			 : offset < 0	 ? slide(stream->before, stream->here,
						 slider->vector.lanes + offset)
					 : slide(stream->here, stream->after, offset));
}

static struct slider slider_for(const struct row *row)
{
	return (struct slider){ .row = row,
				.builder = row->builder,
				.loop = row->loop,
				.vector = { KIND_REAL, 8 * row->lane_bytes, row->lane_bytes,
					    row->lanes } };
}

/* A window may be older than the row's stores: no iteration reads what another one writes. */
bool can_slide(const struct row *row)
{
	struct slider slider = slider_for(row);

	return row->builder->isa == STENCIL_AVX512 && row->lane_bytes >= 4 &&
	       row->builder->sweep->parts.count < 2 && !may_follow(row, STMT_STORE, STMT_LOAD) &&
	       find_streams(&slider);
}

void emit_sliding_vectors(const struct row *row, struct expr *first, struct expr *start,
			  struct expr *end)
{
	struct builder *builder = row->builder;
	struct slider slider = slider_for(row);
	struct expr *counter = row->counter;
	int64_t lanes = row->lanes, least_reach = lanes;

	find_streams(&slider);
	if (row->loop->step == 2)
		slider.parity =
			emit_let(builder, "parity",
				 binary(OP_AND, minus(start, first), number(builder->pool, 1)));
	each (stream, slider.streams)
		if (slides(stream) && stream->high < least_reach)
			least_reach = stream->high;

	/* The vector after the last must still lie within what the loop reads. */
	struct expr *limit = offset_by(end, least_reach - 2 * lanes + 1);
	block *outer = open_if(builder, binary(OP_LESS, start, limit));

	emit_set(builder, counter, start);
	each (stream, slider.streams)
		if (slides(stream)) {
			struct expr *lowest = load_at(&slider, &stream->centre, stream->low);

			stream->before = emit_let(builder, "before",
						  slide(lowest, lowest, (int)-stream->low));
			stream->here = load_at(&slider, &stream->centre, 0);
		}
	move_parts(&slider, CODE_LOAD);

	block *after_loop = open_for(builder, start, start, limit, lanes, LOOP_SERIAL);

	emit_set(builder, counter, start);
	prefetch_next_row(row);
	each (stream, slider.streams)
		if (slides(stream))
			stream->after = load_at(&slider, &stream->centre, lanes);
	each (stmt, slider.statements)
		((*stmt)->carried ? emit_accumulation : emit_vector_stmt)(&slider, *stmt);
	each (stream, slider.streams)
		if (slides(stream)) {
			emit_set(builder, stream->before, stream->here);
			emit_set(builder, stream->here, stream->after);
		}
	builder->block = after_loop;
	move_parts(&slider, CODE_STORE);
	builder->block = outer;
}
