/* Division by an invariant without the divider, and with its bits (Brisebarre, Muller and Raina,
   "Accelerating Correctly Rounded Floating-Point Division when the Divisor Is Known in Advance"):

       r = 1 / d        q = a * r        a / d = fma(-fma(q, d, -a), r, q)

   That holds when rounding is to nearest, and nothing overflows or underflows. For a positive
   divisor it keeps the sign of a zero too. A vector with any other lane goes to the divider.

   Those tests cost more than the arithmetic. So a nest that can run twice has none: it speculates,
   and the runtime runs a tile again, with the divider, if the processor's flags show a doubt.

   Most divisors allow a shorter way, with the reciprocal as a sum of two terms, which the runtime
   finds. A speculating row has a copy of its main loop for those:

       a / d = fma(a, high, a * low)  */
#include "vectors.h"

#include <math.h>
#include <stddef.h>
#include <stdlib.h>

/* The simple operations that replace one division, with and without its tests. */
enum { CHECKED_COST = 8, UNCHECKED_COST = 4 };
/* With fewer, a row that calls libm has little to gain, and exp often underflows. */
enum { MANY_DIVISIONS = 6 };

/* For floats and for doubles. */
static const struct {
	const char *least_divisor, *greatest_divisor, *least_quotient;
	/* Three quarters and a quarter of the last place of one. */
	const char *rounds_up, *rounds_down;
} limits[] = { { "0x1p-30", "0x1p+30", "0x1p-48", "0x3p-25", "0x1p-25" },
	       { "0x1p-200", "0x1p+200", "0x1p-700", "0x3p-54", "0x1p-54" } };

static bool is_division(const struct expr *e)
{
	int exponent;

	if (e->op != OP_DIV || e->type.kind != KIND_REAL)
		return false;
	/* GCC multiplies by the reciprocal of a power of two. */
	return e->arg[1]->op != OP_REAL ||
	       fabs(frexp(strtod(e->arg[1]->name, NULL), &exponent)) != 0.5;
}

/* Whether a second run undoes all that wrong quotients did in the first: they only reach stored
   values, which the nest does not read, and no operation that may trap. With MAY_CALL they may
   reach exp, log and pow, unless the program looks at what those leave in errno.  */
static bool may_run_twice(const struct builder *builder, bool may_call)
{
	const struct sweep *sweep = builder->sweep;
	const struct region *region = builder->layout->plan->region;
	struct arena *arena = builder->arena;
	stmt_list statements = statements_in(arena, &sweep->nest->top);
	struct table steering = { 0 }, stored = { 0 };
	expr_list steers = { 0 }, values = { 0 };

	each (field, sweep->fields)
		if ((*field)->read && (*field)->written)
			return false;
	each (item, statements) {
		struct stmt without_value = **item;

		if ((*item)->carried)
			return false;
		without_value.value = NULL;
		collect_stmt(&without_value, &steering, &steers);
		collect((*item)->value, &stored, &values);
	}
	each (node, steers)
		if ((*node)->varies && is_division(*node))
			return false;
	each (node, values)
		if ((*node)->varies && (*node)->arg[0] && !has_vector_form(*node) &&
		    !(may_call && !region->keeps_errno && libm_function_of(region, *node) >= 0))
			return false;
	return !state_of(sweep).count;
}

/* The divider works beside the other units, so it keeps as much as it can do in their time. */
void plan_divisions(struct row *row)
{
	int divider = 0, others = 0;

	each (step, row->steps) {
		const struct expr *e = (*step)->node;

		if (e && !(*step)->guard.count && is_division(e))
			divider += row->isa->division_cost[e->type.bytes == 8];
		else
			others += e != NULL;
	}

	bool speculates =
		divider && row->isa->has_flags &&
		may_run_twice(row->builder, divider >= MANY_DIVISIONS * row->isa->division_cost[1]);
	int cost = speculates ? UNCHECKED_COST : CHECKED_COST;

	each (step, row->steps) {
		struct expr *e = (*step)->node;

		if (!e || (*step)->guard.count || !is_division(e) ||
		    varies_at(e->arg[1], row->loop->depth) || divider <= others + 2 * cost)
			continue;
		divider -= row->isa->division_cost[e->type.bytes == 8];
		others += cost;
		push(row->builder->arena, row->divisions, e);
		row->speculates = speculates;
	}
}

