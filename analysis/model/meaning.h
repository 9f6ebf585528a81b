/* Names the values that nests start from in terms of the region's, so that one array, or one row
   length, is recognised from nest to nest. The names are guesses: they ignore aliasing and what
   calls may change, and the run-time checks confirm whatever the plan builds on them.  */
#ifndef STENCIL_MEANING_H
#define STENCIL_MEANING_H

#include "analysis/read/flow.h"
#include "ir/region.h"

struct meanings *find_meanings(const struct region *region, const struct flow *flow);
/* What the invariant E of NEST stands for. It varies if it may differ from step to step, as the
   pointers of a swap do.  */
struct expr *meaning_of(struct meanings *meanings, const struct nest *nest, struct expr *e);
/* Whether E is a variable that the region never sets, and that all of it can see. */
bool is_steady_variable(const struct meanings *meanings, const struct expr *e);

#endif
