/* Arithmetic on polynomials. Coefficients wrap modulo 2^64, as addresses do. */
#include "poly.h"

static int64_t wrapping_product(int64_t a, int64_t b)
{
	return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int compare_monomials(const struct term *a, const struct term *b)
{
	if (a->degree != b->degree)
		return b->degree - a->degree;
	for (int i = 0; i < a->degree; i++)
		if (a->factor[i] != b->factor[i])
			return a->factor[i]->id - b->factor[i]->id;
	return 0;
}

bool same_monomial(const struct term *a, const struct term *b)
{
	return !compare_monomials(a, b);
}

static int compare_terms(const struct term *a, const struct term *b)
{
	int order = compare_monomials(a, b);

	if (order || a->varying == b->varying)
		return order;
	return !a->varying ? 1 : !b->varying ? -1 : a->varying->id - b->varying->id;
}

static struct poly *new_poly(struct pool *pool)
{
	struct poly *p = make(pool->arena, struct poly);

	p->pool = pool;
	p->exact = true;
	return p;
}

static void add_term(struct poly *p, struct term term)
{
	int i = 0;

	while (i < p->terms.count && compare_terms(&p->terms.at[i], &term) < 0)
		i++;
	if (i < p->terms.count && !compare_terms(&p->terms.at[i], &term)) {
		int64_t *sum = &p->terms.at[i].coefficient;

		*sum = (int64_t)((uint64_t)*sum + (uint64_t)term.coefficient);
		if (!*sum)
			for (p->terms.count--; i < p->terms.count; i++)
				p->terms.at[i] = p->terms.at[i + 1];
	} else if (term.coefficient) {
		push(p->pool->arena, p->terms, term);
		for (int j = p->terms.count - 1; j > i; j--)
			p->terms.at[j] = p->terms.at[j - 1];
		p->terms.at[i] = term;
	}
}

static void inherit(struct poly *p, const struct poly *from)
{
	p->exact &= from->exact;
	each (fit, from->fits) {
		bool known = false;

		each (old, p->fits)
			known |= old->value == fit->value && same_type(old->type, fit->type);
		if (!known)
			push(p->pool->arena, p->fits, *fit);
	}
}

const struct poly *poly_term(struct pool *pool, struct term term)
{
	struct poly *p = new_poly(pool);

	add_term(p, term);
	return p;
}

const struct poly *poly_constant(struct pool *pool, int64_t value)
{
	return poly_term(pool, (struct term){ .coefficient = value });
}

static void add_scaled(struct poly *sum, const struct poly *p, int64_t scale)
{
	inherit(sum, p);
	each (term, p->terms) {
		struct term scaled = *term;

		scaled.coefficient = wrapping_product(term->coefficient, scale);
		add_term(sum, scaled);
	}
}

const struct poly *poly_add(const struct poly *a, const struct poly *b, int64_t scale)
{
	struct poly *sum = new_poly(a->pool);

	add_scaled(sum, a, 1);
	add_scaled(sum, b, scale);
	return sum;
}

const struct poly *poly_scale(const struct poly *p, int64_t scale)
{
	return poly_add(new_poly(p->pool), p, scale);
}

const struct poly *poly_offset(const struct poly *p, int64_t amount)
{
	return poly_add(p, poly_constant(p->pool, amount), 1);
}

static struct term multiply_terms(struct term a, const struct term *b)
{
	a.coefficient = wrapping_product(a.coefficient, b->coefficient);
	a.varying = a.varying ? a.varying : b->varying;
	for (int i = 0; i < b->degree; i++) {
		int at = a.degree++;

		for (; at && a.factor[at - 1]->id > b->factor[i]->id; at--)
			a.factor[at] = a.factor[at - 1];
		a.factor[at] = b->factor[i];
	}
	return a;
}

const struct poly *poly_multiply(const struct poly *a, const struct poly *b)
{
	enum { MAX_PRODUCT_TERMS = 256 };
	struct poly *product = new_poly(a->pool);

	if (a->terms.count * b->terms.count > MAX_PRODUCT_TERMS)
		return NULL;
	inherit(product, a);
	inherit(product, b);
	each (x, a->terms)
		each (y, b->terms) {
			if ((x->varying && y->varying) || x->degree + y->degree > MAX_DEGREE)
				return NULL;
			add_term(product, multiply_terms(*x, y));
		}
	return product;
}

static bool divide_term(const struct term *term, const struct term *divisor, struct term *quotient)
{
	int matched = 0;

	if (term->coefficient == INT64_MIN || term->coefficient % divisor->coefficient)
		return false;
	*quotient = (struct term){ .coefficient = term->coefficient / divisor->coefficient,
				   .varying = term->varying };
	for (int i = 0; i < term->degree; i++)
		if (matched < divisor->degree && term->factor[i] == divisor->factor[matched])
			matched++;
		else
			quotient->factor[quotient->degree++] = term->factor[i];
	return matched == divisor->degree;
}

const struct poly *poly_divide(const struct poly *p, const struct poly *divisor,
			       const struct poly **remainder)
{
	struct poly *quotient = new_poly(p->pool), *rest = new_poly(p->pool);

	each (term, p->terms)
		add_term(rest, *term);
	/* Each round removes term I and adds only terms that sort after it. */
	for (int i = 0; divisor->terms.count && i < rest->terms.count;) {
		struct term part;

		if (!divide_term(&rest->terms.at[i], divisor->terms.at, &part)) {
			i++;
			continue;
		}
		add_term(quotient, part);
		part.coefficient = -part.coefficient;
		each (term, divisor->terms)
			add_term(rest, multiply_terms(part, term));
	}
	*remainder = rest;
	return quotient;
}

int64_t common_divisor(int64_t a, int64_t b)
{
	return b ? common_divisor(b, a % b) : a < 0 ? -a : a;
}

int64_t constant_term(const struct poly *p)
{
	const struct term *last = p->terms.count ? &p->terms.at[p->terms.count - 1] : NULL;

	return last && !last->degree && !last->varying ? last->coefficient : 0;
}

bool poly_is_constant(const struct poly *p)
{
	return p->terms.count == (constant_term(p) != 0);
}

bool poly_varies_at(const struct poly *p, int depth)
{
	each (term, p->terms)
		if (term->varying && varies_at(term->varying, depth))
			return true;
	return false;
}

const struct poly *coefficient_of(const struct poly *p, struct expr *atom)
{
	struct poly *coefficient = new_poly(p->pool);

	each (term, p->terms)
		if (term->varying == atom) {
			struct term part = *term;

			part.varying = NULL;
			add_term(coefficient, part);
		}
	return coefficient;
}

struct expr *lone_atom(const struct term *term)
{
	if (term->varying)
		return term->degree ? NULL : term->varying;
	return term->degree == 1 ? term->factor[0] : NULL;
}

struct expr *root_of(const struct poly *p)
{
	struct expr *root = NULL;

	each (term, p->terms) {
		struct expr *atom = lone_atom(term);

		if (!atom || atom->type.kind != KIND_POINTER)
			continue;
		if (root || term->coefficient != 1)
			return NULL;
		root = atom;
	}
	return root;
}
