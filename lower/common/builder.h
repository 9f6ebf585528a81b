/* Builds the routines of one nest from its sweep. */
#ifndef STENCIL_BUILDER_H
#define STENCIL_BUILDER_H

#include "ir/kernel.h"
#include "analysis/plan.h"

/* The nest's argument words, which all its routines share. A value gets words when first used. */
struct layout {
	struct plan *plan;
	struct sweep *sweep;
	/* Begins the names of the routines. */
	const char *name;
	int word_count, state_words;
	LIST(struct transfer) values;
	/* By value: its first word, as an index. By carried scalar: its word in the state. */
	struct table word_of;
	/* By field: a temp for its base; for a private one, a temp for its offset in the scratch
	 * memory. */
	struct table base_of, offset_of;
	/* The temps that bind computes and other routines fetch. */
	struct table bound;
	/* The cells that the host loads. */
	struct table local_cells;
	LIST(struct stencil_result) results;
	/* If vectors need this many more copies of the private arrays: the bytes of one copy. */
	int private_lanes;
	struct expr *private_bytes;
};

/* Rewrites for the middle of a row, where borders' conditions are settled. */
struct rewrites {
	struct table changes;
	/* By access: an array of subscripts. */
	struct table subscripts;
};

/* How emit_body spells a nest's statements. */
struct statement_walk {
	struct expr *counter[MAX_LOOP_DEPTH + 1];
	/* By carried scalar: its local. By part: whether the tile holds it. */
	struct table local_of;
	/* By address in a table: the local that already holds that row pointer. */
	struct table rows;
	/* Statements that are not to be emitted here. */
	struct table skipped;
	/* May be null. */
	struct rewrites *rewrites;
	/* The code in hand seldom runs, so it had better compile fast. */
	bool is_cold;
	int cold_accesses;
	/* These get CONTEXT. */
	void (*emit_loop)(void *context, struct loop *loop);
	/* It follows the statements of each body, if it is not null. */
	void (*end_body)(void *context, const struct loop *loop);
	void *context;
};

struct builder {
	struct layout *layout;
	struct sweep *sweep;
	struct pool *pool;
	struct arena *arena;
	struct routine *routine;
	/* Where code goes now; and the fetches of arguments, which go before it all. */
	block *block, prologue;
	source_loc where;
	struct expr *args, *scratch;
	/* In bind, cells and bases are locals, not arguments. */
	bool binding;
	struct table spelled;
	struct statement_walk walk;
};

/* builder.c */
struct layout *new_layout(struct plan *plan, struct sweep *sweep, const char *name);
int add_words(struct layout *layout, struct type type);
int word_for(struct layout *layout, struct expr *value);
/* The word of LAYOUT, which is a member's, that LINK copies. */
int linked_word(struct layout *layout, const struct fusion_link *link);
/* The scalars in the nest's state. */
carried_list state_of(const struct sweep *sweep);
struct expr *state_address(struct builder *builder, struct expr *state,
			   const struct carried *carried);
struct builder *begin_routine(struct layout *layout, const char *suffix, enum routine_role role);
struct routine *end_routine(struct builder *builder);
struct expr *new_local(struct builder *builder, struct type type, const char *name);
struct expr *new_param(struct builder *builder, const char *name);
/* The plan's expression E in terms of the routine's locals. The emit functions do this themselves.
 */
struct expr *spell(struct builder *builder, struct expr *e);
struct code *emit(struct builder *builder, struct code code);
void emit_set(struct builder *builder, struct expr *local, struct expr *value);
/* A new local that holds VALUE. */
struct expr *emit_let(struct builder *builder, const char *name, struct expr *value);
struct expr *emit_load(struct builder *builder, struct type type, const char *name,
		       struct expr *address);
void emit_store(struct builder *builder, struct expr *address, struct expr *value);
/* The address of new memory on the stack. */
struct expr *emit_array(struct builder *builder, const char *name, int64_t bytes);
struct code *emit_call(struct builder *builder, const char *callee, struct expr *const *args,
		       int count);
/* Code goes into the new body until the caller puts the returned block back. */
block *open_if(struct builder *builder, struct expr *condition);
block *open_rare_if(struct builder *builder, struct expr *condition);
/* Code goes into the other branch of the test that was last opened in OUTER. */
void open_else(struct builder *builder, block *outer);
block *open_for(struct builder *builder, struct expr *local, struct expr *first, struct expr *end,
		int64_t step, enum loop_tag tag);

