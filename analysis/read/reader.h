/* Reads a nest by running its instructions on symbols.

   Scalars live in *places*: variables, and cells of memory whose address is invariant. Branches
   become conditions on statements and selections between values. Each place that a loop changes
   gets a symbol for its value at the top of an iteration, which is later given a closed form or
   becomes a carried scalar. What one pass learns too late (a cell is written, a short loop should
   be unrolled) is kept, and the nest is read again.  */
#ifndef STENCIL_READER_H
#define STENCIL_READER_H

#include "flow.h"
#include "ir/poly.h"
#include "ir/region.h"

struct state {
	/* By slot. Null or missing means the place's value on entry to the nest. */
	expr_list values;
	/* The condition for being here, in an iteration of the innermost rolled loop. */
	struct expr *path;
};

struct slot {
	struct expr *place, *on_entry;
	int index;
	struct carried *carried;
	/* For a cell: the condition under which it has been read before the nest; and what the
	   source calls it, or NULL.  */
	struct expr *guard;
	const char *name;
	bool stored;
};

/* A place that a loop changes. */
struct phi {
	struct slot *slot;
	struct expr *symbol, *first, *next;
	/* What each iteration adds, as an index, if that is invariant in the loop. */
	const struct poly *step;
	/* What SYMBOL is, in terms of the counter; or NULL. */
	struct expr *form;
	/* If it is carried: the statements that set it before the loop and after an iteration. */
	struct stmt *enter, *again;
};

/* A way out of a search, and the state on it. */
struct stop {
	int target;
	struct state state;
};

struct search {
	LIST(struct stop) stops;
	/* The number of the stop that was taken, or zero; and for each phi, its value there. */
	struct slot *stop;
	LIST(struct slot *) kept;
	/* No earlier iteration has stopped. */
	struct expr *running;
};

/* A rolled loop that is being read, or the nest's top. */
struct frame {
	struct frame *outer;
	struct loop *loop;
	struct span span;
	/* An `omp for` divides it among threads. */
	bool is_shared;
	LIST(struct phi *) phis;
	/* The condition for reaching the loop, within an iteration of the outer one. */
	struct expr *when;
	/* The condition for reaching the loop's first iteration, and this far into it. */
	struct expr *reach;
	/* The condition for not having left the loop yet. */
	struct expr *alive;
	/* The rows that this iteration has measured have the sizes that are assumed. Or NULL. */
	struct expr *sizes_agree;
	/* If it may also stop on its data. Only its first exit then counts towards ALIVE. */
	struct search *search;
	struct state exit;
	source_loc exit_where;
	/* Stores and inner loops so far, and at the first and the last exit. */
	int effects, effects_at_first_exit, effects_at_last_exit;
};

struct known_load {
	struct expr *cell, *value, *reach, *source;
};

struct cell_store {
	struct expr *cell;
	int at;
};

/* A branch in a loop on an invariant TEST. Once known: the CALL that it guards, and on which side.
 * With no CALL, that side only allocates nothing. */
struct run_switch {
	const struct instr *branch;
	struct expr *test;
	const struct instr *call;
	bool calls_if;
};

/* An array that each iteration of LOOP allocates. */
struct allocation {
	struct expr *object;
	const struct loop *loop;
	const struct instr *call;
};

/* What outlasts a pass. */
struct lessons {
	/* Keyed by span. */
	struct table unrolled;
	/* By span: why it could not be read rolled; and that unrolling it did not end. */
	struct table obstacles, endless;
	/* By span: that it is read as a search, which is tried only once unrolling has failed. */
	struct table searches;
	bool tries_searches;
	/* Roots of addresses that must not become cells. */
	struct table arrays, struct_arrays;
	/* By a pointer's cell that had no guard: the one that a later use gave it, or else itself.
	 */
	struct table later_guards;
	LIST(struct cell_store) cell_stores;
	/* Roots of the arrays that are written, and of their row tables. */
	struct table written_arrays;
	/* By branch: the run_switch that is taken to be off. */
	struct table switches;
	/* By call and occasion: the object that it allocates. */
	struct table allocated;
	bool learned, unrolls_more;
};

struct reader {
	struct region *region;
	struct flow *flow;
	struct pool *pool;
	struct arena *arena;
	struct nest *nest;
	struct lessons *lessons;
	struct refusal refusal;
	/* For a single store on the host's level: its type. */
	const struct type *point_type;

