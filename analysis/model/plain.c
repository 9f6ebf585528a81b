/* How a sweep's loops cover its box. */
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

bool spans_faces(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->rank > sweep->nest->depth)
			return sweep->nest->depth && sweep->fields.count > 1;
	return false;
}
