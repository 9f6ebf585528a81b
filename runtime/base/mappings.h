/* The memory that another process, or another mapping in this one, can see. */
#ifndef STENCIL_MAPPINGS_H
#define STENCIL_MAPPINGS_H

#include "spans.h"

struct mapping {
	struct span span;
	/* Of the file, or of the anonymous shared memory. */
	uint64_t device, inode, offset;
	bool is_shared;
};

/* All zeros has none. */
struct mappings {
	/* The shared ones, and private ones of the same files. */
	struct mapping *at;
	int64_t count, capacity;
	/* The main stack, and the program's data and heap, which stay private. */
	struct span stack, data;
};

/* From /proc/self/maps. It takes tens of microseconds. */
void read_mappings(struct mappings *mappings);
/* This one holds however long ago they were read. */
bool stays_private(const struct mappings *mappings, struct span span);
bool is_shared(const struct mappings *mappings, struct span span);
/* Whether A and B reach one byte through two addresses. */
bool are_mirrored(const struct mappings *mappings, struct span a, struct span b);

#endif
