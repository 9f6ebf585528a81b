/* Leaves a region as written while its nests are too small to repay their dispatch. It goes by
   counted work, not by the clock, so that a program does the same on every run.  */
#ifndef STENCIL_PROFIT_H
#define STENCIL_PROFIT_H

#include "base/base.h"

struct profit {
	bool resting;
	int64_t seen, skips, surplus;
};

/* Whether to decline without even binding the nest. */
static inline bool skips_submission(struct profit *profit)
{
	return profit->skips > 0 && profit->skips--;
}

bool is_too_small(struct profit *profit, const struct stencil_nest *nest,
		  const struct stencil_box *box);

#endif
