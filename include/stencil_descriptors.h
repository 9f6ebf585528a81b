/* How generated code describes its regions, nests and fields to libstencil, and what their routines
   are given. The plugin writes the descriptors word by word, so every member is eight bytes wide.
 */
#ifndef STENCIL_DESCRIPTORS_H
#define STENCIL_DESCRIPTORS_H

#include <stddef.h>
#include <stdint.h>

enum { STENCIL_MAX_RANK = 5 };
/* The iterations that a nest's cost assumes for a loop that is no axis. */
enum { STENCIL_HIDDEN_TRIPS = 32 };

enum stencil_isa { STENCIL_PORTABLE, STENCIL_NEON, STENCIL_AVX2, STENCIL_AVX512, STENCIL_ISAS };

static inline int stencil_vector_bytes(enum stencil_isa isa)
{
	return isa == STENCIL_AVX512 ? 64 : isa == STENCIL_AVX2 ? 32 : 16;
}

enum stencil_target { STENCIL_ON_CPU, STENCIL_ON_CUDA, STENCIL_ON_CSL, STENCIL_TARGETS };

/* A scalar takes as many words as it needs, and starts at the first. */
typedef int64_t stencil_word;

/* Beyond any subscript. */
#define STENCIL_FAR (INT64_C(1) << 60)

/* The points with LOW <= x < HIGH on every axis. */
struct stencil_box {
	int64_t low[STENCIL_MAX_RANK], high[STENCIL_MAX_RANK];
};

/* The part of a field that one run of a nest may touch. Strides are in bytes. */
struct stencil_view {
	char *base;
	/* The pointer in the source of which BASE is an offset. */
	char *root;
	int64_t stride[STENCIL_MAX_RANK];
	struct stencil_box box;
};

enum stencil_verdict {
	STENCIL_TILE,
	/* The grid is so thin that the nest must run in one piece. */
	STENCIL_WHOLE,
	/* An assumption about bounds or integer wrap is false. */
	STENCIL_UNSAFE,
};

/* What a nest's bind function works out from its arguments. */
struct stencil_binding {
	int64_t verdict;
	/* For each thread. */
	int64_t scratch_bytes;
	/* Inner loops that are no axes may be long. A point then takes the nest's cost this many
	 * times more. */
	int64_t extra_costs;
	/* Holds the nest's points on its phase's grid. */
	struct stencil_box box;
	/* On the nest's seam axes: no access that leaps has its point, or its element, in here. */
	struct stencil_box unwrapped;
	struct stencil_view views[];
};

enum stencil_scalar { STENCIL_SIGNED, STENCIL_UNSIGNED, STENCIL_REAL };

enum stencil_field_flag {
	STENCIL_WRITTEN = 1,
	/* Lives in each thread's scratch memory. */
	STENCIL_PRIVATE = 2,
	/* The box may hold rows that the nest skips, so its row tables may be unreadable there. */
	STENCIL_SPECULATIVE = 4,
	/* Nothing reads what the region leaves in it. */
	STENCIL_TEMPORARY = 8,
	/* It is private, but for the last iteration, which uses the program's own. */
	STENCIL_OUTLIVES = 16,
	STENCIL_READ = 32,
	/* It has ghosts. */
	STENCIL_HALO = 64,
	/* Some ranks may change it when others do not, so its ghosts never count as fresh. */
	STENCIL_UNTRACKED = 128,
};

/* A scalar at byte OFFSET of each element. */
struct stencil_member {
	int64_t offset, bytes, scalar;
};

struct stencil_offsets {
	int64_t low, high;
};

/* How a field lies along one axis of a grid: where its SUBSCRIPT is S, an element has the place
   S * SPACING / DENSITY, rounded down. A negative SUBSCRIPT only tells tracks apart.  */
struct stencil_track {
	int64_t subscript, spacing, density;
};

/* What the point X of the nest's grid touches of a field: on each bounded axis, the places from
   X + low to X + high. Two footprints compare only where their tracks are equal. READS count only
   under STENCIL_READ, and WRITES only under STENCIL_WRITTEN. On other axes all is zero.  */
struct stencil_footprint {
	int64_t bounded_axes;
	/* On these, the offsets leave out accesses that leap across a periodic boundary. */
	int64_t seam_axes;
	/* On these it is not bounded, but all points have the same offsets, which bind's boxes
	 * show. */
	int64_t uniform_axes;
	/* On these it is not bounded, but only the highest points of the nest touch it. */
	int64_t last_axes;
	struct stencil_track tracks[STENCIL_MAX_RANK];
	struct stencil_offsets reads[STENCIL_MAX_RANK], writes[STENCIL_MAX_RANK];
};

