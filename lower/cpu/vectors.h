/* The vector emitter. A row is a loop whose iterations become lanes: an innermost one, or one whose
   inner loops all lanes run in step. It is planned whole, and then emitted:

       plan_row      which values differ between lanes, how many lanes, and whether that gains
       plan_accesses a kind for each access, and those that share loads or stores
       order_steps   the operations in order, each with the tests that may skip it
       emit_vectors  the loops over vectors; emit_vector is one pass through the steps  */
#ifndef STENCIL_VECTORS_H
#define STENCIL_VECTORS_H

#include "cpu.h"

enum { MAX_PARTS = 8, LINE_BYTES = 64 };

/* A value of TYPE in every lane, in one register or several. An integer that is narrower than the
   row's lanes is extended to fill one, and a truth is a mask. With no parts, it is absent.  */
struct pack {
	struct type type;
	int count;
	struct expr *part[MAX_PARTS];
};

/* Where the lanes of an access lie. */
enum access_kind {
	/* All at one address. */
	ACCESS_UNIFORM,
	ACCESS_CONTIGUOUS,
	/* A few elements apart, as the members of structs are. */
	ACCESS_INTERLEAVED,
	/* Evenly, but far apart. */
	ACCESS_STRIDED,
	/* Anywhere. */
	ACCESS_GATHERED,
	/* In an array of which each lane has its own. The copies are interleaved. */
	ACCESS_PRIVATE,
	/* In a buffer that holds a term for an ordered accumulator. */
	ACCESS_BUFFERED,
};

/* Three registers that slide along a line, and serve the offsets from LOW to HIGH, in bytes. There
   are none if those are equal.  */
struct window_of_registers {
	struct type type;
	int64_t low, high;
	struct expr *before, *here, *after;
};

/* The accesses whose addresses differ only by constants. */
struct line {
	/* Their address, but for the counter and those constants; a local that holds it; and its
	   place in the row's table, if there is one.  */
	struct access origin;
	struct expr *pointer, *slot;
	/* For each step of the counter. */
	int64_t bytes;
	/* Every iteration touches memory at both ends of the offsets from LOW to before HIGH. */
	int64_t low, high;
	struct window_of_registers window;
};

typedef LIST(struct action *) action_list;

/* Interleaved accesses that share whole registers of memory. One of them does the work of all. */
struct group {
	action_list members;
	struct action *leader;
	/* Their offsets, in bytes. */
	int64_t low, high;
	/* They are stores too far apart for that, and go cell by cell. */
	bool scatters;
};

/* Conditions that all hold. */
typedef expr_list guard;

/* An operation on vectors, or an action. */
struct step {
	struct expr *node;
	struct action *action;
	/* Nothing needs it in a lane where this fails. */
	guard guard;
};

typedef LIST(struct step *) step_list;

/* A statement, as the vectors do it. */
struct action {
	const struct stmt *stmt;
	enum stmt_kind does;
	struct expr *when, *value;
	/* For a load or a store. TYPE is that of the memory. */
	const struct access *access;
	enum access_kind kind;
	struct type type;
	struct line *line;
	int64_t offset;
	/* From one lane to the next: in elements if interleaved, in bytes if strided. */
	int pitch;
	struct expr *stride;
	struct group *group;
	bool in_window;
	/* For a buffer: its memory, and its value as the ordered work knows it. */
	struct expr *buffer, *term;
	/* The track that is its memory if the tile has a tape; or NULL. */
	const struct field *track;
	/* For a loop. */
	action_list body;
	step_list steps;
};

/* What happens to the cells that fill no vector of their own. */
enum ends {
	/* They share a vector with others, which are computed twice. */
	ENDS_OVERLAP,
	/* The same, but the lanes that another vector has must have no effect. */
	ENDS_MASKED,
	/* They have part of a vector, whose other lanes touch no memory. */
	ENDS_PARTIAL,
	/* Scalar code has them. */
	ENDS_SCALAR,
};