	struct state state;
	struct frame *frame;
	/* The innermost loop, rolled or not; NULL outside all. */
	const struct span *innermost;
	/* The invariant error checks and assumptions so far hold. */
	struct expr *checked;
	/* Those met so far, and not known to guard a call. */
	LIST(struct run_switch) switches;
	/* Only what the error checks need is kept. */
	bool reads_check;
	const struct instr *instr;
	int steps;
	/* Those that the pool had made before this pass. */
	size_t earlier_decisions;
	struct table slot_of;
	LIST(struct slot *) slots;
	/* States that wait at a label, keyed by its instruction. */
	struct table waiting;
	/* For each temp, the load or the phi that defines it. */
	struct table load_of, phi_of;
	LIST(struct known_load) known_loads;
	/* Roots of cells, and of addresses that statements write. */
	struct table cell_roots, written_roots;
	/* Those of arrays whose loads are repeated. */
	struct table unwritten_arrays;
	/* For each pointer to a struct, the weakest condition under which it has been followed. */
	struct table struct_guards;
	LIST(struct allocation) allocations;
	/* The statements that stand for operations whose exceptions the program can see. */
	struct table raisers;
	/* The next loop is the one that an `omp for` divides among threads. */
	bool shares_next_loop;
	/* Of such loops: the places that each thread has to itself. */
	LIST(struct phi *) private_phis;
};

/* The loop, the OpenMP construct or the lone store from BEGIN to before END, or NULL. */
struct nest *read_nest(struct region *region, struct flow *flow, int begin, int end, bool untiles,
		       struct refusal *refusal);
/* untile.c: false if NEST has error checks on its data, whose blocks must stay. */
bool untile_nest(struct arena *arena, struct nest *nest);
/* counters.c: false if a variable step leaves the nest with no grid. */
bool choose_counters(struct arena *arena, struct nest *nest, struct refusal *refusal);

/* preamble.c */
struct expr *entry_value(const struct region *region, const struct nest *nest,
			 struct expr *variable);
/* Whether the code just before NEST stores to CELL, which can then be read and written. */
bool was_just_stored(const struct region *region, const struct nest *nest, struct expr *cell);

/* execute.c */
bool fail(struct reader *reader, enum reason reason, const char *subject);
struct slot *slot_for(struct reader *reader, struct expr *place);
struct expr *value_in(struct reader *reader, const struct state *state, const struct slot *slot);
void assign(struct reader *reader, struct state *state, const struct slot *slot,
	    struct expr *value);
struct state unreachable_state(struct reader *reader);
struct stmt *add_stmt_to(struct reader *reader, struct loop *loop, struct stmt stmt);
/* Adds to LOOP that CONDITION holds, or that no part of P wraps, if WHEN does. That may be NULL. */
void assume(struct reader *reader, struct loop *loop, struct expr *when, struct expr *condition);
void assume_exact(struct reader *reader, struct loop *loop, struct expr *when,
		  const struct poly *p);
/* The current path, as a condition within an iteration and within the nest. */
struct expr *local_condition(struct reader *reader);
struct expr *nest_condition(struct reader *reader);
/* Sends STATE to the instruction TARGET. */
bool go_to(struct reader *reader, int target, struct state state);
bool follows_at_once(const struct listing *listing, int end, int target);
bool run_instrs(struct reader *reader, int begin, int end);
/* Leaves the state at the top of the next iteration. */
bool run_iteration(struct reader *reader, const struct span *span);

/* memory.c */
struct expr *read_memory(struct reader *reader, struct expr *address, struct type type);
bool write_memory(struct reader *reader, struct expr *address, struct expr *value);
/* Whether the nest seems not to write the array at ADDRESS. If it does later, it is read again. */
bool keep_unwritten(struct reader *reader, struct expr *address);
/* Whether E depends on a value that the nest loads. */
bool uses_load(const struct reader *reader, struct expr *e);
/* The invariant CELL, read before the nest if GUARD holds. */
struct expr *read_cell(struct reader *reader, struct expr *cell, struct expr *guard);
/* The host has just read these, so the nest may. */
void read_cells_in(struct reader *reader, struct expr *e);
void declare_object(struct reader *reader, struct expr *object);
/* Keeps only the row pointers among the first COUNT known loads. */
void forget_loads(struct reader *reader, int count);
bool check_cells(struct reader *reader);

/* choices.c: ADDRESS, with its choices moved into subscripts where they can be. */
struct expr *with_plain_choices(struct reader *reader, struct expr *address, struct type type);
/* A varying choice between pointers, flat offsets or byte offsets, which hides the subscripts of
 * either; or NULL. */
struct expr *choice_in(struct expr *address, struct type type);
/* Whether INDEX moves by a stride that is no constant. */
bool spans_rows(struct expr *index);
bool is_row_stride(const struct poly *stride);
struct expr *upwind_choice_in(struct reader *reader, struct expr *address);

/* allocations.c: false if the nest cannot do without CALL. */
bool read_heap_call(struct reader *reader, const struct instr *call, struct expr *operand);
/* E, where it subtracts two addresses in one array or compares two in an allocated one. */
struct expr *without_common_base(const struct reader *reader, struct expr *e);
/* No later iteration, and nothing after the loop, may use what this one has allocated. */
void end_allocations(struct reader *reader, struct frame *frame);
bool check_allocations(struct reader *reader);

