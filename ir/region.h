/* What the user wrote: nests of counted loops, and the host skeleton around them. */
#ifndef STENCIL_REGION_H
#define STENCIL_REGION_H

#include "pragmas/clauses.h"
#include "listing.h"
#include "stencil_runtime.h"

/* Stated in docs/refusals.md. */
enum { MAX_LOOP_DEPTH = 8, MAX_NESTS = 2000, MAX_NEST_STATEMENTS = 20000 };

/* A loop with a longer step passes over rows, and not over records. */
enum { LONGEST_RECORD = 64 };

/* The holes in an accumulator's merge. */
enum hole { PART_MINE = -1, PART_LATER = -2, PART_FORGETS = -3 };

/* A scalar whose value passes from one iteration to the next. */
struct carried {
	const char *name;
	struct type type;
	/* It is named in an OpenMP reduction clause. */
	bool reduced;
	/* In one on `simd`, which reorders it even on one thread. */
	bool in_lanes;

	/* If not null, it is an accumulator: runs of points may each start from NEUTRAL, and this
	   joins their parts.  */
	struct expr *merge, *neutral;
	/* Parts must be joined in the order of their points. */
	bool ordered;
	/* Joining reorders a real sum, with the user's leave. */
	bool approximate;
	/* It is a real sum, which that leave would make an accumulator. */
	bool is_sum;
	/* Set once a part no longer depends on the points before it. */
	struct carried *forgets;
	/* Of an accumulator; and the value of a flag that latches. */
	enum stencil_trend trend;
	struct expr *raised;
	/* It indexes a ring buffer, and the addresses show its range. */
	bool is_clamped;
};

typedef LIST(struct carried *) carried_list;

enum stmt_kind {
	STMT_LOAD,   /* result = *address */
	STMT_STORE,  /* *address = value */
	STMT_GET,    /* result = carried */
	STMT_SET,    /* carried = value */
	STMT_ASSUME, /* the nest is faithful only if value holds here */
	STMT_LOOP,
};

struct stmt {
	enum stmt_kind kind;
	source_loc where;
	/* The enclosing loop; the nest's top for a statement outside all loops. */
	struct loop *parent;
	/* It runs when this holds, in an iteration of PARENT. */
	struct expr *when;
	struct expr *result, *address, *value;
	struct carried *carried;
	struct loop *loop;
	/* What the source calls the array, or NULL. */
	const char *array;
	/* An assumption that the source tests itself; an access to a packed member. */
	bool is_check, is_packed;
	/* A load that the source makes at another time, and whose field has yet to prove
	 * unwritten. */
	bool is_repeated;
};

typedef LIST(struct stmt *) stmt_list;

/* COUNTER takes FIRST, FIRST + STEP, ..., stopping short of END. The bounds are indices. */
struct loop {
	struct stmt *stmt;
	int depth;
	/* The source has one loop for this and those inside it. */
	bool is_implied;
	/* Unless null, COUNTER numbers the source's steps, which are of this size. */
	struct expr *variable_step;
	struct expr *counter, *first, *end;
	int64_t step;
	stmt_list body;
	carried_list carried;
};

/* Before the nest runs, CELL is read if GUARD holds. In order: later ones may use earlier ones. */
struct cell_read {
	struct expr *cell, *guard;
};

/* A scalar that the nest leaves in PLACE: a variable, or a cell if that has been read. */
struct live_out {
	struct expr *place, *value;
	/* The host takes a future for it. */
	bool is_promised;
};

/* An array that each iteration of the loop at DEPTH has to itself. */
struct private_array {
	struct expr *object;
	int depth;
};

/* CLAMPED always equals INDEX. It only shows the model the range. */
struct idle_clamp {
	struct expr *clamped, *index;
};