/* A real sum that must keep its order. */
struct ordered_sum {
	const struct carried *carried;
	/* In each lane: the sum of the rounded terms, and of their sizes. */
	struct carried rounded, size;
	/* Locals, for the total at the start of a chunk: the power of two below it; a number with
	   its exponent; and half its last place.  */
	struct expr *binade, *pivot, *half_place;
};

/* The work on scalars that pass from cell to cell. It follows the vectors, a chunk at a time. */
struct ordered_work {
	/* If that is all there is, the serial work runs only for a chunk that these cannot do. */
	LIST(struct ordered_sum *) sums;
	/* The statements on such scalars, and the buffered values that they use. */
	action_list serial, inputs;
};

/* An invariant divisor's reciprocal, and zero. Both are NaN unless it SUITS. */
struct reciprocal {
	struct expr *suits, *value, *zero;
	/* Its two terms, which are zero if it has none; or null if no row has asked for them. */
	struct expr *high, *low;
};

struct row {
	struct kernel *kernel;
	struct builder *builder;
	const struct instruction_set *isa;
	struct loop *loop;
	struct expr *counter;
	/* From one lane to the next. */
	int64_t step;
	/* The loop has a step of two, but a lane for every cell. Every other one is idle. */
	bool alternates;
	int lanes, lane_bytes;
	enum ends ends;
	/* A cell that is computed again may get another value, so idle lanes must not store. */
	bool stores_once;
	/* Operations in one pass through the steps. */
	int size;

	action_list actions;
	/* The same, with those of inner loops. */
	action_list all_actions;
	step_list steps;
	LIST(struct line *) lines;
	/* The access that the vectors are aligned with, or NULL. */
	const struct action *anchor;
	bool may_stream, has_private_arrays;
	/* An inner loop is a recurrence, and some accesses are not contiguous. */
	bool solves_lines;
	struct ordered_work ordered;
	/* By expression: whether it differs between lanes; and the same in narrower integers. */
	struct table varying, narrowed;
	/* By temp: the action that gives it. */
	struct table source_of;
	/* The divisions that become multiplications; and by divisor, its reciprocal. */
	expr_list divisions;
	struct table reciprocal_of;
	/* The runtime checks those, by the floating-point flags. */
	bool speculates;

	/* While a range is emitted: where it begins; whether the anchor's stores pass the caches,
	   if they may; and by carried scalar, its pack.  */
	struct expr *first, *streams;
	struct table carried;
	/* The code in hand runs only if has_two_terms holds. */
	bool uses_two_terms;
	/* The lines' addresses, if there are many. */
	struct expr *line_table;
	int table_uses;
};

/* One pass through the steps, for the lanes from the counter's value AT on. */
struct vector {
	struct row *row;
	struct expr *at;
	/* The lanes that count, if not all do. */
	struct pack active;
	/* It is aligned, and in the row's main loop. */
	bool is_steady;
	/* Its idle lanes lie beyond the row, and must touch no memory. */
	bool is_partial;
	/* By expression: its pack. By condition and size of lane: its mask. */
	struct table packs, masks;
	/* Inside a branch: the block that will hold the outermost one. */
	block *clears;
};

/* Cells of a row with ordered work between two rounds of it. */
enum { CHUNK_CELLS = 1024 };

/* plan_row.c: NULL if LOOP, under the rewrites in force, gains nothing from the vectors of ISA. */
struct row *plan_row(struct kernel *kernel, const struct instruction_set *isa, struct loop *loop,
		     int64_t step);
bool differs_by_lane(struct row *row, struct expr *e);
bool is_all_contiguous(const struct row *row);
/* Whether the row alternates, and has no masks that are fast. Its vectors then begin at an
   iteration, and store their even lanes one by one.  */
