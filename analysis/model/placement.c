/* Lays a nest on a grid, whose axes are the dimensions of the array that it writes.

       for (j = 1; j < m; j++) {        axis 0: no loop. Two parts, at 0 and at n - 1
	   u[0][j + 1] = ...;           axis 1: the loop over j, at j + 1
	   u[n - 1][j + 1] = ...;
       }

   Nests on one grid can share tiles, whatever their loops are. Each *part* runs in the tile that
   holds its coordinates.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

static int weight_of(const struct access *access)
{
	int weight = access->field->rank * 2 + (access->stmt->kind == STMT_STORE);

	weight = weight * (MAX_LOOP_DEPTH + 1) + access->stmt->parent->depth;
	return weight * 2 + !access->stmt->when->varies;
}

struct access *anchor_of(const struct sweep *sweep, int rank)
{
	struct access *anchor = NULL;

	each (access, sweep->accesses)
		if (!(*access)->field->private_array && (!rank || (*access)->field->rank == rank) &&
		    (!anchor || weight_of(*access) > weight_of(anchor)))
			anchor = *access;
	return anchor;
}

struct loop *loop_along(const struct sweep *sweep, const struct poly *subscript)
{
	struct expr *atom = NULL;

	each (term, subscript->terms)
		if (term->varying && atom)
			return NULL;
		else if (term->varying)
			atom = term->varying;
	if (!atom || atom->op != OP_COUNTER || atom->value > sweep->band_depth)
		return NULL;
	return sweep->band[atom->value - 1];
}

struct stmt *stmt_in(struct loop *loop)
{
	struct stmt *always = make(loop->counter->pool->arena, struct stmt);

	*always = (struct stmt){ .parent = loop, .when = truth(loop->counter->pool, true) };
	return always;
}

struct expr *most_trips(struct sweep *sweep, struct loop *loop)
{
	struct pool *pool = loop->counter->pool;

	renew_budget(sweep->model->plan);

	const struct range *range =
		bound_range(sweep->model, poly_of(loop->counter), stmt_in(loop));

	if (!range)
		return number(pool, INT32_MAX);
	return offset_by(binary(OP_FLOOR_DIV, minus(range->high, range->low),
				number(pool, llabs(loop->step))),
			 1);
}

static void follow_loop(struct sweep *sweep, int d, struct loop *loop, struct expr *offset)
{
	struct stmt *stmt = stmt_in(loop);
	const struct range *range = bound_range(sweep->model, poly_of(loop->counter), stmt);

	if (!range)
		return;

	bool mirrored = sweep->ordered && loop->step < 0;
	struct expr *low = mirrored ? unary(OP_NEGATE, range->high) : plus(range->low, offset);
	struct expr *high =
		offset_by(mirrored ? unary(OP_NEGATE, range->low) : plus(range->high, offset), 1);

	sweep->axis[d] = (struct axis){ loop, offset, low,
					choose(domain_of(sweep->model, stmt)->nonempty, high, low),
					mirrored };
	sweep->free_axes |= (unsigned)facts_of(sweep, loop)->parallel << d;
}

static void clear_placement(struct plan *plan, struct sweep *sweep, int axis_count)
{
	renew_budget(plan);
	sweep->axis_count = axis_count;
	sweep->free_axes = 0;
	sweep->parts.count = 0;
	sweep->is_perimeter = false;
	sweep->whole = truth(plan->pool, false);
	for (int d = 0; d < MAX_RANK; d++) {
		sweep->axis[d] = (struct axis){ .low = number(plan->pool, 0),
						.high = number(plan->pool, 1) };
		sweep->seam[d] = (struct seam){ 0 };
	}
	each (access, sweep->accesses)
		(*access)->parts = 1;
}

/* The depths of the loops that move both ends of LOOP, as one over blocks does. */
static unsigned sliders_of(const struct loop *loop)
{
	unsigned depths = 0;

	each (term, index_poly(loop->first)->terms)
		if (term->varying && term->varying->op == OP_COUNTER)
			depths |= term->varying->varies;
	return depths & loop->end->varies;
}

