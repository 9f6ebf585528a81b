/* A range of a row as whole vectors, since tiles make rows too short for scalar remainders. A first
   vector reaches to where the anchor is aligned, and a last one ends with the range:

       the range        . . . x x x x x x x x x x . . .
       overlapping            H H H H         T T T T
				S S S S S S S S
       partial          - - - H S S S S S S S S T - - -

   Partial ones need masks, but split no cache line, and load nothing that has just been stored. A
   large row has one copy of its steps for all three.  */
#include "vectors.h"

/* Vectors in the shortest range that repays aligning them. */
enum { LONG_RANGE = 8, MANY_LINES = 48 };

static int64_t span_of(const struct row *row)
{
	return row->lanes * row->step;
}

static struct pack compare_with_lane(struct row *row, enum op op, struct expr *lane)
{
	struct type type = integer_type(KIND_SIGNED, row->lane_bytes);
	struct pack mask = series(row, type, 1), bound = broadcast(row, convert(type, lane));

	for (int i = 0; i < mask.count; i++)
		mask.part[i] = op == OP_LESS ? compare_lanes(OP_LESS, mask.part[i], bound.part[i])
					     : compare_lanes(OP_LESS, bound.part[i], mask.part[i]);
	mask.type = truth_type;
	return mask;
}

/* The lanes of the vector at AT that are iterations of a loop with a step of two. */
static struct pack every_other_lane(struct row *row, struct expr *at)
{
	struct type type = integer_type(KIND_SIGNED, row->lane_bytes);
	struct pack lanes = series(row, type, 1);
	struct pack shift = broadcast(row, convert(type, offset_by(minus(at, row->first), 1)));

	for (int i = 0; i < lanes.count; i++)
		lanes.part[i] =
			vector_op(OP_ADD, lanes.part[i]->type, lanes.part[i], shift.part[i]);
	return let_pack(row, convert_pack(row, lanes, truth_type));
}

/* The vector at AT, in which only the counters of NEW, at either end or both, are new. */
static void emit_edge(struct row *row, struct expr *at, struct range new)
{
	struct vector vector = { row, emit_let(row->builder, "at", at), .is_steady = false };
	struct expr *step = number(at->pool, row->step);

	if (row->alternates)
		vector.active = every_other_lane(row, vector.at);
	if (row->ends == ENDS_MASKED && new.first) {
		struct expr *idle = binary(OP_DIV, minus(new.first, vector.at), step);

		vector.active = both_masks(vector.active,
					   compare_with_lane(row, OP_AT_MOST, offset_by(idle, -1)));
	}
	if (row->ends == ENDS_MASKED && new.end)
		vector.active = both_masks(
			vector.active, compare_with_lane(row, OP_LESS, minus(new.end, vector.at)));
	vector.active = let_pack(row, vector.active);
	emit_vector(&vector);
}

static struct expr *anchor_at(struct row *row, struct expr *counter)
{
	emit_set(row->builder, row->counter, counter);
	return widen(first_address(row, row->anchor));
}

/* The first counter after FIRST at which the anchor is aligned. */
static struct expr *next_aligned(struct row *row, struct expr *first)
{
	struct pool *pool = first->pool;
	struct expr *element = binary(OP_SHIFT_RIGHT, anchor_at(row, first),
				      number(pool, __builtin_ctz(row->anchor->type.bytes)));

	return emit_let(row->builder, "aligned",
			minus(offset_by(first, row->lanes),
			      binary(OP_AND, element, number(pool, row->lanes - 1))));
}

static struct expr *is_long(const struct row *row, struct range range)
{
	return binary(OP_LESS, offset_by(range.first, LONG_RANGE * span_of(row)), range.end);
}

static bool aligns(const struct row *row)
{
	return row->anchor && row->step == 1 && row->ends != ENDS_SCALAR;
}

static struct expr *load_window(struct row *row, const struct line *line, int64_t offset)
{
	return load_register(row, line->window.type, offset_by(along_line(row, line), offset),
			     NULL);
}

static bool slides(const struct line *line)
{
	return line->window.low < line->window.high;
}