bool stores_even_lanes(const struct row *row);
/* Appends the expressions that ACTION itself uses, but for its condition. */
void add_operands(const struct row *row, const struct action *action, expr_list *operands);
/* Whether ACTION is a gather whose lanes only loaded integers tell apart. */
bool is_lookup(struct row *row, const struct action *action);
const char *describe_row(const struct row *row);
/* plan_accesses.c */
void classify_access(struct row *row, struct action *action, struct table *lines);
void plan_accesses(struct row *row, action_list *actions);
void plan_windows(struct row *row);
/* Whether an access that does SECOND may meet an earlier one, of its iteration, that does FIRST. */
bool may_follow(const struct row *row, enum stmt_kind first, enum stmt_kind second);
/* narrow.c: the same value, in narrower integers where that is exact. */
struct expr *narrowed(struct row *row, struct expr *e);
/* steps.c */
step_list order_steps(struct row *row, action_list actions, int depth);
guard conjuncts_of(struct arena *arena, struct expr *condition);

/* ordered.c: moves the work on ordered scalars out of the actions. False if that cannot be done. */
bool plan_ordered_work(struct row *row);
bool writes_tape(const struct row *row);
bool has_ordered_work(const struct row *row);
void emit_ordered_work(struct row *row, struct range range);
/* exact_sums.c. TAINTED has the nodes that depend on an ordered scalar. */
void plan_exact_sums(struct row *row, const struct table *tainted);
void open_exact_sums(struct row *row);
/* Code then goes where the sums have failed, until the caller puts its block back. */
void close_exact_sums(struct row *row);
/* divide.c */
struct expr *rounds_to_nearest(struct builder *builder, struct type type);
void plan_divisions(struct row *row);
void emit_reciprocals(struct row *row);
/* Whether each of the row's reciprocals has two terms. It may be constantly false. */
struct expr *has_two_terms(struct row *row);
/* An absent pack if the divider has the division E. */
struct pack divide_by_invariant(struct row *row, struct expr *e, struct pack dividend);

/* packs.c */
struct type register_type(const struct row *row, struct type type);
struct expr *vector_op(enum op op, struct type type, struct expr *a, struct expr *b);
/* The lanes of A from FIRST on that fill TYPE; and the reverse. */
struct expr *part_of(struct type type, struct expr *a, int first);
struct expr *join_parts(struct builder *builder, struct type type, struct expr *const *parts,
			int count);
struct expr *compare_lanes(enum op op, struct expr *a, struct expr *b);
struct expr *select_lanes(struct expr *condition, struct expr *yes, struct expr *no);
struct expr *reinterpret(struct type type, struct expr *a);
/* SCALAR in every lane of a register of TYPE. */
struct expr *splat(struct type type, struct expr *scalar);
struct expr *constant_lanes(struct builder *builder, struct type type, const int *values);
struct pack new_pack(struct row *row, struct type type, const char *name);
void set_pack(struct row *row, struct pack locals, struct pack values);
/* New locals that hold VALUES. */
struct pack let_pack(struct row *row, struct pack values);
struct pack broadcast(struct row *row, struct expr *scalar);
/* 0, STEP, 2 * STEP, ... */
struct pack series(struct row *row, struct type type, int step);
struct pack convert_pack(struct row *row, struct pack pack, struct type type);
struct pack wrap_pack(struct pack pack);
/* MASK, for lanes of BYTES. */
struct pack resize_mask(struct pack mask, int bytes);
/* Either may be absent, and then holds everywhere. */
struct pack both_masks(struct pack a, struct pack b);
struct pack invert_mask(struct pack mask);
struct pack select_pack(struct pack mask, struct pack yes, struct pack no);
/* The mask of the lanes that equal the first. */
struct pack like_first_lane(struct pack pack);
/* A condition for open_if: that MASK holds in some lane. */
struct expr *any_lane(struct pack mask);
struct expr *lane_of(struct pack pack, int lane);
struct pack join_lanes(struct row *row, struct type type, struct expr *const *scalars);
/* A register's worth of elements of TYPE. MASK may be null. */
struct expr *load_register(struct row *row, struct type type, struct expr *address,
			   struct expr *mask);
