/* The descriptors of a region with target(csl). Every member is eight bytes wide.

   All fields lie on one grid of columns, by their subscripts, and each processing element (PE) owns
   a block of it. A nest runs as one or more passes, in each of which the owner of a column computes
   what is stored there. The host sends the passes as a script: the two coordinates at which the
   grid begins, a record for each pass, and -1.  */
#ifndef STENCIL_CSL_H
#define STENCIL_CSL_H

#include "stencil_runtime.h"

/* X and Y cross the fabric, and Z runs along a column. */
enum { STENCIL_CSL_X, STENCIL_CSL_Y, STENCIL_CSL_Z, STENCIL_CSL_AXES };

/* No coordinate or loop bound is larger, so sums of them fit the wafer's 32 bits. */
enum { STENCIL_CSL_LARGEST = 1 << 24 };

/* Of a block. West and north are towards lower coordinates. */
enum {
	STENCIL_CSL_WEST,
	STENCIL_CSL_EAST,
	STENCIL_CSL_NORTH,
	STENCIL_CSL_SOUTH,
	STENCIL_CSL_SIDES
};

/* A record begins with these words. For each grid there follow its first cell, its depth and its
   lowest Z; and then come the nest's scalars. The grids are the fields, then the accumulators.  */
enum stencil_csl_record {
	STENCIL_CSL_PASS,
	STENCIL_CSL_RECORD_WORDS,
	STENCIL_CSL_FIRST_Z,
	STENCIL_CSL_END_Z,
	/* Zero if the pass has no halo. */
	STENCIL_CSL_CHUNK,
	STENCIL_CSL_STRIP,
	STENCIL_CSL_BUFFER_START,
	STENCIL_CSL_HALO_START,
	STENCIL_CSL_STATES,
	STENCIL_CSL_LINES,
	STENCIL_CSL_GRIDS,
	STENCIL_CSL_HEADING,
};

/* What PACK gives begins with these. Each pass's first Z and its end follow, then the scalars. */
enum stencil_csl_value {
	/* The scalars fit their words, and the passes keep the nest's dependences. */
	STENCIL_CSL_FITS,
	STENCIL_CSL_ORDERED,
	/* The scalars are small enough for indices of 16 bits. */
	STENCIL_CSL_NARROW,
	/* Along X and then Y, the range of the points of a nest that has a state. */
	STENCIL_CSL_POINTS,
	STENCIL_CSL_RANGES = STENCIL_CSL_POINTS + 4,
};

/* How a nest lays a field on the grid. */
struct stencil_csl_seat {
	/* For each axis: the subscript that runs along it, or -1. */
	int64_t subscript[STENCIL_CSL_AXES];
	/* Bit A: it is repeated along that axis. Without either, it lies at coordinate 0. */
	int64_t repeats;
};

/* The part of a field's halo that lies straight out from one side of a block. */
struct stencil_csl_arm {
	int64_t field, side;
	/* To the north or south: zero along the block's own edge, or else it stands on the one
	   column that lies this far west or east of the corner.  */
	int64_t lateral;
	/* In columns: for a block that is one wide, and for any other. The first may be zero. */
	int64_t distance, wide_distance;
	/* It comes in chunks, each with this many more cells; or else as whole columns. */
	int64_t chunked, margin;
};

struct stencil_csl_pass {
	/* In the region's program. */
	int64_t number;
	/* Those that need memory of their own. */
	int64_t accumulators;
	/* Of a strip each, for DSD operations. */
	int64_t buffers;
	/* Where blocks are single columns and all routes single hops, it reads its arms from the
	 * fabric. */
	int64_t streams;
	int64_t arm_count;
	const struct stencil_csl_arm *arms;
};

struct stencil_csl_nest {
	void (*pack)(const stencil_word *args, const struct stencil_box *tile, int32_t *values);
	int64_t scalar_count;
	const struct stencil_csl_seat *seats;
	int64_t pass_count;
	const struct stencil_csl_pass *passes;
	/* Each X of a block keeps a state of its own, so that all can be joined in order. */
	int64_t keeps_lines;
	/* Bit W: word W of the state is a flag of one byte. The others have four. */
	int64_t flag_words;
};

enum { STENCIL_CSL_FILES = 7 };

struct stencil_csl_region {
	/* Among them are layout.csl, run.py and cluster.py. */
	const char *names[STENCIL_CSL_FILES], *texts[STENCIL_CSL_FILES];
	/* From the clause, or zero. */
	int64_t chunks;
	/* The longest arm on each side. */
	int64_t farthest[STENCIL_CSL_SIDES];
	/* Indices of 16 bits allow no larger coordinate. Zero if they never suffice. */
	int64_t largest_narrow;
	/* What a PE is taken to need for code, stack and tables. */
	int64_t reserved_bytes;
	/* The CPU's results may differ, by a reordered sum or a fused multiply-add. */
	int64_t inexact;
};

#endif