void place_alone(struct plan *plan, struct sweep *sweep)
{
	int loops = 0;

	/* With the points of a block as axes too, the box would be almost empty. */
	while (loops < sweep->band_depth && loops < MAX_RANK && !sliders_of(sweep->band[loops]))
		loops++;
	clear_placement(plan, sweep, loops ? loops : 1);
	for (int d = 0; d < loops; d++)
		follow_loop(sweep, d, sweep->band[d], number(plan->pool, 0));
	measure_footprints(sweep);
}

/* The part whose coordinates differ from STORE's subscripts only by constants, which may be new. */
static int part_for(struct plan *plan, struct sweep *sweep, const struct access *store, int rank)
{
	struct part wanted = sweep->parts.at[0];

	for (int d = 0; d < rank && store->field->rank == rank; d++)
		if (sweep->is_perimeter ||
		    (wanted.coordinate[d] && !poly_varies_at(store->subscript[d], 0)))
			wanted.coordinate[d] = store->subscript[d];
	each (part, sweep->parts) {
		bool near = true;

		for (int d = 0; d < rank; d++) {
			const struct poly *gap =
				wanted.coordinate[d]
					? poly_add(wanted.coordinate[d], part->coordinate[d], -1)
					: NULL;

			near &= !gap || (poly_is_constant(gap) && constant_term(gap) < 4 &&
					 constant_term(gap) > -4);
		}
		if (near)
			return (int)(part - sweep->parts.at);
	}
	if (sweep->parts.count == MAX_PARTS)
		return 0;
	push(plan->arena, sweep->parts, wanted);
	return sweep->parts.count - 1;
}

/* Gives each store its part, and each load the parts of the stores that use it. What a loop's
   limits or an assumption read may serve any part.  */
static void find_parts(struct plan *plan, struct sweep *sweep, int rank)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table used[MAX_PARTS] = { 0 };

	each (stmt, statements)
		if ((*stmt)->carried || ((*stmt)->loop && (*stmt)->when->varies))
			return;
	each (field, sweep->fields)
		if ((*field)->private_array)
			return;
	for (int i = statements.count; i--;) {
		struct stmt *stmt = statements.at[i];
		struct access *access = table_get(&sweep->access_of, stmt);
		uint32_t parts =
			stmt->kind == STMT_STORE ? 1U << part_for(plan, sweep, access, rank) : 0;

		for (int part = 0; part < sweep->parts.count; part++) {
			if (stmt->kind == STMT_LOOP || stmt->kind == STMT_ASSUME ||
			    (stmt->result && table_get(&used[part], stmt->result)))
				parts |= 1U << part;
			if (parts >> part & 1)
				collect_stmt(stmt, &used[part], NULL);
		}
		if (access)
			access->parts = parts;
	}
}

/* Parts run in different tiles, so the nest must run whole wherever they depend on each other. */
static bool check_parts(struct plan *plan, struct sweep *sweep)
{
	own(set) crossing = isl_set_empty(isl_space_params_alloc(plan->isl, 0));

	each (dependence, sweep->dependences) {
		uint32_t parts = dependence->source->parts | dependence->sink->parts;

		if (parts & (parts - 1) || (sweep->is_perimeter && dependence->carrier))
			crossing = isl_set_union(
				crossing, isl_map_params(isl_map_copy(dependence->relation)));
	}
	crossing = isl_set_coalesce(isl_set_remove_divs(crossing));
	sweep->whole = set_to_expr(plan->pool, crossing);
	return sweep->whole && (!sweep->is_perimeter || spares_large_grids(plan, sweep, crossing));
}

