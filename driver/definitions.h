/* Looks for the source files that define a function. It is only a guess, which a run checks. */
#ifndef STENCIL_DEFINITIONS_H
#define STENCIL_DEFINITIONS_H

#include "ir/region.h"

struct source_finder {
	struct arena *arena;
	/* The file being compiled; and whether it is C++, as the others must then be. */
	const char *file;
	bool is_cxx;
	/* The folders and files that have been read. */
	LIST(struct folder *) folders;
};

/* The likeliest first. HEADER declares NAME. */
name_list find_definitions(struct source_finder *finder, const char *name, const char *header);

#endif
