/* What differs between the front ends of C and C++. */
#ifndef STENCIL_FRONT_END_H
#define STENCIL_FRONT_END_H

#include "plugin.h"

/* The link-time optimiser loads the plugin too, and has no front end. */
extern tree add_stmt(tree) __attribute__((weak));
extern tree lookup_name(tree) __attribute__((weak));

struct front_end {
	/* A declaration for a function that only marks a place. */
	tree (*declare_marker)(const char *name, tree type);
	/* Makes the next block or `for` one statement, even if it declares nothing. */
	void (*keep_next_scope)();
	/* Whether the statements being parsed will be rebuilt for each instance of a template. */
	bool (*in_template)();
	bool (*in_constexpr)();
	/* Whether STMT is a kind of loop that only this language has. */
	bool (*is_own_loop)(tree stmt);
	/* The value of a named constant, or null. */
	tree (*constant)(tree decl);
	/* An expression for a variable or member in scope, or null if only the parser can build
	 * one. */
	tree (*variable)(tree decl);
	void (*take_address)(tree ref);
	/* Whether assigning TYPE only copies its bytes. */
	bool (*is_plain_data)(tree type);
};

extern const front_end c_front_end, cxx_front_end;

inline const front_end &language()
{
	return lang_GNU_CXX() ? cxx_front_end : c_front_end;
}

#endif
