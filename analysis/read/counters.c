/* Gives a loop a counter that is a coordinate of the grid, where the source's is an offset into it,
   runs through a window around the point, or only counts what is left. The points keep their order.

       for (j = n; j < n * m; j += n)                for (y = 0; y < m - 1; y++)
	   for (k = j + 1; k < j + n; k++)    ->         for (x = 1; x < n; x++)
	       f(u[k]);                                      f(u[(y + 1) * n + x]);  */
#include "reader.h"

#include <stdlib.h>

/* A larger start is no column. */
enum { NEAR_WALL = 16 };

/* The old counter is ORIGIN + SCALE * the new one, which runs from FIRST to before END by STEP. */
struct recount {
	const struct poly *origin, *first;
	struct expr *end;
	int64_t scale, step;
};

/* The new bounds are polynomials, which equal the old ones only if nothing wrapped in those. */
static void assume_exact_bounds(struct loop *loop)
{
	struct arena *arena = loop->counter->pool->arena;
	const struct poly *bounds = poly_add(poly_of(loop->first), poly_of(loop->end), 1);

	each (fit, bounds->fits) {
		struct stmt *stmt = make(arena, struct stmt);

		*stmt = (struct stmt){ STMT_ASSUME, loop->stmt->where, loop->stmt->parent,
				       loop->stmt->when, .value = fit_condition(*fit) };
		push(arena, stmt->parent->body, stmt);
	}
}

static void recount(struct loop *loop, struct recount to)
{
	struct expr *old = loop->counter;
	struct pool *pool = old->pool;
	struct expr *counter = leaf(pool, OP_COUNTER, index_type, loop->depth, old->name);
	struct expr *value = poly_expr(poly_add(to.origin, poly_of(counter), to.scale));
	struct table changes = { 0 };

	assume_exact_bounds(loop);
	table_put(pool->arena, &changes, old, convert(old->type, value));
	table_put(pool->arena, &changes, widen(old), value);
	substitute_in(loop, &changes);
	loop->counter = counter;
	loop->first = poly_expr(to.first);
	loop->end = to.end;
	loop->step = to.step;
}

/* Whether the loops move through no array by more than one stride, so that their counters must be
   offsets for there to be rows.  */
static bool counts_offsets(stmt_list statements)
{
	each (stmt, statements) {
		int64_t stride = 0;

		if (!(*stmt)->address)
			continue;
		each (term, poly_of((*stmt)->address)->terms) {
			if (!term->varying)
				continue;
			if (term->varying->op != OP_COUNTER || term->degree ||
			    (stride && stride != term->coefficient))
				return false;
			stride = term->coefficient;
		}
	}
	return true;
}

/* Whether TERM, in a bound of LOOP, is the start of a block that untile.c has had to keep. */
static bool starts_block(struct loop *loop, const struct term *term)
{
	return !term->degree && llabs(loop_at(loop, (int)term->varying->value)->step) > 2;
}

/* Counts from the low bound, if outer loops move both bounds alike. */
static void rebase(struct loop *loop)
{
	const struct poly *first = poly_of(loop->first), *end = poly_of(loop->end);
	const struct poly *low = loop->step > 0 ? first : end, *length = poly_add(end, first, -1);
	const struct poly *origin = coefficient_of(low, NULL);

	each (term, low->terms)
		if (term->varying && term->varying->op == OP_COUNTER &&
		    !coefficient_of(length, term->varying)->terms.count) {
			if (starts_block(loop, term))
				return;
			origin = poly_add(origin, poly_term(low->pool, *term), 1);
		}
	if (!poly_varies_at(origin, 0))
		return;
	if (llabs(constant_term(origin)) <= NEAR_WALL)
		origin = poly_offset(origin, -constant_term(origin));
	recount(loop, (struct recount){ origin, poly_add(first, origin, -1),
					poly_expr(poly_add(end, origin, -1)), 1, loop->step });
}

/* Numbers the steps, upwards or else down to zero. */
static void renumber(struct loop *loop, bool upwards)
{
	const struct poly *first = poly_of(loop->first);
	int64_t step = llabs(loop->step);
	const struct poly *length =
		poly_scale(poly_add(poly_of(loop->end), first, -1), loop->step / step);
	struct pool *pool = first->pool;

	const struct poly *rest, *whole = poly_divide(length, poly_constant(pool, step), &rest);
	const struct poly *trips =
		poly_add(whole,
			 poly_of(binary(OP_FLOOR_DIV, offset_by(poly_expr(rest), step - 1),
					number(pool, step))),
			 1);
	const struct poly *last = poly_offset(trips, -1);

	recount(loop, upwards ? (struct recount){ first, poly_constant(pool, 0), poly_expr(trips),
						  loop->step, 1 }
			      : (struct recount){ poly_add(first, last, loop->step), last,
						  number(pool, -1), -loop->step, -1 });
}

/* Whether every address that LOOP's counter moves falls as it rises. */
static bool counts_against_memory(struct arena *arena, const struct loop *loop)
{
	stmt_list statements = statements_in(arena, loop);
	bool falls = false;

	each (stmt, statements) {
		if (!(*stmt)->address)
			continue;

		const struct poly *address = poly_of((*stmt)->address);
		const struct poly *slope = coefficient_of(address, loop->counter);

		each (term, address->terms)
			if (term->varying && term->varying != loop->counter &&
			    contains(term->varying, loop->counter))
				return false;
		if (slope->terms.count && slope->terms.at->coefficient > 0)
			return false;
		falls |= slope->terms.count;
	}
	return falls;
}

/* Whether LOOP takes a variable number of rows at a time, and visits some between them. Those
   would seem to be far columns.  */
static bool steps_over_neighbours(struct arena *arena, const struct loop *loop)
{
	stmt_list statements = statements_in(arena, loop);
	struct table first_of = { 0 };

	each (item, statements) {
		const struct stmt *stmt = *item;
		const struct poly *address = stmt->address ? poly_of(stmt->address) : NULL, *rest;
		struct expr *root = address ? root_of(address) : NULL;

		if (!root)
			continue;
		if (!table_get(&first_of, root))
			table_put(arena, &first_of, root, (void *)address);

		const struct poly *slope = coefficient_of(address, loop->counter);
		const struct poly *row = poly_divide(slope, poly_of(loop->variable_step), &rest);

		if (poly_is_constant(row) &&
		    !(stmt->result && stmt->result->type.kind == KIND_POINTER))
			continue;
		poly_divide(poly_add(address, table_get(&first_of, root), -1), slope, &rest);
		if (poly_divide(rest, row, &rest)->terms.count)
			return true;
	}
	return false;
}

bool choose_counters(struct arena *arena, struct nest *nest, struct refusal *refusal)
{
	stmt_list statements = statements_in(arena, &nest->top);
	bool has_offsets = counts_offsets(statements);

	each (stmt, statements) {
		struct loop *loop = (*stmt)->loop;

		if (!loop)
			continue;
		if (has_offsets && llabs(loop->step) > (has_inner_loop(loop) ? 2 : LONGEST_RECORD))
			renumber(loop, loop->step > 0);
		else
			rebase(loop);
	}
	each (stmt, statements)
		if ((*stmt)->loop && counts_against_memory(arena, (*stmt)->loop))
			renumber((*stmt)->loop, (*stmt)->loop->step < 0);
	each (stmt, statements)
		if ((*stmt)->loop && (*stmt)->loop->variable_step &&
		    steps_over_neighbours(arena, (*stmt)->loop))
			return refuse(refusal, REFUSE_TRIP_COUNT, (*stmt)->where, NULL);
	return true;
}
