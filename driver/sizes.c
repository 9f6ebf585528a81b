/* The size of a nest, as the host can find it in a few instructions before it calls the runtime. */
#include "sizes.h"

static bool is_always_read(const struct nest *nest, const struct expr *cell)
{
	each (read, nest->cell_reads)
		if (read->cell == cell && is_constant(read->guard, 1))
			return true;
	return false;
}

static bool is_cheap(const struct nest *nest, const struct expr *e, int *budget);

/* Unlike a size, it must come out exactly. */
static bool is_plain_address(const struct nest *nest, const struct expr *e, int *budget)
{
	if (e->op == OP_ADD && e->arg[1]->op == OP_INTEGER)
		e = e->arg[0];
	return e->op == OP_OBJECT
		       ? e->name != NULL
		       : (e->op == OP_VARIABLE || e->op == OP_CELL) && is_cheap(nest, e, budget);
}

static bool is_cheap(const struct nest *nest, const struct expr *e, int *budget)
{
	if (--*budget < 0 || e->varies || e->type.kind == KIND_REAL || e->type.bits > 64)
		return false;
	switch (e->op) {
	case OP_INTEGER:
	case OP_VARIABLE:
		return true;
	case OP_CELL:
		return is_always_read(nest, e) && is_plain_address(nest, e->arg[0], budget);
	case OP_CONVERT:
		return is_cheap(nest, e->arg[0], budget);
	case OP_DIV:
	case OP_FLOOR_DIV:
		return e->arg[1]->op == OP_INTEGER && e->arg[1]->value > 0 &&
		       is_cheap(nest, e->arg[0], budget);
	case OP_ADD:
	case OP_SUB:
	case OP_MUL:
	case OP_MIN:
	case OP_MAX:
		return is_cheap(nest, e->arg[0], budget) && is_cheap(nest, e->arg[1], budget);
	default:
		return false;
	}
}

struct expr *points_for_host(const struct plan *plan, const struct sweep *sweep)
{
	struct expr *points = number(plan->pool, 1);
	int budget = 64;

	for (int d = 0; d < sweep->axis_count; d++) {
		const struct loop *loop = sweep->axis[d].loop;

		if (loop)
			points = multiply(points,
					  simplify_index(loop->step > 0
								 ? minus(loop->end, loop->first)
								 : minus(loop->first, loop->end)));
	}
	/* An import may load nothing until the runtime has checked it. */
	if (sweep->nest->threaded || offers_in(plan->region, sweep->nest).count)
		return NULL;
	return is_cheap(sweep->nest, points, &budget) ? points : NULL;
}
