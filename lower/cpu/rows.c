/* A kernel's loops: what is hoisted out of them, and the pieces that a row is cut into. A piece
   ends at a border of the interior, or where a test of the counter changes its answer. One that is
   long enough runs in vectors, and all others share one scalar copy of the body.

       for (j ...) if (j < width) A; else B;

   becomes two pieces, in each of which the test is a flag that all lanes share.  */
#include "vectors.h"

/* One loop, while it is emitted. */
struct cutter {
	struct kernel *kernel;
	struct builder *builder;
	struct loop *loop;
	struct range range;
	int64_t step;
	/* Either may be null. */
	struct interior *interior;
	struct row *row;
	/* In some kernel of this nest. */
	bool has_large_vectors;
};

static bool is_innermost(const struct cutter *cutter)
{
	return !has_inner_loop(cutter->loop);
}

static const struct access *access_in(const struct cutter *cutter, const struct stmt *stmt)
{
	return table_get(&cutter->builder->walk.skipped, stmt)
		       ? NULL
		       : table_get(&cutter->builder->sweep->access_of, stmt);
}

bool stands_still(const struct access *access, const struct loop *loop)
{
	for (int d = 0; d < access->field->rank; d++)
		if (poly_varies_at(access->subscript[d], loop->depth))
			return false;
	return true;
}

/* GCC moves other invariants itself, but not these from under a condition. */
static void hoist_divisions_and_calls(const struct cutter *cutter)
{
	struct builder *builder = cutter->builder;
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	each (stmt, cutter->loop->body) {
		const struct access *access = access_in(cutter, *stmt);

		collect((*stmt)->when, &seen, &nodes);
		if ((*stmt)->kind != STMT_ASSUME)
			collect((*stmt)->value, &seen, &nodes);
		for (int d = 0; access && d < access->field->rank; d++)
			collect(poly_expr(access->subscript[d]), &seen, &nodes);
	}
	builder->spelled = (struct table){ 0 };
	each (node, nodes)
		if (!varies_at(*node, cutter->loop->depth) && (*node)->arg[0] &&
		    (*node)->op != OP_CELL && ((*node)->op == OP_CALL || !has_vector_form(*node)))
			table_put(builder->arena, &builder->spelled, *node,
				  emit_let(builder, NULL, *node));
}

/* Whether STMT loads what does not change along the loop, such as a coefficient. */
static bool is_invariant(const struct cutter *cutter, const struct stmt *stmt)
{
	const struct access *access = table_get(&cutter->builder->sweep->access_of, stmt);

	return access && !access->field->written && stands_still(access, cutter->loop) &&
	       !varies_at(stmt->when, cutter->loop->depth);
}

static void skip_invariants(const struct cutter *cutter, bool skips)
{
	each (stmt, cutter->loop->body)
		if (is_invariant(cutter, *stmt))
			table_put(cutter->builder->arena, &cutter->builder->walk.skipped, *stmt,
				  skips ? *stmt : NULL);
}

static void hoist_invariants(const struct cutter *cutter)
{
	skip_invariants(cutter, false);
	each (stmt, cutter->loop->body) {
		const struct access *access = access_in(cutter, *stmt);

		if (access)
			hoist_rows(cutter->builder, access, cutter->loop->depth);
		if (is_invariant(cutter, *stmt))
			emit_stmt(cutter->builder, *stmt);
	}
	skip_invariants(cutter, true);
}

static void emit_plain(const struct cutter *cutter, struct range range, enum loop_tag tag)
{
	struct builder *builder = cutter->builder;
	bool was_cold = builder->walk.is_cold;
	block *outer = open_for(builder, counter_local(builder, cutter->loop), range.first,
				range.end, cutter->step, tag);

	builder->walk.is_cold |= cutter->has_large_vectors;
	emit_body(builder, cutter->loop);
	builder->walk.is_cold = was_cold;
	builder->block = outer;
}

static void emit_remainder(const struct cutter *cutter, struct range range)
{
	bool was_in_remainder = cutter->kernel->in_remainder;

	cutter->kernel->in_remainder = true;
	emit_plain(cutter, range, LOOP_SERIAL);
	cutter->kernel->in_remainder = was_in_remainder;
}