struct expr *rounds_to_nearest(struct builder *builder, struct type type)
{
	struct pool *pool = builder->pool;
	struct expr *hidden = new_local(builder, index_type, "one"), *one = convert(type, hidden);
	int size = type.bytes == 8;

	emit(builder, (struct code){ CODE_PIN, .local = hidden, .value = number(pool, 1) });
	return both(binary(OP_LESS, one, plus(one, real(pool, type, limits[size].rounds_up))),
		    binary(OP_EQUAL, one, plus(one, real(pool, type, limits[size].rounds_down))));
}

static struct reciprocal *emit_reciprocal(const struct row *row, struct expr *divisor)
{
	struct builder *builder = row->builder;
	struct pool *pool = builder->pool;
	struct type type = divisor->type;
	struct reciprocal *reciprocal = make(builder->arena, struct reciprocal);
	int size = type.bytes == 8;
	struct expr *nan = real(pool, type, "QNaN");
	struct expr *suits = both(rounds_to_nearest(builder, type),
				  within(divisor, real(pool, type, limits[size].least_divisor),
					 real(pool, type, limits[size].greatest_divisor)));

	if (row->speculates)
		suits = both(suits, read_flag(row->kernel, "speculates",
					      offsetof(struct stencil_tile, speculates)));
	reciprocal->suits = suits = emit_let(builder, "suits", suits);
	divisor = choose(suits, divisor, nan);
	reciprocal->value = emit_let(builder, "reciprocal",
				     binary(OP_DIV, real(pool, type, "0x1p+0"), divisor));
	reciprocal->zero = emit_let(builder, "zero", choose(suits, zero(pool, type), nan));
	return reciprocal;
}

/* Where code was being emitted. */
struct place {
	block *block;
	struct table spelled;
};

/* Code goes to the kernel's prologue, until return_to gets the result. */
static struct place open_prologue(struct builder *builder)
{
	struct place here = { builder->block, builder->spelled };

	builder->block = &builder->prologue;
	builder->spelled = (struct table){ 0 };
	return here;
}

static void return_to(struct builder *builder, struct place place)
{
	builder->block = place.block;
	builder->spelled = place.spelled;
}

/* For a divisor that is the same in every row, which GCC would not move out of their loops. */
static struct reciprocal *shared_reciprocal(const struct row *row, struct expr *divisor)
{
	struct kernel *kernel = row->kernel;
	struct builder *builder = kernel->builder;
	struct reciprocal *reciprocal = table_get(&kernel->reciprocal_of, divisor);

	if (reciprocal)
		return reciprocal;

	struct place here = open_prologue(builder);

	reciprocal = emit_reciprocal(row, divisor);
	return_to(builder, here);
	table_put(builder->arena, &kernel->reciprocal_of, divisor, reciprocal);
	return reciprocal;
}

/* Not on a counter, nor on a local that the kernel sets. */
static bool depends_on_arguments_alone(struct expr *e)
{
	return !uses_temp(e) && !e->varies;
}

void emit_reciprocals(struct row *row)
{
	each (division, row->divisions) {
		struct expr *divisor = (*division)->arg[1];

		table_put(row->builder->arena, &row->reciprocal_of, *division,
			  depends_on_arguments_alone(divisor) ? shared_reciprocal(row, divisor)
							      : emit_reciprocal(row, divisor));
	}
}

static struct expr *load_term(struct builder *builder, struct type type, struct expr *address)
{
	return convert(type, emit_load(builder, double_type, NULL, address));
}

static void emit_two_terms(struct builder *builder, struct reciprocal *reciprocal,
			   struct expr *divisor)
{
	struct type type = divisor->type;
	struct place here = open_prologue(builder);

	reciprocal->high = emit_let(builder, "high", zero(builder->pool, type));
	reciprocal->low = emit_let(builder, "low", zero(builder->pool, type));

