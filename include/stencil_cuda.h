/* The descriptors of a region with target(cuda). Every member is eight bytes wide.

   Each nest is a struct in the CUDA text, and is its own kernel's argument. Its words are:
     the tile's low edges and then its high ones, one for each axis of the nest's phase;
     for each field its origin and strides, and the same again for one that outlives its copies;
     if any field is private, the address of the scratch memory, or null for shared memory;
     if it has a state, that and the neutral one, and the address for each block's result;
     the scalars that PACK gives.  */
#ifndef STENCIL_CUDA_H
#define STENCIL_CUDA_H

#include "stencil_runtime.h"

/* Streams run along Z. A plane has no Y, and a line only X. */
enum { STENCIL_Z, STENCIL_Y, STENCIL_X, STENCIL_AXES };

static inline int stencil_stream_axis(int64_t rank, int d)
{
	return d + 1 == rank ? STENCIL_X : d;
}

/* How a nest uses a field in a stream. */
struct stencil_cuda_window {
	/* The type of its cells in CUDA; or null if it is used straight from memory. */
	const char *type;
	/* The offsets from a point that it reads, both ends included. It writes at the point. */
	int64_t reads, low[STENCIL_AXES], high[STENCIL_AXES];
};

/* Among a nest's trips: those of x, y and z come first, and then the places on its tape. */
enum { STENCIL_PLACES = 3, STENCIL_TRIPS };

struct stencil_cuda_nest {
	/* Of its struct. Its kernel is run_NAME. */
	const char *name;
	/* TRIPS gets the most iterations of the loops that threads share along x, y and z. */
	void (*pack)(const stencil_word *args, stencil_word *scalars, int64_t *trips);
	int64_t scalar_words;
	/* How many such loops there are, and the axis of the phase that each follows, or -1. */
	int64_t loop_count, axis[3];
	/* There is one such loop, and each thread must take one iteration. */
	int64_t ordered;
	/* If it writes a tape in place of results: each track's bytes a place, and a zero. Or null.
	 */
	const int64_t *tracks;
	/* The loops cover the box, and a thread takes only the point that its number gives. */
	int64_t one_point_each;
	/* For each field; or null if it cannot be part of a stream. */
	const struct stencil_cuda_window *windows;
	/* Every point of its box is an iteration. */
	int64_t dense;
	/* For each point: arithmetic on doubles, all other, and loads and stores. */
	int64_t double_operations, other_operations, accesses;
};

struct stencil_cuda_region {
	/* The text that all its modules begin with, and their own. STREAM may be null. */
	const char *nests, *sweeps, *stream;
	/* Whether multiply-add may be fused. */
	int64_t contracts;
};

#endif