static void emit_fast(const struct cutter *cutter, struct range range)
{
	struct builder *builder = cutter->builder;
	bool is_independent = facts_of(builder->sweep, cutter->loop)->independent;

	builder->walk.rewrites = cutter->interior ? &cutter->interior->rewrites : NULL;
	if (cutter->row) {
		emit_vectors(cutter->row, range);
	} else {
		builder->routine->needs_vectoriser |= is_independent;
		emit_plain(cutter, range,
			   is_independent && !may_alias_within(builder->sweep, cutter->loop)
				   ? LOOP_VECTOR
				   : LOOP_SERIAL);
	}
	builder->walk.rewrites = NULL;
}

/* TO, or the counter EDGE if that lies between FROM and TO. */
static struct expr *cut_at(struct expr *from, struct expr *to, struct expr *edge)
{
	return choose(binary(OP_LESS, from, edge), binary(OP_MIN, to, edge), to);
}

/* Sets the flags for the piece that begins at FROM, and returns how far they hold. */
static struct expr *set_flags(const struct cutter *cutter, struct expr *from, struct expr *to)
{
	struct builder *builder = cutter->builder;

	emit_set(builder, counter_local(builder, cutter->loop), from);
	each (split, cutter->interior->splits) {
		struct expr *gap = emit_let(builder, "gap", poly_expr(split->gap));
		struct expr *root = split->slope > 0 ? minus(from, gap) : plus(from, gap);
		bool changes_at_root = (split->op == OP_LESS) == (split->slope > 0);

		emit_set(builder, split->flag, binary(split->op, gap, number(builder->pool, 0)));
		if (split->op == OP_EQUAL || changes_at_root)
			to = cut_at(from, to, root);
		if (split->op == OP_EQUAL || !changes_at_root)
			to = cut_at(from, to, offset_by(root, 1));
	}
	return to;
}

/* The part of the range that the fast code may have. */
static struct range fast_range(const struct cutter *cutter)
{
	struct range fast = cutter->range;
	const struct loop *loop = cutter->loop;

	if (cutter->interior) {
		fast.first = binary(OP_MAX, fast.first, cutter->interior->range.first);
		fast.end = binary(OP_MIN, fast.end, cutter->interior->range.end);
	}
	/* The last iteration leaves its values in the program's own scratch rows. */
	each (field, cutter->builder->sweep->fields)
		if ((*field)->outlives && loop->depth == 1)
			fast.end = binary(OP_MIN, fast.end, offset_by(loop->end, -1));
	return (struct range){ emit_let(cutter->builder, "fast_first", fast.first),
			       emit_let(cutter->builder, "fast_end", fast.end) };
}

/* Shortens the piece from FROM to TO to what the row's vectors take at once, if any fits. */
static struct expr *fit_piece(const struct row *row, struct expr *from, struct expr *to)
{
	struct expr *length = minus(to, from), *span = number(from->pool, row->lanes * row->step);

	if (has_ordered_work(row))
		length = choose(binary(OP_LESS, length, offset_by(span, CHUNK_CELLS)), length,
				number(from->pool, CHUNK_CELLS));
	if (row->ends == ENDS_SCALAR)
		length = choose(binary(OP_LESS, length, span), length,
				minus(length, binary(OP_MOD, length, span)));
	return plus(from, length);
}

/* Whether the fast code can run PIECE, which is not empty. */
static struct expr *is_long_enough(const struct cutter *cutter, struct range piece)
{
	const struct row *row = cutter->row;

	return row && row->ends != ENDS_PARTIAL
		       ? binary(OP_AT_MOST, offset_by(piece.first, row->lanes * row->step),
				piece.end)
		       : truth(cutter->builder->pool, true);
}

static void emit_piece(const struct cutter *cutter, struct range piece, struct expr *is_inside)
{
	struct builder *builder = cutter->builder;

	is_inside = both(is_inside, is_long_enough(cutter, piece));

	block *outer = open_if(builder, is_inside);

	emit_fast(cutter, piece);
	if (!is_constant(is_inside, 1)) {
		open_else(builder, outer);
		emit_remainder(cutter, piece);
	}
	builder->block = outer;
}

