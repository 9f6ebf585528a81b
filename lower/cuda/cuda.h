/* The CUDA back end. The mappers decide and may refuse; the printers only spell. */
#ifndef STENCIL_LOWER_CUDA_H
#define STENCIL_LOWER_CUDA_H

#include "lower/common/builder.h"
#include "stencil_cuda.h"

/* texts.c */
extern const char cuda_prelude[], cuda_stream[];

/* Where a load lies from its point in a stream, both ends included. */
struct shift {
	int64_t low[STENCIL_AXES], high[STENCIL_AXES];
};

struct mapping {
	struct plan *plan;
	struct sweep *sweep;
	const char *name;
	/* The loops that threads share along x, y and z. */
	struct loop *loops[3];
	int loop_count;
	/* The sweep's, if its threads write that in place of a state; or NULL. */
	const struct tape *tape;
	/* The invariant values that the host works out. */
	expr_list scalars;
	struct table is_scalar;
	/* By expression: how many others use it. */
	struct table uses;
	/* A library function whose rounding may differ from the host's, or NULL. */
	const char *inexact_call;
	int64_t double_operations, other_operations;
	bool has_private, one_point_each;
	/* For each field; or NULL if it cannot be part of a stream. */
	struct stencil_cuda_window *windows;
	bool dense;
	/* Some field with no window is written, so each point must run in just one block. */
	bool has_strips;
};

/* map.c: NULL, or why the sweep must stay on the CPU. */
const char *map_to_threads(struct mapping *mapping);
/* The loads of LOOP that a thread may do several iterations early. */
typedef LIST(const struct access *) load_list;
load_list early_loads(const struct mapping *mapping, const struct loop *loop);
/* The axis of the phase that LOOP follows and that tiles may cut, or -1. */
int cut_axis(const struct sweep *sweep, const struct loop *loop);
int64_t pitch_of(const struct field *field);
/* Whether its elements are single scalars. */
bool is_plain(const struct field *field);

/* map_stream.c: NULL, or why the sweep cannot be part of a stream. */
const char *map_to_stream(struct mapping *mapping);
const struct stencil_cuda_window *window_of(const struct mapping *mapping,
					    const struct field *field);
/* Whether a window holds its cells as records, and not as scalars. */
bool has_records(const struct field *field);
/* The subscript minus the coordinate of the point, on the grid's axis D. */
struct shift shift_of(const struct sweep *sweep, const struct access *access, int part);

/* library.c: NULL if CUDA lacks the type, or the function. */
const char *cuda_type(struct type type);
/* The type in which such values lie in memory. */
const char *stored_type(struct type type);
const char *cuda_function(const struct expr *call, bool *is_exact);
/* Whether the call E is pow(x, 2), which GCC makes a product. */
bool is_square(const struct expr *e);

/* names.c */
struct names {
	struct arena *arena;
	/* By field, scalar, counter or carried scalar. */
	struct table of;
	LIST(const char *) taken;
	int serial;
};

struct names *name_nest(const struct mapping *mapping);
/* A name like WISH, which may be NULL, that nothing else in the nest has. */
const char *fresh_name(struct names *names, const char *wish);
/* TEXT, with all that could end or extend a comment replaced. */
const char *as_comment(struct arena *arena, const char *text);

/* print.c */
struct printer {
	const struct mapping *mapping;
	struct arena *arena;
	FILE *out;
	struct names *names;
	struct scope *scope;
	/* By expression: the variable that holds it. */
	struct table variables;
	const char *counter[MAX_LOOP_DEPTH + 1];
	/* Signed arithmetic may overflow. */
	bool wraps;
	/* Statements are printed only if they serve this part, or it is -1. */
	int part;
	/* By load: its value, where that does not come from memory here. */
	struct table loaded;
	void (*print_loop)(struct printer *printer, const struct loop *loop);
	/* NULL leaves the element to its grid. */
	const char *(*element_text)(struct printer *printer, const struct access *access);
	void *context;
};

void print_line(struct printer *printer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* The line, and an opening brace. */
void open_scope(struct printer *printer, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void close_scope(struct printer *printer, const char *suffix);
/* Until the scope closes, E is spelled TEXT. */
void bind_text(struct printer *printer, struct expr *e, const char *text);
const char *name_of(const struct printer *printer, const void *thing);

/* print_expr.c. These may first print lines that name parts of E. */
const char *text_of(struct printer *printer, struct expr *e);
/* In parentheses, unless it is a primary expression. */
const char *operand_text(struct printer *printer, struct expr *e);
const char *known_text(const struct printer *printer, const struct expr *e);

/* print_body.c */
const char *grid_element(struct printer *printer, const struct access *access);
/* LOOP's iterations, as an object. */
const char *iterations_text(struct printer *printer, const struct loop *loop);
void print_body(struct printer *printer, const struct loop *loop);

/* print_sweep.c: the members of the nest's struct that a thread for each point needs. */
void print_members(struct printer *printer);
void print_sweep(struct printer *printer);
/* print_stream.c: the member that runs it as a stage of a stream. */
void print_stage(struct printer *printer);

#endif
