/* Which parts of an innermost loop can run for many iterations at once.

       a[z] = (a[z + 1] + w * b[z]) * a[z - 1];

   w is uniform, and the sum is early. a[z - 1] is late, since the store feeds it.  */
#include "strips.h"

#include <stdlib.h>

/* A DSD's stride has eight bits. */
enum { LONGEST_STRIDE = 127 };

static enum timing later_of(enum timing a, enum timing b)
{
	return a > b ? a : b;
}

static enum timing timing_of_result(struct row *row, struct action *source)
{
	enum timing timing = UNIFORM;

	each (item, row->loop->body) {
		const struct action *other = *item;

		if (!other->result && (source->carried ? other->carried == source->carried
						       : feeds(row, other, source)))
			return LATE;
	}
	for (int k = 0; k < ACTION_EXPRS; k++)
		timing = later_of(timing, timing_of(row, *operands_of(source).at[k]));
	return timing;
}

enum timing timing_of(struct row *row, struct expr *e)
{
	if (!e || !e->varies)
		return UNIFORM;
	if (e->op == OP_COUNTER)
		return e->value == row->loop->loop->depth ? EARLY : UNIFORM;

	const struct expr *known = table_get(&row->timings, e);
	struct action *source = table_get(&row->source_of, e);
	enum timing timing = UNIFORM;

	if (known)
		return (enum timing)known->value;
	/* A store's subscript may use the very load that is in question. */
	table_put(row->arena, &row->timings, e, number(e->pool, LATE));
	if (source)
		timing = timing_of_result(row, source);
	for (int i = 0; i < MAX_OPERANDS; i++)
		timing = later_of(timing, timing_of(row, e->arg[i]));
	table_put(row->arena, &row->timings, e, number(e->pool, timing));
	return timing;
}

/* What multiplies the counter in the coordinate along the row; or zero, if no constant does. */
static int64_t scale_of(const struct row *row, const struct action *access)
{
	const struct poly *scale =
		coefficient_of(index_poly(access->at[row->axis]), row->loop->loop->counter);

	return poly_is_constant(scale) ? constant_term(scale) : 0;
}

static struct expr *offset_of(const struct row *row, const struct action *access)
{
	return poly_expr(poly_add(index_poly(access->at[row->axis]),
				  poly_of(row->loop->loop->counter), -scale_of(row, access)));
}

struct expr *coordinate_at(const struct row *row, const struct action *access, struct expr *first)
{
	return plus(multiply(first, number(first->pool, scale_of(row, access))),
		    offset_of(row, access));
}

int stride_of(struct row *row, const struct action *access)
{
	if (access->carried)
		return 0;

	int64_t scale = scale_of(row, access), step = llabs(row->loop->loop->step);

	if (scale < 1 || scale > LONGEST_STRIDE / step ||
	    timing_of(row, offset_of(row, access)) != UNIFORM)
		return 0;
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++)
		if (axis != row->axis && timing_of(row, access->at[axis]) != UNIFORM)
			return 0;
	/* Columns lie a known distance apart only if each is one cell. */
	if (row->axis != AXIS_Z &&
	    (!access->access || row->nest->seats[access->grid].subscript[AXIS_Z] >= 0 ||
	     scale != 1))
		return 0;
	return (int)(scale * step);
}

static const struct poly *gap_between(const struct action *a, const struct action *b, int axis)
{
	return poly_add(index_poly(a->at[axis]), index_poly(b->at[axis]), -1);
}

bool never_meet(struct row *row, const struct action *store, const struct action *other)
{
	if (store->carried || other->carried || store->grid != other->grid)
		return true;

	int stride = stride_of(row, store);

	for (int axis = 0; stride && axis < STENCIL_CSL_AXES; axis++) {
		const struct poly *gap = gap_between(store, other, axis);

		if (poly_is_constant(gap) &&
		    (axis == row->axis ? constant_term(gap) % stride : constant_term(gap)))
			return true;
	}
	return false;
}

static bool comes_first(action_list body, const struct action *a, const struct action *b)
{
	each (item, body)
		if (*item == a || *item == b)
			return *item == a;
	return false;
}

bool feeds(struct row *row, const struct action *store, const struct action *load)
{
	if (never_meet(row, store, load))
		return false;

	const struct poly *gap = gap_between(store, load, row->axis);

	if (!stride_of(row, store) || !poly_is_constant(gap))
		return true;
	if (!constant_term(gap))
		return comes_first(row->loop->body, store, load);
	return (constant_term(gap) > 0) == (row->loop->loop->step > 0);
}
