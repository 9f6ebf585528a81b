/* Names the values that nests start from in terms of the region's, so that one array, or one row
   length, is recognised from nest to nest. The names ignore aliasing and what calls may change.
   So they only guide choices, such as which nests to fuse, and the runtime confirms the words that
   a fused nest shares. Tiles depend on no name.  */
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
