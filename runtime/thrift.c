/* Leaves a region as written while its nests are too small to repay their dispatch. It goes by
   counted work, not by the clock, so that a program does the same on every run.  */
#include "internal.h"

enum {
	/* Submissions between decisions. */
	WINDOW = 1024,
	/* While resting, one submission in this many is looked at. A prime, to meet every nest. */
	SAMPLE = 251,
	/* A nest this many times the least worthwhile size ends the rest at once. */
	LARGE = 32,
};

bool is_too_small(struct thrift *thrift, const struct stencil_nest *nest,
		  const struct stencil_box *box)
{
	double work = (double)nest->cost;

	for (int d = 0; d < nest->phase->rank; d++)
		work *= (double)larger(box->high[d] - box->low[d], 0);
	thrift->surplus += work - (double)nest->least_work;
	if (thrift->resting && work > LARGE * (double)nest->least_work) {
		*thrift = (struct thrift){ 0 };
	} else if (++thrift->seen == WINDOW) {
		*thrift = (struct thrift){ .resting = thrift->surplus < 0 && !settings.forced &&
						      !settings.verify };
	}
	thrift->skips = thrift->resting ? SAMPLE - 1 : 0;
	return thrift->resting;
}