/* statements.c */
struct expr *counter_local(struct builder *builder, const struct loop *loop);
struct expr *carried_local(struct builder *builder, const struct carried *carried);
const struct poly *const *subscripts_of(const struct builder *builder, const struct access *access);
/* May emit loads of row pointers. */
struct expr *address_of(struct builder *builder, const struct access *access);
/* Loads now the row pointers of ACCESS that the loop at DEPTH does not change. */
void hoist_rows(struct builder *builder, const struct access *access, int depth);
/* E under the rewrites in force. */
struct expr *specialised(struct builder *builder, struct expr *e);
bool is_emitted(const struct builder *builder, const struct stmt *stmt);
/* When STMT runs, at this place in the kernel. */
struct expr *condition_of(struct builder *builder, const struct stmt *stmt);
void emit_stmt(struct builder *builder, const struct stmt *stmt);
void emit_body(struct builder *builder, const struct loop *loop);
/* The accumulator's value after a part MINE, and then a part LATER with the flag FORGETS. */
struct expr *merged(const struct carried *carried, struct expr *mine, struct expr *later,
		    struct expr *forgets);

/* local_cells.c */
void find_local_cells(struct layout *layout);

/* bind.c. Bind comes last, as it stores what the others fetch. */
struct routine *build_bind(struct layout *layout);
/* Stores FIELD's view, with BASE, at the address VIEW. */
void store_view(struct builder *builder, struct expr *view, const struct field *field,
		struct expr *base);
void store_box(struct builder *builder, struct expr *box, int d, struct expr *low,
	       struct expr *high);
/* survey.c */
struct routine *build_survey(struct layout *layout, int *reach_count);
/* block.c: for `halo`. ENTRY gets the variables that it reads. */
struct routine *build_measure_block(struct layout *layout, struct dispatch *entry);
/* results.c: NULL where the nest needs none. */
struct routine *build_merge(struct layout *layout);
struct routine *build_finish(struct layout *layout);
/* magnify.c: NULL where it would not be asked for, or knows no bound. */
struct routine *build_magnify(struct layout *layout);

/* cpu/kernel.c */
/* Whether every cell calls the library. Some processors run such scalar code slower among
   AVX-512's instructions, and wider vectors gain it little.  */
bool calls_for_each_cell(const struct region *region, const struct sweep *sweep);
struct routine *build_kernel(struct layout *layout, enum stencil_isa isa, int *lane_bytes);
/* The kernel of the nest's tape's player. */
struct routine *build_player(struct layout *layout, enum stencil_isa isa);

/* descriptors.c */
struct nest_routines {
	struct routine *bind, *merge, *finish, *magnify, *survey, *kernel[STENCIL_ISAS],
		*player[STENCIL_ISAS];
	struct layout *layout;
	int lane_bytes, reach_count, kernel_words;
	/* On the CPU, and on the device: for the first member of a fusion; and for the others. */
	struct nest_routines *fused[2];
	bool is_later_member[2];
	const struct datum *on_device;
	/* It calls a function there that may round otherwise than the host's. */
	bool is_inexact_on_device;
};
/* NESTS has an element for each sweep. */
void describe_region(struct plan *plan, const struct nest_routines *nests,
		     const struct datum *on_device, struct module *module);
enum stencil_ranks ranks_of(const struct region *region);
struct stencil_member describe_scalar(struct type type);

#define WORDS(T) ((int)(sizeof(struct T) / 8))
/* The word of MEMBER in a struct T that begins at the word AT. */
#define WORD(at, T, member) ((at) + offsetof(struct T, member) / 8)

struct datum *new_datum(struct plan *plan, int words);
/* After all that it refers to. NULL for one of no words. */
const struct datum *add_datum(struct plan *plan, struct module *module, struct datum *datum);

/* The back ends get the region's nests, and then those fused for the device, before any has its
   bind routine. Each sets their ON_DEVICE, and returns the region's.  */
typedef LIST(struct nest_routines *) nest_list;
/* cuda/lower.c */
const struct datum *lower_to_cuda(struct plan *plan, nest_list nests, struct module *module);
/* csl/lower.c. It also withdraws the fusions that the wafer cannot run. */
const struct datum *lower_to_csl(struct plan *plan, nest_list nests, struct module *module);

#endif
