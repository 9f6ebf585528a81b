/* A nest that the runtime has laid on another grid still runs its own kernels. */
#ifndef STENCIL_CHART_H
#define STENCIL_CHART_H

#include "speculate.h"

/* The most of a twin that is copied at once. */
enum { TWIN_BYTES = 16 << 10 };

struct chart {
	/* As it was compiled. */
	const struct stencil_nest *source;
	/* By the source's axis: its point X lies on the grid's AXIS, at X * PITCH + ORIGIN. */
	int64_t axis[RANK], pitch[RANK], origin[RANK];
	/* Or its one loop is folded, and these are the grid's strides in its points. Else zeros. */
	int64_t stride[RANK];
	/* The points of that loop. */
	int64_t first, end;
	/* Bit I: field I is the same array as one that is written, so the kernel reads a copy. */
	int64_t twins;
	/* The strides of each of those, by field; and where their copies go, in scratch memory. */
	const int64_t (*twin_strides)[RANK];
	int64_t scratch_offset;
};

static inline const struct stencil_nest *source_of(const struct stage *stage)
{
	return stage->chart ? stage->chart->source : stage->nest;
}

/* What the twins need for each thread, beyond the kernel's own. */
int64_t twin_scratch_bytes(const struct stencil_nest *source, int64_t twins);
/* Runs the points in TILE of STAGE, which has a chart. */
void run_charted(const struct stage *stage, const struct stencil_tile *tile, stencil_word *state,
		 char *scratch);

static inline void run_tile_of(const struct stage *stage, const struct stencil_tile *tile,
			       stencil_word *state, void *scratch)
{
	if (stage->chart)
		run_charted(stage, tile, state, scratch);
	else
		run_checked(stage, stage->args, tile, state, scratch);
}

#endif
