/* Blocks that a skeleton allocates and frees. One that queued nests may still use is kept, and
   serves the next allocation of its size. So a step with a temporary grid neither ends the tiles
   nor faults its pages in again. C and C++ let a compiler leave out such pairs of calls.  */
#ifndef STENCIL_HEAP_H
#define STENCIL_HEAP_H

#include "claims.h"

enum { MOST_BLOCKS = 64 };

struct heap_block {
	char *at;
	int64_t bytes;
	/* The form of `new` that made it; or null for malloc and calloc. */
	void *maker;
	/* Null while the program has it. Else what frees it, and whether that takes its size. */
	void *freer;
	bool is_sized;
	/* Nests up to this submission may be of its former life. Any may be what clears it for
	 * calloc. */
	int64_t former_submission;
};

/* Code that we cannot see may free any block, so these are of one epoch. */
struct heap {
	int count;
	struct heap_block blocks[MOST_BLOCKS];
	/* The most that the program has had in them at once. */
	int64_t peak_bytes;
	/* A call of `new` has not returned, and so may have thrown. */
	bool is_in_new;
};

/* Whether the program replaces malloc or `new`. It may count their calls, so none is left out. */
bool has_own_allocator(void);
/* Frees the blocks that are kept, and forgets the others. No work may be queued. */
void empty_heap(struct heap *heap);
/* Whether queued nests may still use a block that the program has anew, and has not swept since. */
bool has_unsettled_block(const struct heap *heap, const struct claims *claims);
/* Code is about to run that may free anything but the grids. */
void forget_other_blocks(struct heap *heap, const struct claims *claims);

#endif
