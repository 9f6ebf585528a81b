/* From a loop's exit tests to its counter and bounds.

       for (p = u; p != u + n; p++)     ->     n iterations, assuming that n >= 0  */
#include "reader.h"

#include <stdlib.h>

enum { MAX_STEP = 1 << 20 };

struct counting {
	struct reader *reader;
	struct frame *frame;
	struct phi *tested;
	/* Of a variable one, only the sign that it is assumed to have. */
	int64_t step;
	/* The loop goes on while the tested value has moved less than this from its first. */
	struct expr *distance;
	/* Of the tests' operands; linear in the tested value. */
	LIST(struct fit) fits;
};

static void assume_on_entry(struct counting *counting, struct expr *condition)
{
	if (!is_constant(condition, 1))
		add_stmt_to(counting->reader, counting->frame->outer->loop,
			    (struct stmt){ STMT_ASSUME, counting->frame->exit_where,
					   .when = counting->frame->when, .value = condition });
}

static struct expr *with_tested(struct counting *counting, struct expr *e, struct expr *index)
{
	return replace(e, widen(counting->tested->symbol), index);
}

/* The first value of the tested phi, as an index. */
static struct expr *start_of(struct counting *counting)
{
	return poly_expr(index_poly(counting->tested->first));
}

/* As `while (i < 0) i += n;` does. */
static bool only_wraps(const struct counting *counting, const struct phi *phi)
{
	return !poly_is_constant(phi->step) && !counting->frame->loop->body.count &&
	       phi->first->varies;
}

static bool has_usable_step(const struct counting *counting, const struct phi *phi)
{
	return phi->step && phi->step->terms.count && !poly_varies_at(phi->step, 0) &&
	       !(only_wraps(counting, phi) && uses_load(counting->reader, phi->first));
}

/* The sign with which the tested phi stands in GAP, the only thing there that moves; or zero. */
static int64_t find_tested(struct counting *counting, const struct poly *gap)
{
	int64_t sign = 0;

	each (term, gap->terms) {
		if (!term->varying || !varies_at(term->varying, counting->frame->loop->depth))
			continue;

		struct phi *phi = table_get(&counting->reader->phi_of, term->varying);

		if (sign || term->degree || llabs(term->coefficient) != 1 || !phi ||
		    phi->symbol != term->varying || !has_usable_step(counting, phi) ||
		    (counting->tested && counting->tested != phi))
			return 0;
		counting->tested = phi;
		counting->step = poly_is_constant(phi->step)		? constant_term(phi->step)
				 : phi->step->terms.at->coefficient > 0 ? 1
									: -1;
		sign = term->coefficient;
	}
	return counting->step && counting->step > -MAX_STEP && counting->step < MAX_STEP ? sign : 0;
}

/* How far each step moves the tested value. */
static const struct poly *stride_of(const struct counting *counting)
{
	return poly_scale(counting->tested->step, counting->step > 0 ? 1 : -1);
}

/* The loop goes on while TEST equals HOLDS. */
static bool add_test(struct counting *counting, struct expr *test, bool holds)
{
	bool unequal = test->op == OP_EQUAL;

	if (!is_comparison(test) || test->arg[0]->type.kind == KIND_REAL ||
	    test->arg[0]->type.bits > 64 || (unequal && holds))
		return false;

	const struct poly *(*value)(struct expr *) = unequal ? index_poly : exact_poly;
	const struct poly *gap = poly_add(value(test->arg[0]), value(test->arg[1]), -1);

	/* Bring it to the form gap < 0. */
	if (!unequal)
		gap = poly_offset(poly_scale(gap, holds ? 1 : -1),
				  -(holds == (test->op == OP_AT_MOST)));

	int64_t sign = find_tested(counting, gap), pace = sign * counting->step;

	if (!sign || (!unequal && pace < 0))
		return false;

	struct expr *distance = simplify_index(with_tested(
		counting, poly_expr(poly_scale(gap, pace < 0 ? 1 : -1)), start_of(counting)));
	struct expr *none = number(gap->pool, 0);

	distance = with_uniform_span(counting->reader, counting->frame->outer,
				     counting->frame->when, distance);
	if (unequal) {
		const struct poly *rest, *stride = stride_of(counting);

		poly_divide(poly_of(distance), stride, &rest);
		assume_on_entry(counting, binary(OP_AT_MOST, none, distance));
		if (rest->terms.count)
			assume_on_entry(counting,
					binary(OP_EQUAL,
					       binary(OP_MOD, poly_expr(rest), poly_expr(stride)),
					       none));
	}
	each (fit, gap->fits)
		push(counting->reader->arena, counting->fits, *fit);
	counting->distance =
		counting->distance ? binary(OP_MIN, counting->distance, distance) : distance;
	return true;
}

static bool add_tests(struct counting *counting, struct expr *alive)
{
	if (alive->op != OP_SELECT)
		return is_constant(alive, 1) ? counting->tested != NULL
					     : add_test(counting, alive, true);

	bool holds = is_constant(alive->arg[2], 0);

	return (holds || is_constant(alive->arg[1], 0)) &&
	       add_test(counting, alive->arg[0], holds) &&
	       add_tests(counting, alive->arg[holds ? 1 : 2]);
}

static struct expr *divide_up(struct expr *a, int64_t divisor)
{
	const struct poly *rest;
	const struct poly *quotient =
		poly_divide(poly_of(a), poly_constant(a->pool, divisor), &rest);

	if (!rest->terms.count && !poly_of(a)->fits.count)
		return poly_expr(quotient);
	return binary(OP_FLOOR_DIV, offset_by(a, divisor - 1), number(a->pool, divisor));
}

