/* What each routine's fences cost, against the work that it submits. A function that is called for
   every cell runs many times slower behind its fences. Once those cost a good part of all the work,
   the function itself is called instead; and it joins again if later work outweighs them.  */
#ifndef STENCIL_TOLLS_H
#define STENCIL_TOLLS_H

#include "base/base.h"

enum {
	/* In operations: a fence, a call that may join, and a submission. */
	FENCE_TOLL = 25,
	CALL_TOLL = 150,
	SUBMISSION_TOLL = 1000,
	MOST_ACCOUNTS = 256,
	MOST_OPEN_CALLS = 32,
};

struct balance {
	int64_t toll, work, nests;
};

/* A routine's includes the routines that it calls. */
struct account {
	const void *function;
	int64_t toll, work;
	/* Its calls that have ended, and the most nests that one of them reached. */
	int64_t calls, most_nests;
};

struct open_call {
	/* Null if there was no room. */
	struct account *account;
	struct balance before;
};

/* One region's. All zeros is a new one. */
struct tolls {
	struct balance total;
	/* A hash table of MOST_ACCOUNTS, from the first call on. */
	struct account *accounts;
	/* A routine with no nests and no calls does not say when it ends, so the next event does.
	 */
	struct open_call leaf;
	int depth;
	struct open_call calls[MOST_OPEN_CALLS];
};

bool costs_too_much(const struct tolls *tolls, const void *function);
/* How many nests a call of FUNCTION stands for; or zero if too few calls have shown that. */
int64_t nests_in_call(const struct tolls *tolls, const void *function);
void open_call(struct tolls *tolls, const void *function, bool is_leaf);
/* The innermost routine that is no leaf returns. */
void close_call(struct tolls *tolls);
/* The host is past any call of a leaf. */
void close_leaf(struct tolls *tolls);

#endif
