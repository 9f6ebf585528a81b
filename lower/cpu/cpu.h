/* A kernel runs a nest over one box. The runtime's loops over tiles and threads call it. */
#ifndef STENCIL_CPU_H
#define STENCIL_CPU_H

#include "lower/common/builder.h"

enum { MAX_LANES = 64 };

/* All that the vector emitter knows of an instruction set. */
struct instruction_set {
	const char *name;
	/* Of a register; zero where GCC's vectoriser has the rows. */
	int bytes;
	/* Loads and stores that leave lanes out; and stores that pass the caches. */
	bool has_masks, has_streaming_stores;
	/* Masked accesses are as fast as plain ones, and exist for lanes of every size. */
	bool has_mask_registers;
	/* It loads integers into lanes of any greater width. */
	bool has_extending_loads;
	/* The runtime has exp, log and pow for it; and reads its floating-point flags. */
	bool has_libm, has_flags;
	/* It takes words from two registers end to end; null if no instruction is fast at that. */
	const char *slide;
	/* For floats and for doubles: rounding to an integer, or null to leave it to GCC; and the
	   simple operations that fit in the time of one division.  */
	const char *round[2];
	int division_cost[2];
};

extern const struct instruction_set instruction_sets[STENCIL_ISAS];

struct kernel {
	struct builder *builder;
	const struct instruction_set *isa;
	/* The tile, and its flags of these names. */
	struct expr *tile, *cold, *rows_ahead, *creeps, *streams;
	/* If the nest has a tape: the tile's, whether there is one, and its length. */
	struct expr *tape, *has_tape, *taped;
	/* By loop: the box's edges, as an axis. By accumulator: its array of lanes. */
	struct table edges_of, lanes_of;
	/* By divisor: those that all rows share. */
	struct table reciprocal_of;
	/* Of the rows that can run in vectors, or zero. */
	int lane_bytes;
	/* The code in hand runs only the few iterations that an outer loop's vectors leave. */
	bool in_remainder;
	/* It runs a plane and the next; or the one that such pairs leave. */
	bool has_two_planes, has_odd_plane;
};

/* A loop's counter runs from FIRST to before END. */
struct range {
	struct expr *first, *end;
};

/* A test of the counter that changes its answer only where GAP, which is linear, passes zero. */
struct split {
	struct expr *flag;
	/* The test is GAP op 0. */
	enum op op;
	const struct poly *gap;
	int64_t slope;
};

/* The middle of a row. */
struct interior {
	struct rewrites rewrites;
	struct range range;
	/* The rewrites use their flags. */
	LIST(struct split) splits;
};

/* kernel.c: LOOP's range, cut to the box. */
struct range range_in_box(struct kernel *kernel, const struct loop *loop);
/* The tile's flag at OFFSET. */
struct expr *read_flag(const struct kernel *kernel, const char *name, size_t offset);
/* tape.c: it sets the bases of the tracks. */
void open_tape(struct kernel *kernel, const struct tape *tape);
/* Of the next place. */
struct expr *tape_address(const struct kernel *kernel, const struct field *track);
/* Ends the scalar body of LOOP. CONTEXT is the kernel. */
void tape_point(void *context, const struct loop *loop);
void close_tape(struct kernel *kernel);
/* rows.c: emits LOOP, in vectors if that gains. CONTEXT is the kernel. */
void emit_loop(void *context, struct loop *loop);
/* The same, for this range of its counter. */
void emit_range(struct kernel *kernel, struct loop *loop, struct range whole);
bool stands_still(const struct access *access, const struct loop *loop);
/* unit_strides.c: emits the whole nest; twice, if its cells may or may not lie side by side. */
void emit_by_strides(struct builder *builder);
/* members.c: false, with nothing emitted, unless LOOP does the same to each member of its cells. */
bool emit_members(struct kernel *kernel, struct loop *loop, struct range range);
/* wavefront.c: false, with nothing emitted, unless OUTER's rows gain by advancing together. */
bool emit_wavefront(struct kernel *kernel, struct loop *outer);
/* planes.c: emits as much of RANGE as gains by it, and returns the rest. */
struct range emit_pairs_of_planes(struct kernel *kernel, const struct loop *planes,
				  struct range range);
/* interior.c: NULL if LOOP's statements are the same all along it. */
struct interior *find_interior(struct sweep *sweep, const struct loop *loop);

#endif