struct expr *moved_in(struct expr *trips, const struct poly *step)
{
	struct expr *size = poly_expr(step);

	if (trips->op == OP_SELECT && trips->arg[1]->op == OP_INTEGER &&
	    trips->arg[2]->op == OP_INTEGER)
		return choose(trips->arg[0], multiply(trips->arg[1], size),
			      multiply(trips->arg[2], size));
	return multiply(size, trips);
}

/* The tests saw values from the first to the one after TRIPS steps; none may have wrapped. */
static bool assume_no_wrap(struct counting *counting, struct expr *trips)
{
	struct pool *pool = trips->pool;
	struct expr *symbol = counting->tested->symbol, *start = start_of(counting);
	struct expr *last = plus(start, moved_in(trips, counting->tested->step));
	const struct poly *first = index_poly(counting->tested->first);
	bool cannot_wrap = symbol->type.kind == KIND_SIGNED && symbol->type.bits >= 32 &&
			   counting->tested->step->exact;

	if (!cannot_wrap && symbol->type.bits < 64)
		push(pool->arena, counting->fits, (struct fit){ poly_of(symbol), symbol->type });
	each (fit, first->fits)
		assume_on_entry(counting, fit_condition(*fit));
	each (fit, counting->fits) {
		struct expr *condition = fit_condition(*fit);
		struct expr *at_start = with_tested(counting, condition, start);

		each (term, fit->value->terms)
			if (term->varying && term->varying != symbol &&
			    varies_at(term->varying, counting->frame->loop->depth))
				return false;
		assume_on_entry(counting, at_start);
		if (at_start != condition)
			assume_on_entry(counting, with_tested(counting, condition, last));
	}
	return true;
}

/* A pointer that walks on through the iterations of the outer loop has a linear closed form only
   if the number of trips is not clamped at zero.  */
static bool outer_loop_walks_on(struct counting *counting)
{
	each (phi, counting->frame->phis)
		if ((*phi)->step && (*phi)->step->terms.count)
			each (outer, counting->frame->outer->phis)
				if ((*outer)->slot == (*phi)->slot &&
				    contains((*phi)->first, (*outer)->symbol))
					return true;
	return false;
}

/* A variable step is often the length of a row, and the distance then so many rows, less a column.
 */
static struct expr *count_rows(struct counting *counting, const struct poly *stride)
{
	const struct poly *rest, *distance = poly_of(counting->distance);
	struct expr *rows = poly_expr(poly_divide(distance, stride, &rest));
	struct expr *step = poly_expr(stride), *one = number(step->pool, 1);

	if (distance->fits.count || rows->op == OP_INTEGER ||
	    (!poly_varies_at(rest, 0) && !poly_is_constant(rest)))
		return binary(OP_FLOOR_DIV, offset_by(plus(counting->distance, step), -1), step);
	if (rest->terms.count && rest->terms.at->coefficient > 0) {
		rows = offset_by(rows, 1);
		rest = poly_add(rest, stride, -1);
	}
	if (rest->terms.count)
		assume_on_entry(counting, within(poly_expr(rest), minus(one, step), one));
	return rows;
}

static struct expr *count_passes(struct counting *counting)
{
	const struct poly *stride = stride_of(counting);
	struct pool *pool = stride->pool;

	if (poly_is_constant(stride))
		return divide_up(counting->distance, llabs(counting->step));
	counting->frame->loop->variable_step = poly_expr(counting->tested->step);
	assume_on_entry(counting,
			within(poly_expr(stride), number(pool, 1), number(pool, INT64_C(1) << 31)));
	if (!only_wraps(counting, counting->tested))
		return count_rows(counting, stride);
	assume_on_entry(counting, binary(OP_AT_MOST, counting->distance, poly_expr(stride)));
	return choose(binary(OP_LESS, number(pool, 0), counting->distance), number(pool, 1),
		      number(pool, 0));
}

bool count_loop(struct reader *reader, struct frame *frame, bool tests_last, struct count *count)
{
	struct counting counting = { reader, frame, NULL, 0, NULL, { 0 } };
	struct loop *loop = frame->loop;
	struct pool *pool = reader->pool;
	struct expr *none = number(pool, 0);

	if (!add_tests(&counting, frame->alive))
		return false;

	struct expr *place = counting.tested->slot->place;
	struct expr *passes = count_passes(&counting);
	struct expr *trips = passes->op == OP_SELECT && is_constant(passes->arg[2], 0) &&
					     is_constant(passes->arg[1], 1)
				     ? passes
				     : binary(OP_MAX, passes, none);
	bool numbers_steps = place->type.kind == KIND_POINTER || loop->variable_step;
	struct expr *distance = numbers_steps ? passes : counting.distance;

	if (outer_loop_walks_on(&counting)) {
		assume_on_entry(&counting, binary(OP_AT_MOST, none, passes));
		trips = passes;
	}
	if (!assume_no_wrap(&counting, trips))
		return false;
	loop->step = numbers_steps ? 1 : counting.step;
	if (tests_last) {
		distance = offset_by(multiply(trips, number(pool, llabs(loop->step))), 1);
		trips = offset_by(trips, 1);
	}
	loop->counter =
		leaf(pool, OP_COUNTER, numbers_steps ? index_type : place->type, loop->depth,
		     place->op == OP_CELL || place->name ? expr_text(place) : "element");
	loop->first = numbers_steps ? none : start_of(&counting);
	loop->end = simplify_index(binary(loop->step > 0 ? OP_ADD : OP_SUB, loop->first, distance));
	*count = (struct count){ counting.tested, trips,
				 plus(loop->first, multiply(trips, number(pool, loop->step))) };
	return true;
}
