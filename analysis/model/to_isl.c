/* Subscripts, bounds and conditions as ISL's piecewise linear functions and sets. */
#include "model.h"

#include <isl/id.h>
#include <isl/local_space.h>

/* Larger coefficients belong to hashes, and could overflow the run-time checks. */
enum { MAX_COEFFICIENT = 1 << 20, MAX_VISITS = 2000, MAX_PIECES = 8, MAX_LAPS = 3 };

struct translation begin_translation(struct model *model, enum precision precision,
				     struct stmt *stmt)
{
	return (struct translation){ model, precision,
				     stmt,  isl_set_empty(isl_set_get_space(model->universe)),
				     0,	    false };
}

void drop_bounds(struct bounds *bounds)
{
	bounds->low = isl_pw_aff_free(bounds->low);
	bounds->high = isl_pw_aff_free(bounds->high);
}

static isl_pw_aff *constant_on(isl_set *where, int64_t value)
{
	return isl_pw_aff_val_on_domain(isl_set_copy(where),
					isl_val_int_from_si(isl_set_get_ctx(where), value));
}

static isl_pw_aff *parameter_on(struct model *model, isl_set *where, struct expr *value)
{
	struct arena *arena = model->plan->arena;
	const char *name = table_get(&model->parameter_ids, value);

	if (!name) {
		name = expr_text(value);
		table_put(arena, &model->parameter_ids, value, (void *)name);
		push(arena, model->parameters, value);
	}
	return isl_pw_aff_param_on_domain_id(isl_set_copy(where),
					     isl_id_alloc(model->plan->isl, name, value));
}

static struct bounds exactly(__isl_take isl_pw_aff *value)
{
	return (struct bounds){ .low = value, .high = isl_pw_aff_copy(value), .exact = true };
}

static struct bounds between(const struct translation *translation, __isl_take isl_pw_aff *low,
			     __isl_take isl_pw_aff *high)
{
	struct bounds bounds = { .low = low, .high = high };

	if (translation->precision == EXACTLY)
		drop_bounds(&bounds);
	return bounds;
}

/* Applies an operation that rises with both operands, and frees them. */
static struct bounds combine(isl_pw_aff *(*operation)(isl_pw_aff *, isl_pw_aff *), struct bounds a,
			     struct bounds b)
{
	struct bounds result = { .low = operation(a.low, b.low),
				 .exact = a.exact && b.exact,
				 .wild_low = a.wild_low || b.wild_low,
				 .wild_high = a.wild_high || b.wild_high };

	if (result.exact) {
		isl_pw_aff_free(a.high);
		isl_pw_aff_free(b.high);
	}
	result.high = result.exact ? isl_pw_aff_copy(result.low) : operation(a.high, b.high);
	return result;
}

static struct bounds scaled(struct bounds a, int64_t factor)
{
	if (factor == 1 || !a.low)
		return a;

	isl_val *value = isl_val_int_from_si(isl_pw_aff_get_ctx(a.low), factor);
	isl_pw_aff *low = isl_pw_aff_scale_val(a.low, isl_val_copy(value));
	isl_pw_aff *high = isl_pw_aff_scale_val(a.high, value);

	return factor > 0 ? (struct bounds){ low, high, a.exact, a.wild_low, a.wild_high }
			  : (struct bounds){ high, low, a.exact, a.wild_high, a.wild_low };
}

static void forbid(struct translation *translation, __isl_take isl_set *iterations)
{
	translation->violations = isl_set_union(translation->violations, iterations);
}

static void require_at_least(struct translation *translation, isl_pw_aff *value, int64_t least,
			     isl_set *where)
{
	forbid(translation, isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant_on(where, least)));
}

/* Nothing is known of ATOM but its type, and what an inspection may find. */
static struct bounds unknown(struct translation *translation, struct expr *atom, isl_set *where)
{
	enum { NARROW_BITS = 16, INT_BITS = 32 };
	struct model *model = translation->model;
	bool inspects = translation->precision == BY_INSPECTION;
	const struct inspection *found =
		inspects ? inspect(model->sweep, atom, translation->stmt) : NULL;
	struct type type =
		atom->type.bits > INT_BITS ? (struct type){ KIND_SIGNED, 62, 8, 0 } : atom->type;

	if (found)
		return between(translation, parameter_on(model, where, found->low),
			       parameter_on(model, where, found->high));

	struct bounds bounds = between(translation, constant_on(where, type_min(type)),
				       constant_on(where, type_max(type)));

