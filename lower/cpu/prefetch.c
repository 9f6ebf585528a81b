/* What the processor's own prefetchers cannot foresee. They start afresh at every page, and so at
   every row of a modest grid; and they do not know that a time tile creeps back along its rows.  */
#include "vectors.h"

#include <stdlib.h>

/* How far along a row to look where the next row's address is not at hand; and how far back. */
enum { AHEAD_BYTES = 2048, BEHIND_BYTES = 96, MAX_STREAMS = 12 };
enum { ROWS_AHEAD = 12, MAX_FIELD_STREAMS = 3, FAR_BYTES = 128 << 10 };

/* The bytes from ACCESS's element to the one that the next iteration of OUTER touches. */
static struct expr *distance_ahead(const struct row *row, const struct access *access)
{
	struct builder *builder = row->builder;
	const struct loop *outer = row->loop->stmt->parent;
	struct expr *bytes = number(builder->pool, AHEAD_BYTES);

	for (int d = 0; outer->depth && !access->field->tables && d + 1 < access->field->rank;
	     d++) {
		int64_t rows = constant_term(coefficient_of(subscripts_of(builder, access)[d],
							    outer->counter)) *
			       outer->step;

		if (rows)
			bytes = multiply(
				access->field->stride[d],
				multiply(row->kernel->rows_ahead, number(builder->pool, rows)));
	}
	return bytes;
}

/* Whether A meets new memory before B does. */
static bool leads(const struct action *a, const struct action *b, const struct loop *outer)
{
	for (int d = 0; d + 1 < a->access->field->rank; d++) {
		int64_t gap = constant_term(a->access->subscript[d]) -
			      constant_term(b->access->subscript[d]);

		if (gap)
			return (gap > 0) != (outer->step < 0);
	}
	return a->offset > b->offset + AHEAD_BYTES / 2;
}

/* Whether what one of them loads is soon the other's. A clamped or periodic row is taken to be
   unlike the others, and so is what lies a plane away in one long loop.  */
static bool share_stream(const struct action *a, const struct action *b)
{
	for (int d = 0; d + 1 < a->access->field->rank; d++) {
		const struct poly *gap =
			poly_add(a->access->subscript[d], b->access->subscript[d], -1);

		each (term, gap->terms)
			if (term->varying && term->varying->op != OP_COUNTER)
				return false;
	}
	return llabs(a->offset - b->offset) < FAR_BYTES;
}

/* Processors prefetch poorly for masked accesses, so those count too. */
static bool is_steady(struct row *row, const struct action *action)
{
	guard conjuncts = conjuncts_of(row->builder->arena, action->when);

	each (condition, conjuncts)
		if (!differs_by_lane(row, *condition) || action->access->field->tables)
			return false;
	return true;
}

/* For each stream of FIELD, the access that meets new memory first. */
static action_list leaders_of(struct row *row, const struct field *field)
{
	action_list leaders = { 0 };

	each (item, row->actions) {
		struct action *action = *item, **leader = leaders.at;

		if (!action->line || action->access->field != field || !is_steady(row, action))
			continue;
		while (leader < leaders.at + leaders.count && !share_stream(action, *leader))
			leader++;
		if (leader == leaders.at + leaders.count && leaders.count < MAX_FIELD_STREAMS)
			push(row->builder->arena, leaders, action);
		else if (leader < leaders.at + leaders.count &&
			 leads(action, *leader, row->loop->stmt->parent))
			*leader = action;
	}
	return leaders;
}

static void prefetch(struct builder *builder, struct expr *address)
{
	emit(builder, (struct code){ CODE_PREFETCH, .address = address });
}

static void prefetch_stream(struct row *row, const struct action *leader, bool ahead)
{
	struct builder *builder = row->builder;
	const struct field *field = leader->access->field;
	struct expr *distance =
		ahead ? distance_ahead(row, leader->access) : number(builder->pool, -BEHIND_BYTES);
	struct expr *address = plus(first_address(row, leader), distance);
	block *always = builder->block;

	if (row->streams && leader == row->anchor)
		open_if(builder, negation(row->streams));
	for (int at = 0; at < row->lanes * leader->pitch * leader->type.bytes; at += LINE_BYTES) {
		prefetch(builder, offset_by(address, at));
		if (row->kernel->has_two_planes && field->rank >= 3 && !field->tables)
			prefetch(builder, plus(offset_by(address, at),
					       unary(OP_NEGATE, field->stride[field->rank - 3])));
	}
	builder->block = always;
}

