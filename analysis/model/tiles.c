/* Lays a nest on a grid, and derives what one tile of that grid touches. The tile's origin and size
   stay symbolic: a footprint is the set of offsets from a point to the elements that it touches, so
   it holds for whatever sizes are chosen at run time.  */
#include "model.h"
#include "analysis/passes.h"

#include <isl/ilp.h>
#include <stdlib.h>

/* Wider footprints would leave a tile no interior. */
enum { MAX_OFFSET = 64, MAX_PARTS = 32 };

static int weight_of(const struct access *access)
{
	return (access->field->rank * 2 + (access->stmt->kind == STMT_STORE)) *
		       (MAX_LOOP_DEPTH + 1) +
	       access->stmt->parent->depth;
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

static struct stmt *stmt_in(struct loop *loop)
{
	struct stmt *always = make(loop->counter->pool->arena, struct stmt);

	*always = (struct stmt){ .parent = loop, .when = truth(loop->counter->pool, true) };
	return always;
}

struct expr *most_trips(struct sweep *sweep, struct loop *loop)
{
	struct pool *pool = loop->counter->pool;

	isl_ctx_reset_error(sweep->model->plan->isl);
	isl_ctx_reset_operations(sweep->model->plan->isl);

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
	sweep->free_axes |= (unsigned)facts_of(sweep, loop)->cuttable << d;
}

static void clear_placement(struct plan *plan, struct sweep *sweep)
{
	sweep->free_axes = 0;
	sweep->parts.count = 0;
	sweep->whole = truth(plan->pool, false);
	for (int d = 0; d < MAX_RANK; d++) {
		sweep->axis[d] = (struct axis){ .low = number(plan->pool, 0),
						.high = number(plan->pool, 1) };
		sweep->seam[d] = (struct seam){ 0 };
	}
	each (access, sweep->accesses)
		(*access)->parts = 1;
}

void place_alone(struct plan *plan, struct sweep *sweep)
{
	clear_placement(plan, sweep);
	for (int d = 0; d < sweep->band_depth && d < MAX_RANK; d++)
		follow_loop(sweep, d, sweep->band[d], number(plan->pool, 0));
}

/* The part whose coordinates differ from STORE's subscripts only by constants, which may be new. */
static int part_for(struct plan *plan, struct sweep *sweep, const struct access *store, int rank)
{
	struct part wanted = sweep->parts.at[0];

	for (int d = 0; d < rank && store->field->rank == rank; d++)
		if (wanted.coordinate[d] && !poly_varies_at(store->subscript[d], 0))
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

/* Gives each store its part, and each load the parts of the stores that use it. */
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
			if (stmt->result && table_get(&used[part], stmt->result))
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

		if (parts & (parts - 1))
			crossing = isl_set_union(
				crossing, isl_map_params(isl_map_copy(dependence->relation)));
	}
	crossing = isl_set_coalesce(isl_set_remove_divs(crossing));
	sweep->whole = set_to_expr(plan->pool, crossing);
	return sweep->whole;
}

static void span_parts(struct sweep *sweep, int d)
{
	struct axis *axis = &sweep->axis[d];

	each (part, sweep->parts) {
		struct expr *at = poly_expr(part->coordinate[d]);

		axis->low = part == sweep->parts.at ? at : binary(OP_MIN, axis->low, at);
		axis->high = part == sweep->parts.at ? at : binary(OP_MAX, axis->high, at);
	}
	axis->high = offset_by(axis->high, 1);
	sweep->free_axes |= 1U << d;
}

bool place_on_grid(struct plan *plan, struct sweep *sweep, int rank)
{
	const struct access *anchor = anchor_of(sweep, rank);
	struct part first = { 0 };
	unsigned placed = 0;

	clear_placement(plan, sweep);
	each (field, sweep->fields)
		if ((*field)->outlives)
			return false;
	if (!anchor || sweep->ordered || anchor->stmt->parent->depth < sweep->band_depth)
		return false;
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
	push(plan->arena, sweep->parts, first);
	find_parts(plan, sweep, rank);
	for (int d = 0; d < rank; d++)
		if (first.coordinate[d])
			span_parts(sweep, d);
	return check_parts(plan, sweep);
}

