/* The bounds of loops that the user has cut into blocks, as polynomials in the block's counter. */
#ifndef STENCIL_BLOCK_BOUNDS_H
#define STENCIL_BLOCK_BOUNDS_H

#include "ir/poly.h"
#include "ir/region.h"

typedef LIST(const struct poly *) poly_list;

/* A loop over blocks, and the invariant conditions that removing it needs. */
struct blocks {
	struct loop *loop;
	/* How many there are, or zero; and the counter of the last, or else its first value. */
	struct expr *count, *last;
	expr_list assumptions;
};

struct blocks blocks_of(struct loop *loop);
/* P, which is linear in the counter, in the first block. */
const struct poly *in_first_block(const struct blocks *blocks, const struct poly *p);
/* Whether nothing but the counter varies in P, and that only linearly. */
bool is_linear(const struct blocks *blocks, const struct poly *p);
/* Adds the linear polynomials of which BOUND is the least, if OP is OP_MIN, or else the greatest.
 */
bool split_bound(struct blocks *blocks, const struct poly *bound, enum op op, poly_list *parts);
/* Adds assumptions under which CONDITION holds in every block. False if it finds none. */
bool assume_in_all(struct blocks *blocks, struct expr *condition);
/* The same, for those under which P is exact. */
bool assume_fits(struct blocks *blocks, const struct poly *p);

#endif