struct nest {
	source_loc where;
	/* Its instructions, from BEGIN to before END. */
	int begin, end;
	/* Depth 0, with no counter. It holds the outermost loop, or the statements of a point. */
	struct loop top;
	struct loop *outermost;
	int depth;
	LIST(struct cell_read) cell_reads;
	LIST(struct live_out) live_outs;
	LIST(struct private_array) private_arrays;
	LIST(struct idle_clamp) idle_clamps;
	/* The user runs it on several threads; COLLECTIVE if the team is started outside it. */
	bool threaded, collective;
	bool in_team;
	/* Its kernels must raise just the floating-point flags, or set just the errno, that its
	   loops do. They run no point that the source does not, and drop none.  */
	bool keeps_exceptions;
	/* The first instruction of the outermost host loop around it, or -1. A routine counts as
	 * one. */
	int time_loop;
	/* The read-only nest that precedes it, and finds whether one of its error checks fails. */
	struct nest *check;
	bool is_check, has_checks;
	/* A call that the kernels take to be switched off, or to have a guessed target; or NULL. */
	const struct instr *avoided_call;
	/* Some of its private arrays stand for calls of malloc or `new`. */
	bool allocates;
	/* It is a row or a plane of a sweep whose outer loop stays on the host. */
	bool is_slice;
	/* Its one loop runs on through the rows of its arrays, which it therefore sees as flat. */
	bool crosses_rows;
	/* The source's loops over blocks are gone. So many outer loops now take their points in
	   another order, and have yet to be checked. It may not be untiled once that has failed. */
	bool is_untiled, may_untile;
	int reordered_depth;
	/* Its points gather what the source's iterations add to their neighbours. */
	bool is_aligned;
	/* Its loop as written has fences of its own. */
	bool has_fences;
};

struct host_fence {
	/* The instruction that it precedes. */
	int at;
	enum fence fence;
	/* A call that flushes only if its callee is no routine; and all threads of a team make it.
	 */
	bool joins, together;
	/* Unless zero: AT is the head of a host loop that ends before this, and has a copy with no
	   fences.  */
	int loop_end;
	/* That loop needs its fences only while its calls join. */
	bool has_calls;
	/* Where the region has slots, a FUTURE_LOAD takes its place. */
	bool loads_future;
};

enum future_action {
	FUTURE_DROP,
	FUTURE_COPY,
	FUTURE_DERIVE,
	/* The variable is about to be loaded, or returned by a routine. */
	FUTURE_LOAD,
	FUTURE_EXPECT,
	/* With no variable: a call that only prints, which may be made later. It precedes the
	   fence. */
	FUTURE_PRINT,
	/* It is about to be used: in one of these three ways, or in any other. */
	FUTURE_COMPARE,
	FUTURE_STORE,
	FUTURE_RETURN,
	FUTURE_RESOLVE,
};

/* What happens to the slot of VARIABLE before the instruction AT, and after its fence. */
struct future_edit {
	enum future_action kind;
	int at;
	struct expr *variable;
	/* Variables or constants: the source, the operands of a stencil_operation, or the limit. */
	struct expr *operands[2];
	int operation;
	bool minds_nan;
};

/* A pragma with `distribute` or `local`, around the instructions from BEGIN to before END. */
struct placement {
	const struct clauses *clauses;
	source_loc where;
	int begin, end;
};

/* The products that GCC would fuse into sums, in the loops as written. */
enum contraction {
	CONTRACT_NONE,
	/* All but those that it adds to an accumulator. */
	CONTRACT_TERMS,
	CONTRACT_ALL,
};

struct region {
	struct listing *listing;
	struct pool *pool;
	struct log *log;
	const struct options *options;
	struct clauses clauses;
	const char *file;
	source_loc where;
	int begin, end;
	/* It stands in an OpenMP construct, which shares only the variables that its code names. */
	bool in_construct;
	/* The user's options vectorise the loops as written; allow AVX2; and allow AVX-512. */
	bool vectorises, wide_baseline, widest_baseline;
	/* They rule AVX-512 out, as `-march=native` does on a processor that lacks it. */
	bool excludes_widest;
	/* They let us assume that objects of unlike types do not overlap. */
	bool strict_aliasing;
	/* They allow fused multiply-add; or any inexact arithmetic. */
	bool contracts, fast_math;
	enum contraction contraction;
	/* Its file tests the floating-point flags; or what libm leaves in errno. */
	bool keeps_flags, keeps_errno;
	/* Floats and doubles are computed with more precision than their own. */
	bool uses_x87;
	/* GCC's number for `sqrt`. */
	int sqrt_code;
	/* A routine that nobody asked for by name, whose refusals are only notes. */
	bool is_quiet;
	/* Tells apart regions on one line of one file. */
	int64_t id;

	/* Those inside it, in source order. */
	LIST(struct placement) placements;