bool bound_offsets(isl_set *values, int64_t constant, struct offsets *offsets)
{
	own(val) low = isl_set_dim_min_val(isl_set_copy(values), 0);
	own(val) high = isl_set_dim_max_val(isl_set_copy(values), 0);

	if (isl_val_is_int(low) != isl_bool_true || isl_val_is_int(high) != isl_bool_true ||
	    isl_val_cmp_si(low, -MAX_OFFSET - constant) < 0 ||
	    isl_val_cmp_si(high, MAX_OFFSET - constant) > 0)
		return false;
	offsets->low = isl_val_get_num_si(low) + constant;
	offsets->high = isl_val_get_num_si(high) + constant;
	return true;
}

static void include_offsets(struct offsets *offsets, bool *empty, struct offsets more)
{
	offsets->low = *empty || more.low < offsets->low ? more.low : offsets->low;
	offsets->high = *empty || more.high > offsets->high ? more.high : offsets->high;
	*empty = false;
}

/* False, with nothing done, if the VALUES are unbounded. */
static bool widen_offsets(struct offsets *offsets, bool *empty, __isl_keep isl_map *values,
			  int64_t constant)
{
	own(set) any_size = isl_set_project_out_all_params(isl_map_range(isl_map_copy(values)));
	struct offsets more;

	if (isl_set_is_empty(any_size) == isl_bool_true)
		return true;
	if (!bound_offsets(any_size, constant, &more))
		return false;
	include_offsets(offsets, empty, more);
	return true;
}

struct offsets measure_offsets(struct sweep *sweep, const struct poly *value, struct stmt *stmt)
{
	int64_t constant = constant_term(value);
	struct offsets offsets = { constant, constant, llabs(constant) <= MAX_OFFSET };
	bool empty = true;

	if (poly_is_constant(value))
		return offsets;
	isl_ctx_reset_error(sweep->model->plan->isl);
	isl_ctx_reset_operations(sweep->model->plan->isl);

	const struct range *range = range_of(sweep->model, poly_offset(value, -constant), stmt);

	offsets = (struct offsets){ 0 };
	offsets.bounded = range && widen_offsets(&offsets, &empty, range->values, constant) &&
			  !isl_ctx_last_error(sweep->model->plan->isl);
	return offsets;
}

static struct offsets footprint(struct sweep *sweep, const struct field *field, enum stmt_kind kind,
				int axis_number, int d, bool seeks_seams)
{
	const struct axis *axis = &sweep->axis[axis_number];
	struct offsets offsets = { .bounded = d >= 0 && sweep->free_axes >> axis_number & 1 };
	bool empty = true;

	each (item, sweep->accesses) {
		struct access *access = *item;

		if (access->field != field || access->stmt->kind != kind)
			continue;
		if (axis->loop && access->stmt->parent->depth < axis->loop->depth)
			offsets.bounded = false;
		for (int part = 0; part < sweep->parts.count && offsets.bounded; part++) {
			if (!(access->parts >> part & 1))
				continue;

			const struct poly *coordinate =
				axis->loop ? poly_add(poly_of(axis->loop->counter),
						      poly_of(axis->offset), 1)
					   : sweep->parts.at[part].coordinate[axis_number];
			const struct poly *offset = poly_add(access->subscript[d], coordinate, -1);
			int64_t constant = constant_term(offset);
			const struct range *range = range_of(
				sweep->model, poly_offset(offset, -constant), access->stmt);
			struct offsets near;

			if (range && widen_offsets(&offsets, &empty, range->values, constant))
				continue;
			offsets.bounded = range && seeks_seams &&
					  split_at_seam(sweep, axis_number, coordinate, offset,
							access->stmt, &near);
			if (offsets.bounded)
				include_offsets(&offsets, &empty, near);
		}
	}
	return offsets;
}

