/* Chooses among a nest's kernels. On long plain rows the widest wins. On short ones, and where
   lanes are scattered, that depends on the processor. The kernels then take turns for a few calls,
   and are timed.  */
#ifndef STENCIL_KERNELS_H
#define STENCIL_KERNELS_H

#include "chart.h"

enum { TRIAL_SLOTS = 128 };

/* Of one nest, on rows of one length. */
struct trial {
	/* As it was compiled. Null in a free slot. */
	const struct stencil_nest *nest;
	stencil_kernel *guess;
	int64_t cells;
	/* Null until the trial is over. */
	_Atomic(stencil_kernel *) winner;
	/* One thread at a time has the rest. */
	atomic_bool is_busy;
	int calls;
	/* Of the untimed calls: whether any was warm, and the most points. Only like ones are
	 * timed. */
	bool has_warm_calls;
	int64_t points;
	/* The latest timed call was so long that fewer will do. */
	bool has_long_calls;
	/* By instruction set: the least time for a point, in 1024ths of a nanosecond; or zero. */
	int64_t pace[STENCIL_ISAS];
};

/* All zeros is an empty one. */
struct trials {
	struct trial at[TRIAL_SLOTS];
};

/* The likeliest to be the fastest. */
stencil_kernel *guess_kernel(const struct stencil_region *region, const struct stencil_nest *nest,
			     const struct stencil_box *box);
/* Adds the places of TAPE, which STAGE has written, to STATE. */
void play_tape(const struct stage *stage, struct stencil_tape *tape, stencil_word *state);
/* Sets STAGE's kernel; and its trial, if that is in doubt. */
void choose_kernel(struct trials *trials, struct stage *stage);
/* As run_tile_of, for a stage that has a trial. Returns the kernel that ran. */
stencil_kernel *run_on_trial(const struct stage *stage, const struct stencil_tile *tile,
			     stencil_word *state, void *scratch);

static inline stencil_kernel *run_best_kernel(const struct stage *stage,
					      const struct stencil_tile *tile, stencil_word *state,
					      void *scratch)
{
	if (stage->trial)
		return run_on_trial(stage, tile, state, scratch);
	run_tile_of(stage, tile, state, scratch);
	return stage->kernel;
}

#endif