	bounds.wild_high = type.bits > (inspects ? NARROW_BITS : 1);
	bounds.wild_low = bounds.wild_high && type.kind == KIND_SIGNED;
	return bounds;
}

static struct bounds operand(struct translation *translation, struct expr *e, isl_set *where)
{
	return bounds_of(translation, exact_poly(e), where);
}

/* VALUE, with nothing assumed unless it is piecewise linear; else NULL. */
static isl_pw_aff *if_linear(struct translation *translation, const struct poly *value,
			     isl_set *where)
{
	struct translation trial =
		begin_translation(translation->model, EXACTLY, translation->stmt);
	struct bounds bounds;

	trial.visits = translation->visits;
	bounds = bounds_of(&trial, value, where);
	translation->visits = trial.visits;
	if (bounds.low)
		forbid(translation, trial.violations);
	else
		isl_set_free(trial.violations);
	isl_pw_aff_free(bounds.high);
	return bounds.low;
}

/* Narrows the BOUNDS of VALUE by TEST, where that compares it with something linear, as in
   r < 0 ? r + n : r. Iterations in which TEST cannot equal HOLDS drop out.  */
static struct bounds knowing(struct translation *translation, struct bounds bounds,
			     const struct poly *value, struct expr *test, bool holds,
			     isl_set *where)
{
	if ((test->op != OP_LESS && test->op != OP_AT_MOST) || !bounds.low || bounds.exact ||
	    test->arg[0]->type.kind != KIND_SIGNED || test->arg[0]->type.bits > 64)
		return bounds;

	/* This is at least zero. */
	const struct poly *room = poly_offset(
		poly_add(exact_poly(test->arg[holds]), exact_poly(test->arg[!holds]), -1),
		-(holds == (test->op == OP_LESS)));
	isl_pw_aff *most = if_linear(translation, poly_add(value, room, 1), where);
	isl_pw_aff *least = most ? NULL : if_linear(translation, poly_add(value, room, -1), where);

	if (!most && !least)
		return bounds;
	if (most) {
		bounds.high = isl_pw_aff_min(bounds.high, most);
		bounds.wild_high = false;
	} else {
		bounds.low = isl_pw_aff_max(bounds.low, least);
		bounds.wild_low = false;
	}

	own(set) possible = isl_set_coalesce(
		isl_pw_aff_le_set(isl_pw_aff_copy(bounds.low), isl_pw_aff_copy(bounds.high)));

	bounds.low = isl_pw_aff_intersect_domain(bounds.low, isl_set_copy(possible));
	bounds.high = isl_pw_aff_intersect_domain(bounds.high, isl_set_copy(possible));
	return bounds;
}

static struct bounds selection(struct translation *translation, struct expr *test, struct expr *yes,
			       struct expr *no, isl_set *where)
{
	bool exact = true;
	own(set) if_yes = where_it_may(translation, test, true, where, &exact);
	own(set) if_no = where_it_may(translation, test, false, where, &exact);
	struct bounds a = bounds_of(translation, index_poly(yes), if_yes);
	struct bounds b = bounds_of(translation, index_poly(no), if_no);

	if (exact)
		return combine(isl_pw_aff_union_add, a, b);
	if (translation->precision != EXACTLY) {
		a = knowing(translation, a, index_poly(yes), test, true, if_yes);
		b = knowing(translation, b, index_poly(no), test, false, if_no);
	}

	struct bounds either = between(translation, isl_pw_aff_union_min(a.low, b.low),
				       isl_pw_aff_union_max(a.high, b.high));

	either.wild_low = a.wild_low || b.wild_low;
	either.wild_high = a.wild_high || b.wild_high;
	return either;
}

static struct bounds extreme(struct translation *translation, struct expr *atom, isl_set *where)
{
	struct bounds a = operand(translation, atom->arg[0], where);
	struct bounds b = operand(translation, atom->arg[1], where);
	struct bounds result = combine(atom->op == OP_MIN ? isl_pw_aff_min : isl_pw_aff_max, a, b);

	if (atom->op == OP_MIN)
		result.wild_high = a.wild_high && b.wild_high;
	else
		result.wild_low = a.wild_low && b.wild_low;
	return result;
}

static isl_pw_aff *floor_divide(isl_pw_aff *a, isl_pw_aff *b)
{
	return isl_pw_aff_floor(isl_pw_aff_div(a, b));
}

static struct bounds magnitude(struct translation *translation, struct expr *e, isl_set *where)
{
	struct bounds a = operand(translation, e, where);
	isl_pw_aff *largest = isl_pw_aff_max(a.high, isl_pw_aff_neg(a.low));

