/* The Cerebras back end. The mapper decides and may refuse; the printers only spell. */
#ifndef STENCIL_LOWER_CSL_H
#define STENCIL_LOWER_CSL_H

#include "lower/common/builder.h"
#include "stencil_csl.h"

enum { AXIS_X = STENCIL_CSL_X, AXIS_Y = STENCIL_CSL_Y, AXIS_Z = STENCIL_CSL_Z, ORIENTATIONS = 3 };

/* texts.c */
extern const char csl_layout[], csl_program[], csl_halo[], csl_side[], csl_totals[], csl_host[],
	csl_cluster[];

typedef LIST(struct action *) action_list;

enum action_form {
	FORM_SCALAR,
	/* A loop that runs a strip of iterations at a time. Its body has uniform loads, and these:
	 */
	FORM_STRIPS,
	/* The strip's cells of a load or store, as an operand. */
	FORM_VIEW,
	FORM_DSD,
	/* A scalar loop over the strip. */
	FORM_CELLS,
};

enum dsd_op {
	DSD_NONE,
	DSD_MOVE,
	DSD_NEGATE,
	DSD_ABS,
	DSD_ADD,
	DSD_SUBTRACT,
	DSD_MULTIPLY,
	DSD_MULTIPLY_ADD
};

/* One value for each cell of a strip. */
struct strip_buffer {
	int number, last_use;
	/* If one DSD operation fills it; and whether that needs no halo. */
	struct action *producer;
	bool is_own;
};

/* At most one member is set. */
struct dsd_operand {
	struct expr *scalar;
	struct action *view;
	struct strip_buffer *buffer;
};

/* A statement as a PE runs it. Each pass has its own copies. */
struct action {
	enum stmt_kind kind;
	source_loc where;
	struct expr *when, *result, *value;
	const struct carried *carried;

	/* A load or store. An accumulator's has no access. */
	const struct access *access;
	int grid;
	struct expr *at[STENCIL_CSL_AXES];
	/* From the pass's home, along X and Y. */
	struct offsets reach[2];

	const struct loop *loop;
	struct expr *first, *end;
	action_list body;

	enum action_form form;
	/* Strips run along AXIS, each from the least counter STRIP_FIRST. Across the fabric, the
	   two sources bound the counters whose cells lie side by side.  */
	int axis;
	struct expr *strip_first;
	/* Of a view. */
	int stride;
	/* A scalar load or store of a buffer also names that as its target. */
	enum dsd_op op;
	struct dsd_operand target, sources[MAX_OPERANDS];
	/* It may run while the halos travel. */
	bool runs_ahead;
};

/* The neighbours' columns of one field. */
struct prefetch {
	int grid, columns;
	/* It comes in chunks, with the cells from LOW below each to HIGH above it. */
	bool chunked;
	int64_t low, high;
};

/* The statements that store at one place across the fabric, their home. */
struct pass {
	int number;
	const struct poly *home[2];
	/* The counter that the home follows along each axis, or NULL. */
	struct expr *counter[2];
	/* Holds on the PEs that have work in it. */
	struct expr *guard;
	/* The largest first. */
	LIST(struct prefetch) prefetches;
	/* By field, and then by side. */
	LIST(struct stencil_csl_arm) arms;
	/* What runs for each received chunk, and once the exchange is done. */
	action_list chunk, done;
	/* The range that the chunks divide. */
	struct expr *first_z, *end_z;
	/* With memory of their own; and the fields whose columns serve as others. */
	int accumulators;
	LIST(const char *) outputs;
	bool regrouped;
	/* As struct stencil_csl_pass has them. */
	int buffers;
	bool streams;
};

struct wafer_nest {
	struct plan *plan;
	struct arena *arena;
	struct sweep *sweep;
	const char *name;
	/* Why it must stay on the CPU, and where; or NULL. */
	const char *obstacle;
	source_loc where;

	/* Of the access of highest rank, on which the others are seated. */
	const struct access *anchor;
	struct stencil_csl_seat *seats;
	LIST(struct pass *) passes;
	/* What the host loads: the edges of the stage's box. */
	struct expr *tile_low[MAX_RANK], *tile_high[MAX_RANK];
	/* What a PE knows, under the names of pe.csl: the edges of its block and of the chunk. */
	struct expr *low[STENCIL_CSL_AXES], *high[STENCIL_CSL_AXES];
	/* As enum stencil_csl_value has them. */
	struct expr *fits, *ordered, *narrow, *first_point[2], *end_point[2];
	int64_t largest_narrow;
	bool keeps_lines;
	/* The invariant values that the host works out. */
	expr_list scalars;
};

