/* What a pragma on one statement would bring. It outlives the function's listing. */
#ifndef STENCIL_CANDIDATE_H
#define STENCIL_CANDIDATE_H

#include "suggest.h"

/* Nests, each known by the place of its main access, which copies of a helper share. */
typedef LIST(source_loc) nest_set;

struct candidate {
	struct statement statement;
	function_ref function;
	/* Those that gain; and those of them whose steps share tiles. */
	nest_set gaining, time_tiled;
	/* It is one nest, with no host loop around it. */
	bool is_nest;
	/* It does more than fill arrays. */
	bool reads;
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

#endif
