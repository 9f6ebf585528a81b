/* The search for loops that would gain from the pragma. */
#ifndef STENCIL_SUGGEST_H
#define STENCIL_SUGGEST_H

#include "ir/region.h"
#include "ir/source.h"

/* The compiler's handle for a function. */
typedef void *function_ref;

/* A loop statement, an OpenMP construct or a region: the instructions from BEGIN to before END. */
struct statement {
	source_loc where;
	int begin, end;
	bool is_region;
	/* The file's functions that it calls, at any depth. */
	LIST(function_ref) helpers;
};

typedef LIST(struct statement) statement_list;

struct advice {
	function_ref function;
	source_loc where;
	const char *text;
	/* It proposes a pragma for the statement at WHERE. */
	bool proposes;
};

typedef LIST(struct advice) advice_list;

struct search {
	struct arena *arena;
	LIST(struct candidate *) candidates;
};

/* loops.c: the loops and OpenMP constructs that no construct encloses, outer ones first. Each is
   at its first instruction's place, and lacks the first clause of its `for`.  */
statement_list find_loops(const struct listing *listing);
/* appraise.c: plans each statement of FUNCTION as a region like MODEL. They are in order of BEGIN.
 */
void appraise_function(struct search *search, const struct region *model, function_ref function,
		       statement_list statements);
/* choose.c */
advice_list choose_pragmas(const struct search *search, bool explains);
/* insertion.c: moves AT from a statement's start to where its pragma goes, and returns the text to
   insert there; or NULL if the file does not show the statement.  */
const char *find_insertion(line_list lines, struct position *at);
/* braces.c: false unless the statement at PRAGMA is a body with no braces. Sets where they go. */
bool find_braces(struct arena *arena, line_list lines, struct position pragma,
		 struct position braces[2]);

#endif