/* The lanes of the register that is so many AHEAD of the one at AT, and that lie in RANGE. Either
   end may be null; RANGE begins less than 64 lanes after AT, and ends after it. Scalar units make
   the mask, since they have less to do.  */
static struct pack lanes_within(struct row *row, struct expr *at, int ahead, struct range range)
{
	struct pool *pool = at->pool;
	struct type word = integer_type(KIND_UNSIGNED, 8);
	struct expr *bits = integer(pool, word, -1);

	if (!range.first && !range.end)
		return (struct pack){ 0 };
	if (range.first)
		bits = binary(OP_SHIFT_LEFT, bits, convert(word, minus(range.first, at)));
	if (range.end) {
		struct expr *spare =
			binary(OP_MAX, minus(offset_by(at, 64), range.end), number(pool, 0));

		bits = binary(
			OP_AND, bits,
			binary(OP_SHIFT_RIGHT, integer(pool, word, -1), convert(word, spare)));
	}
	bits = binary(OP_SHIFT_RIGHT, bits, integer(pool, word, (int64_t)ahead * row->lanes));
	bits = convert(integer_type(KIND_UNSIGNED, row->lanes / 8), bits);
	return (struct pack){ truth_type,
			      1,
			      { reinterpret(register_type(row, truth_type), bits) } };
}

/* The register that lies so many AHEAD of the counter's, as far as RANGE's iterations read it. */
static struct expr *load_window_within(struct row *row, const struct line *line, int ahead,
				       struct range range)
{
	const struct window_of_registers *window = &line->window;
	struct range read = {
		range.first ? offset_by(range.first, window->low / row->lane_bytes) : NULL,
		range.end ? offset_by(range.end, window->high / row->lane_bytes) : NULL
	};

	return load_register(
		row, window->type,
		offset_by(along_line(row, line), (int64_t)ahead * row->isa->bytes),
		lanes_within(row, offset_by(row->counter, -row->lanes), 1 + ahead, read).part[0]);
}

/* The next vector's registers are those that the one at the counter has loaded. */
static void emit_sliding(struct vector *vector, struct expr *end)
{
	struct row *row = vector->row;

	emit_set(row->builder, row->counter, vector->at);
	each (line, row->lines)
		if (slides(*line))
			(*line)->window.after =
				load_window_within(row, *line, 1, (struct range){ NULL, end });
	emit_vector(vector);
	each (line, row->lines)
		if (slides(*line)) {
			emit_set(row->builder, (*line)->window.before, (*line)->window.here);
			emit_set(row->builder, (*line)->window.here, (*line)->window.after);
		}
}

/* For the vector at START. Unless the ends are partial, that is whole and so is the next. */
static void open_windows(struct row *row, struct expr *start, struct range range)
{
	emit_set(row->builder, row->counter, start);
	each (line, row->lines) {
		struct window_of_registers *window = &(*line)->window;

		if (!slides(*line))
			continue;
		if (row->ends == ENDS_PARTIAL) {
			window->before = load_window_within(row, *line, -1,
							    (struct range){ range.first, NULL });
			window->here = load_window_within(row, *line, 0, range);
			continue;
		}

		struct expr *lowest = load_window(row, *line, window->low);

		window->before = emit_let(row->builder, "before",
					  slide(row, lowest, lowest, -window->low / 4));
		window->here = load_window(row, *line, 0);
	}
}

/* The part of the vector at AT that lies in RANGE, of which either end may be null. */
static void emit_partial(struct row *row, struct expr *at, struct range range)
{
	struct vector vector = { row, at, lanes_within(row, at, 0, range), .is_partial = true };

	if (row->alternates)
		vector.active = both_masks(vector.active, every_other_lane(row, at));
	vector.active = let_pack(row, vector.active);
	emit_sliding(&vector, range.end);
}

