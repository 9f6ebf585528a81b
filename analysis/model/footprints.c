/* Footprints: what one point of a nest touches, as offsets from that point.

       for (i...) for (j...)                         axis 0      axis 1
	   v[i][j] = u[i-1][j] + u[i][min(j+2, m)];  v written   [0, 0]      [0, 0]
						     u read      [-1, 0]     [0, 2]

   ISL gives the range of subscript minus coordinate over the access's domain, with the sizes
   projected out. So a tile of any origin O and size S touches O + low to O + S - 1 + high. These
   are the stencil descriptions that OPS asks its users for (Reguly, Mudalige and Giles, "Loop
   Tiling in Large-Scale Stencil Codes at Run-time with OPS"). The descriptors, CUDA, CSL, ranks and
   the report all take their offsets from here.  */
#include "analysis/passes.h"
#include "model.h"

#include <isl/ilp.h>
#include <stdlib.h>

/* Wider footprints would leave a tile no interior. */
enum { MAX_OFFSET = 64 };

bool bound_offsets(isl_set *values, int64_t constant, struct offsets *offsets)
{
	own(val) low = isl_set_dim_min_val(isl_set_copy(values), 0);
	own(val) high = isl_set_dim_max_val(isl_set_copy(values), 0);

	if (isl_val_is_int(low) != isl_bool_true || isl_val_is_int(high) != isl_bool_true ||
	    isl_val_cmp_si(low, -MAX_OFFSET - constant) < 0 ||
	    isl_val_cmp_si(high, MAX_OFFSET - constant) > 0)
		return false;
	*offsets = (struct offsets){ isl_val_get_num_si(low) + constant,
				     isl_val_get_num_si(high) + constant, true };
	return true;
}

struct offsets measure_offsets(const struct sweep *sweep, const struct poly *value,
			       struct stmt *stmt)
{
	int64_t constant = constant_term(value);
	struct offsets offsets = { 0 };

	if (poly_is_constant(value))
		return (struct offsets){ constant, constant, llabs(constant) <= MAX_OFFSET };
	renew_budget(sweep->model->plan);

	const struct range *range = range_of(sweep->model, poly_offset(value, -constant), stmt);
	own(set) values =
		range ? isl_set_project_out_all_params(isl_map_range(isl_map_copy(range->values)))
		      : NULL;

	if (isl_set_is_empty(values) == isl_bool_true)
		offsets.bounded = true;
	else if (values)
		bound_offsets(values, constant, &offsets);
	offsets.bounded &= !isl_has_failed(sweep->model->plan);
	return offsets;
}

/* Where the point lies on AXIS, in PART; or NULL if ACCESS has no such place. */
static const struct poly *coordinate_on(const struct sweep *sweep, const struct access *access,
					int part, int axis)
{
	const struct axis *along = &sweep->axis[axis];

	if (!along->loop)
		return sweep->parts.count ? sweep->parts.at[part].coordinate[axis] : NULL;
	if (along->mirrored || access->stmt->parent->depth < along->loop->depth)
		return NULL;
	return poly_add(poly_of(along->loop->counter), poly_of(along->offset), 1);
}

const struct poly *offset_from_point(const struct sweep *sweep, const struct access *access,
				     int part, int axis)
{
	/* A field with other dimensions than the grid shares its innermost axes. */
	int d = axis + access->field->rank - sweep->axis_count;
	const struct poly *coordinate = coordinate_on(sweep, access, part, axis);

	return d >= 0 && coordinate ? poly_add(access->subscript[d], coordinate, -1) : NULL;
}

/* The hull of the offsets of FIELD's loads, or stores. Those that leap across a periodic boundary
   are left out, and go to the sweep's seam.  */
static bool measure_axis(struct sweep *sweep, struct field *field, enum stmt_kind kind, int axis,
			 struct stencil_offsets *hull)
{
	bool is_first = true;

	each (item, sweep->accesses) {
		const struct access *access = *item;

		if (access->field != field || access->stmt->kind != kind)
			continue;
		for (uint32_t parts = access->parts; parts; parts &= parts - 1) {
			int part = __builtin_ctz(parts);
			const struct poly *offset = offset_from_point(sweep, access, part, axis);

			if (!offset)
				return false;

			struct offsets own = measure_offsets(sweep, offset, access->stmt);

			if (!own.bounded) {
				if (!split_at_seam(sweep, axis,
						   coordinate_on(sweep, access, part, axis), offset,
						   access->stmt, &own))
					return false;
				field->footprint.seam_axes |= 1 << axis;
			}
			hull->low = is_first || own.low < hull->low ? own.low : hull->low;
			hull->high = is_first || own.high > hull->high ? own.high : hull->high;
			is_first = false;
		}
	}
	return true;
}

void measure_footprints(struct sweep *sweep)
{
	sweep->seam_axes = 0;
	each (item, sweep->fields) {
		struct field *field = *item;
		struct stencil_footprint *footprint = &field->footprint;

		*footprint = (struct stencil_footprint){ 0 };
		for (int axis = 0; axis < sweep->axis_count && !field->private_array; axis++) {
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

static unsigned loops_in(const struct poly *subscript)
{
	return poly_expr(subscript)->varies & ~1U;
}

static enum pattern place_subscript(struct sweep *sweep, const struct poly *centre,
				    const struct poly *subscript, struct stmt *stmt, int64_t *at)
{
	const struct poly *offset = poly_add(subscript, centre, -1);
	struct offsets interior = { constant_term(offset), constant_term(offset), true };

	if (!poly_is_constant(offset))
		interior = interior_offsets(sweep, centre, offset, stmt);
	*at = interior.low;
	return poly_is_constant(offset)				   ? PATTERN_FIXED
	       : interior.bounded && interior.low == interior.high ? PATTERN_INTERIOR
								   : PATTERN_IRREGULAR;
}

/* A subscript lies along the anchor's that moves with the same loops. */
static void place_load(struct sweep *sweep, const struct access *anchor, struct access *load)
{
	for (int d = 0; d < load->field->rank; d++) {
		unsigned loops = loops_in(load->subscript[d]);
		enum pattern pattern = loops ? PATTERN_IRREGULAR : PATTERN_FIXED;

		for (int a = 0; a < anchor->field->rank && loops; a++)
			if (loops_in(anchor->subscript[a]) == loops)
				pattern = place_subscript(sweep, anchor->subscript[a],
							  load->subscript[d], load->stmt,
							  &load->neighbour.offset[a]);
		if (pattern > load->neighbour.pattern)
			load->neighbour.pattern = pattern;
	}
}

void find_neighbours(struct plan *plan)
{
	if (!plan->region->options->explains)
		return;
	each (sweep, plan->sweeps) {
		const struct access *anchor = anchor_of(*sweep, 0);

		each (access, (*sweep)->accesses)
			if (anchor && (*access)->stmt->kind == STMT_LOAD &&
			    !(*access)->field->private_array)
				place_load(*sweep, anchor, *access);
	}
}