	if (a.exact)
		return exactly(largest);

	struct bounds result = between(translation, constant_on(where, 0), largest);

	result.wild_high = a.wild_low || a.wild_high;
	return result;
}

static isl_pw_aff *overlaid(isl_pw_aff *under, isl_pw_aff *over)
{
	return isl_pw_aff_union_add(
		isl_pw_aff_subtract_domain(under, isl_pw_aff_domain(isl_pw_aff_copy(over))), over);
}

/* Narrows the bounds of a REMAINDER to its value, where DIVIDEND is only a few moduli. */
static struct bounds count_laps(struct translation *translation, struct bounds remainder,
				isl_pw_aff *dividend)
{
	if (!translation->counts_laps || !dividend || !remainder.low || !remainder.high)
		return remainder;

	own(set) where = isl_pw_aff_domain(isl_pw_aff_copy(remainder.high));
	own(pw_aff) modulus =
		isl_pw_aff_add(isl_pw_aff_copy(remainder.high), constant_on(where, 1));
	own(pw_aff) rest = isl_pw_aff_copy(dividend);

	for (int lap = 0; lap < MAX_LAPS; lap++) {
		isl_set *fits = isl_set_intersect(
			isl_pw_aff_nonneg_set(isl_pw_aff_copy(rest)),
			isl_pw_aff_lt_set(isl_pw_aff_copy(rest), isl_pw_aff_copy(modulus)));
		own(pw_aff) value = isl_pw_aff_intersect_domain(isl_pw_aff_copy(rest), fits);

		remainder.low = overlaid(remainder.low, isl_pw_aff_copy(value));
		remainder.high = overlaid(remainder.high, isl_pw_aff_copy(value));
		rest = isl_pw_aff_sub(rest, isl_pw_aff_copy(modulus));
	}
	return remainder;
}

/* A REMAINDER of a negative DIVIDEND is never positive, and equals it if that is small. */
static struct bounds near_zero(struct bounds remainder, isl_pw_aff *dividend, isl_set *where)
{
	own(set) negative = isl_pw_aff_lt_set(isl_pw_aff_copy(dividend), constant_on(where, 0));

	if (!remainder.low || isl_set_is_empty(negative) != isl_bool_false)
		return remainder;

	own(pw_aff) value = isl_pw_aff_intersect_domain(
		isl_pw_aff_copy(dividend),
		isl_set_intersect(isl_pw_aff_ge_set(isl_pw_aff_copy(dividend),
						    isl_pw_aff_copy(remainder.low)),
				  isl_set_copy(negative)));

	remainder.low = overlaid(remainder.low, isl_pw_aff_copy(value));
	remainder.high = overlaid(overlaid(remainder.high, constant_on(negative, 0)),
				  isl_pw_aff_copy(value));
	return remainder;
}

/* It has the lowest bit of E, in which an exclusive or is a sum. */
static const struct poly *with_parity_of(struct expr *e)
{
	return e->op == OP_XOR ? poly_add(with_parity_of(e->arg[0]), with_parity_of(e->arg[1]), 1)
			       : exact_poly(e);
}

/* For (a % n + n) % n: a + n, which has the same remainder wherever it is not negative. Or NULL. */
static const struct poly *lapped_dividend(struct expr *atom)
{
	const struct poly *modulus = exact_poly(atom->arg[1]);
	const struct poly *rest = poly_add(exact_poly(atom->arg[0]), modulus, -1);
	struct expr *inner = rest->terms.count == 1 && rest->terms.at->coefficient == 1
				     ? lone_atom(rest->terms.at)
				     : NULL;

	return inner && inner->op == OP_MOD && inner->arg[1] == atom->arg[1] && !rest->fits.count
		       ? poly_add(exact_poly(inner->arg[0]), modulus, 1)
		       : NULL;
}