/* If WHEN holds, moves VECTOR up to LIMIT. What is emitted next runs otherwise. */
static void emit_steady_loop(struct vector vector, struct expr *limit, struct expr *when,
			     void (*prefetch)(struct row *))
{
	struct row *row = vector.row;

	if (is_constant(when, 0))
		return;

	block *outer = open_if(row->builder, when);

	open_for(row->builder, vector.at, vector.at, limit, span_of(row), LOOP_SERIAL);
	emit_set(row->builder, row->counter, vector.at);
	prefetch(row);
	emit_sliding(&vector, NULL);
	if (!is_constant(when, 1))
		open_else(row->builder, outer);
}

/* Moves START over the vectors that need no care for the ends. */
static void emit_steady_vectors(struct row *row, struct expr *start, struct expr *end)
{
	struct builder *builder = row->builder;
	struct vector vector = { row, start, .is_steady = true };
	int64_t margin = span_of(row) - 1;

	/* The vector after the last must still lie within what the loop reads. */
	each (line, row->lines) {
		int64_t needed = 2 * span_of(row) - 1 - (*line)->window.high / row->lane_bytes;

		margin = slides(*line) && needed > margin ? needed : margin;
	}

	struct expr *limit = offset_by(end, -margin);
	block *outer = open_if(builder, binary(OP_LESS, start, limit));

	if (row->alternates)
		vector.active = every_other_lane(row, start);
	if (row->ends != ENDS_PARTIAL)
		open_windows(row, start, (struct range){ 0 });

	struct expr *two_terms = has_two_terms(row);

	if (!is_constant(two_terms, 0)) {
		emit_steady_loop(vector, limit, negation(two_terms), prefetch_next_row);
		row->uses_two_terms = true;
	}
	emit_steady_loop(vector, limit, is_in_low_rows(row), prefetch_below_rows);
	emit_steady_loop(vector, limit, is_in_low_plane(row), prefetch_in_low_plane);
	emit_steady_loop(vector, limit, truth(builder->pool, true), prefetch_next_row);
	row->uses_two_terms = false;
	builder->block = outer;
}

static void emit_head(struct row *row, struct expr *start, struct range range)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	block *outer = open_if(builder, is_long(row, range));

	if (row->ends == ENDS_PARTIAL) {
		emit_partial(row, start, (struct range){ range.first, NULL });
		emit_set(builder, start, offset_by(start, row->lanes));
	} else {
		emit_set(builder, start, next_aligned(row, range.first));
		emit_edge(row, range.first, (struct range){ NULL, start });
	}
	if (row->streams) {
		struct expr *skew =
			binary(OP_AND, anchor_at(row, start), number(pool, row->isa->bytes - 1));

		emit_set(builder, row->streams,
			 both(row->kernel->streams, binary(OP_EQUAL, skew, number(pool, 0))));
	}
	emit_set(builder, row->counter, range.first);
	prefetch_before_row(row);
	prefetch_next_ends(row, range);
	builder->block = outer;
}

static void emit_tail(struct row *row, struct expr *start, struct range range)
{
	struct builder *builder = row->builder;
	struct expr *last = offset_by(range.end, -span_of(row));
	bool has_windows = false;

	each (line, row->lines)
		has_windows |= slides(*line);

	block *outer =
		has_windows ? open_for(builder, start, start, range.end, span_of(row), LOOP_SERIAL)
			    : open_if(builder, binary(OP_LESS, start, range.end));

	if (row->ends == ENDS_PARTIAL)
		emit_partial(row, start, (struct range){ NULL, range.end });
	else
		emit_edge(row, has_windows ? binary(OP_MIN, start, last) : last,
			  (struct range){ start, NULL });
	builder->block = outer;
}

static void emit_one_copy(struct row *row, struct expr *start, struct range range)
{
	struct builder *builder = row->builder;
	struct expr *stop = emit_let(builder, "stop", offset_by(range.first, span_of(row)));

	if (aligns(row))
		emit_set(builder, stop,
			 choose(is_long(row, range), next_aligned(row, range.first), stop));

	block *outer = open_for(builder, start, range.first, range.end, 1, LOOP_SERIAL);
	struct expr *at =
		emit_let(builder, "at", binary(OP_MIN, start, offset_by(range.end, -span_of(row))));

	emit_set(builder, row->counter, at);
	prefetch_next_row(row);
	emit_edge(row, at,
		  (struct range){ start, aligns(row) ? binary(OP_MIN, stop, range.end) : NULL });
	emit_set(builder, start, offset_by(stop, -1));
	emit_set(builder, stop, offset_by(stop, span_of(row)));
	builder->block = outer;
}