struct stencil_field {
	const char *name;
	int64_t flags, rank;
	/* Bit D: subscript D selects a pointer, from which the later subscripts count. */
	int64_t tables;
	/* The argument that holds the base. */
	int64_t base_word;
	/* The bytes of an element that the members span. */
	int64_t element_bytes;
	int64_t member_count;
	const struct stencil_member *members;
	struct stencil_footprint footprint;
	/* Bit I: it is only read, and may be the same array as the written field I. Each point
	   touches just its own element of both, and loads from this one first.  */
	int64_t twins;
};

/* How a result changes as more points run. */
enum stencil_trend {
	STENCIL_NO_TREND,
	/* It never falls, and never becomes a NaN. */
	STENCIL_RISES,
	/* It never falls, if no point offers it a NaN. */
	STENCIL_RISES_IF_FINITE,
	/* It is a real sum of terms that all have one sign, or are NaNs. */
	STENCIL_ADDS_UP,
	/* It is a flag, which stays once it is raised. */
	STENCIL_LATCHES,
};

/* A scalar that outlives the nest. */
struct stencil_result {
	const char *name;
	int64_t word, bytes, scalar;
	/* The argument that holds its address, or a null pointer if it is unchanged; or -1 when the
	   caller fetches it from WORD.  */
	int64_t address_word;
	/* With an address: the argument that holds its old value. */
	int64_t old_word;
	/* It may differ from what the loops as written give: a reordered sum, or one thread's
	 * share. */
	int64_t approximate;
	/* It is the flag of an error check, which the loops as written do not compute. */
	int64_t is_check;
	/* It is not known before the points have run. */
	int64_t needs_state;
	/* The argument from which the caller fetches its future, which may be null; or -1. */
	int64_t future_word;
	/* A stencil_trend; and a flag's raised value. */
	int64_t trend, raised;
};

/* The process grid that the user asks for; or all zeros. */
struct stencil_grid {
	int64_t ranks[STENCIL_MAX_RANK];
	/* For each axis of the phase: the grid's axis that cuts it, or -1. */
	int64_t follows[STENCIL_MAX_RANK];
};

/* The grid on which some nests lie. One pass over them, in order, is a step. */
struct stencil_phase {
	int64_t rank;
	/* Bit D: tiles and threads may cut axis D. */
	int64_t free_axes;
	/* Whether a tile may span several steps. */
	int64_t repeats;
	/* The user's sizes, or zero. */
	int64_t tile_steps, tile[STENCIL_MAX_RANK];
	struct stencil_grid grid;
	/* Bit D: the nest only adds to its fields along axis D, so ranks may each sum a part. */
	int64_t summed_axes;
};

enum stencil_link_flag {
	/* An earlier link has set the word, and this one must agree with it. */
	STENCIL_REPEATS = 1,
	/* It decides which elements of the unstored arrays the members write. */
	STENCIL_SHAPES = 2,
	/* The base of a `temp` array that the members store, but the fused nest does not. */
	STENCIL_UNSTORED = 4,
	/* The members make no use of what that array holds before them. */
	STENCIL_UNREAD = 8,
	/* With equal shapes, they always write the same elements of it. */
	STENCIL_REWRITTEN = 16,
};

/* The fused nest's word TO comes from the word FROM of one of its members. */
struct stencil_link {
	int64_t member, from, to, bytes, flags;
	/* The member's field of which FROM is the base, or -1. */
	int64_t field;
};

/* One nest that may run in place of several that wait in a row, if its bind routine agrees and
   nothing can read what it leaves unstored.  */
struct stencil_fusion {
	const struct stencil_nest *nest;
	int64_t member_count, link_count;
	/* So many links come first, and are all those to the words that hold a base. */
	int64_t base_count;
	const struct stencil_link *links;
};

enum stencil_reach_flag {
	STENCIL_STORES = 1,
	/* Each element of the box is touched, so its memory is the program's own. */
	STENCIL_EXACT = 2,
	/* And all that the field's members span of each is overwritten. */
	STENCIL_FILLS = 4,
};

/* Elements that a tile of a nest may write, or may read before it writes them. */
struct stencil_reach {
	int64_t field, flags;
	struct stencil_box box;
};

struct stencil_frame;

