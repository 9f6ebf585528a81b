/* Which values a PE can compute exactly, and which the host gives it.

   A PE holds an integer of 64 bits in 32. That gives the right low bits of sums and products. Any
   other operation needs operands that are known to be small. If all of them are small enough, the
   program holds them in 16 bits.  */
#include "csl.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STATES = 32, MOST_DECIMALS = 16 };
/* The difference of two narrow indices must fit too. Coordinates get the largest share of that
   range under which all else stays within it.  */
enum {
	LARGEST_NARROW = INT16_MAX / 2,
	MOST_NARROW_COORDINATE = 4096,
	LEAST_NARROW_COORDINATE = 64
};

struct checker {
	struct wafer_nest *nest;
	source_loc where;
	/* What the invariant integers are taken not to exceed, and the condition that they do not.
	 */
	int64_t largest;
	struct expr **condition;
	/* By depth: the magnitude of the counter of the latest loop. */
	double counter[MAX_LOOP_DEPTH + 1];
	const struct expr *strip_first;
	struct table checked, small;
	int visits;
};

const char *csl_type(struct type type)
{
	static const char *const signs[] = { "i8", "i16", "i32", "Index" };
	static const char *const unsigns[] = { "u8", "u16", "u32", "Index" };

	if (type.kind == KIND_REAL)
		return type.bits == 32 ? "f32" : NULL;
	if (type.bits == 1)
		return "bool";
	if (type.kind == KIND_POINTER || type.bits > 64 || type.bits != 8 * type.bytes)
		return NULL;
	return (type.kind == KIND_SIGNED ? signs : unsigns)[__builtin_ctz(type.bytes)];
}

bool check_type_at(struct wafer_nest *nest, struct type type, source_loc where, const char *holder)
{
	const char *name = type.kind == KIND_POINTER ? "pointers"
			   : type.kind != KIND_REAL
				   ? arena_printf(nest->arena, "integers of %d bits", type.bits)
			   : type.bits == 64 ? "'double'"
			   : type.bits > 64  ? "'long double'"
					     : "half precision";

	if (csl_type(type))
		return true;
	if (holder)
		return obstruct(nest, where, "'%s' holds %s, which the wafer lacks%s", holder, name,
				type.kind == KIND_REAL ? "; make it 'float'" : "");
	return obstruct(
		nest, where, "it computes in %s, which the wafer lacks%s", name,
		type.kind == KIND_REAL
			? "; use 'float', constants such as 0.5f and functions such as fabsf"
			: "");
}

static double magnitude_of_invariant(struct checker *checker, struct expr *e)
{
	if (!table_get(&checker->small, e))
		*checker->condition = choose(within(widen(e), number(e->pool, -checker->largest),
						    number(e->pool, checker->largest)),
					     *checker->condition, truth(e->pool, false));
	table_put(checker->nest->arena, &checker->small, e, e);
	return (double)checker->largest;
}

static double larger_of(double a, double b)
{
	return a > b ? a : b;
}

static double magnitude(struct checker *checker, struct expr *e);

static double magnitude_of_operation(struct checker *checker, struct expr *e)
{
	switch (e->op) {
	case OP_CONVERT:
		return is_integer(e->arg[0]->type) ? magnitude(checker, e->arg[0]) : INFINITY;
	case OP_NEGATE:
	case OP_ABS:
	case OP_DIV:
	case OP_FLOOR_DIV:
	case OP_MOD:
	case OP_SHIFT_RIGHT:
		return magnitude(checker, e->arg[0]);
	case OP_ADD:
	case OP_SUB:
		return magnitude(checker, e->arg[0]) + magnitude(checker, e->arg[1]);
	case OP_MUL:
		return magnitude(checker, e->arg[0]) * magnitude(checker, e->arg[1]);
	case OP_MIN:
	case OP_MAX:
		return larger_of(magnitude(checker, e->arg[0]), magnitude(checker, e->arg[1]));
	case OP_SELECT:
		return larger_of(magnitude(checker, e->arg[1]), magnitude(checker, e->arg[2]));
	default:
		return INFINITY;
	}
}

/* A bound on the integer E's distance from zero. One of 64 bits counts as signed. */
static double magnitude(struct checker *checker, struct expr *e)
{
	enum { MAX_VISITS = 100000 };
	double most =
		e->type.bits < 64 ? (double)type_max(e->type) + (e->type.bits < 32) : INFINITY;
	double found = most;

	if (e->op == OP_INTEGER)
		return larger_of((double)e->value, -(double)e->value);
	if (!e->varies)
		return magnitude_of_invariant(checker, e);
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++)
		if (e == checker->nest->low[axis] || e == checker->nest->high[axis])
			return (double)checker->largest;
	if (e == checker->strip_first)
		found = checker->counter[__builtin_ctz(e->varies)];
	else if (e->op == OP_COUNTER)
		found = checker->counter[e->value];
	else if (e->op == OP_AND && e->arg[1]->op == OP_INTEGER && e->arg[1]->value >= 0)
		found = (double)e->arg[1]->value;
	else if ((e->type.kind == KIND_SIGNED || e->type.bits == 64) &&
		 ++checker->visits < MAX_VISITS)
		found = magnitude_of_operation(checker, e);
	return found < most ? found : most;
}

