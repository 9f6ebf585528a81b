/* Integer and pointer expressions as polynomials: the normal form of subscripts and bounds. */
#ifndef STENCIL_POLY_H
#define STENCIL_POLY_H

#include "expr.h"

enum { MAX_DEGREE = 6 };

/* COEFFICIENT times invariant FACTORs, in order of id, times at most one VARYING atom. */
struct term {
	int64_t coefficient;
	int degree;
	struct expr *factor[MAX_DEGREE], *varying;
};

/* The condition that VALUE lies in the range of TYPE. */
struct fit {
	const struct poly *value;
	struct type type;
};

/* Immutable. Terms of higher degree come first, and the constant last. */
struct poly {
	struct pool *pool;
	LIST(struct term) terms;
	/* Where these hold, nothing wrapped on the way to the value. */
	LIST(struct fit) fits;
	/* The expression equals the polynomial. If not, they agree modulo its type's range. */
	bool exact;
};

const struct poly *poly_of(struct expr *e);
/* Equal to E modulo 2^64, wherever its fits hold: the value of an index or an address. */
const struct poly *index_poly(struct expr *e);
/* Equal to E, wherever its fits hold: the value of an operand of a comparison or division. */
const struct poly *exact_poly(struct expr *e);
/* As an index. Equal polynomials give one expression. */
struct expr *poly_expr(const struct poly *p);
struct expr *simplify_index(struct expr *e);
/* E as a pointer plus a simplified offset. */
struct expr *simplify_address(struct expr *e);
struct expr *fit_condition(struct fit fit);
/* The term's factors alone, as an index. */
struct expr *monomial_expr(struct pool *pool, const struct term *term);

const struct poly *poly_constant(struct pool *pool, int64_t value);
const struct poly *poly_term(struct pool *pool, struct term term);
/* A + SCALE * B */
const struct poly *poly_add(const struct poly *a, const struct poly *b, int64_t scale);
const struct poly *poly_scale(const struct poly *p, int64_t scale);
const struct poly *poly_offset(const struct poly *p, int64_t amount);
/* NULL if the product has no normal form. */
const struct poly *poly_multiply(const struct poly *a, const struct poly *b);
/* The quotient by an invariant DIVISOR, whose leading term divides no term of *REMAINDER. */
const struct poly *poly_divide(const struct poly *p, const struct poly *divisor,
			       const struct poly **remainder);

int64_t common_divisor(int64_t a, int64_t b);
int64_t constant_term(const struct poly *p);
bool poly_is_constant(const struct poly *p);
bool poly_varies_at(const struct poly *p, int depth);
bool same_monomial(const struct term *a, const struct term *b);
/* The invariant polynomial that multiplies the varying ATOM. */
const struct poly *coefficient_of(const struct poly *p, struct expr *atom);
/* The term's only atom, or NULL. */
struct expr *lone_atom(const struct term *term);
/* The one pointer that P is an offset from, or NULL. */
struct expr *root_of(const struct poly *p);

#endif