void store_register(struct row *row, struct type type, struct expr *address, struct expr *value,
		    struct expr *mask);
struct pack load_pack(struct row *row, struct type type, struct expr *address, struct pack mask);
void store_pack(struct row *row, struct expr *address, struct pack value, struct pack mask);
/* Whether memory of TYPE has masked accesses. */
bool can_mask(const struct row *row, struct type type);
/* The same for a contiguous access, whose elements may be narrower than the lanes. */
bool can_mask_alone(const struct row *row, struct type type);
/* A truth is a byte there. */
struct type in_memory(struct type type);

/* operations.c */
/* False if only a loop over the lanes can do E's operation. */
bool has_vector_form(const struct expr *e);
/* The stencil_libm_function that the runtime has in vectors for the call E, or -1. */
int libm_function_of(const struct region *region, const struct expr *e);
bool runs_in_libm(const struct row *row, const struct expr *e);
struct pack operate(struct vector *vector, struct expr *e);

/* body.c */
struct pack pack_of(struct vector *vector, struct expr *e);
/* The lanes where CONDITION holds. */
struct pack mask_of(struct vector *vector, struct expr *condition, int bytes);
void define_pack(struct vector *vector, struct expr *e, struct pack value);
void emit_vector(struct vector *vector);

/* accesses.c */
/* For the first lane. */
struct expr *along_line(struct row *row, const struct line *line);
struct expr *first_address(struct row *row, const struct action *action);
/* A register's worth of LOW and HIGH, end to end, from a number of four-byte WORDS on. */
struct expr *slide(const struct row *row, struct expr *low, struct expr *high, int64_t words);
void emit_vector_load(struct vector *vector, const struct action *action, struct pack mask);
void emit_vector_store(struct vector *vector, const struct action *action, struct pack mask);
/* interleave.c: the same, for a whole group. A load fills VALUES, and a store takes them. */
void load_group(struct row *row, const struct group *group, struct pack mask, struct pack *values);
void store_group(struct row *row, const struct group *group, struct pack mask,
		 const struct pack *values);
/* transpose.c: the same, for wide cells that all count. */
bool transposes(struct row *row, const struct group *group);
void load_transposed(struct row *row, const struct group *group, struct pack *values);
void store_transposed(struct row *row, const struct group *group, const struct pack *values);
/* Those LANES of A and B, end to end. */
struct expr *shuffle(struct row *row, struct expr *a, struct expr *b, const int *lanes);

/* vectors.c: RANGE holds at least one vector, and under ENDS_SCALAR only whole ones. Under
   ENDS_PARTIAL, one cell is enough.  */
void emit_vectors(struct row *row, struct range range);
/* prefetch.c: for each stream of memory that the row runs through, the access that comes first. */
action_list leaders_of_streams(struct row *row);
/* For the vector at the row's counter. */
void prefetch_next_row(struct row *row);
/* The same, in an inner LOOP that meets a new page in each iteration. */
void prefetch_down_columns(struct row *row, const struct action *loop);
/* For the next vector's stores of GROUP, in the lane whose leader is now at ADDRESS. */
void prefetch_scattered(struct row *row, const struct group *group, struct expr *address);
/* As prefetch_next_row, for the first vector. */
void prefetch_before_row(struct row *row);
/* The same, for the vectors at both ends. The counter is at the first, before and after. */
void prefetch_next_ends(struct row *row, struct range range);
/* creep.c: whether the row is among the lowest of a tile that creeps, or in its lowest plane.
   Either is constantly false if the row has no such prefetches.  */
struct expr *is_in_low_rows(struct row *row);
struct expr *is_in_low_plane(struct row *row);
/* For the vector at the row's counter, in those two cases. */
void prefetch_below_rows(struct row *row);
void prefetch_in_low_plane(struct row *row);

#endif
