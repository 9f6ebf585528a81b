/* A rate that is measured again and again, on batches of very different sizes. */
#ifndef STENCIL_ESTIMATE_H
#define STENCIL_ESTIMATE_H

#include <math.h>

struct estimate {
	_Atomic double value, heaviest;
};

/* Moves it towards TARGET: all the way for the heaviest batch so far, and less for a lighter one.
   A border's time is nearly all overhead, and says nothing of the sweeps.  */
static inline void revise_estimate(struct estimate *estimate, double target, double weight)
{
	double value = estimate->value, heaviest = fmax(estimate->heaviest, weight);

	estimate->heaviest = heaviest;
	estimate->value = value + (target - value) * weight / heaviest;
}

#endif