unsigned measure_footprints(struct plan *plan, struct sweep *sweep, struct field *field,
			    const struct phase *phase)
{
	int rank = phase->rank;
	unsigned bounded = 0;

	for (int axis = 0; axis < rank; axis++) {
		/* A field of another rank shares the innermost axes. */
		int d = axis + field->rank - rank;
		bool seeks_seams = may_have_seams(plan->region) &&
				   (sweep->axis[axis].loop || phase->free_axes >> axis & 1);

		field->reads[axis] = footprint(sweep, field, STMT_LOAD, axis, d, seeks_seams);
		field->writes[axis] = footprint(sweep, field, STMT_STORE, axis, d, seeks_seams);
		bounded |= (unsigned)(field->reads[axis].bounded && field->writes[axis].bounded)
			   << axis;
	}
	return isl_ctx_last_error(plan->isl) ? 0 : bounded;
}

/* Widens OFFSETS by ACCESS's along AXIS, in PART. False if they are unbounded. */
static bool add_access(struct sweep *sweep, const struct access *access, int axis_number, int part,
		       struct offsets *offsets, bool *empty)
{
	const struct axis *axis = &sweep->axis[axis_number];
	struct field *field = access->field;
	int d = axis_number + field->rank - sweep->phase->rank;
	const struct poly *coordinate =
		axis->loop ? poly_add(poly_of(axis->loop->counter), poly_of(axis->offset), 1)
		: sweep->parts.count ? sweep->parts.at[part].coordinate[axis_number]
				     : NULL;

	if (d < 0 || !coordinate || axis->mirrored ||
	    (axis->loop && access->stmt->parent->depth < axis->loop->depth))
		return false;

	const struct poly *offset = poly_add(access->subscript[d], coordinate, -1);
	int64_t constant = constant_term(offset);
	struct offsets near = { constant, constant, true };

	if (!poly_is_constant(offset) || llabs(constant) > MAX_OFFSET) {
		isl_ctx_reset_error(sweep->model->plan->isl);
		isl_ctx_reset_operations(sweep->model->plan->isl);

		const struct range *range =
			range_of(sweep->model, poly_offset(offset, -constant), access->stmt);

		if (range && widen_offsets(offsets, empty, range->values, constant))
			return true;
		if (!range || !may_have_seams(sweep->model->plan->region) ||
		    !split_at_seam(sweep, axis_number, coordinate, offset, access->stmt, &near))
			return false;
		field->footprint.seam_axes |= 1 << axis_number;
	}
	include_offsets(offsets, empty, near);
	return true;
}

static bool measure_axis(struct sweep *sweep, struct field *field, enum stmt_kind kind, int axis,
			 struct stencil_offsets *result)
{
	struct offsets offsets = { 0 };
	bool empty = true;

	each (access, sweep->accesses)
		for (int part = 0; part < MAX_PARTS; part++)
			if ((*access)->field == field && (*access)->stmt->kind == kind &&
			    (*access)->parts >> part & 1 &&
			    !add_access(sweep, *access, axis, part, &offsets, &empty))
				return false;
	*result = (struct stencil_offsets){ offsets.low, offsets.high };
	return true;
}

static void measure_sweep(struct sweep *sweep)
{
	each (item, sweep->fields) {
		struct field *field = *item;
		struct stencil_footprint *footprint = &field->footprint;

		for (int axis = 0; axis < sweep->phase->rank && !field->private_array; axis++) {
			struct seam before = sweep->seam[axis];

			if (measure_axis(sweep, field, STMT_LOAD, axis, &footprint->reads[axis]) &&
			    measure_axis(sweep, field, STMT_STORE, axis, &footprint->writes[axis]))
				footprint->bounded_axes |= 1 << axis;
			else
				sweep->seam[axis] = before;
		}
		footprint->seam_axes &= footprint->bounded_axes;
		sweep->seam_axes |= footprint->seam_axes;
	}
}

void measure_all_footprints(struct plan *plan)
{
	each (sweep, plan->sweeps)
		measure_sweep(*sweep);
	each (fusion, plan->fusions)
		measure_sweep((*fusion)->sweep);
	each (fusion, plan->device_fusions)
		measure_sweep((*fusion)->sweep);
}
