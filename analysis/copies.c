/* What the runtime must know of a nest's fields to save a copy from one array back to another. */
#include "passes.h"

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
			const struct axis *axis = &sweep->axis[d];
			const struct poly *gap = poly_add(
				(*access)->subscript[d],
				poly_add(poly_of(axis->loop->counter), poly_of(axis->offset), 1),
				-1);

			if (!poly_is_constant(gap))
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
