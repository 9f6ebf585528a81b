/* Calls a kernel, and checks the divisions that it has done by reciprocals. */
#ifndef STENCIL_SPECULATE_H
#define STENCIL_SPECULATE_H

#include "schedule/stage.h"

/* Whether it has run the tile, and rightly. */
bool speculate(const struct stage *stage, const stencil_word *args, struct stencil_tile tile,
	       void *scratch);

static inline void run_checked(const struct stage *stage, const stencil_word *args,
			       const struct stencil_tile *tile, stencil_word *state, void *scratch)
{
	if (!stage->nest->may_speculate || stage->kernel == stage->nest->kernel[STENCIL_PORTABLE] ||
	    !speculate(stage, args, *tile, scratch))
		stage->kernel(args, tile, state, scratch);
}

#endif