static bool span_parts(struct sweep *sweep, int d)
{
	struct axis *axis = &sweep->axis[d];
	struct stmt *inside =
		sweep->is_perimeter ? stmt_in(sweep->band[sweep->band_depth - 1]) : NULL;

	each (part, sweep->parts) {
		struct expr *at = poly_expr(part->coordinate[d]);
		const struct range *range =
			at->varies && inside
				? bound_range(sweep->model, part->coordinate[d], inside)
				: &(struct range){ .low = at, .high = at };

		if (!range)
			return false;
		axis->low = part == sweep->parts.at ? range->low
						    : binary(OP_MIN, axis->low, range->low);
		axis->high = part == sweep->parts.at ? range->high
						     : binary(OP_MAX, axis->high, range->high);
	}
	axis->high = offset_by(axis->high, 1);
	if (inside)
		axis->high =
			choose(domain_of(sweep->model, inside)->nonempty, axis->high, axis->low);
	sweep->free_axes |= 1U << d;
	return true;
}

/* Ghosts that mirror the cells beside them are better left to the runtime, which knows how far. */
static bool keeps_to_its_cells(const struct sweep *sweep, int rank)
{
	each (field, sweep->fields)
		if ((*field)->written && (*field)->footprint.bounded_axes + 1 != INT64_C(1) << rank)
			return false;
	return true;
}

static bool place_perimeter(struct plan *plan, struct sweep *sweep, const struct access *anchor)
{
	int rank = anchor->field->rank;
	struct part first = { 0 };

	sweep->is_perimeter = true;
	for (int d = 0; d < rank; d++)
		first.coordinate[d] = anchor->subscript[d];
	push(plan->arena, sweep->parts, first);
	find_parts(plan, sweep, rank);

	bool is_placed = domain_of(sweep->model, stmt_in(anchor->stmt->parent));

	for (int d = 0; d < rank; d++)
		is_placed = is_placed && span_parts(sweep, d);
	if (is_placed && check_parts(plan, sweep)) {
		measure_footprints(sweep);
		if (sweep->nest->depth < rank || keeps_to_its_cells(sweep, rank))
			return true;
	}
	clear_placement(plan, sweep, rank);
	return false;
}

bool keeps_off_grid(const struct plan *plan, const struct sweep *sweep, const struct field *field)
{
	return field->outlives &&
	       (sweep->nest->outermost->step < 0 || !may_have_seams(plan->region));
}

bool place_on_grid(struct plan *plan, struct sweep *sweep, int rank)
{
	const struct access *anchor = anchor_of(sweep, rank);
	struct part first = { 0 };
	unsigned placed = 0;

	clear_placement(plan, sweep, rank);
	each (field, sweep->fields)
		if (keeps_off_grid(plan, sweep, *field))
			return false;
	if (!anchor || sweep->ordered || anchor->stmt->parent->depth < sweep->band_depth)
		return false;
	if (looks_like_perimeter(plan, sweep, rank) && place_perimeter(plan, sweep, anchor))
		return true;
	for (int d = 0; d < rank; d++) {
		const struct poly *subscript = anchor->subscript[d];
		struct loop *loop = loop_along(sweep, subscript);

		if (loop && !(placed >> loop->depth & 1)) {
			const struct poly *offset = poly_add(subscript, poly_of(loop->counter), -1);

			placed |= 1U << loop->depth;
			follow_loop(sweep, d, loop,
				    poly_varies_at(offset, 0) ? number(plan->pool, 0)
							      : poly_expr(offset));
		} else if (!poly_varies_at(subscript, 0)) {
			first.coordinate[d] = subscript;
		}
	}
	/* Each tile would visit all the blocks, to find its own few. */
	for (int d = 0; d < rank; d++)
		if (sweep->axis[d].loop && sliders_of(sweep->axis[d].loop) & ~placed)
			return false;
	push(plan->arena, sweep->parts, first);
	find_parts(plan, sweep, rank);
	for (int d = 0; d < rank; d++)
		if (first.coordinate[d])
			span_parts(sweep, d);
	if (!check_parts(plan, sweep))
		return false;
	measure_footprints(sweep);
	return true;
}
