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
/* Between a grid and a coarser one. */
enum { MAX_SCALE = 4 };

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

static bool is_unit(struct stencil_track track)
{
	return track.spacing == 1 && track.density == 1;
}

static const struct poly *place_of(const struct access *access, struct stencil_track track)
{
	const struct poly *subscript = access->subscript[track.subscript];

	if (track.density == 1)
		return poly_scale(subscript, track.spacing);
	return poly_of(
		binary(OP_FLOOR_DIV, poly_expr(subscript), number(subscript->pool, track.density)));
}

/* The hull of the offsets of FIELD's loads, or stores. Those that leap across a periodic boundary
   are left out, and go to the sweep's seam.  */
static bool measure_hull(struct sweep *sweep, struct field *field, enum stmt_kind kind, int axis,
			 struct stencil_offsets *hull)
{
	struct stencil_track track = field->footprint.tracks[axis];
	bool is_first = true;

	each (item, sweep->accesses) {
		const struct access *access = *item;

		if (access->field != field || access->stmt->kind != kind)
			continue;
		for (uint32_t parts = access->parts; parts; parts &= parts - 1) {
			const struct poly *coordinate =
				coordinate_on(sweep, access, __builtin_ctz(parts), axis);

			if (!coordinate)
				return false;

			const struct poly *offset =
				poly_add(place_of(access, track), coordinate, -1);
			struct offsets own = measure_offsets(sweep, offset, access->stmt);

			if (!own.bounded) {
				if (!is_unit(track) ||
				    (field->rank < sweep->axis_count && !sweep->axis[axis].loop) ||
				    !(split_table_at_seam(sweep, axis, coordinate, offset, &own) ||
				      split_at_seam(sweep, axis, coordinate, offset, access->stmt,
						    &own)))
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

static bool try_track(struct sweep *sweep, struct field *field, int axis,
		      struct stencil_track track)
{
	struct stencil_footprint *footprint = &field->footprint, before = *footprint;
	struct seam seam = sweep->seam[axis];

	footprint->tracks[axis] = track;
	footprint->bounded_axes |= 1 << axis;
	if (track.subscript >= 0 &&
	    measure_hull(sweep, field, STMT_LOAD, axis, &footprint->reads[axis]) &&
	    measure_hull(sweep, field, STMT_STORE, axis, &footprint->writes[axis]))
		return true;
	*footprint = before;
	sweep->seam[axis] = seam;
	return false;
}

static int64_t divisor_in(const struct expr *atom)
{
	const struct expr *by = atom->arg[1];

	if (!by || by->op != OP_INTEGER || by->value < 1 || by->value > MAX_SCALE)
		return 1;
	if (atom->op == OP_SHIFT_RIGHT)
		return INT64_C(1) << by->value;
	return atom->op == OP_DIV || atom->op == OP_FLOOR_DIV ? by->value : 1;
}

/* The track that subscript D of ACCESS shows, if that moves with LOOP: as in fine[2 * i + 1], or in
   coarse[i / 2].  */
static bool shows_track(const struct access *access, int d, const struct loop *loop,
			struct stencil_track *track)
{
	each (term, access->subscript[d]->terms)
		if (term->varying && term->coefficient > 0 && term->coefficient <= MAX_SCALE &&
		    (term->varying == loop->counter ||
		     (term->coefficient == 1 && divisor_in(term->varying) > 1 &&
		      contains(term->varying, loop->counter)))) {
			*track = (struct stencil_track){ d, divisor_in(term->varying),
							 term->coefficient };
			return true;
		}
	return false;
}

/* Whether STMT runs in all iterations of a box. */
static bool fills_box(const struct stmt *stmt)
{
	for (; stmt; stmt = stmt->parent->stmt)
		if (stmt->when->varies ||
		    (stmt->loop && (stmt->loop->first->varies || stmt->loop->end->varies ||
				    llabs(stmt->loop->step) != 1)))
			return false;
	return true;
}

/* As in u[i + di][j + dj], or under a loop up to a radius that is a variable. */
static bool is_uniform(const struct sweep *sweep, const struct field *field, int axis)
{
	each (access, sweep->accesses) {
		const struct poly *offset = (*access)->field == field
						    ? offset_from_point(sweep, *access, 0, axis)
						    : NULL;

		if ((*access)->field == field && (!offset || !fills_box((*access)->stmt)))
			return false;
		for (int i = 0; offset && i < offset->terms.count; i++) {
			const struct expr *atom = offset->terms.at[i].varying;

			if (atom && atom->op != OP_COUNTER)
				return false;
			for (int d = 0; atom && d < sweep->axis_count; d++)
				if (sweep->axis[d].loop && atom == sweep->axis[d].loop->counter)
					return false;
		}
	}
	return field->rank == sweep->axis_count && !sweep->is_perimeter;
}

/* A field with other dimensions than the grid shares its innermost axes, unless it shows otherwise.
 */
static void measure_axis(struct sweep *sweep, struct field *field, int axis)
{
	const struct loop *loop = sweep->axis[axis].loop;
	struct access *const *first = sweep->accesses.at, *const *end =
								  first + sweep->accesses.count;
	int usual = axis + field->rank - sweep->axis_count;
	struct stencil_track track = { usual, 1, 1 };

	if (try_track(sweep, field, axis, track) || !loop)
		return;
	while (first < end && (*first)->field != field)
		first++;
	for (int d = 0; d < field->rank && first < end; d++)
		if ((d == usual || field->rank != sweep->axis_count) &&
		    shows_track(*first, d, loop, &track) && (d != usual || !is_unit(track)) &&
		    try_track(sweep, field, axis, track))
			return;
	field->footprint.uniform_axes |= is_uniform(sweep, field, axis) << axis;
}

/* All but the last iteration use a copy of a scratch row that outlives the nest. */
static int64_t last_axes_of(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->axis_count; d++)
		if (sweep->axis[d].loop == sweep->nest->outermost && sweep->axis[d].loop->step == 1)
			return INT64_C(1) << d;
	return 0;
}

void measure_footprints(struct sweep *sweep)
{
	sweep->seam_axes = 0;
	each (field, sweep->fields) {
		(*field)->footprint = (struct stencil_footprint){
			.last_axes = (*field)->outlives ? last_axes_of(sweep) : 0
		};
		for (int axis = 0; axis < sweep->axis_count && !(*field)->private_array; axis++)
			measure_axis(sweep, *field, axis);
		sweep->seam_axes |= (*field)->footprint.seam_axes;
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