/* The terms of sums that keep their order. It has a track for each, of CAPACITY places. */
struct stencil_tape {
	char *memory;
	int64_t capacity, length;
};

struct stencil_tile {
	struct stencil_box box;
	/* Unless zero, the fields are probably not in the cache, from so many rows further on. */
	int64_t cold;
	/* They are, but for its lowest planes and rows, into which a time tile has just moved. */
	int64_t creeps;
	/* What it stores would leave the caches unread. The caller fences stores that pass them. */
	int64_t streams;
	/* See may_speculate. */
	int64_t speculates;
	/* Unless null, the kernel appends its terms to this, and leaves a state of no use. */
	struct stencil_tape *tape;
};

/* Runs the nest's points inside TILE. It reads nothing but ARGS and the fields at their bases, so
   it can run in another process once those are moved. STATE holds the accumulators.  */
typedef void stencil_kernel(const stencil_word *args, const struct stencil_tile *tile,
			    stencil_word *state, void *scratch);

/* Which ghosts a nest of a `halo` region reads. */
enum stencil_ghosts {
	/* None that others could provide, and perhaps only some ranks run it. */
	STENCIL_NO_GHOSTS,
	/* The same at each step. */
	STENCIL_STEADY_GHOSTS,
	STENCIL_CHANGING_GHOSTS,
};

/* How a nest's kernels may round, where the user's options leave a choice. */
enum stencil_rounding {
	/* As its loops as written do. */
	STENCIL_SAME_ROUNDING,
	/* All alike, but GCC may choose other multiply-adds for those loops. */
	STENCIL_OWN_ROUNDING,
	/* The CPU's do so too, but a device has a libm of its own. */
	STENCIL_DEVICE_ROUNDING,
	/* Each in its own way, as under -ffast-math, or where a device's compiler contracts. */
	STENCIL_ANY_ROUNDING,
};

/* A helper of another file that a nest's kernels hold. They are right only if the program has its
   RECORD, and that has these ADDRESSES. Those of variables come first, and must not be null.  */
struct stencil_import {
	const char *name;
	const void *const *record, *const *addresses;
	int64_t count, variable_count;
};

struct stencil_nest {
	const char *file;
	int64_t line;
	/* The function that its loops call under a switch, which must be off; or null. */
	const char *avoided_call;
	/* Its bind also fails where an `assert` or another error check of its loops may. */
	int64_t has_checks;
	int64_t import_count;
	const struct stencil_import *imports;
	/* Its loops allocate rows, which its kernels keep in scratch memory. */
	int64_t allocates;
	const struct stencil_phase *phase;
	/* Bit D: no dependence within it crosses a cut of axis D, so tiles may run in any order. */
	int64_t parallel_axes;
	/* It has no such axis, but the first may be cut into slabs that run in order, with one
	 * state. */
	int64_t runs_in_slabs;
	/* The union of its fields'. */
	int64_t seam_axes;
	/* A whole team of threads submits it together, as for `omp for`. */
	int64_t collective;
	/* Operations at each point; and the size of a lane, if the innermost loops run in vectors.
	 */
	int64_t cost, lane_bytes;
	/* The deepest loops are among those, and not only some that prepare for them. */
	int64_t has_vector_core;
	/* The lanes of some vector do not lie side by side, so the portable kernel may be faster.
	 */
	int64_t has_scattered_lanes;
	/* It solves so many lines at once, which lie side by side along these axes. */
	int64_t line_lanes, line_axes;
	/* Along these axes its points lie at a few places, as two faces do, and COST covers all of
	 * those. */
	int64_t gap_axes;
	/* Its rows depend on each other, but several advance together. */
	int64_t has_wavefront;
	/* Its vector kernels do without divisions that the portable one has. */
	int64_t has_reciprocals;
	/* They do so only in a tile that SPECULATES, and check nothing. If that raises the
	   underflow, overflow or invalid flag, the tile must run again without.  */
	int64_t may_speculate;
	/* With fewer operations than this in all, the loops as written are as fast. It is zero
	   if they start a team of threads.  */
	int64_t least_work;
	/* The arguments begin with the accumulators' first values, and then their neutral ones. */
	int64_t word_count, state_words;
	/* Completes ARGS, of which the caller has set the inputs. */
	void (*bind)(struct stencil_frame *frame, stencil_word *args,
		     struct stencil_binding *binding);
	/* Null where the compiler's target has no such instruction set. */
	stencil_kernel *kernel[STENCIL_ISAS];
	/* Adds the state of later points to STATE. */
	void (*merge)(stencil_word *state, const stencil_word *later);
	/* Computes the results from the final state, which ARGS holds in place of the first. */
	void (*finish)(stencil_word *args);
	/* Given the largest magnitude in each field, raises those of the fields that it writes.
	   After them it sets a number that is below one only if it computes no infinity or NaN. May
	   be null.  */
	void (*magnify)(const stencil_word *args, double *largest);
	int64_t field_count;
	const struct stencil_field *fields;
	int64_t result_count;
	const struct stencil_result *results;
	/* It has a state, and each result that needs that may be a future, or be stored later. */
	int64_t defers_results;
	/* The most calls of stencil_use_cell that bind makes. */
	int64_t cell_count;
	/* For the CPU, and for a device: the fusion of which it is the first member, or null. */
	const struct stencil_fusion *fusion[2];
	int64_t is_later_member[2];
	/* Where the fields may have to move, or it spans faces. For bound ARGS it gives a view of
	   each field, and the reaches of TILE, loads first.  */
	void (*survey)(const stencil_word *args, const struct stencil_box *tile,
		       struct stencil_view *views, struct stencil_reach *reaches);
	int64_t reach_count;
	/* Its accumulators need the points in order. */
	int64_t ordered;
	/* Unless this is zero, its slabs may run at once if each writes a tape, with so many bytes
	   and at most one place for each point. A player adds its tile's places to the state.  */
	int64_t tape_bytes;
	stencil_kernel *player[STENCIL_ISAS];
	/* The program can tell which points have run, by the floating-point flags or errno. */
	int64_t keeps_exceptions;
	/* A stencil_rounding. */
	int64_t rounding;
	int64_t ghosts;
	/* It visits listed cells. Its loop as written has fences, so it can run with no flush. */
	int64_t has_fences;
	/* It may touch only a few boxes that lie far apart, as one loop over several walls does. It
	 * then has a survey. */
	int64_t may_scatter;
	/* The descriptor for the region's target, or null if the nest cannot run there. */
	const void *on_device;
	/* Its kernels read only this many of the arguments. */
	int64_t kernel_words;
};