/* ITEM points at each action of BODY, and of its loops, in order. */
#define each_action(item, arena, body)                                        \
	for (action_list all_##item = actions_in(arena, body); all_##item.at; \
	     all_##item.at = NULL)                                            \
		each (item, all_##item)

/* map.c. On false, NEST has an obstacle. */
bool map_to_wafer(struct wafer_nest *nest, int orientation);
/* The steps that cannot refuse. */
void finish_passes(struct wafer_nest *nest);
bool obstruct(struct wafer_nest *nest, source_loc where, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* As bits, the axes along which PEs share the loop's iterations; or any loop's, if it is NULL. */
unsigned shared_axes(const struct pass *pass, const struct loop *loop);
/* The home's coordinate, less its counter if it has one. */
struct expr *offset_of_home(const struct pass *pass, int axis);
/* Its word in the nest's state, or -1. */
int state_word(const struct wafer_nest *nest, const struct carried *carried);

/* seats.c */
bool seat_fields(struct wafer_nest *nest, int orientation);
int grid_of(const struct wafer_nest *nest, const struct field *field);
/* NULL if the field is repeated along that axis, or is private and the axis is not Z. */
const struct poly *coordinate_of(const struct wafer_nest *nest, const struct access *access,
				 int axis);

/* actions.c */
/* The nest's statements, within the stage's box. */
action_list list_actions(struct wafer_nest *nest);
action_list actions_in(struct arena *arena, action_list body);
/* A copy of the stores and sets that KEEPS accepts, with all that they need. */
action_list slice(struct arena *arena, action_list body,
		  bool (*keeps)(const struct action *action, const void *context),
		  const void *context);
/* Leaves LOOP the iterations from LOW to before HIGH. */
void clip(struct action *loop, struct expr *low, struct expr *high);
/* The least counter of LOOP, or one more than the greatest, or a bound for them. */
struct expr *lowest_of(const struct action *loop);
struct expr *highest_of(const struct action *loop);

bool is_innermost(const struct action *action);
bool is_same_cell(const struct action *a, const struct action *b);

enum { ACTION_EXPRS = 7 + MAX_OPERANDS };

/* Where the action's own expressions are, of which some are null. */
struct operands {
	struct expr **at[ACTION_EXPRS];
};

struct operands operands_of(struct action *action);
void substitute_actions(struct arena *arena, action_list body, struct table *changes);
/* By expression: how many others, and actions, use it. */
struct table count_uses(struct arena *arena, action_list body);
int64_t uses_of(const struct table *uses, const struct expr *e);

/* values.c */
/* NULL if a PE has no such type. Integers of 64 bits are held as indices, in 16 or 32. */
const char *csl_type(struct type type);
bool check_type_at(struct wafer_nest *nest, struct type type, source_loc where, const char *holder);
/* Whether a PE can compute all of BODY exactly. It adds to the nest's FITS. */
bool check_values(struct wafer_nest *nest, action_list body);
/* Sets NARROW and LARGEST_NARROW, for the finished passes. */
void check_narrow_indices(struct wafer_nest *nest);
/* The shortest decimal that gives the real literal E, or NULL. The host sends those that have none.
 */
const char *decimal_of(const struct expr *e);
void gather_scalars(struct wafer_nest *nest);

/* order.c: whether the passes, each on all PEs at once, keep the nest's meaning. */
bool check_dependences(struct wafer_nest *nest);
bool check_scalars(struct wafer_nest *nest, const struct pass *pass);

/* prefetch.c */
bool is_remote(const struct action *action);
bool plan_prefetches(struct wafer_nest *nest, struct pass *pass);
/* Of the neighbour at these offsets, of which one is zero. */
int side_at(int64_t x, int64_t y);

static inline int side_of(const struct action *load)
{
	return side_at(load->reach[AXIS_X].low, load->reach[AXIS_Y].low);
}

/* split.c */
void split_pass(struct wafer_nest *nest, struct pass *pass);

/* columns.c */
/* Whether a PE may run the columns of its block in any order, and each in several parts. */
bool has_independent_columns(struct arena *arena, action_list body);
/* Makes the loop along the columns the innermost, where it can. */
void sink_column_loops(struct arena *arena, struct pass *pass);

/* strips.c */
void cut_pass_into_strips(struct wafer_nest *nest, struct pass *pass);

/* explain.c */
void explain_wafer_nest(const struct wafer_nest *nest);

/* names.c */
/* A name like WISH, which may be NULL, that neither CSL, our files nor TAKEN have. It joins TAKEN.
 */
const char *take_name(struct arena *arena, name_list *taken, const char *wish);

/* print_pass.c */
enum pass_part { PART_FETCH, PART_OWN, PART_CHUNK, PART_DONE, PART_JOIN, PASS_PARTS };

struct csl_printer {
	const struct wafer_nest *nest;
	const struct pass *pass;
	enum pass_part part;
	struct arena *arena;
	/* The function's first lines, which name its grids and scalars; and the others. */
	LIST(const char *) preamble, lines;
	int indent;
	name_list names;
	struct table uses;
	/* By expression, carried scalar or column: its name. The keys of SCOPED end with a scope.
	 */
	struct table name_of;
	LIST(const void *) scoped;
	const char *counter[MAX_LOOP_DEPTH + 1];
	/* Of the strip at hand: a DSD of its length, that length, its least counter, and a cell of
	 * it. */
	const char *strip, *count, *strip_first, *cell;
};

extern const char *const part_names[PASS_PARTS];
const char *function_name(const struct wafer_nest *nest, const struct pass *pass,
			  enum pass_part part);
bool has_part(const struct wafer_nest *nest, const struct pass *pass, enum pass_part part);
void print_function(FILE *out, const struct wafer_nest *nest, const struct pass *pass,
		    enum pass_part part);
void add_line(struct csl_printer *printer, const char *text);
/* Returns what close_block needs. */
int open_block(struct csl_printer *printer, const char *heading);
void close_block(struct csl_printer *printer, int outer_names);
const char *stem_of_grid(const struct csl_printer *printer, int64_t grid);
const char *compass_text(const struct csl_printer *printer, const struct action *action);
/* The origin of the column that ACTION touches; the same, under a name. */
const char *column_text(struct csl_printer *printer, const struct action *action);
const char *declare_column(struct csl_printer *printer, const struct action *action);
/* Looks up the columns that LOOP walks along. */
void hoist_columns(struct csl_printer *printer, const struct action *loop);
void print_load(struct csl_printer *printer, const struct action *action);
void print_actions(struct csl_printer *printer, action_list body);
/* Declares a constant that holds TEXT, and returns its name. KEY has it until the scope ends. TYPE
   may be NULL.  */
const char *declare(struct csl_printer *printer, const void *key, const char *wish,
		    const char *type, const char *text);
/* The same, in the preamble and for good. */
const char *declare_first(struct csl_printer *printer, const void *key, const char *wish,
			  const char *type, const char *text);

/* print_strips.c */
extern const char *const side_names[STENCIL_CSL_SIDES];
/* NEXT is a variable that holds the first counter. */
void print_strips(struct csl_printer *printer, const struct action *strips, const char *next,
		  const char *end);
const char *buffer_start(struct csl_printer *printer, const struct strip_buffer *buffer);
bool runs_ahead(struct arena *arena, action_list body);

/* print_value.c. These may first declare parts of E. */
const char *value_text(struct csl_printer *printer, struct expr *e);
/* E as the f32 that a cell holds, and such a CELL as a value of TYPE. */
const char *cell_text(struct csl_printer *printer, struct expr *e);
const char *from_cell(struct csl_printer *printer, struct type type, const char *cell);

/* print_files.c */
typedef LIST(struct wafer_nest *) wafer_nest_list;
extern const char *const csl_file_names[STENCIL_CSL_FILES];
/* The files find each other under their names with PREFIX. */
const char *file_text(const struct plan *plan, wafer_nest_list nests, int file, const char *prefix);

/* What the tables of halo.csl must hold: on one side in one pass, and in columns. */
struct halo_sizes {
	int64_t grids, arms, farthest[STENCIL_CSL_SIDES], longest, widest;
};

struct halo_sizes measure_halos(wafer_nest_list nests);

#endif
