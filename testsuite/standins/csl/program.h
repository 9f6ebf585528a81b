/* A compiled layout. A PE's memory is an array of 32-bit cells, one for each scalar of any width.
   Without recursion, locals, temporaries and constants have fixed cells as globals do. */
#pragma once

#include "job.h"
#include "types.h"

enum {
	MEMORY_BYTES = 48 * 1024,
	COLORS = 24,
	QUEUES = 8,
	MICROTHREADS = 8,
	TASK_IDS = 32,
	NONE = -1
};

enum direction { WEST, EAST, SOUTH, NORTH, RAMP, DIRECTIONS };

/* A variable, as the unit of bounds checks. Object 0 is what a null pointer points to. */
struct object {
	const char *name;
	const struct type *scalar;
	uint32_t first_cell, cells;
	bool is_constant, is_local;
};

/* A pointer is an object and a count of cells into it. */
static inline uint32_t make_pointer(uint32_t object, uint32_t offset)
{
	return object << 16 | offset;
}

static inline uint32_t pointer_object(uint32_t pointer)
{
	return pointer >> 16;
}

static inline uint32_t pointer_offset(uint32_t pointer)
{
	return pointer & 0xffff;
}

/* The cells of a DSD. The offset counts 16-bit words, since the base may change its type. */
enum dsd_cell {
	DSD_BASE,
	DSD_OFFSET,
	DSD_EXTENT,
	DSD_STRIDE,
	/* In a mem4d_dsd, the outer dimensions' extents and strides follow in turn. */
	DSD_QUEUE = DSD_BASE,
	DSD_COLOR = DSD_OFFSET,
	DSD_IS_CONTROL = DSD_STRIDE
};

/* `to`, `a` and `b` are cells, unless said otherwise. */
enum opcode {
	/* to = a OP b, on integers of the instruction's type. Comparisons come last. */
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_MIN,
	OP_MAX,
	OP_LESS,
	OP_AT_MOST,
	OP_EQUAL,
	OP_UNEQUAL,

	/* to = a OP b, or OP a, on f32. Those that give a bool come last. */
	OP_FADD,
	OP_FSUBTRACT,
	OP_FMULTIPLY,
	OP_FDIVIDE,
	OP_FMIN,
	OP_FMAX,
	OP_FNEGATE,
	OP_FABS,
	OP_FSQRT,
	OP_FINVERSE,
	OP_FINVERSE_SQRT,
	OP_FFLOOR,
	OP_FCEIL,
	OP_FEXP,
	OP_FLOG,
	OP_FSIN,
	OP_FCOS,
	OP_FPOW,
	OP_FLESS,
	OP_FAT_MOST,
	OP_FEQUAL,
	OP_FUNEQUAL,
	OP_FIS_NAN,
	OP_FIS_INFINITE,
	OP_FIS_FINITE,

	OP_WRAP, /* to = the low bits of a */
	OP_INTEGER_TO_FLOAT,
	OP_FLOAT_TO_INTEGER,
	OP_MOVE,	/* to = a, of `width` cells */
	OP_LOAD,	/* to = a[b], of `width` cells */
	OP_STORE,	/* a[b] = to */
	OP_ADDRESS,	/* to = &a[b] */
	OP_JUMP,	/* to the instruction numbered `to` */
	OP_JUMP_UNLESS, /* likewise, if a is false */
	OP_CALL,	/* of the routine numbered `to` */
	OP_RETURN,
	OP_ASSERT,
	OP_VECTOR, /* starts the vector operation numbered `to` */
	OP_ACTIVATE,
	OP_BLOCK,
	OP_UNBLOCK,
	OP_X_COORDINATE,
	OP_Y_COORDINATE,
	OP_UNBLOCK_COMMANDS,
	OP_PRINT_STRING, /* the one numbered `to` */
	OP_PRINT_NUMBER,
};

struct instruction {
	enum opcode opcode;
	enum type_kind type;
	uint32_t to, a, b, width;
	const struct where *where;
};

struct routine {
	const char *name;
	const struct type *type;
	uint32_t number, *parameter_cells, result_cell;
	LIST(struct instruction) code;
};

enum vector_kind { V_MOVE, V_NEGATE, V_ABS, V_ADD, V_SUBTRACT, V_MULTIPLY, V_MAX, V_MULTIPLY_ADD };

enum { MOST_OPERANDS = 4 };

struct vector_operation {
	enum vector_kind kind;
	const char *name;
	const struct where *where;
	int operand_count; /* The destination is the first. */
	struct {
		enum type_kind type;
		uint32_t cell;
	} operands[MOST_OPERANDS];
	bool is_async;
	int microthread, activates, unblocks; /* Each may be NONE. */
};

/* A name that the host sees: a function, or a pointer in a cell. */
struct symbol {
	const char *name;
	const struct type *type;
	const struct where *where;
	bool is_mutable;
	const struct routine *routine;
	uint32_t cell;
};

/* A data task's id is its color on WSE-2, and its input queue on WSE-3. */
struct task {
	const struct routine *routine;
	const struct where *where;
	bool takes_data;
};

struct route {
	uint8_t from; /* A direction. */
	uint8_t to;   /* A bit for each direction; 0 if there is no such route. */
};

enum { SWITCH_POSITIONS = 4 };

/* A control wavelet has a command for each of the first routers on its way: two bits, and one that
   keeps the wavelet from that PE. */
enum { SWITCH_COMMANDS = 8, ADVANCE_SWITCH = 1 };
static const int command_bits[SWITCH_COMMANDS] = { 22, 25, 28, 1, 4, 7, 10, 13 };
static const int filter_bits[SWITCH_COMMANDS] = { 24, 27, 0, 3, 6, 9, 12, 15 };

/* What a router does with one color. It has a route if its first position has. */
struct router {
	struct route positions[SWITCH_POSITIONS];
	uint8_t position;
	bool is_ring;
	/* When it drops the command that it has read from a control wavelet. */
	enum { POPS_NEVER, POPS_ALWAYS, POPS_ON_ADVANCE } pops;
};

static inline bool ever_sends(const struct router *router, enum direction to)
{
	for (int i = 0; i < SWITCH_POSITIONS; i++)
		if (router->positions[i].to & 1U << to)
			return true;
	return false;
}

static inline bool ever_receives(const struct router *router, enum direction from)
{
	for (int i = 0; i < SWITCH_POSITIONS; i++)
		if (router->positions[i].to && router->positions[i].from == from)
			return true;
	return false;
}

/* The code of all the PEs that have the same file and parameters. */
struct program {
	LIST(uint32_t) image;
	LIST(struct object) objects;
	LIST(struct routine *) routines;
	LIST(struct vector_operation) vector_operations;
	LIST(const char *) strings;
	LIST(struct symbol) symbols;
	uint32_t bytes;
	struct task tasks[TASK_IDS];
	uint32_t active_tasks, blocked_tasks;		 /* A bit for each id, at the start. */
	int input_colors[QUEUES], output_colors[QUEUES]; /* Or NONE. */
	struct router routers[COLORS];			 /* Those that it sets itself. */
};

struct tile {
	const struct program *program;
	struct router routers[COLORS];
};

struct layout {
	enum architecture architecture;
	int width, height;
	struct tile *tiles; /* Row by row. */
	LIST(struct symbol) names;
};

const struct layout *compile_layout(struct job *job);

static inline const struct symbol *find_symbol(const struct symbol *symbols, size_t count,
					       const char *interned_name)
{
	for (size_t i = 0; i < count; i++)
		if (symbols[i].name == interned_name)
			return &symbols[i];
	return NULL;
}
