/* Between expressions and polynomials, keeping track of where C's arithmetic may wrap. */
#include "poly.h"

static struct poly *copy_of(const struct poly *p)
{
	return (struct poly *)poly_scale(p, 1);
}

static const struct poly *atom_poly(struct expr *e)
{
	struct term term = { .coefficient = 1 };

	if (e->varies)
		term.varying = e;
	else
		term.factor[term.degree++] = e;
	return poly_term(e->pool, term);
}

static bool has_poly(struct type type)
{
	return type.kind != KIND_REAL && type.bits <= 64;
}

/* P as the result of arithmetic that wraps in TYPE. Large coefficients are read as negative. */
static const struct poly *wrapped(const struct poly *p, struct type type)
{
	struct poly *result = copy_of(p);
	struct type as_signed = { KIND_SIGNED, type.bits, type.bytes, 0 };
	int kept = 0;

	if (type.bits == 64)
		return p;
	result->exact = false;
	each (term, result->terms) {
		term->coefficient = integer(p->pool, as_signed, term->coefficient)->value;
		if (term->coefficient)
			result->terms.at[kept++] = *term;
	}
	result->terms.count = kept;
	return result;
}

static const struct poly *fitted(const struct poly *p, struct type type)
{
	struct poly *result = copy_of(p);

	result->exact = true;
	push(p->pool->arena, result->fits, (struct fit){ p, type });
	return result;
}

const struct poly *index_poly(struct expr *e)
{
	const struct poly *p = poly_of(e);

	return p->exact ? p : fitted(p, e->type);
}

const struct poly *exact_poly(struct expr *e)
{
	const struct poly *p = index_poly(e);
	bool may_look_negative = e->type.kind == KIND_UNSIGNED && e->type.bits == 64;

	if (may_look_negative && !(poly_is_constant(p) && constant_term(p) >= 0))
		return fitted(p, e->type);
	return p;
}

static const struct poly *conversion_poly(struct expr *e)
{
	struct type from = e->arg[0]->type, to = e->type;

	if (!has_poly(from) || to.bits == 1 ||
	    (to.kind == KIND_POINTER && from.kind != KIND_POINTER))
		return NULL;
	if (to.bits <= from.bits)
		return wrapped(poly_of(e->arg[0]), to);
	if (from.kind == KIND_SIGNED && to.kind == KIND_UNSIGNED)
		return wrapped(index_poly(e->arg[0]), to);
	return index_poly(e->arg[0]);
}

/* Where rows are a power of two long, i << bits stands for i * (1 << bits). */
static const struct poly *shifted_poly(struct expr *e)
{
	if (e->arg[0]->op == OP_INTEGER || e->arg[1]->varies)
		return NULL;

	struct expr *factor = binary(OP_SHIFT_LEFT, integer(e->pool, e->type, 1), e->arg[1]);
	const struct poly *product = poly_multiply(poly_of(e->arg[0]), poly_of(factor));

	return product ? wrapped(product, e->type) : NULL;
}

static const struct poly *arithmetic_poly(struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1];

	switch (e->op) {
	case OP_NEGATE:
		return poly_scale(poly_of(a), -1);
	case OP_ADD:
	case OP_SUB: {
		const struct poly *left = poly_of(a);

		return poly_add(left, poly_of(b), e->op == OP_ADD ? 1 : -1);
	}
	case OP_MUL:
		return poly_multiply(poly_of(a), poly_of(b));
	case OP_SHIFT_LEFT:
		if (b->op != OP_INTEGER)
			return shifted_poly(e);
		if (b->value < 0 || b->value > 62)
			return NULL;
		return wrapped(poly_scale(poly_of(a), INT64_C(1) << b->value), e->type);
	case OP_XOR:
		if (e->type.bits == 1 || b != integer(e->pool, e->type, -1))
			return NULL;
		return poly_offset(poly_scale(poly_of(a), -1), -1);
	default:
		return NULL;
	}
}

/* GCC turns a[n < 3 ? 3 : n] into a choice between byte offsets. Their common factor goes outside.
 */
static const struct poly *choice_poly(struct expr *e)
{
	const struct poly *arms[] = { poly_of(e->arg[1]), poly_of(e->arg[2]) }, *rest;
	struct expr *quotients[2];
	int64_t factor = 0;

	for (int i = 0; i < 2; i++) {
		if (arms[i]->fits.count)
			return NULL;
		each (term, arms[i]->terms)
			factor = common_divisor(factor, term->coefficient);
	}
	if (factor < 2)
		return NULL;
	for (int i = 0; i < 2; i++)
		quotients[i] =
			poly_expr(poly_divide(arms[i], poly_constant(e->pool, factor), &rest));
	return poly_scale(poly_of(choose(e->arg[0], quotients[0], quotients[1])), factor);
}

const struct poly *poly_of(struct expr *e)
{
	enum { MAX_TERMS = 128 };
	struct pool *pool = e->pool;
	const struct poly *p = table_get(&pool->polys, e);

	if (p)
		return p;
	if (!has_poly(e->type))
		p = NULL;
	else if (e->op == OP_INTEGER)
		p = poly_constant(pool, e->value);
	else if (e->op == OP_CONVERT)
		p = conversion_poly(e);
	else if (e->op == OP_SELECT && !e->varies && e->type.kind == KIND_UNSIGNED &&
		 e->type.bits == 64)
		p = choice_poly(e);
	else if ((p = arithmetic_poly(e)) && (e->type.kind != KIND_SIGNED || pool->wraps))
		p = wrapped(p, e->type);
	if (!p || p->terms.count > MAX_TERMS || p->fits.count > MAX_TERMS)
		p = atom_poly(e);
	table_put(pool->arena, &pool->polys, e, (void *)p);
	return p;
}

struct expr *monomial_expr(struct pool *pool, const struct term *term)
{
	struct expr *product = number(pool, 1);

	for (int i = 0; i < term->degree; i++)
		product = multiply(product, widen(term->factor[i]));
	return product;
}

struct expr *poly_expr(const struct poly *p)
{
	struct expr *sum = number(p->pool, 0);

	each (term, p->terms) {
		struct expr *product = monomial_expr(p->pool, term);

		if (term->varying)
			product = multiply(widen(term->varying), product);
		if (term->coefficient == -1 && product->op != OP_INTEGER)
			sum = minus(sum, product);
		else
			sum = plus(sum, multiply(product, number(p->pool, term->coefficient)));
	}
	return sum;
}

struct expr *simplify_index(struct expr *e)
{
	const struct poly *p = index_poly(e);

	return p->fits.count ? widen(e) : poly_expr(p);
}

struct expr *simplify_address(struct expr *e)
{
	const struct poly *p = poly_of(e);
	struct expr *root = root_of(p);

	return root && !p->fits.count ? plus(root, poly_expr(poly_add(p, poly_of(root), -1))) : e;
}

struct expr *fit_condition(struct fit fit)
{
	struct pool *pool = fit.value->pool;
	struct expr *value = poly_expr(fit.value);

	if (fit.type.bits == 64)
		return fit.type.kind == KIND_UNSIGNED ? binary(OP_AT_MOST, number(pool, 0), value)
						      : truth(pool, true);
	return within(value, number(pool, type_min(fit.type)),
		      number(pool, type_max(fit.type) + 1));
}