	struct expr *terms = emit_array(builder, "terms", sizeof(struct stencil_reciprocal));
	/* Inside the branch, the divisor's arguments would be fetched only after it. */
	struct expr *args[] = { terms, emit_let(builder, "divisor", convert(double_type, divisor)),
				number(builder->pool, type.bytes) };

	open_if(builder, reciprocal->suits);
	emit_call(builder, "stencil_split_reciprocal", args, COUNT(args));
	emit_set(builder, reciprocal->high, load_term(builder, type, terms));
	emit_set(builder, reciprocal->low,
		 load_term(builder, type,
			   offset_by(terms, offsetof(struct stencil_reciprocal, low))));
	return_to(builder, here);
}

struct expr *has_two_terms(struct row *row)
{
	struct pool *pool = row->builder->pool;
	struct expr *all = truth(pool, true);
	bool may_split = row->speculates;

	each (division, row->divisions)
		may_split &= depends_on_arguments_alone((*division)->arg[1]);
	if (!may_split)
		return truth(pool, false);
	each (division, row->divisions) {
		struct reciprocal *reciprocal = table_get(&row->reciprocal_of, *division);

		if (!reciprocal->high)
			emit_two_terms(row->builder, reciprocal, (*division)->arg[1]);
		all = both(all, binary(OP_LESS, zero(pool, (*division)->type), reciprocal->high));
	}
	return all;
}

static struct expr *times_two_terms(const struct reciprocal *reciprocal, struct expr *a)
{
	struct type type = a->type;

	return contracted(vector_op(OP_ADD, type,
				    vector_op(OP_MUL, type, a, splat(type, reciprocal->high)),
				    vector_op(OP_MUL, type, a, splat(type, reciprocal->low))),
			  UNROUNDED_FIRST);
}

static struct expr *multiply_subtract(struct expr *a, struct expr *b, enum unrounded product)
{
	return contracted(vector_op(OP_SUB, a->type, a, b), product);
}

/* An overflow, or a reciprocal that does not suit, has left a NaN in the quotient Q of A. */
static struct expr *is_doubtful(const struct reciprocal *reciprocal, struct expr *a, struct expr *q,
				struct type scalar)
{
	struct type type = a->type;
	struct expr *least = real(a->pool, scalar, limits[type.bytes == 8].least_quotient);
	struct expr *is_ordinary =
		compare_lanes(OP_AT_MOST, splat(type, least), vector_op(OP_ABS, type, q, NULL));
	struct expr *is_right =
		vector_op(OP_OR, is_ordinary->type, is_ordinary,
			  compare_lanes(OP_EQUAL, a, splat(type, reciprocal->zero)));

	return vector_op(OP_NEGATE, is_right->type, is_right, NULL);
}

struct pack divide_by_invariant(struct row *row, struct expr *e, struct pack dividend)
{
	const struct reciprocal *reciprocal = table_get(&row->reciprocal_of, e);
	struct builder *builder = row->builder;
	struct pack result = dividend;

	if (!reciprocal)
		return (struct pack){ 0 };
	for (int i = 0; i < result.count; i++) {
		if (row->uses_two_terms) {
			result.part[i] = times_two_terms(reciprocal, dividend.part[i]);
			continue;
		}

		struct expr *a = dividend.part[i];
		struct type type = a->type;
		struct expr *d = splat(type, e->arg[1]), *r = splat(type, reciprocal->value);
		struct expr *q = vector_op(OP_MUL, type, a, r);
		struct expr *excess =
			multiply_subtract(vector_op(OP_MUL, type, q, d), a, UNROUNDED_FIRST);

		q = emit_let(
			builder, "quotient",
			multiply_subtract(q, vector_op(OP_MUL, type, excess, r), UNROUNDED_SECOND));

		block *outer = open_rare_if(
			builder, row->speculates ? negation(reciprocal->suits)
						 : is_doubtful(reciprocal, a, q, e->type));

		emit_set(builder, q, vector_op(OP_DIV, type, a, d));
		builder->block = outer;
		result.part[i] = q;
	}
	return result;
}
