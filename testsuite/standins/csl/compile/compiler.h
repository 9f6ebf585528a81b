/* One walk of the syntax tree does both jobs: it computes what is known at compile time, and emits
   instructions for the rest. Outside a routine, everything must be known. */
#pragma once

#include "../arithmetic.h"
#include "../syntax/syntax.h"

struct value {
	const struct type *type;
	uint32_t cell; /* Where it is at run time; 0 if it is known. */
	union {
		int64_t integer; /* Any scalar with a cell; the bits of an f32. */
		double real;
		uint32_t *cells; /* An array or a DSD. */
		const char *text;
		const struct type *as_type;
		const struct record *record;
		struct module *module;
		struct function *function;
		const struct library_function *library_function;
	};
};

struct field {
	const char *name; /* Null in a tuple. */
	struct value value;
};

struct record {
	size_t count;
	struct field *fields;
};

/* A variable without an object lives at compile time. */
struct binding {
	const char *name;
	struct binding *previous;
	struct value value;
	uint32_t object;
	bool is_variable;

	/* A global is evaluated when it is first named. */
	const struct node *declaration;
	enum { RESOLVED, UNRESOLVED, RESOLVING } state;
};

struct module {
	const char *name;
	struct binding *globals;
	size_t global_count;
	const struct record *arguments;
	const struct library *library; /* Null for a file. */
};

struct function {
	const struct node *declaration;
	struct module *module;
	struct routine *routine;
	enum { UNCOMPILED, COMPILING, COMPILED } state;
};

struct memcpy_place {
	int column, width, height;
};

/* What is being built: a PE's program, or the layout, whose own program never runs. */
struct unit {
	struct job *job;
	struct layout *layout;
	struct program *program;
	bool is_layout;
	int depth;
	LIST(struct function *) entries;		  /* Tasks and exported functions. */
	uint32_t initialized_inputs, initialized_outputs; /* A bit for each queue. */
	struct memcpy_place memcpy_place; /* The width is 0 until <memcpy/memcpy> is imported. */
	LIST(struct placement) placements;
};

struct placement {
	const struct node *file;
	const struct where *where;
	struct value arguments;
	int x, y;
};

struct compiler {
	struct unit *unit;
	struct module *module;
	struct binding *locals, *outside_block;
	struct routine *routine; /* Null at compile time. */
	struct loop *loop;
	struct value *result; /* Of the enclosing function, if there is one. */
};

static inline struct value known(enum type_kind kind, int64_t integer)
{
	return (struct value){ .type = basic(kind), .integer = integer };
}

static inline struct value nothing(void)
{
	return known(VOID, 0);
}

static inline struct compiler at_compile_time(const struct compiler *c)
{
	return (struct compiler){ .unit = c->unit, .module = c->module, .locals = c->locals };
}

static inline bool is_wse3(const struct compiler *c)
{
	return c->unit->layout->architecture == WSE3;
}

/* emit.c */

uint32_t new_cells(struct compiler *c, uint32_t count);
struct value temporary(struct compiler *c, const struct node *at, const struct type *type);
/* Gives VALUE a cell if it has none. */
uint32_t cell_of(struct compiler *c, const struct node *at, struct value value);
/* Returns the instruction's number. */
uint32_t emit(struct compiler *c, const struct node *at, struct instruction instruction);
struct value emit_result(struct compiler *c, const struct node *at, const struct type *type,
			 struct instruction instruction);
void emit_move(struct compiler *c, const struct node *at, uint32_t to, struct value from);
uint32_t emit_jump_unless(struct compiler *c, const struct node *at, struct value condition);
/* Makes JUMP lead to the next instruction. */
void land(struct compiler *c, uint32_t jump);
/* Holds INITIAL from the start, if that is known. Returns the object's number. */
uint32_t new_object(struct compiler *c, const struct node *at, struct object object,
		    struct value initial);

/* values.c */

void value_to_cells(struct value value, uint32_t *cells);
struct value value_from_cells(const struct type *type, uint32_t *cells);
struct value zero_value(const struct node *at, const struct type *type);
/* A value that later assignments do not change. */
struct value snapshot(struct compiler *c, const struct node *at, struct value value);
/* The implicit conversions. */
struct value coerce(const struct node *at, struct value value, const struct type *type);
struct value require_known(const struct node *at, struct value value);
/* Null if there is no such field. */
const struct value *find_field(const struct record *record, const char *name);
const struct value *require_field(const struct node *at, const struct record *record,
				  const char *name);
