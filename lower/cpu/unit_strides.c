/* Arrays that carry a stride for every axis, as NumPy's and GSL's do, mostly have cells side by
   side. The kernel tests for that, and has a version of its loops for it.

       u[i * s0 + j * s1]      ->      s1 == 1 ? u[i * s0 + j] : u[i * s0 + j * s1]  */
#include "cpu.h"

struct guess {
	struct expr **stride, *variable, *unit;
};

/* The axis along which ACCESS moves in its innermost loop, if nothing follows it; or -1. */
static int innermost_axis(const struct access *access)
{
	const struct field *field = access->field;
	const struct loop *loop = access->stmt->parent;
	int d = field->rank - 2;

	if (d < 0 || !loop->depth || has_inner_loop(loop) || field->private_array ||
	    field->tables >> d || field->stride[d]->op == OP_INTEGER ||
	    access->subscript[d + 1]->terms.count)
		return -1;
	return poly_varies_at(access->subscript[d], loop->depth) ? d : -1;
}

/* A column of a plain grid looks the same. But its stride is the first, or divides the one before.
 */
static bool may_be_unit(const struct sweep *sweep, const struct field *field, int d)
{
	const struct poly *rest;

	each (access, sweep->accesses)
		if ((*access)->field == field && (*access)->subscript[d + 1]->terms.count)
			return false;
	if (!d || field->tables >> (d - 1))
		return false;
	poly_divide(poly_of(field->stride[d - 1]), poly_of(field->stride[d]), &rest);
	return rest->terms.count;
}

void emit_by_strides(struct builder *builder)
{
	struct sweep *sweep = builder->sweep;
	struct expr *are_units = truth(builder->pool, true);
	LIST(struct guess) guesses = { 0 };

	each (access, sweep->accesses) {
		struct field *field = (*access)->field;
		int d = innermost_axis(*access);

		if (d < 0 || !may_be_unit(sweep, field, d))
			continue;

		struct guess guess = { &field->stride[d], field->stride[d], field->stride[d + 1] };

		are_units = both(are_units, binary(OP_EQUAL, guess.variable, guess.unit));
		*guess.stride = guess.unit;
		push(builder->arena, guesses, guess);
	}

	block *outer = open_if(builder, are_units);

	emit_body(builder, &sweep->nest->top);
	each (guess, guesses)
		*guess->stride = guess->variable;
	if (guesses.count) {
		open_else(builder, outer);
		emit_body(builder, &sweep->nest->top);
	}
	builder->block = outer;
}
