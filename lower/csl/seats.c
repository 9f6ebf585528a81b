/* Lays a nest's fields on the wafer's grid. */
#include "csl.h"

/* By rank. The first has the last subscript along the columns; the others serve nests whose
   recurrences run along another.  */
static const struct stencil_csl_seat orientations[STENCIL_CSL_AXES][ORIENTATIONS] = {
	{ { { 0, -1, -1 }, 0 }, { { 0, -1, -1 }, 0 }, { { 0, -1, -1 }, 0 } },
	{ { { 0, 1, -1 }, 0 }, { { 1, -1, 0 }, 0 }, { { 0, -1, 1 }, 0 } },
	{ { { 0, 1, 2 }, 0 }, { { 1, 2, 0 }, 0 }, { { 0, 2, 1 }, 0 } },
};

int grid_of(const struct wafer_nest *nest, const struct field *field)
{
	int grid = 0;

	while (nest->sweep->fields.at[grid] != field)
		grid++;
	return grid;
}

const struct poly *coordinate_of(const struct wafer_nest *nest, const struct access *access,
				 int axis)
{
	const struct stencil_csl_seat *seat = &nest->seats[grid_of(nest, access->field)];

	if (seat->subscript[axis] >= 0)
		return access->subscript[seat->subscript[axis]];
	return seat->repeats >> axis & 1 ? NULL : poly_constant(nest->plan->pool, 0);
}

static const struct access *first_access(const struct sweep *sweep, const struct field *field)
{
	struct access *const *access = sweep->accesses.at;

	while ((*access)->field != field)
		access++;
	return *access;
}

static int weight_of(const struct access *access)
{
	return (2 * access->field->rank + (access->stmt->kind == STMT_STORE)) *
		       (MAX_LOOP_DEPTH + 1) +
	       access->stmt->parent->depth;
}

/* Whether FIELD is a grid whose rows this nest does not show. */
static bool hides_rows(const struct plan *plan, const struct field *field)
{
	each (sweep, plan->sweeps)
		each (other, (*sweep)->fields)
			if (field->rank == 1 && (*other)->rank > 1 && !(*other)->tables &&
			    (*other)->meaning == field->meaning)
				return true;
	return field->rank > 1 && !field->tables && is_constant(field->stride[0], 0);
}

static bool check_field(struct wafer_nest *nest, const struct field *field)
{
	source_loc where = first_access(nest->sweep, field)->stmt->where;
	const struct member *member = field->members.at;

	each (other, field->members)
		if (!check_type_at(nest, other->type, where, field->name))
			return false;
	if (field->members.count > 1 || member->offset || member->type.bits != 32)
		return obstruct(nest, where, "the elements of '%s' are not single 32-bit numbers",
				field->name);
	/* As one row, a whole flat array would land on a few PEs. */
	if (nest->sweep->nest->depth == 1 && is_constant(nest->sweep->nest->outermost->first, 0) &&
	    hides_rows(nest->plan, field))
		return obstruct(
			nest, where,
			"the length of the rows of '%s' does not show here; compute this loop's length from it",
			field->name);
	if (field->outlives)
		return obstruct(nest, where, "the scratch array '%s' outlives the loop",
				field->name);
	if (field->rank > STENCIL_CSL_AXES && !field->private_array)
		return obstruct(nest, where, "'%s' has more than three dimensions", field->name);
	return true;
}

/* A private array is one column, which the block's columns use in turn. */
static bool seat_private(struct wafer_nest *nest, const struct field *field,
			 struct stencil_csl_seat *seat)
{
	const struct access *first = first_access(nest->sweep, field);

	seat->repeats = 1 << AXIS_X | 1 << AXIS_Y;
	each (access, nest->sweep->accesses)
		for (int d = 0; (*access)->field == field && d < field->rank; d++) {
			struct expr *subscript = poly_expr((*access)->subscript[d]);

			if (!subscript->varies && subscript == poly_expr(first->subscript[d]))
				continue;
			if (seat->subscript[AXIS_Z] >= 0 && seat->subscript[AXIS_Z] != d)
				return obstruct(nest, (*access)->stmt->where,
						"the scratch array '%s' is more than a column",
						field->name);
			seat->subscript[AXIS_Z] = d;
		}
	return true;
}

/* Each subscript follows the axis whose loop it moves with, or else the column. */
static bool seat_lower_rank(struct wafer_nest *nest, const struct field *field,
			    const struct stencil_csl_seat *whole, struct stencil_csl_seat *seat)
{
	const struct access *access = first_access(nest->sweep, field);

	for (int d = 0; d < field->rank; d++) {
		unsigned varies = poly_expr(access->subscript[d])->varies;
		int axis = AXIS_X;

		while (axis < AXIS_Z &&
		       !(varies && whole->subscript[axis] >= 0 &&
			 varies == poly_expr(nest->anchor->subscript[whole->subscript[axis]])
					   ->varies))
			axis++;
		if (seat->subscript[axis] >= 0)
			return obstruct(nest, access->stmt->where,
					"the subscripts of '%s' do not follow those of '%s'",
					field->name, nest->anchor->field->name);
		seat->subscript[axis] = d;
	}
	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		if (seat->subscript[axis] < 0 && whole->subscript[axis] >= 0)
			seat->repeats |= 1 << axis;
	if (seat->repeats && field->written)
		return obstruct(nest, access->stmt->where,
				"it stores to '%s', which does not span the fabric as '%s' does",
				field->name, nest->anchor->field->name);
	return true;
}

bool seat_fields(struct wafer_nest *nest, int orientation)
{
	const struct sweep *sweep = nest->sweep;

	each (field, sweep->fields)
		if (!check_field(nest, *field))
			return false;
	each (access, sweep->accesses)
		if (!(*access)->field->private_array &&
		    (!nest->anchor || weight_of(*access) > weight_of(nest->anchor)))
			nest->anchor = *access;
	if (!nest->anchor)
		return obstruct(nest, sweep->nest->where, "it sweeps no array");

	int rank = nest->anchor->field->rank;
	const struct stencil_csl_seat *whole = &orientations[rank - 1][orientation];

	nest->seats = make_many(nest->arena, struct stencil_csl_seat, sweep->fields.count);
	each (field, sweep->fields) {
		struct stencil_csl_seat *seat = &nest->seats[field - sweep->fields.at];

		*seat = (struct stencil_csl_seat){ { -1, -1, -1 }, 0 };
		if ((*field)->private_array) {
			if (!seat_private(nest, *field, seat))
				return false;
		} else if ((*field)->rank == rank) {
			*seat = *whole;
		} else if (!seat_lower_rank(nest, *field, whole, seat)) {
			return false;
		}
	}
	return true;
}
