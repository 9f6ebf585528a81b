/* Proves that the queued stages compute no NaN. */
#ifndef STENCIL_MAGNITUDES_H
#define STENCIL_MAGNITUDES_H

#include "base/boxes.h"

/* Of one operand, since the queue last ran. */
struct magnitude {
	/* Its scalars here were no larger than LARGEST when they were read. */
	struct boxes scanned;
	double largest;
};

/* One queue's. All zeros knows nothing. */
struct magnitudes {
	struct magnitude *at;
	int64_t count, capacity;
};

/* It reads what the stages read, once for each run of the queue. */
bool stays_finite(struct stencil_frame *frame);
/* The host, or a stage that has left the queue, has written BOX. */
void forget_magnitude(struct magnitudes *magnitudes, int64_t operand,
		      const struct stencil_box *box);
void forget_magnitudes(struct magnitudes *magnitudes);

#endif