	/* In source order. */
	LIST(struct nest *) nests;
	LIST(struct host_fence) fences;
	struct {
		/* Those that may hold a future; and those of them that are read after the region.
		 */
		expr_list variables, live_outs;
		LIST(struct future_edit) edits;
	} futures;
	/* Of the loops that stay as written: those that store to arrays, and the others. */
	LIST(struct refusal) refusals, host_loops;
	/* The calls of other files that keep a loop from being a nest. */
	LIST(int) blocking_calls;
	bool inner_team, outer_team;
	/* The head of the loop whose steps all ranks count, if the region may pass messages; or
	 * zero. */
	int step_head;
	/* For the report, once the passes have run. Its ISL objects are freed by then. */
	const struct plan *plan;
};

typedef LIST(const char *) name_list;

/* read/calls.c */
/* Exchanges and `local` blocks are derived from all the nests that run, so those must show. */
bool admits_routines(const struct region *region);
/* Among the calls that may join, from the kind LEAST on: the likeliest to do the work, or NULL. */
const struct instr *first_joined_call(const struct region *region, enum callee least);
/* Whether it needs a frame even with no nest of its own. */
bool runs_routines(const struct region *region);
/* The functions that `nowait` could name for the call AT, outermost first. */
name_list names_of_call(const struct region *region, int at);
/* Where the region calls the first of those. */
source_loc place_of_call(const struct region *region, int at);
/* As the runtime takes them, with a space after each. */
const char *joined_names(struct arena *arena, name_list names);
/* read/imports.c: those that NEST imports, each once. */
offer_list offers_in(const struct region *region, const struct nest *nest);
/* read/futures.c */
bool fits_future(struct type type);
/* Whether it depends on what the nest's points compute. */
bool needs_state(const struct nest *nest, const struct live_out *live_out);
/* Whether the host need wait for none of NEST's results. */
bool defers_results(const struct nest *nest);
/* read/trends.c. RAISED, unless it is null, gets the final value of a flag that latches. */
enum stencil_trend trend_of_result(const struct nest *nest, const struct live_out *live_out,
				   int64_t *raised);
/* Of a sum of these. */
enum stencil_trend trend_of_terms(expr_list terms);
bool is_square_call(const struct expr *e);
/* read/copies.c: sets the facts of the copies in REGION, which is of no further use. */
void survey_copies(struct region *region);
/* read/scope.c: sets the fences of a `resident` scope. */
void fence_scope(struct region *scope);

/* What the threads of a team must agree on, for one of them to submit a nest for all. */
enum sharing { SHARED, PRIVATE_VALUE, PRIVATE_CONTENTS };

/* Whether the same parallel construct is the innermost around both, or none is around either. */
bool share_team(const struct region *region, const struct nest *a, const struct nest *b);
/* For a variable or an object that NEST takes from the host. */
enum sharing sharing_of(const struct region *region, const struct nest *nest,
			const struct expr *leaf);

/* All statements of LOOP and of its inner loops, in source order. */
stmt_list statements_in(struct arena *arena, const struct loop *loop);
/* Applies CHANGES to every expression in LOOP's body. */
void substitute_in(struct loop *loop, struct table *changes);
/* How often the busiest statement of NEST runs; infinite unless all its bounds are constants. */
double most_points(struct arena *arena, const struct nest *nest);
/* The loop at DEPTH that is or encloses LOOP. */
struct loop *loop_at(struct loop *loop, int depth);
/* Adds the nodes of STMT's own expressions, as collect does. */
void collect_stmt(const struct stmt *stmt, struct table *seen, expr_list *nodes);
/* All nodes of what NEST, which may be NULL, and its check compute. */
struct table inputs_of(struct arena *arena, const struct nest *nest);
struct expr *merge_hole(struct pool *pool, enum hole hole, struct type type);
/* One that LOOP carries and that is no accumulator; a sum only if all such are. Or NULL. */
const struct carried *serial_scalar_of(const struct loop *loop);
bool has_inner_loop(const struct loop *loop);
const struct private_array *find_private(const struct nest *nest, const struct expr *root);
/* What is wrong with NEST; or NULL, as it always should be. */
const char *verify_nest(const struct nest *nest);
/* ELEMENT, if not null, stands for the address. */
void print_stmt(FILE *out, const struct stmt *stmt, const char *element);
void print_nest(FILE *out, struct arena *arena, const struct nest *nest);

#endif