static void emit_pieces(const struct cutter *cutter)
{
	struct builder *builder = cutter->builder;
	struct range fast = fast_range(cutter);
	struct expr *from = new_local(builder, index_type, "from");
	block *outer =
		open_for(builder, from, cutter->range.first, cutter->range.end, 1, LOOP_SERIAL);
	struct expr *to = cut_at(from, cut_at(from, cutter->range.end, fast.first), fast.end);

	if (cutter->interior)
		to = set_flags(cutter, from, to);
	to = emit_let(builder, "to", to);
	if (cutter->row)
		emit_set(builder, to, fit_piece(cutter->row, from, to));
	emit_piece(cutter, (struct range){ from, to }, within(from, fast.first, fast.end));
	emit_set(builder, from, offset_by(to, -1));
	builder->block = outer;
}

/* The usual case, with no search for the next piece: a border, the interior, and a border. */
static void emit_three_pieces(const struct cutter *cutter)
{
	struct builder *builder = cutter->builder;
	struct range fast = fast_range(cutter);
	struct expr *end = cutter->range.end, *side = new_local(builder, index_type, "side");
	struct expr *has_middle =
		both(binary(OP_LESS, fast.first, fast.end), is_long_enough(cutter, fast));
	struct range border = { new_local(builder, index_type, "from"),
				new_local(builder, index_type, "to") };

	emit_set(builder, border.first, cutter->range.first);
	emit_set(builder, border.end, choose(has_middle, fast.first, end));

	block *outer = open_for(builder, side, number(builder->pool, 0), number(builder->pool, 2),
				1, LOOP_SERIAL);

	emit_remainder(cutter, border);
	emit_set(builder, border.first, end);
	open_if(builder, binary(OP_LESS, border.end, end));
	emit_fast(cutter, fast);
	emit_set(builder, border.first, fast.end);
	emit_set(builder, border.end, end);
	builder->block = outer;
}

/* Makes the range end one lane's step after its last counter. */
static void round_range(struct cutter *cutter)
{
	struct expr *first = cutter->range.first, *step = number(first->pool, cutter->step);
	struct expr *to_last = offset_by(minus(cutter->range.end, first), -1);

	cutter->range.end =
		emit_let(cutter->builder, "end",
			 offset_by(plus(first, multiply(binary(OP_DIV, to_last, step), step)),
				   cutter->row->step));
}

static bool may_reverse(const struct cutter *cutter)
{
	each (carried, cutter->loop->carried)
		if (!table_get(&cutter->kernel->lanes_of, *carried))
			return false;
	return facts_of(cutter->builder->sweep, cutter->loop)->independent;
}

static void give_lanes_private_arrays(const struct row *row)
{
	struct layout *layout = row->builder->layout;

	if (!layout->private_bytes) {
		layout->private_bytes =
			new_temp(row->builder->pool, index_type, "private_bytes", 0);
		table_put(row->builder->arena, &layout->bound, layout->private_bytes, layout);
	}
	if (row->lanes > layout->private_lanes)
		layout->private_lanes = row->lanes;
}

/* GCC's vectoriser can regroup those, whichever loop they belong to. */
static bool sums_integers(const struct cutter *cutter)
{
	each (carried, cutter->loop->carried)
		if ((*carried)->type.kind == KIND_REAL)
			return false;
	return cutter->loop->carried.count && is_innermost(cutter) &&
	       !cutter->builder->sweep->ordered &&
	       facts_of(cutter->builder->sweep, cutter->loop)->independent;
}

static void note_lines(struct sweep *sweep, const struct row *row)
{
	for (int d = 0; d < sweep->axis_count; d++)
		sweep->line_axes |= (int64_t)(sweep->axis[d].loop == row->loop) << d;
	if (row->lanes > sweep->line_lanes)
		sweep->line_lanes = row->lanes;
}