/* A remainder by an invariant, or a mask with one, lies below it whatever the other operand is. */
static struct bounds remainder_of(struct translation *translation, struct expr *atom,
				  isl_set *where)
{
	struct expr *a = atom->arg[0], *b = atom->arg[1];
	bool masks = atom->op == OP_AND;
	int64_t modulus = b->op == OP_INTEGER ? b->value + masks : 0;
	bool linear =
		modulus > 0 && modulus < MAX_COEFFICIENT && !(masks && modulus & (modulus - 1));
	const struct poly *dividend_poly =
		masks && modulus == 2 ? with_parity_of(a) : exact_poly(a);
	own(pw_aff) value = linear || !masks ? if_linear(translation, dividend_poly, where) : NULL;

	if (linear && value && masks)
		return exactly(
			isl_pw_aff_mod_val(isl_pw_aff_copy(value),
					   isl_val_int_from_si(isl_set_get_ctx(where), modulus)));
	if (linear && value)
		return exactly(
			isl_pw_aff_tdiv_r(isl_pw_aff_copy(value), constant_on(where, modulus)));
	if (translation->precision == EXACTLY)
		return (struct bounds){ 0 };

	struct bounds top = bounds_of(translation, poly_offset(exact_poly(b), -!masks), where);

	require_at_least(translation, top.low, 0, where);
	if (masks || atom->type.kind == KIND_UNSIGNED) {
		isl_pw_aff_free(top.low);
		return count_laps(translation,
				  between(translation, constant_on(where, 0), top.high),
				  masks || !top.exact ? NULL : value);
	}

	/* C's remainder has the sign of the dividend. */
	struct translation trial =
		begin_translation(translation->model, BY_TYPE, translation->stmt);
	struct bounds dividend = operand(&trial, a, where);
	isl_set *negative = isl_set_union(isl_pw_aff_lt_set(dividend.low, constant_on(where, 0)),
					  trial.violations);
	isl_pw_aff *low = isl_pw_aff_intersect_domain(isl_pw_aff_neg(top.low), negative);

	isl_pw_aff_free(dividend.high);
	low = isl_pw_aff_union_add(low, constant_on(where, 0));

	const struct poly *lapped =
		!value && translation->counts_laps ? lapped_dividend(atom) : NULL;
	own(pw_aff) congruent =
		lapped ? if_linear(translation, lapped, where) : isl_pw_aff_copy(value);
	struct bounds bounds = count_laps(translation, between(translation, low, top.high),
					  top.exact ? congruent : NULL);

	return value && top.exact ? near_zero(bounds, value, where) : bounds;
}

static struct bounds atom_bounds(struct translation *translation, struct expr *atom, isl_set *where)
{
	struct expr *a = atom->arg[0], *b = atom->arg[1];
	bool by_constant = b && b->op == OP_INTEGER && b->value > 0 && b->value < MAX_COEFFICIENT;

	if (atom->op == OP_COUNTER)
		return exactly(isl_pw_aff_intersect_domain(
			isl_pw_aff_var_on_domain(
				isl_local_space_from_space(isl_set_get_space(where)), isl_dim_set,
				(unsigned)atom->value - 1),
			isl_set_copy(where)));
	if (atom->type.bits == 1)
		return selection(translation, atom, number(atom->pool, 1), number(atom->pool, 0),
				 where);
	if (atom->op == OP_SELECT)
		return selection(translation, a, b, atom->arg[2], where);
	if (atom->op == OP_MIN || atom->op == OP_MAX)
		return extreme(translation, atom, where);
	if (atom->op == OP_ABS)
		return magnitude(translation, a, where);
	if ((atom->op == OP_MOD || atom->op == OP_AND) && b && !b->varies)
		return remainder_of(translation, atom, where);
	if (by_constant && (atom->op == OP_DIV || atom->op == OP_FLOOR_DIV))
		return combine(atom->op == OP_DIV ? isl_pw_aff_tdiv_q : floor_divide,
			       operand(translation, a, where),
			       exactly(constant_on(where, b->value)));
	if (by_constant && atom->op == OP_SHIFT_RIGHT && b->value < 20)
		return combine(floor_divide, operand(translation, a, where),
			       exactly(constant_on(where, INT64_C(1) << b->value)));
	return unknown(translation, atom, where);
}

static bool is_linear(const struct poly *value)
{
	each (term, value->terms)
		if ((term->varying && term->degree) ||
		    ((term->varying || term->degree) &&
		     (term->coefficient > MAX_COEFFICIENT || term->coefficient < -MAX_COEFFICIENT)))
			return false;
	return true;
}

static struct bounds sum_of_terms(struct translation *translation, const struct poly *value,
				  isl_set *where)
{
	if (!where || !is_linear(value) || ++translation->visits > MAX_VISITS)
		return (struct bounds){ 0 };

	struct bounds sum = exactly(constant_on(where, constant_term(value)));

	each (term, value->terms) {
		struct bounds part;

		if (term->varying)
			part = atom_bounds(translation, term->varying, where);
		else if (term->degree)
			part = exactly(parameter_on(translation->model, where,
						    monomial_expr(value->pool, term)));
		else
			continue;
		sum = combine(isl_pw_aff_add, sum, scaled(part, term->coefficient));
	}
	if (!sum.low || !sum.high)
		drop_bounds(&sum);
	return sum;
}

