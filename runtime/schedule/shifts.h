/* Shifts, and the one trapezoid that they give. */
#ifndef STENCIL_SHIFTS_H
#define STENCIL_SHIFTS_H

#include "stage.h"

/* Along a dependence from point X of one stage to point Y of a later one, X + lag never falls and
   X - lead never rises. Neither is negative.  */
struct shift {
	int64_t lag[RANK], lead[RANK];
};

/* Gives each stage of BATCH its least shifts along AXES, which are those of its group. */
void find_shifts(struct batch batch, int64_t axes, struct shift *shifts);
/* The same, but no stage is shifted less than the one before it, as a pipeline needs. */
void find_rising_shifts(struct batch batch, int64_t axes, struct shift *shifts);
/* The greatest of COUNT. */
struct shift widest_shift(const struct shift *shifts, int64_t count);

/* A part of space and time. Along one axis, with later stages drawn higher:

       stage 2     ..TTTTTTWWWWTTTTTT..
       stage 1     .TTTTTTTTWWTTTTTTTT.
       stage 0     TTTTTTTTTTTTTTTTTTTT

   A trapezoid's edges close in by each stage's shifts, so its points (T) depend on nothing outside
   it. A wedge's edges open as far, so its points (W) fill the gap between two trapezoids.  */
struct trapezoid {
	/* Where the edges stand with no shift. They may be infinite, as STENCIL_FAR. */
	struct stencil_box base;
	int64_t wedge_axes;
};

/* Sets axis D of BOX to that of slice_of. */
static inline void slice_along(struct stencil_box *box, int d, const struct trapezoid *trapezoid,
			       const struct stage *stage, const struct shift *shift)
{
	bool is_wedge = has_axis(trapezoid->wedge_axes, d);

	box->low[d] = max(stage->box.low[d],
			  trapezoid->base.low[d] + (is_wedge ? -shift->lag[d] : shift->lead[d]));
	box->high[d] = min(stage->box.high[d],
			   trapezoid->base.high[d] + (is_wedge ? shift->lead[d] : -shift->lag[d]));
}

/* The points of STAGE in TRAPEZOID. */
struct stencil_box slice_of(const struct trapezoid *trapezoid, const struct stage *stage,
			    const struct shift *shift);
struct trapezoid all_of_space(void);

#endif
