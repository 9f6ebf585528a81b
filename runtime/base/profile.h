/* STENCIL_REPORT=2: where each region's time goes, and what ends the tiles of each of its nests. */
#ifndef STENCIL_PROFILE_H
#define STENCIL_PROFILE_H

#include <stdio.h>

#include "records.h"

/* TEXT, and after it the place of NEST unless that is null. */
struct cause {
	const char *text;
	const struct stencil_nest *nest;
};

/* One nest's, or one fused nest's, under the region that ran it. */
struct tally {
	struct tally *next;
	const struct stencil_nest *nest;
	char *place;
	/* Threads that run at once share the time. */
	atomic_llong nanoseconds, written_nanoseconds;
	atomic_llong lanes;
	atomic_bool is_fused;
	struct ending *endings;
};

struct tally *tally_of(struct stencil_record *record, const struct stencil_nest *nest);
void count_ending(struct tally *tally, struct cause cause);
/* A line for each nest of the source, the slowest first. */
void print_tallies(FILE *out, const struct stencil_record *record);

#endif