enum stencil_team {
	STENCIL_NO_TEAM,
	/* The region starts a team whose threads share its frame. */
	STENCIL_INNER_TEAM,
	/* A team enters the region together. */
	STENCIL_OUTER_TEAM,
};

enum stencil_ranks { STENCIL_ONE_RANK, STENCIL_DISTRIBUTED, STENCIL_HALOS };

/* The members up to LINE never move, so that any runtime can name a region that it refuses. */
struct stencil_region {
	/* STENCIL_ABI, a checksum of these headers. The runtime accepts only its own. */
	int64_t abi;
	/* The same in every process that runs this program. */
	int64_t id;
	const char *file;
	int64_t line, team, nest_count;
	const struct stencil_nest *nests;
	/* A stencil_target, and its descriptor. */
	int64_t target;
	const void *on_device;
	/* The user's options do not ask for exact arithmetic. */
	int64_t fast_math;
	/* They let the portable kernels use 32-byte vectors, or wider. */
	int64_t wide_baseline;
	/* A stencil_ranks. With halos: the cells that this rank owns, from stencil_own_block's
	 * ARGS. */
	int64_t ranks;
	void (*measure_block)(const stencil_word *args, struct stencil_box *owned);
	/* It is a function's whole body, and runs only for a region that calls it. */
	int64_t is_routine;
	/* The functions that its `nowait` clause names, with a space after each; or null. */
	const char *nowait;
	/* The rest is the runtime's. Until a nest has this many points, the caller need not enter.
	 */
	int64_t least_points;
	/* Whether it wants stencil_blame called. */
	int64_t is_profiled;
	struct stencil_record *record;
};

enum stencil_routine_kind {
	/* It submits nothing, and calls no routine. */
	STENCIL_LEAF,
	STENCIL_SERIAL,
	/* It has an orphaned `omp for`, so a whole team calls it. */
	STENCIL_COLLECTIVE,
};

/* ENTRY has the type and the effects of FUNCTION, but may leave work in its caller's queue. */
struct stencil_routine {
	void *function, *entry;
	int64_t kind;
};

/* One file's. ABI and FILE never move. */
struct stencil_routines {
	int64_t abi;
	const char *file;
	int64_t count;
	struct stencil_routine at[];
};

#endif
