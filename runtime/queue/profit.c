#include "profit.h"
#include "base/settings.h"

enum {
	/* While resting, one submission in this many is looked at. A prime, to meet every nest. */
	SAMPLE = 251,
	/* A nest this many times the least worthwhile size ends the rest at once. */
	LARGE = 32,
};

bool is_too_small(struct profit *profit, const struct stencil_nest *nest,
		  const struct stencil_box *box)
{
	int64_t work = nest->cost;

	if (!settings.tuning.profit_window)
		return false;
	for (int d = 0; d < nest->phase->rank; d++)
		work = capped_product(work, max(box->high[d] - box->low[d], 0));
	profit->surplus += min(work, INT32_MAX) - nest->least_work;
	if (profit->resting && work > LARGE * nest->least_work)
		*profit = (struct profit){ 0 };
	else if (++profit->seen == settings.tuning.profit_window)
		*profit = (struct profit){ .resting = profit->surplus < 0 };
	profit->skips = profit->resting ? SAMPLE - 1 : 0;
	return profit->resting;
}