/* ALLOWED is a list of names, each between spaces. */
void allow_fields(const struct node *at, const struct record *record, const char *allowed);
struct value make_struct(const struct field *fields, size_t count);

/* operators.c */

/* OPCODE is the integer one; the float one is chosen by the operands' type. */
struct value operate(struct compiler *c, const struct node *at, enum opcode opcode, struct value a,
		     struct value b);
struct value operate_on_floats(struct compiler *c, const struct node *at, enum opcode opcode,
			       struct value a, struct value b);
/* The operator is the text of AT. */
struct value apply_binary(struct compiler *c, const struct node *at, struct value a,
			  struct value b);
struct value apply_unary(struct compiler *c, const struct node *at, struct value a);
const struct type *common_type(const struct node *at, struct value a, struct value b);
/* As @as does. */
struct value convert(struct compiler *c, const struct node *at, struct value value,
		     const struct type *type);

/* places.c */

struct value read_place(struct compiler *c, const struct node *node);
struct value address_of(struct compiler *c, const struct node *node);
void assign(struct compiler *c, const struct node *node);

/* expressions.c */

/* HINT, which may be null, types the branches of an `if` that have no type of their own. */
struct value evaluate_with_hint(struct compiler *c, const struct node *node,
				const struct type *hint);
struct value evaluate(struct compiler *c, const struct node *node);
struct value evaluate_as(struct compiler *c, const struct node *node, const struct type *type);
struct value evaluate_known(struct compiler *c, const struct node *node, enum type_kind kind);
const struct type *evaluate_type(struct compiler *c, const struct node *node);
const struct record *evaluate_struct(struct compiler *c, const struct node *node);
/* NODE is not executed. */
const struct type *type_of(struct compiler *c, const struct node *node);

/* statements.c */

enum flow { GOES_ON, BREAKS, CONTINUES, RETURNS };

enum flow compile_statement(struct compiler *c, const struct node *node);
struct binding *bind_local(struct compiler *c, const struct node *declaration, struct value value);
/* The first value of a const, var or param. */
struct value initial_value(struct compiler *c, const struct node *declaration);

/* functions.c */

struct value declare_function(struct compiler *c, const struct node *declaration);
void compile_function(struct unit *unit, struct function *function, const struct node *caller);
struct value compile_call(struct compiler *c, const struct node *call);
void check_argument_count(const struct node *call, const char *name, size_t least, size_t most);

/* modules.c */

/* Evaluates every global, then the comptime and layout blocks. */
struct module *instantiate(struct unit *unit, const struct node *file,
			   const struct record *arguments, const struct where *importer);
void check_name_is_free(const struct node *declaration);
struct binding *find_name(struct compiler *c, const struct node *name);
struct binding *find_member(struct compiler *c, struct module *module, const struct node *member);

/* library.c */

struct module *import_library(struct compiler *c, const struct node *at, const char *name,
			      const struct record *arguments);
struct value library_member(struct module *module, const struct node *member);
struct value call_library(struct compiler *c, const struct node *call,
			  const struct library_function *function);

/* builtins.c, and a table from each file of builtins, ended by a null name. */

struct builtin {
	const char *name;
	struct value (*compile)(struct compiler *c, const struct node *call);
	size_t least_arguments, most_arguments;
	enum { ANYWHERE, IN_LAYOUT, IN_COMPTIME_BLOCK, AT_RUN_TIME } context;
};

extern const struct builtin layout_builtins[], task_builtins[], dsd_builtins[], vector_builtins[];

struct value compile_builtin(struct compiler *c, const struct node *call);

static inline const struct node *argument(const struct node *call, size_t position)
{
	return call->list.items[position];
}

/* builtins_dsds.c: the fields that describe the same elements, with a stride and an extent for each
   dimension from the innermost. */
struct value evaluate_tensor_access(struct compiler *c, const struct node *node);

/* routers.c */
struct router read_router(const struct compiler *c, const struct node *at,
			  const struct record *config);
/* The directions as bits, in a route that is given as a number. */
enum { RX_SHIFT = 8 };

/* builtins_tasks.c */

/* The id of a task, given as an id or by the task's name. */
struct value task_id_of(struct compiler *c, const struct node *at, struct value task);
/* These fail on what memcpy and the system reserve. */
int usable_color(const struct node *at, struct value color);
int usable_queue(const struct compiler *c, const struct node *at, struct value queue,
		 enum type_kind kind);
