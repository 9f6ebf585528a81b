/* Answers convergence tests from a few cells. */
#ifndef STENCIL_PROBES_H
#define STENCIL_PROBES_H

#include "futures.h"

enum { MOST_PLACES = 8 };

/* Where one nest's result has been seen to rise fastest. */
struct place {
	const struct stencil_nest *nest;
	int64_t centre[RANK];
	/* The probe has doubled its sides this many times. */
	int scale;
	/* It has been weighed against others since the queue last ran. */
	bool is_current;
};

/* One region's. All zeros knows no place. */
struct probes {
	struct place places[MOST_PLACES];
	uint64_t draws;
};

/* Whether FUTURE, which is not exact, is sure to exceed LIMIT; or to be a NaN, unless MINDS_NAN.
   Its value then does too.  */
bool exceeds(struct stencil_frame *frame, struct stencil_future *future, double limit,
	     bool minds_nan);
/* Whether FUTURE is a flag, and has been made exact by finding a point that raises it. */
bool probe_flag(struct stencil_frame *frame, struct stencil_future *future);
/* Under STENCIL_VERIFY: probes STAGE, the queue's last, runs the queue, and checks the bounds. */
void verify_probes(struct stencil_frame *frame, const struct stage *stage);
/* The queue has run. */
void close_probes(struct probes *probes);

#endif
