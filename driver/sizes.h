#ifndef STENCIL_SIZES_H
#define STENCIL_SIZES_H

#include "analysis/plan.h"

/* About the volume of SWEEP's box; or NULL if that takes more than a little arithmetic on variables
   and cells, or if the nest starts a team and so is never too small.  */
struct expr *points_for_host(const struct plan *plan, const struct sweep *sweep);

#endif