struct bounds bounds_of(struct translation *translation, const struct poly *value, isl_set *where)
{
	struct bounds result = sum_of_terms(translation, value, where);

	each (fit, value->fits) {
		struct bounds bounds = sum_of_terms(translation, fit->value, where);

		if (!bounds.low) {
			drop_bounds(&result);
			break;
		}
		require_at_least(translation, bounds.low,
				 fit->type.bits < 64 ? type_min(fit->type) : 0, where);
		if (fit->type.bits < 64)
			forbid(translation,
			       isl_pw_aff_gt_set(isl_pw_aff_copy(bounds.high),
						 constant_on(where, type_max(fit->type))));
		result.wild_low |= bounds.wild_low || bounds.wild_high;
		drop_bounds(&bounds);
	}
	return result;
}

/* GCC spells 0 < i && i < 9 as (unsigned)(i - 1) < 8, so here a small negative value may wrap.
   Any constant above all others serves for 2^64.  */
static isl_pw_aff *compared(struct translation *translation, struct expr *e, isl_set *where)
{
	struct poly plain = *poly_of(e);

	if (e->type.kind != KIND_UNSIGNED || !e->varies || (plain.exact && e->type.bits < 64))
		return if_linear(translation, exact_poly(e), where);

	int64_t range = INT64_C(1) << (e->type.bits < 64 ? e->type.bits : 61);
	isl_pw_aff *value = if_linear(translation, &plain, where);

	if (!value)
		return NULL;
	require_at_least(translation, value, -range, where);
	if (e->type.bits < 64)
		forbid(translation,
		       isl_pw_aff_ge_set(isl_pw_aff_copy(value), constant_on(where, range)));

	own(set) negative = isl_pw_aff_lt_set(isl_pw_aff_copy(value), constant_on(where, 0));

	return isl_pw_aff_union_add(value, constant_on(negative, range));
}

static isl_set *comparison_set(struct translation *translation, struct expr *test, bool holds,
			       isl_set *where)
{
	if (!is_comparison(test) || test->arg[0]->type.kind == KIND_REAL ||
	    test->arg[0]->type.bits > 64)
		return NULL;

	struct translation trial =
		begin_translation(translation->model, EXACTLY, translation->stmt);

	trial.visits = translation->visits;

	isl_pw_aff *a = compared(&trial, test->arg[0], where);
	isl_pw_aff *b = a ? compared(&trial, test->arg[1], where) : NULL;

	translation->visits = trial.visits;
	if (!b) {
		isl_pw_aff_free(a);
		return isl_set_free(trial.violations);
	}
	forbid(translation, trial.violations);
	if (test->op == OP_EQUAL)
		return holds ? isl_pw_aff_eq_set(a, b) : isl_pw_aff_ne_set(a, b);
	if (test->op == OP_LESS)
		return holds ? isl_pw_aff_lt_set(a, b) : isl_pw_aff_ge_set(a, b);
	return holds ? isl_pw_aff_le_set(a, b) : isl_pw_aff_gt_set(a, b);
}

isl_set *where_it_may(struct translation *translation, struct expr *condition, bool holds,
		      isl_set *where, bool *exact)
{
	isl_set *result = NULL;

	if (!where)
		return NULL;
	if (condition->op == OP_INTEGER)
		return condition->value == holds ? isl_set_copy(where)
						 : isl_set_empty(isl_set_get_space(where));
	if (++translation->visits > MAX_VISITS) {
		result = NULL;
	} else if (condition->op == OP_SELECT) {
		own(set) if_yes = where_it_may(translation, condition->arg[0], true, where, exact);
		own(set) if_no = where_it_may(translation, condition->arg[0], false, where, exact);

		result = where_it_may(translation, condition->arg[1], holds, if_yes, exact);
		result = isl_set_union(
			result, where_it_may(translation, condition->arg[2], holds, if_no, exact));
	} else if (!condition->varies) {
		isl_pw_aff *flag = parameter_on(translation->model, where, widen(condition));

		result = (holds ? isl_pw_aff_gt_set : isl_pw_aff_le_set)(flag,
									 constant_on(where, 0));
	} else {
		result = comparison_set(translation, condition, holds, where);
	}
	result = isl_set_coalesce(result);
	if (result && isl_set_n_basic_set(result) <= MAX_PIECES)
		return result;
	*exact = false;
	if (result)
		return isl_set_intersect(isl_set_from_basic_set(isl_set_simple_hull(result)),
					 isl_set_copy(where));
	return isl_set_copy(where);
}
