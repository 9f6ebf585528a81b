/* What a pragma on one statement would bring. It outlives the function's listing. */
#ifndef STENCIL_CANDIDATE_H
#define STENCIL_CANDIDATE_H

#include "suggest.h"

/* Nests, each known by the place of its outermost loop, which copies of a helper share. */
typedef LIST(source_loc) nest_set;

struct candidate {
	struct statement statement;
	function_ref function;
	/* Those that are accepted; those that gain; and those whose steps share tiles. */
	nest_set accepted, gaining, time_tiled;
	/* It is one nest, with no host loop around it. */
	bool is_nest;
	/* It does more than fill arrays. */
	bool reads;
	/* It has two loops around several loads. */
	bool is_heavy;
	/* It seems to be a time loop, and this function of another file to do its work; or NULL. */
	const char *worker;
	/* Of a stencil that would be accepted and gain nothing: why, or NULL. */
	const char *in_vain;
	int warnings;
	/* A loop in it stores to an array, and would stay as written. */
	bool has_refusal;
	const char *summary;
	struct log log;
	/* The first of a run of neighbours that would share tiles in one region, or NULL. */
	const struct candidate *run;
	/* For the first: the line of the last. */
	int last_line;
};

struct flow;

/* outline.c: as the members of a candidate. */
bool is_heavy(const struct flow *flow, const struct statement *statement);
const char *steps_elsewhere(const struct flow *flow, const struct statement *statement);

#endif