/* The portable kernel plans its rows too, to tell whether the others are worth building. */
static void plan_vectors(struct cutter *cutter)
{
	struct kernel *kernel = cutter->kernel;
	struct builder *builder = cutter->builder;
	const struct instruction_set *isa =
		kernel->isa->bytes ? kernel->isa : &instruction_sets[STENCIL_AVX2];

	skip_invariants(cutter, true);
	builder->walk.rewrites = cutter->interior ? &cutter->interior->rewrites : NULL;

	struct row *row = plan_row(kernel, isa, cutter->loop, cutter->step);

	builder->walk.rewrites = NULL;
	skip_invariants(cutter, false);
	if (!row) {
		builder->sweep->has_vector_core |= sums_integers(cutter);
		if (sums_integers(cutter) && !kernel->lane_bytes)
			kernel->lane_bytes = cutter->loop->carried.at[0]->type.bytes;
		return;
	}
	builder->sweep->has_vector_core |=
		cutter->loop->depth == builder->sweep->nest->depth || has_inner_loop(cutter->loop);
	if (row->lane_bytes > kernel->lane_bytes)
		kernel->lane_bytes = row->lane_bytes;
	if (row->size > builder->routine->longest_body)
		builder->routine->longest_body = row->size;
	cutter->has_large_vectors =
		row->size > LARGE_ROW && !builder->sweep->nest->keeps_exceptions;
	/* Lanes that the source does not compute might raise flags. */
	if (!kernel->isa->bytes || builder->sweep->nest->keeps_exceptions)
		return;
	cutter->row = row;
	builder->sweep->has_scattered_lanes |=
		stores_even_lanes(row) || (!is_all_contiguous(row) && !row->solves_lines);
	if (row->solves_lines)
		note_lines(builder->sweep, row);
	builder->sweep->has_reciprocals |= row->divisions.count > 0;
	builder->sweep->may_speculate |= row->speculates;
	if (builder->sweep == builder->layout->sweep)
		remark(builder->layout->plan->region->log, REMARK_DECISION,
		       cutter->loop->stmt->where, "%s%s", describe_row(row),
		       cutter->interior && cutter->interior->splits.count
			       ? "; in pieces between its tests"
			       : "");
	if (row->has_private_arrays)
		give_lanes_private_arrays(row);
}

static void emit_cut(struct cutter *cutter)
{
	const struct row *row = cutter->row;

	if (row && cutter->step > 1)
		round_range(cutter);
	if ((cutter->interior && cutter->interior->splits.count) ||
	    (row && (row->ends == ENDS_SCALAR || row->has_private_arrays || has_ordered_work(row))))
		emit_pieces(cutter);
	else if (cutter->interior)
		emit_three_pieces(cutter);
	else if (row)
		emit_piece(cutter, cutter->range, truth(cutter->builder->pool, true));
	else
		emit_fast(cutter, cutter->range);
}

void emit_range(struct kernel *kernel, struct loop *loop, struct range whole)
{
	struct builder *builder = kernel->builder;
	const struct cutter as_written = { kernel, builder, loop, whole, .step = loop->step };
	struct cutter cutter = as_written;
	struct table spelled = builder->spelled;

	if (kernel->in_remainder) {
		emit_plain(&as_written, as_written.range, LOOP_SERIAL);
		return;
	}
	if (cutter.step == -1 && may_reverse(&cutter)) {
		cutter.range = (struct range){ offset_by(as_written.range.end, 1),
					       offset_by(as_written.range.first, 1) };
		cutter.step = 1;
	}
	cutter.interior = cutter.step == 1 ? find_interior(builder->sweep, loop) : NULL;
	plan_vectors(&cutter);
	if (!cutter.row && !is_innermost(&cutter)) {
		bool had_odd_plane = kernel->has_odd_plane;

		if (!emit_wavefront(kernel, loop))
			emit_plain(&as_written,
				   emit_pairs_of_planes(kernel, loop, as_written.range),
				   LOOP_SERIAL);
		kernel->has_odd_plane = had_odd_plane;
		return;
	}

	struct range range = cutter.range;
	block *outer = open_if(builder, cutter.step > 0 ? binary(OP_LESS, range.first, range.end)
							: binary(OP_LESS, range.end, range.first));

	hoist_divisions_and_calls(&cutter);
	hoist_invariants(&cutter);
	emit_cut(&cutter);
	builder->walk.rows = (struct table){ 0 };
	builder->spelled = spelled;
	builder->block = outer;
}

void emit_loop(void *context, struct loop *loop)
{
	struct kernel *kernel = context;
	struct range range = range_in_box(kernel, loop);

	if (kernel->in_remainder || !emit_members(kernel, loop, range))
		emit_range(kernel, loop, range);
}