static bool refuse_wide(struct checker *checker)
{
	return obstruct(checker->nest, checker->where,
			"it computes in 64-bit integers, which the wafer lacks; use 'int'");
}

static bool is_held_whole(struct checker *checker, struct expr *e)
{
	return e->type.bits < 64 || magnitude(checker, e) <= INT32_MAX;
}

static bool is_never_negative(const struct expr *e)
{
	if (e->op == OP_INTEGER)
		return e->value >= 0;
	if (e->op == OP_ADD || e->op == OP_MUL)
		return is_never_negative(e->arg[0]) && is_never_negative(e->arg[1]);
	/* A counter's bounds are indices, so it has not wrapped. */
	return e->op == OP_COUNTER && e->type.kind == KIND_UNSIGNED;
}

/* Whether the 32 bits that hold E, taken as signed, are its value. */
static bool is_held_as_signed(struct checker *checker, struct expr *e)
{
	return is_held_whole(checker, e) &&
	       (e->type.bits < 64 || e->type.kind == KIND_SIGNED || is_never_negative(e));
}

static bool check_call(struct checker *checker, const struct expr *e)
{
	static const char *const known[] = { "sqrtf", "fminf", "fmaxf" };

	for (int i = 0; i < COUNT(known); i++)
		if (!strcmp(e->name, known[i]))
			return true;
	return obstruct(checker->nest, checker->where,
			"it calls '%s', which the wafer lacks or rounds in its own way", e->name);
}

static bool check_operation(struct checker *checker, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1];

	if (a->type.bits == 1 && e->op != OP_SELECT && e->op != OP_CONVERT && e->op != OP_EQUAL &&
	    e->op != OP_XOR)
		return obstruct(checker->nest, checker->where, "it does arithmetic in '_Bool'");
	switch (e->op) {
	case OP_CALL:
		return check_call(checker, e);
	case OP_CONVERT:
		if (a->type.kind == KIND_REAL)
			return e->type.bits < 64 || refuse_wide(checker);
		return e->type.kind != KIND_REAL || is_held_as_signed(checker, a) ||
		       refuse_wide(checker);
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		return e->type.bits < 64 ||
		       (b->op == OP_INTEGER && b->value < 31 &&
			(e->op == OP_SHIFT_LEFT || is_held_as_signed(checker, a))) ||
		       refuse_wide(checker);
	case OP_ABS:
	case OP_DIV:
	case OP_FLOOR_DIV:
	case OP_MOD:
		return (is_held_as_signed(checker, a) && (!b || is_held_as_signed(checker, b))) ||
		       refuse_wide(checker);
	case OP_MIN:
	case OP_MAX:
	case OP_LESS:
	case OP_AT_MOST:
	case OP_EQUAL:
		return (is_held_whole(checker, a) && is_held_whole(checker, b)) ||
		       refuse_wide(checker);
	default:
		return true;
	}
}

static bool check_value(struct checker *checker, struct expr *e)
{
	if (!e || table_get(&checker->checked, e))
		return true;
	table_put(checker->nest->arena, &checker->checked, e, e);
	if (!check_type_at(checker->nest, e->type, checker->where, NULL))
		return false;
	if (!e->varies || !e->arg[0])
		return true;
	for (int i = 0; i < MAX_OPERANDS; i++)
		if (!check_value(checker, e->arg[i]))
			return false;
	return check_operation(checker, e);
}

static bool check_action(struct checker *checker, struct action *action)
{
	checker->where = action->where;
	for (int k = 0; k < ACTION_EXPRS; k++)
		if (!check_value(checker, *operands_of(action).at[k]))
			return false;
	if (action->carried && !check_type_at(checker->nest, action->carried->type, action->where,
					      action->carried->name))
		return false;
	if (!action->loop)
		return true;

	double *counter = &checker->counter[action->loop->depth];

	/* What was found of one loop's counter does not hold for the next at that depth. */
	checker->checked = (struct table){ 0 };
	*counter = larger_of(magnitude(checker, action->first), magnitude(checker, action->end));
	return (*counter < INT32_MAX / 2 && action->loop->step < STENCIL_CSL_LARGEST &&
		action->loop->step > -STENCIL_CSL_LARGEST) ||
	       obstruct(checker->nest, action->where, "a loop bound may not fit in 32 bits");
}

static struct expr *join_of(const struct carried *carried, struct pool *pool)
{
	return merged(carried, new_temp(pool, carried->type, NULL, 1),
		      new_temp(pool, carried->type, NULL, 1), new_temp(pool, truth_type, NULL, 1));
}

