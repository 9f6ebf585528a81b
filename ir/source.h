/* The lines of a source file, numbered as the compiler numbers them. */
#ifndef STENCIL_SOURCE_H
#define STENCIL_SOURCE_H

#include "arena.h"

/* Lines and columns count from 1, and columns in bytes. */
struct position {
	const char *file;
	int line, column;
};

/* Without their ends, or a byte order mark. */
typedef LIST(const char *) line_list;

/* Empty if PATH is no regular file that can be read. */
line_list read_lines(struct arena *arena, const char *path);

#endif
