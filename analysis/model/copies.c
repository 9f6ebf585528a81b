/* What the runtime must know of a nest's fields to save a copy from one array back to another, or
   to run steps ahead.  */
#include "analysis/passes.h"

#include <stdlib.h>

bool runs_every_point(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct loop *loop = sweep->axis[d].loop;

		if (!loop || llabs(loop->step) != 1 || loop->first->varies || loop->end->varies ||
		    !is_constant(loop->stmt->when, 1))
			return false;
	}
	return true;
}

bool is_plain_sweep(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->phase->rank; d++)
		if (sweep->axis[d].mirrored)
			return false;
	return runs_every_point(sweep) && sweep->nest->depth == sweep->phase->rank;
}

int64_t reach_of_field(const struct sweep *sweep, const struct field *field)
{
	int rank = sweep->phase->rank;
	int64_t reach = 0;

	if (!is_plain_sweep(sweep) || field->rank != rank || field->private_array ||
	    field->tables >> (rank - 1))
		return -1;
	each (access, sweep->accesses)
		for (int d = 0; d < rank && (*access)->field == field; d++) {
			const struct poly *gap = offset_from_point(sweep, *access, 0, d);

			if (!gap || !poly_is_constant(gap))
				return -1;
			if (llabs(constant_term(gap)) > reach)
				reach = llabs(constant_term(gap));
		}
	return reach;
}

bool fills_field(const struct sweep *sweep, const struct field *field)
{
	if (field->read || reach_of_field(sweep, field))
		return false;
	each (access, sweep->accesses)
		if ((*access)->field == field && is_constant((*access)->stmt->when, 1) &&
		    (*access)->stmt->parent->depth == sweep->nest->depth &&
		    !(*access)->member.offset &&
		    is_constant(field->stride[field->rank - 1], (*access)->member.type.bytes))
			return true;
	return false;
}

bool copies_field(const struct sweep *sweep, const struct field *field)
{
	if (sweep->accesses.count != 2 || !sweep->nest->outermost ||
	    sweep->nest->outermost->carried.count)
		return false;

	const struct access *load = sweep->accesses.at[0], *store = sweep->accesses.at[1];

	return load->field == field && load->stmt->result && !load->member.offset &&
	       is_constant(load->stmt->when, 1) && store->stmt->value == load->stmt->result &&
	       !reach_of_field(sweep, field) && fills_field(sweep, store->field);
}

static bool depends_on_no_field(const struct sweep *sweep, const struct access *access)
{
	for (int d = 0; d < access->field->rank; d++)
		each (term, access->subscript[d]->terms)
			if (term->varying && term->varying != sweep->axis[0].loop->counter &&
			    term->varying != sweep->axis[1].loop->counter)
				return false;
	return is_constant(access->stmt->when, 1);
}

/* Whether one access to FIELD goes furthest both up or down, by SIGNS[0], and left or right. */
static bool reads_corner(const struct sweep *sweep, const struct field *field, const int *signs)
{
	int64_t furthest[2] = { INT64_MIN, INT64_MIN }, both = INT64_MIN;

	each (access, sweep->accesses) {
		int64_t sum = 0;

		if ((*access)->field != field)
			continue;
		for (int d = 0; d < 2; d++) {
			int64_t gap =
				signs[d] * constant_term(offset_from_point(sweep, *access, 0, d));

			furthest[d] = gap > furthest[d] ? gap : furthest[d];
			sum += gap;
		}
		both = sum > both ? sum : both;
	}
	return both == furthest[0] + furthest[1];
}

int sure_reads_of(const struct sweep *sweep, const struct field *field)
{
	static const int corners[][2] = { { -1, -1 }, { -1, 1 }, { 1, -1 }, { 1, 1 } };
	bool is_cross = true, is_square = true;

	if (sweep->phase->rank != 2 || field->written || reach_of_field(sweep, field) <= 0)
		return 0;
	each (access, sweep->accesses) {
		if (!depends_on_no_field(sweep, *access) ||
		    ((*access)->field == field && (*access)->stmt->parent->depth != 2))
			return 0;
		is_cross &= (*access)->field != field ||
			    !constant_term(offset_from_point(sweep, *access, 0, 0)) ||
			    !constant_term(offset_from_point(sweep, *access, 0, 1));
	}
	for (int i = 0; i < COUNT(corners); i++)
		is_square &= reads_corner(sweep, field, corners[i]);
	return is_cross ? STENCIL_READS_CROSS : is_square ? STENCIL_READS_SQUARE : 0;
}
