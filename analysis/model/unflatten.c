/* Turns one loop over all the cells of some grids, as memcpy is, into a loop for each axis, so that
   it can share tiles with the sweeps over those grids.

       for (c = 0; c < n * m; c++)     ->     for (i = 0; i < n; i++) for (j = 0; j < m; j++)
	   u[c] = v[c];                           u[i][j] = v[i][j];  */
#include "analysis/passes.h"

/* Whether ACCESS runs through its field from the start, an element an iteration. */
static bool is_flat(const struct access *access, const struct loop *loop, int rank)
{
	const struct field *field = access->field;

	if (field->rank != rank || field->tables || field->private_array ||
	    access->fits->fits.count)
		return false;
	for (int d = 0; d + 1 < rank; d++)
		if (access->subscript[d]->terms.count || is_constant(field->stride[d], 0))
			return false;
	return poly_expr(access->subscript[rank - 1]) == widen(loop->counter);
}

static bool can_unflatten(const struct sweep *sweep)
{
	const struct loop *loop = sweep->nest->outermost;
	int rank = sweep->fields.count ? sweep->fields.at[0]->rank : 0;
	struct table seen = { 0 };

	if (sweep->nest->depth != 1 || rank < 2 || loop->step != 1 || !is_constant(loop->first, 0))
		return false;
	each (access, sweep->accesses)
		if (!is_flat(*access, loop, rank))
			return false;
	each (stmt, loop->body) {
		collect((*stmt)->when, &seen, NULL);
		collect((*stmt)->value, &seen, NULL);
	}
	return !table_get(&seen, loop->counter);
}

static bool has_flat_field(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->rank == 1)
			return true;
	return false;
}

/* Whether the nest's one loop is plainly longer than a row that it moves along. */
static bool crosses_rows(const struct plan *plan, const struct sweep *sweep)
{
	const struct loop *loop = sweep->nest->outermost;

	if (sweep->nest->depth != 1 || loop->step != 1 || !may_have_seams(plan->region))
		return false;

	const struct poly *trips = poly_add(poly_of(loop->end), poly_of(loop->first), -1);

	each (access, sweep->accesses) {
		const struct field *field = (*access)->field;
		int last = field->rank - 1;

		if (!last || field->tables || !trips->terms.count ||
		    is_constant(field->stride[last - 1], 0) ||
		    !poly_varies_at((*access)->subscript[last], 0))
			continue;

		/* A copy of so many bytes, to or from an array that shows no rows. */
		if (loop->end->op == OP_FLOOR_DIV && is_flat(*access, loop, field->rank) &&
		    has_flat_field(sweep))
			return true;

		const struct term *row = poly_of(field->stride[last - 1])->terms.at,
				  *span = trips->terms.at;

		if (row->degree ? span->degree > row->degree
				: !span->degree && span->coefficient * field->stride[last]->value >
							   2 * row->coefficient)
			return true;
	}
	return false;
}

static void assume_equal(struct plan *plan, struct nest *nest, struct expr *when, struct expr *a,
			 struct expr *b)
{
	struct stmt *stmt = make(plan->arena, struct stmt);

	*stmt = (struct stmt){ STMT_ASSUME, nest->where, &nest->top, when,
			       .value = binary(OP_EQUAL, a, b) };
	push(plan->arena, nest->top.body, stmt);
}

/* Sets the extents, innermost first. A loop that ends within its first row or plane has one. */
static void find_extents(struct plan *plan, struct sweep *sweep, int rank, struct expr **extent)
{
	const struct loop *loop = sweep->nest->outermost;
	struct expr *cells = loop->end, *one = number(plan->pool, 1);

	for (int d = rank - 1; d > 0; d--) {
		const struct field *first = sweep->fields.at[0];
		struct expr *length = binary(OP_DIV, first->stride[d - 1], first->stride[d]);

		extent[d] = binary(OP_MAX, binary(OP_MIN, length, cells), one);

		struct expr *spills = both(loop->stmt->when, binary(OP_LESS, extent[d], cells));

		assume_equal(plan, sweep->nest, spills, binary(OP_MOD, cells, extent[d]),
			     number(plan->pool, 0));
		each (field, sweep->fields)
			assume_equal(plan, sweep->nest, spills, (*field)->stride[d - 1],
				     multiply(extent[d], (*field)->stride[d]));
		cells = binary(OP_DIV, cells, extent[d]);
	}
	extent[0] = cells;
}

bool unflatten_loop(struct plan *plan, struct sweep *sweep)
{
	if (!can_unflatten(sweep)) {
		/* The runtime then folds it. */
		sweep->is_stale = !sweep->nest->crosses_rows && crosses_rows(plan, sweep);
		sweep->nest->crosses_rows |= sweep->is_stale;
		return true;
	}

	int rank = sweep->fields.at[0]->rank;
	struct loop *loop = sweep->nest->outermost;
	stmt_list body = loop->body;
	struct expr *extent[MAX_RANK], *counter[MAX_RANK];
	struct table temps = { 0 };
	const char *name = loop->counter->name;

	find_extents(plan, sweep, rank, extent);
	for (int d = 0; d < rank; d++) {
		loop->is_implied = d + 1 < rank;
		loop->counter = counter[d] =
			leaf(plan->pool, OP_COUNTER, index_type, d + 1,
			     loop->is_implied ? arena_printf(plan->arena, "axis%d", d) : name);
		loop->end = extent[d];
		if (d + 1 == rank)
			break;

		struct loop *inner = make(plan->arena, struct loop);

		*inner = *loop;
		inner->depth++;
		inner->stmt = make(plan->arena, struct stmt);
		*inner->stmt = (struct stmt){ STMT_LOOP, loop->stmt->where, loop,
					      truth(plan->pool, true), .loop = inner };
		loop->body = (stmt_list){ 0 };
		push(plan->arena, loop->body, inner->stmt);
		loop = inner;
	}
	each (item, body) {
		struct stmt *stmt = *item;
		const struct access *access = table_get(&sweep->access_of, stmt);

		stmt->parent = loop;
		if (stmt->result) {
			table_put(plan->arena, &temps, stmt->result,
				  new_temp(plan->pool, stmt->result->type, NULL, 1U << rank));
			stmt->result = table_get(&temps, stmt->result);
		}
		if (access)
			stmt->address = offset_by(access->field->base, access->member.offset);
		for (int d = 0; access && d < rank; d++)
			stmt->address =
				plus(stmt->address, multiply(counter[d], access->field->stride[d]));
	}
	substitute_in(loop, &temps);
	sweep->nest->depth = rank;
	sweep->is_stale = true;
	return true;
}