static bool is_fixed(const struct row *row, const struct line *line)
{
	for (int d = 0; d < line->origin.field->rank; d++)
		if (poly_varies_at(line->origin.subscript[d], row->loop->depth))
			return false;
	return line->origin.stmt->parent == row->loop;
}

/* Left alone, GCC keeps a dozen inductions for the pieces of each line's address, and spills them.
   Far more lines than registers go to a table at once, as it is slow to find that they must.  */
static void pin_lines(struct row *row)
{
	struct builder *builder = row->builder;
	struct expr *table = row->lines.count > MANY_LINES
				     ? emit_array(builder, "lines", 8 * (int64_t)row->lines.count)
				     : NULL;

	each (item, row->lines) {
		struct line *line = *item;

		if (!is_fixed(row, line))
			continue;
		line->pointer = new_local(builder, pointer_type, line->origin.field->name);
		emit(builder, (struct code){ CODE_PIN, .local = line->pointer,
					     .value = address_of(builder, &line->origin) });
		if (table) {
			line->slot = offset_by(table, 8 * (item - row->lines.at));
			emit_store(builder, line->slot, line->pointer);
		}
	}
	row->line_table = table;
}

/* An accumulator's pack comes from its array of lanes. Any other scalar lives for one iteration. */
static void open_scalars(struct row *row)
{
	struct builder *builder = row->builder;

	row->carried = (struct table){ 0 };
	each (item, row->all_actions) {
		struct action *action = *item;
		const struct carried *carried = action->stmt->carried;

		if (action->kind == ACCESS_BUFFERED) {
			action->buffer =
				emit_array(builder, "terms",
					   (int64_t)(CHUNK_CELLS + MAX_LANES) * action->type.bytes);
			if (action->track)
				action->buffer =
					emit_let(builder, "terms",
						 choose(row->kernel->has_tape,
							tape_address(row->kernel, action->track),
							action->buffer));
		} else if (carried && !table_get(&row->carried, carried)) {
			struct expr *array = table_get(&row->kernel->lanes_of, carried);
			struct pack *pack = make(builder->arena, struct pack);

			*pack = new_pack(row, carried->type, carried->name);
			set_pack(row, *pack,
				 array ? load_pack(row, carried->type, array, (struct pack){ 0 })
				       : broadcast(row, zero(builder->pool, carried->type)));
			table_put(builder->arena, &row->carried, carried, pack);
		}
	}
}

static void close_scalars(struct row *row)
{
	each (carried, row->loop->carried) {
		struct expr *array = table_get(&row->kernel->lanes_of, *carried);
		const struct pack *pack = table_get(&row->carried, *carried);

		if (array && pack)
			store_pack(row, array, *pack, (struct pack){ 0 });
	}
}

void emit_vectors(struct row *row, struct range range)
{
	struct builder *builder = row->builder;
	struct expr *start = emit_let(builder, "start", range.first);

	row->first = range.first;
	pin_lines(row);
	open_scalars(row);
	open_exact_sums(row);
	emit_reciprocals(row);
	if (row->ends == ENDS_SCALAR) {
		emit_steady_vectors(row, start, range.end);
	} else if (row->size > SMALL_ROW || has_inner_loop(row->loop)) {
		emit_one_copy(row, start, range);
	} else {
		if (row->may_stream)
			row->streams = emit_let(builder, "streams", truth(builder->pool, false));
		if (row->ends == ENDS_PARTIAL && aligns(row))
			emit_set(builder, start,
				 choose(is_long(row, range),
					offset_by(next_aligned(row, range.first), -row->lanes),
					start));
		if (row->ends == ENDS_PARTIAL)
			open_windows(row, start, range);
		if (aligns(row))
			emit_head(row, start, range);
		emit_steady_vectors(row, start, range.end);
		emit_tail(row, start, range);
	}
	close_scalars(row);
	emit_ordered_work(row, range);
}
