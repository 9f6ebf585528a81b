/* In space, each step of a time tile moves down by a plane and a row. What it finds there has left
   the nearer caches, in pieces too short for the processor's prefetchers.

       planes   . R x x x x      x  where the last step has left it
		. R x x x x      P  each row here prefetches the next
		. P P P P P      R  these prefetch the rows beside them, for the next step
		  rows  */
#include "vectors.h"

/* The vectors of a larger row are not worth two more copies, and hide the wait better. */
enum { LOW_ROWS = 2, LARGEST_ROW = 128 };

static const struct loop *rows_of(const struct row *row)
{
	return row->loop->stmt->parent;
}

static const struct loop *planes_of(const struct row *row)
{
	return rows_of(row)->stmt->parent;
}

/* Whether LOOP takes ACCESS upwards, cell by cell, along the subscript so many BEFORE its last. */
static bool climbs(const struct access *access, const struct loop *loop, int before)
{
	return loop->step == 1 &&
	       constant_term(coefficient_of(access->subscript[access->field->rank - 1 - before],
					    loop->counter)) == 1;
}

static action_list leaders_in_space(struct row *row)
{
	action_list leaders = leaders_of_streams(row), found = { 0 };

	each (leader, leaders) {
		const struct access *access = (*leader)->access;

		if (access->field->rank >= 3 && !access->field->tables &&
		    climbs(access, rows_of(row), 1) && climbs(access, planes_of(row), 2))
			push(row->builder->arena, found, *leader);
	}
	return found;
}

static bool may_creep(struct row *row)
{
	const struct kernel *kernel = row->kernel;

	return rows_of(row)->depth > 1 && row->size <= LARGEST_ROW && !kernel->has_odd_plane &&
	       row->builder->sweep->phase->repeats && table_get(&kernel->edges_of, rows_of(row)) &&
	       table_get(&kernel->edges_of, planes_of(row)) && leaders_in_space(row).count;
}

static struct expr *is_among_first(const struct row *row, const struct loop *loop, int64_t count)
{
	const struct axis *edges = table_get(&row->kernel->edges_of, loop);

	return both(row->kernel->creeps, binary(OP_LESS, counter_local(row->builder, loop),
						offset_by(edges->low, count)));
}

struct expr *is_in_low_rows(struct row *row)
{
	return may_creep(row) ? is_among_first(row, rows_of(row), LOW_ROWS)
			      : truth(row->builder->pool, false);
}

struct expr *is_in_low_plane(struct row *row)
{
	return may_creep(row) ? is_among_first(row, planes_of(row), 1)
			      : truth(row->builder->pool, false);
}

static int64_t gap_between(const struct action *from, const struct action *to, int before)
{
	int d = from->access->field->rank - 1 - before;

	return constant_term(to->access->subscript[d]) - constant_term(from->access->subscript[d]);
}

/* From LEADER to its field's accesses, along the subscript so many BEFORE the last. Only those
   count that lie at most so many PLANES above it.  */
static struct stencil_offsets reach_of(const struct row *row, const struct action *leader,
				       int before, int64_t planes)
{
	struct stencil_offsets reach = { INT64_MAX, INT64_MIN };

	each (action, row->actions) {
		if (!(*action)->line || (*action)->access->field != leader->access->field ||
		    gap_between(leader, *action, 2) > planes)
			continue;

		int64_t gap = gap_between(leader, *action, before);

		reach.low = gap < reach.low ? gap : reach.low;
		reach.high = gap > reach.high ? gap : reach.high;
	}
	return reach;
}

static void prefetch_beside(struct row *row, const struct action *leader, int64_t planes,
			    int64_t rows)
{
	const struct field *field = leader->access->field;
	struct pool *pool = row->builder->pool;
	struct expr *address =
		plus(first_address(row, leader),
		     plus(multiply(field->stride[field->rank - 3], number(pool, planes)),
			  multiply(field->stride[field->rank - 2], number(pool, rows))));

	for (int at = 0; at < row->lanes * leader->pitch * leader->type.bytes; at += LINE_BYTES)
		emit(row->builder, (struct code){ CODE_PREFETCH, .amount = 1,
						  .address = offset_by(address, at) });
}

void prefetch_below_rows(struct row *row)
{
	action_list leaders = leaders_in_space(row);

	each (leader, leaders) {
		int64_t middle = reach_of(row, *leader, 2, 0).low / 2;

		for (int back = 1; back <= 1 + row->kernel->has_two_planes; back++)
			prefetch_beside(row, *leader, middle - back,
					reach_of(row, *leader, 1, 0).low - LOW_ROWS);
	}
}

/* Arrays that swap places were last read two steps ago, so two of their planes are new. */
void prefetch_in_low_plane(struct row *row)
{
	action_list leaders = leaders_in_space(row);

	each (leader, leaders) {
		const struct field *field = (*leader)->access->field;
		int64_t lowest = reach_of(row, *leader, 2, 0).low;

		for (int64_t plane = lowest; field->read && plane <= lowest + field->rotates;
		     plane++)
			prefetch_beside(row, *leader, plane,
					reach_of(row, *leader, 1, plane).high + 1);
	}
}