action_list leaders_of_streams(struct row *row)
{
	action_list all = { 0 };

	each (field, row->builder->sweep->fields) {
		action_list leaders = leaders_of(row, *field);

		each (leader, leaders)
			if (!(*field)->private_array && all.count < MAX_STREAMS)
				push(row->builder->arena, all, *leader);
	}
	return all;
}

static void prefetch_fields(struct row *row, bool ahead)
{
	action_list leaders = leaders_of_streams(row);

	each (leader, leaders)
		prefetch_stream(row, *leader, ahead);
}

void prefetch_next_row(struct row *row)
{
	block *always = open_if(row->builder, row->kernel->cold);

	prefetch_fields(row, true);
	row->builder->block = always;
}

void prefetch_next_ends(struct row *row, struct range range)
{
	struct builder *builder = row->builder;
	const struct phase *phase = builder->sweep->phase;

	/* A plane's time tile is cold for one step in many, and the others would pay for the test.
	 */
	if (phase->repeats && phase->rank < 3)
		return;

	block *always = open_if(builder, row->kernel->cold);

	emit_set(builder, row->counter, offset_by(range.end, -1));
	prefetch_fields(row, true);
	emit_set(builder, row->counter, range.first);
	prefetch_fields(row, true);
	builder->block = always;
}

/* Stores complete in order, so each that misses the first-level cache holds up the rest. */
void prefetch_scattered(struct row *row, const struct group *group, struct expr *address)
{
	const struct action *leader = group->leader;
	int64_t cell = (int64_t)leader->pitch * leader->type.bytes;

	each (member, group->members) {
		struct action **near = group->members.at;

		while (llabs((*near)->offset - (*member)->offset) > row->lanes * cell)
			near++;
		for (int64_t at = 0; near == member && at < cell; at += LINE_BYTES)
			emit(row->builder,
			     (struct code){ CODE_PREFETCH, .amount = 1,
					    .address = offset_by(
						    address, (*member)->offset - leader->offset +
								     row->lanes * cell + at) });
	}
}

/* Whether LOOP takes ACTION from row to row, by its counter alone. */
static bool is_down_column(const struct action *action, const struct loop *loop)
{
	const struct access *access = action->access;
	bool moves = false;

	for (int d = 0; d < access->field->rank; d++)
		each (term, access->subscript[d]->terms) {
			if (term->varying && term->varying->op != OP_COUNTER)
				return false;
			moves |= term->varying == loop->counter && d + 1 < access->field->rank;
		}
	return moves;
}

void prefetch_down_columns(struct row *row, const struct action *loop)
{
	struct builder *builder = row->builder;
	struct expr *counter = counter_local(builder, loop->stmt->loop);
	struct table seen = { 0 };

	emit_set(builder, counter, offset_by(counter, ROWS_AHEAD * loop->stmt->loop->step));
	each (item, loop->body) {
		const struct action *action = *item;

		if (action->kind != ACCESS_CONTIGUOUS || !action->line ||
		    action->access->field->tables || table_get(&seen, action->access->field) ||
		    !is_down_column(action, loop->stmt->loop))
			continue;
		table_put(builder->arena, &seen, action->access->field, row);
		for (int at = 0; at <= row->lanes * action->type.bytes; at += LINE_BYTES)
			prefetch(builder, offset_by(first_address(row, action), at));
	}
	emit_set(builder, counter, offset_by(counter, -ROWS_AHEAD * loop->stmt->loop->step));
}

/* Whether time tiles lean along the rows, so that each step meets a new edge. */
static bool is_skewed_along_rows(const struct phase *phase)
{
	each (sweep, phase->sweeps)
		each (field, (*sweep)->fields) {
			struct stencil_offsets reads = (*field)->footprint.reads[phase->rank - 1];

			if ((*field)->is_updated && (reads.low || reads.high))
				return phase->free_axes >> (phase->rank - 1) & 1;
		}
	return false;
}

void prefetch_before_row(struct row *row)
{
	const struct phase *phase = row->builder->sweep->phase;

	/* Only a plane's rows are cut. */
	if (phase->repeats && phase->rank == 2 && is_skewed_along_rows(phase))
		prefetch_fields(row, false);
}
