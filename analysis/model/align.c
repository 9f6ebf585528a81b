/* Loop alignment with replication (Allen and Kennedy, "Optimizing Compilers for Modern
   Architectures"). A nest that adds to its neighbours, as fluxes do, becomes one in which each
   point gathers all that its own cell gets, in the source's order.

       for (j = 0; j < n; j++) {              for (j = 0; j < n + 1; j++) {
	   f = flux(j);                ->         if (j >= 1) w[j] -= flux(j - 1);
	   w[j] += f;                             if (j < n)  w[j] += flux(j);
	   w[j + 1] -= f;                     }
       }

   Each flux is then computed twice, but the loops carry no dependence.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>
#include <string.h>

/* The corners of a square; how far a neighbour lies; and the statements that may be copied. */
enum { MOST_SHIFTS = 4, FARTHEST = 8, MOST_STATEMENTS = 400 };

/* By loop: from an iteration of the source to the point that takes over some of its work. */
struct shift {
	int64_t along[MAX_LOOP_DEPTH];
};

struct aligner {
	struct plan *plan;
	struct sweep *sweep;
	/* Those of the earliest iterations first. */
	struct shift shifts[MOST_SHIFTS];
	int count;
	/* By statement that has an effect, or sees one: its shift. */
	struct table shift_of;
};

/* Whether ACCESS follows every loop, cell for cell, at constant OFFSETS from FIRST. */
static bool find_offsets(const struct sweep *sweep, const struct access *access,
			 const struct access *first, struct shift *offsets)
{
	unsigned followed = 0;

	for (int d = 0; d < access->field->rank; d++) {
		const struct poly *subscript = access->subscript[d],
				  *gap = poly_add(subscript, first->subscript[d], -1);
		const struct loop *loop = loop_along(sweep, subscript);

		if (!poly_varies_at(subscript, 0) && !poly_varies_at(gap, 0))
			continue;
		if (!loop || followed >> loop->depth & 1 || !poly_is_constant(gap) ||
		    llabs(constant_term(gap)) > FARTHEST ||
		    poly_varies_at(poly_add(subscript, poly_of(loop->counter), -1), 0))
			return false;
		followed |= 1U << loop->depth;
		offsets->along[loop->depth - 1] = constant_term(gap);
	}
	return __builtin_popcount(followed) == sweep->band_depth;
}

/* Positive if the iterations that A shifts to a point come before those of B. */
static int64_t compare(const struct shift *a, const struct shift *b)
{
	for (int d = 0; d < MAX_LOOP_DEPTH; d++)
		if (a->along[d] != b->along[d])
			return a->along[d] - b->along[d];
	return 0;
}

static bool add_shift(struct aligner *aligner, const struct shift *shift)
{
	struct shift *at = aligner->shifts, *end = at + aligner->count;

	while (at < end && compare(at, shift) > 0)
		at++;
	if (at < end && !compare(at, shift))
		return true;
	if (aligner->count++ == MOST_SHIFTS)
		return false;
	memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
	*at = *shift;
	return true;
}

/* All accesses to one element of FIELD go to one point. */
static bool shift_field(struct aligner *aligner, const struct field *field)
{
	const struct sweep *sweep = aligner->sweep;
	const struct access *first = NULL;
	struct shift least = { 0 };
	LIST(struct shift *) shifts = { 0 };

	each (access, sweep->accesses) {
		if ((*access)->field != field)
			continue;

		struct shift *shift = make(aligner->plan->arena, struct shift);

		first = first ? first : *access;
		if (!find_offsets(sweep, *access, first, shift))
			return false;
		for (int d = 0; d < sweep->band_depth; d++)
			if (shift->along[d] < least.along[d])
				least.along[d] = shift->along[d];
		table_put(aligner->plan->arena, &aligner->shift_of, (*access)->stmt, shift);
		push(aligner->plan->arena, shifts, shift);
	}
	each (shift, shifts) {
		for (int d = 0; d < sweep->band_depth; d++)
			(*shift)->along[d] -= least.along[d];
		if (!add_shift(aligner, *shift))
			return false;
	}
	return true;
}

/* What STATEMENTS do under SHIFT, last first; or nothing if that needs what another shift does. */
static stmt_list slice(const struct aligner *aligner, stmt_list statements,
		       const struct shift *shift)
{
	struct table needed = { 0 };
	stmt_list slice = { 0 };

	for (int i = statements.count; i--;) {
		struct stmt *stmt = statements.at[i];
		const struct shift *own = table_get(&aligner->shift_of, stmt);
		bool is_own = own && !compare(own, shift);

		if (stmt->result ? !table_get(&needed, stmt->result) : !is_own)
			continue;
		if (own && !is_own)
			return (stmt_list){ 0 };
		collect_stmt(stmt, &needed, NULL);
		push(aligner->plan->arena, slice, stmt);
	}
	return slice;
}