/* checks.c: if BRANCH is an error check, the label at which the sweep goes on; or -1. */
int read_check(struct reader *reader, const struct instr *branch, struct expr *test);
/* What follows may be valid only where ASSUMED holds, so its cells are not read otherwise. */
void guard_later_cells(struct reader *reader, struct expr *assumed);
/* The kernels run only if PASSES holds wherever control is here. */
void assume_passing(struct reader *reader, struct expr *passes);
/* CHECK is a second reading of NEST. It comes to tell NEST whether to run. */
void link_check(struct region *region, struct nest *nest, struct nest *check);

/* switches.c: as read_check, for a switch that is taken to be off. */
int read_switch(struct reader *reader, const struct instr *branch, struct expr *test);
/* CALL cannot be read. If a switch guards it, the next pass goes the other way. */
void blame_switch(struct reader *reader, const struct instr *call);

/* last_values.c: makes plain accumulators of the scalars that every point overwrites. */
void settle_last_values(struct region *region, struct nest *nest);

/* bit_flags.c: false, with nothing changed, unless all of FLAG's updates are `and`s and `or`s. */
bool respell_flag(struct arena *arena, struct nest *nest, const struct carried *flag);

/* row_sizes.c: VALUE, or the invariant that stands for it if it is the size of a row. */
struct expr *with_uniform_rows(struct reader *reader, struct expr *value);
/* The same for the DISTANCE between the bounds of a loop in FRAME. */
struct expr *with_uniform_span(struct reader *reader, struct frame *frame, struct expr *when,
			       struct expr *distance);

static inline bool lacks_count(const struct refusal *refusal)
{
	return refusal->reason == REFUSE_TRIP_COUNT || refusal->reason == REFUSE_EARLY_EXIT;
}

/* loops.c */
void add_phi(struct reader *reader, struct frame *frame, struct expr *place);
bool read_loop(struct reader *reader, const struct span *span);
/* The number of iterations before this one. */
struct expr *steps_done(const struct loop *loop);

/* wraparounds.c: gives forms to more phis of the loop, which runs under WHEN. */
void find_wraparounds(struct reader *reader, struct frame *frame);
/* windows.c: once the phis have their forms. */
void widen_window(struct reader *reader, struct frame *frame);
/* flip_flops.c: the form of PHI, or NULL. */
struct expr *flip_flop_form(struct reader *reader, struct frame *frame, const struct phi *phi);

/* count.c */
struct count {
	/* The phi whose test ends the loop. */
	struct phi *tested;
	/* As indices: the number of iterations, and the counter's value after them. */
	struct expr *trips, *final;
};
/* How far so many TRIPS of STEP go. A choice among numbers stays one, which is linear. */
struct expr *moved_in(struct expr *trips, const struct poly *step);
/* Sets the counter and bounds of FRAME's loop. Its assumptions, under WHEN, go to the outer one. */
bool count_loop(struct reader *reader, struct frame *frame, bool tests_last, struct count *count);

/* searches.c: after the loop's phis are made; at each later exit; after an iteration; after the
 * loop. */
void open_search(struct reader *reader, struct frame *frame);
void stop_search(struct reader *reader, int target, struct state state);
void record_stops(struct reader *reader, struct frame *frame);
bool close_search(struct reader *reader, const struct frame *frame, const struct count *count);

/* indices.c: E, or the same integer in a simpler form. */
struct expr *as_plain_index(const struct reader *reader, struct expr *e);

/* hypot.c: VALUE, or the same with fewer calls of libm. */
struct expr *with_fast_hypot(const struct reader *reader, struct expr *value);

/* opaque_constants.c: CALL is the value of the listing's expression WRITTEN. */
bool folds_opaque_constant(const struct reader *reader, const struct expr *written,
			   struct expr *call);

/* flags.c */
void settle_flagged_scalars(struct reader *reader);

/* prune.c */
bool find_live_outs(struct reader *reader);

/* exceptions.c */
enum libm_errors { SETS_NO_ERRNO, SETS_EDOM, SETS_ANY_ERRNO };
enum libm_errors errors_of(const struct expr *e);
bool has_x87_rounding(const struct region *region, const struct expr *e);
/* The operation E, made to raise nothing off the current path if the program could tell. */
struct expr *keep_exceptions(struct reader *reader, struct expr *e);
/* Removes the statements that keep_exceptions added, for check_exceptions after pruning. */
stmt_list take_raisers(struct reader *reader);
bool check_exceptions(struct reader *reader, stmt_list raisers);

/* joins.c: whether each thread of the TEAM that opens there may get any part of CARRIED in MINE. */
bool is_joined_by_hand(struct reader *reader, struct expr *mine, struct carried *carried, int team);

/* sharing.c */
void share_loop(struct reader *reader, struct frame *frame, const struct phi *counter);
bool check_sharing(struct reader *reader);

/* partials.c */
void fold_partial_results(struct region *region, struct loop *loop);

/* accumulate.c: how parts of CARRIED in LOOP are joined, if their order changes no bit; or NULL. */
struct expr *exact_merge_in(struct region *region, struct carried *carried,
			    const struct loop *loop);
void find_accumulators(struct region *region, struct nest *nest);

#endif
