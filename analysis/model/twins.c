/* Finds the inputs that may be the same array as an output, as in y = a * x + y:

       out[i][j] = add[i][j] + f(u[i-1][j], u[i+1][j]);      ADD may be OUT, but U may not

   The runtime then gives the kernel a copy of each row of that input.  */
#include "analysis/passes.h"

static bool loads_first(const struct sweep *sweep, const struct field *input,
			const struct field *output)
{
	bool has_stored = false;

	each (access, sweep->accesses) {
		if ((*access)->field == input && has_stored)
			return false;
		has_stored |= (*access)->field == output && (*access)->stmt->kind == STMT_STORE;
	}
	return true;
}

/* Each point touches only the element at its own place. */
static bool is_pointwise(const struct sweep *sweep, const struct field *field)
{
	int rank = sweep->phase->rank;

	if (!is_plain_sweep(sweep) || field->rank != rank || field->private_array ||
	    field->tables >> (rank - 1))
		return false;
	each (access, sweep->accesses)
		for (int d = 0; d < rank && (*access)->field == field; d++) {
			const struct poly *offset = offset_from_point(sweep, *access, 0, d);

			if (!offset || offset->terms.count ||
			    (*access)->stmt->parent->depth != rank)
				return false;
		}
	return true;
}

int64_t twins_of(const struct sweep *sweep, const struct field *field)
{
	int64_t twins = 0;

	if (field->written || !is_pointwise(sweep, field))
		return 0;
	/* The whole row is copied, so it must all be there. */
	each (access, sweep->accesses)
		if ((*access)->field == field && !is_constant((*access)->stmt->when, 1))
			return 0;
	for (int i = 0; i < sweep->fields.count && i < 63; i++) {
		const struct field *output = sweep->fields.at[i];

		if (output->written && kind_of(output) == kind_of(field) &&
		    is_pointwise(sweep, output) && loads_first(sweep, field, output))
			twins |= INT64_C(1) << i;
	}
	return twins;
}