/* A second call of libm would cost more than the vectors gain. */
static bool is_cheap(const struct region *region, stmt_list statements)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	each (stmt, statements) {
		if ((*stmt)->is_check)
			return false;
		collect_stmt(*stmt, &seen, &nodes);
	}
	each (node, nodes)
		if ((*node)->op == OP_CALL && (*node)->varies &&
		    strncmp((*node)->name, "sqrt", strlen("sqrt")) != 0)
			return false;
	return statements.count <= MOST_STATEMENTS && !region->clauses.halos.count;
}

static bool can_align(struct aligner *aligner)
{
	const struct sweep *sweep = aligner->sweep;
	const struct nest *nest = sweep->nest;
	bool is_carried = false;

	for (int d = 0; d < sweep->band_depth; d++) {
		if (sweep->band[d]->step != 1)
			return false;
		is_carried |= carried_by(sweep, sweep->band[d]) != NULL;
	}
	if (!is_carried || !is_rectangular(sweep) || nest->keeps_exceptions ||
	    nest->idle_clamps.count)
		return false;
	each (field, sweep->fields)
		if ((*field)->written && !shift_field(aligner, *field))
			return false;

	stmt_list statements = statements_in(aligner->plan->arena, nest->outermost);

	if (aligner->count < 2 || !is_cheap(aligner->plan->region, statements))
		return false;
	/* Each shift has every iteration once, and in order. */
	each (stmt, statements)
		if ((*stmt)->carried || (*stmt)->kind == STMT_ASSUME)
			table_put(aligner->plan->arena, &aligner->shift_of, *stmt,
				  &aligner->shifts[aligner->count - 1]);
	for (int i = 0; i < aligner->count; i++)
		if (!slice(aligner, statements, &aligner->shifts[i]).count)
			return false;
	return true;
}

/* Appends SHIFT's part of OLD to the innermost loop. The loops are still the source's. */
static void copy_slice(const struct aligner *aligner, stmt_list old, const struct shift *shift,
		       const struct shift *widest, struct expr *const *points)
{
	struct pool *pool = aligner->plan->pool;
	const struct sweep *sweep = aligner->sweep;
	struct loop *innermost = sweep->band[sweep->band_depth - 1];
	struct expr *inside = truth(pool, true);
	stmt_list statements = slice(aligner, old, shift);
	struct table changes = { 0 };

	for (int d = 0; d < sweep->band_depth; d++) {
		const struct loop *loop = sweep->band[d];
		struct expr *counter = offset_by(points[d], -shift->along[d]);

		if (shift->along[d])
			inside = both(inside, binary(OP_AT_MOST, loop->first, counter));
		if (shift->along[d] < widest->along[d])
			inside = both(inside, binary(OP_LESS, counter, loop->end));
		table_put(pool->arena, &changes, loop->counter,
			  convert(loop->counter->type, counter));
	}
	for (int i = statements.count; i--;) {
		struct stmt *copy = make(pool->arena, struct stmt);

		*copy = *statements.at[i];
		copy->when = both(inside, substitute(copy->when, &changes));
		copy->address = substitute(copy->address, &changes);
		copy->value = substitute(copy->value, &changes);
		if (copy->result) {
			copy->result = new_temp(pool, copy->result->type, copy->result->name,
						1U << innermost->depth);
			table_put(pool->arena, &changes, statements.at[i]->result, copy->result);
		}
		push(pool->arena, innermost->body, copy);
	}
}

bool align_stores(struct plan *plan, struct sweep *sweep)
{
	struct aligner aligner = { plan, sweep, .count = 0 };
	struct expr *points[MAX_LOOP_DEPTH] = { 0 };
	struct shift widest = { 0 };
	struct table changes = { 0 };

	if (!can_align(&aligner))
		return true;
	sink_loads(plan, sweep, &changes);
	substitute_in(&sweep->nest->top, &changes);

	struct loop *innermost = sweep->band[sweep->band_depth - 1];
	stmt_list old = innermost->body;

	for (int d = 0; d < sweep->band_depth; d++) {
		points[d] = leaf(plan->pool, OP_COUNTER, index_type, d + 1,
				 sweep->band[d]->counter->name);
		for (int i = 0; i < aligner.count; i++)
			if (aligner.shifts[i].along[d] > widest.along[d])
				widest.along[d] = aligner.shifts[i].along[d];
	}
	innermost->body = (stmt_list){ 0 };
	for (int i = 0; i < aligner.count; i++)
		copy_slice(&aligner, old, &aligner.shifts[i], &widest, points);
	for (int d = 0; d < sweep->band_depth; d++) {
		sweep->band[d]->counter = points[d];
		sweep->band[d]->end = offset_by(sweep->band[d]->end, widest.along[d]);
	}
	sweep->nest->is_aligned = sweep->is_stale = true;
	return true;
}