bool check_values(struct wafer_nest *nest, action_list body)
{
	struct checker checker = { nest, .largest = STENCIL_CSL_LARGEST, .condition = &nest->fits };
	carried_list state = state_of(nest->sweep);

	each_action (action, nest->arena, body)
		if (!check_action(&checker, *action))
			return false;
	checker.where = nest->sweep->nest->where;
	if (state.count > MAX_STATES)
		return obstruct(nest, checker.where, "it has more than %d reductions", MAX_STATES);
	each (item, state) {
		const struct carried *carried = *item;

		if (!carried->merge)
			return obstruct(
				nest, checker.where,
				"'%s' needs the points in order; if it is a sum, add the clause 'reassociate'",
				carried->name);
		if (!check_value(&checker, join_of(carried, nest->plan->pool)))
			return false;
		if (carried->type.bits != 32 && carried->type.bits != 1)
			return obstruct(nest, checker.where, "'%s' is not a 32-bit number",
					carried->name);
	}
	return true;
}

static bool is_narrow(struct checker *checker, struct expr *e, bool is_index)
{
	if (!e)
		return true;
	if ((is_index || e->type.bits == 64) && magnitude(checker, e) > LARGEST_NARROW)
		return false;
	if (!e->varies || table_get(&checker->checked, e))
		return true;
	table_put(checker->nest->arena, &checker->checked, e, e);
	for (int i = 0; i < MAX_OPERANDS; i++)
		if (!is_narrow(checker, e->arg[i], e->op == OP_FLOOR_DIV))
			return false;
	return true;
}

static bool are_narrow(struct checker *checker, action_list body)
{
	each_action (item, checker->nest->arena, body) {
		struct action *action = *item;

		for (int k = 0; k < ACTION_EXPRS; k++)
			if (!is_narrow(checker, *operands_of(action).at[k], false))
				return false;
		if (!action->first)
			continue;
		checker->checked = (struct table){ 0 };
		checker->strip_first = action->strip_first;
		checker->counter[action->loop->depth] = larger_of(magnitude(checker, action->first),
								  magnitude(checker, action->end));
		if (llabs(action->loop->step) > LEAST_NARROW_COORDINATE)
			return false;
	}
	return true;
}

void check_narrow_indices(struct wafer_nest *nest)
{
	for (int64_t largest = MOST_NARROW_COORDINATE; largest >= LEAST_NARROW_COORDINATE;
	     largest /= 2) {
		struct checker checker = { nest, .largest = largest, .condition = &nest->narrow };
		bool fits = true;

		nest->narrow = truth(nest->plan->pool, true);
		each (pass, nest->passes)
			fits = fits && is_narrow(&checker, (*pass)->guard, false) &&
			       is_narrow(&checker, (*pass)->first_z, false) &&
			       is_narrow(&checker, (*pass)->end_z, false) &&
			       are_narrow(&checker, (*pass)->chunk) &&
			       are_narrow(&checker, (*pass)->done);
		if (fits) {
			nest->largest_narrow = largest;
			return;
		}
	}
	nest->narrow = truth(nest->plan->pool, false);
}

/* It gives the same value whether it is rounded once or twice. */
const char *decimal_of(const struct expr *e)
{
	float value = strtof(e->name + (e->name[0] == 'Q' || e->name[0] == 'S'), NULL);

	if (!(fabsf(value) < 1e12F) || (value == 0 && signbit(value)))
		return NULL;
	for (int digits = 1; digits <= MOST_DECIMALS; digits++) {
		const char *text = arena_printf(e->pool->arena, "%.*f", digits, value);

		if (strtof(text, NULL) == value && (float)strtod(text, NULL) == value)
			return text;
	}
	return NULL;
}

static void gather(struct wafer_nest *nest, struct table *seen, struct expr *e)
{
	if (!e || e->op == OP_INTEGER || table_get(seen, e))
		return;
	table_put(nest->arena, seen, e, e);
	if (!e->varies && (e->op != OP_REAL || !decimal_of(e)))
		push(nest->arena, nest->scalars, e);
	for (int i = 0; i < MAX_OPERANDS && e->varies; i++)
		gather(nest, seen, e->arg[i]);
}

static void gather_from(struct wafer_nest *nest, struct table *seen, action_list body)
{
	each_action (action, nest->arena, body)
		for (int k = 0; k < ACTION_EXPRS; k++)
			gather(nest, seen, *operands_of(*action).at[k]);
}

void gather_scalars(struct wafer_nest *nest)
{
	struct table seen = { 0 };

	each (item, nest->passes) {
		const struct pass *pass = *item;

		gather(nest, &seen, pass->guard);
		if (nest->keeps_lines)
			gather(nest, &seen, poly_expr(pass->home[AXIS_X]));
		gather_from(nest, &seen, pass->chunk);
		gather_from(nest, &seen, pass->done);
	}

	carried_list state = state_of(nest->sweep);

	each (carried, state) {
		gather(nest, &seen, (*carried)->neutral);
		gather(nest, &seen, join_of(*carried, nest->plan->pool));
	}
}
