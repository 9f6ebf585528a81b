/* What the processor's own prefetchers cannot foresee. They start afresh at every page, and so at
   every row of a modest grid; and they do not know that a time tile creeps back along its rows.  */
#include "cpu.h"

/* How far along a row to look where the next row's address is not at hand; and how far back. */
enum { AHEAD_BYTES = 2048, BEHIND_BYTES = 96, MAX_STREAMS = 12 };

/* The bytes from ACCESS's element to the one that the next iteration of OUTER touches. */
static struct expr *distance_ahead(struct builder *builder, const struct access *access,
				   const struct loop *outer)
{
	struct expr *bytes = number(builder->pool, AHEAD_BYTES);

	for (int d = 0; outer->depth && !access->field->tables && d + 1 < access->field->rank;
	     d++) {
		int64_t rows = constant_term(coefficient_of(subscripts_of(builder, access)[d],
							    outer->counter)) *
			       outer->step;

		if (rows)
			bytes = multiply(access->field->stride[d], number(builder->pool, rows));
	}
	return bytes;
}

/* Whether A meets new memory before B does. */
static bool leads(const struct access *a, const struct access *b, const struct loop *outer)
{
	for (int d = 0; d + 1 < a->field->rank; d++) {
		int64_t gap = constant_term(a->subscript[d]) - constant_term(b->subscript[d]);

		if (gap)
			return (gap > 0) != (outer->step < 0);
	}
	return false;
}

static void prefetch_fields(const struct row *row, bool ahead)
{
	struct builder *builder = row->builder;
	const struct loop *loop = row->loop;
	const struct sweep *sweep = builder->sweep;
	const struct loop *outer = loop->stmt->parent;
	int streams = 0;

	each (field, sweep->fields) {
		const struct access *leader = NULL;

		each (item, sweep->accesses) {
			const struct access *access = *item;

			if (access->field == *field && access->stmt->parent == loop &&
			    is_constant(access->stmt->when, 1) &&
			    !table_get(&builder->skipped, access->stmt) &&
			    (!leader || leads(access, leader, outer)))
				leader = access;
		}
		if (!leader || (*field)->private_array || ++streams > MAX_STREAMS)
			continue;

		struct expr *distance = ahead ? distance_ahead(builder, leader, outer)
					      : number(builder->pool, -BEHIND_BYTES);
		block *always = builder->block;

		if (row->streams && leader == row->anchor)
			open_if(builder, negation(row->streams));
		emit(builder,
		     (struct code){ CODE_PREFETCH,
				    .address = plus(address_of(builder, leader), distance) });
		builder->block = always;
	}
}

void prefetch_next_row(const struct row *row)
{
	block *always = open_if(row->builder, row->builder->cold);

	prefetch_fields(row, true);
	row->builder->block = always;
}

void prefetch_next_ends(const struct row *row, struct expr *first, struct expr *end)
{
	struct builder *builder = row->builder;
	const struct phase *phase = builder->sweep->phase;

	/* A plane's time tile is cold for one step in many, and the others would pay for the test.
	 */
	if (phase->repeats && phase->rank < 3)
		return;

	block *always = open_if(builder, builder->cold);

	emit_set(builder, row->counter, offset_by(end, -1));
	prefetch_fields(row, true);
	emit_set(builder, row->counter, first);
	prefetch_fields(row, true);
	builder->block = always;
}

void prefetch_before_row(const struct row *row)
{
	const struct phase *phase = row->builder->sweep->phase;

	/* Only a plane's rows are cut. */
	if (phase->repeats && phase->rank == 2 && phase->per_step.lag[1])
		prefetch_fields(row, false);
}
