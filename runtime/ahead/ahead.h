/* Time tiles across a convergence test. A sweep whose result the host tests runs several steps at
   once, on the guess that the host will ask for them. One array keeps the values from before those
   steps, so that any fewer of them can be replayed.  */
#ifndef STENCIL_AHEAD_H
#define STENCIL_AHEAD_H

#include "copy_back.h"

/* The most cells that a pass's steps reach in all. It is odd, since swapped arrays need that. */
enum { MOST_STEPS = 7 };

/* A sweep over a plane, whose steps each read what the one before has stored. */
struct relaxation {
	/* Its arguments are those of the even steps. */
	struct stage sweep;
	stencil_word *odd_args;
	/* The fields that the sweep reads and fills, and their arrays at an even step. */
	int fields[2];
	struct buffer arrays[2];
	int64_t reach, cell_bytes;
	/* The host copies each result back to the first array. If not, it swaps the two. */
	bool copies;
};

/* COUNT steps from the step FIRST on, which lead from the values in the array SOURCE to those in
   the other. Nothing else is stored, and nothing outside the sweep's box. No steps make a copy.  */
struct pass {
	int source;
	int64_t first, count;
};

struct ahead {
	/* The last two steps, the earlier of which is the guess at the next. */
	struct stage seen[2];
	/* At the last step: the queue's epoch, and the stride of each field's rows. */
	int64_t epoch, *strides;
	/* The steps since the host last looked, and between its last two looks. */
	int64_t quiet, period;
	/* The quiet steps that must pass before a guess with no period to go by. */
	int64_t patience;

	/* While it is ahead: the latest pass, of which the host has had SERVED steps. */
	struct relaxation relaxation;
	struct pass pass;
	int64_t served;
	stencil_word *states;
	/* The most arguments that a sweep may have. */
	int64_t word_count;
	stencil_word words[];
};

/* match.c: whether the request is the step that was guessed. */
bool follows_guess(const struct speculation *speculation, const struct request *request,
		   struct relaxation *relaxation);

/* replay.c. If BATCH begins with the copy back, that is done too, and taken off it. */
void replay_served(const struct ahead *ahead, const struct context *context, struct batch *batch);

/* blocks.c */
bool reserve_blocks(struct cpu *cpu, const struct relaxation *relaxation);
/* Unless it is null, STATES gets each step's accumulators, as if they began neutral. */
void run_pass(struct cpu *cpu, const struct relaxation *relaxation, struct pass pass,
	      stencil_word *states);

#endif
