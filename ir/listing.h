/* One function's GIMPLE as a flat list of instructions, with helpers inlined and OpenMP loops
   spelled as plain ones. The plugin writes it, and the core reads regions from it.  */
#ifndef STENCIL_LISTING_H
#define STENCIL_LISTING_H

#include <stdio.h>

#include "expr.h"
#include "remark.h"

enum instr_kind {
	INSTR_ASSIGN, /* result = value */
	INSTR_LOAD,   /* result = *address */
	INSTR_STORE,  /* *address = value */
	INSTR_LABEL,
	INSTR_JUMP,    /* to label */
	INSTR_BRANCH,  /* to label if value, else to other_label */
	INSTR_DECLARE, /* a life of result, a variable or an object, begins */
	INSTR_RELEASE, /* the life of some objects, or of a helper's variables, ends */
	/* The instructions that follow are faithful only if value holds; or if address, unless it
	   is null, is a distance between two arrays. */
	INSTR_ASSUME,
	INSTR_HOST, /* anything else; it may set result, and jump to the labels in exits */
	INSTR_OPEN, /* an OpenMP construct, up to the INSTR_CLOSE at partner */
	INSTR_CLOSE,
};

enum construct {
	CONSTRUCT_PARALLEL,
	CONSTRUCT_FOR,
	CONSTRUCT_SIMD,
	/* single or master */
	CONSTRUCT_SERIAL,
	/* One that guards only the function's own scalars. */
	CONSTRUCT_CRITICAL,
	CONSTRUCT_OTHER,
	/* No construct of OpenMP, but a region that has fences of its own. */
	CONSTRUCT_REGION,
};

/* What the instruction's statement needs of queued nests before it runs on the host. */
enum fence {
	FENCE_NONE,
	/* It touches no array, but other processes may see it. */
	FENCE_OUTPUT,
	FENCE_TOUCH,
	FENCE_FLUSH,
	/* A flush that every thread of a team reaches. */
	FENCE_FLUSH_TOGETHER,
};

/* A call that is named like output or a timer has these odds of sweeping, or worse. */
enum { ODDS_OF_OUTPUT = -6 };

/* What a host statement calls. From CALLS_USER on, that may hold regions. */
enum callee {
	CALLS_NOTHING,
	CALLS_LIBRARY,
	/* It touches only what its pointers point to, and waits so that it tells the truth. */
	CALLS_CLOCK,
	/* A function of MPI that touches only what its arguments name. */
	CALLS_MESSAGE,
	/* One of the C library that takes strings or bytes, likewise. */
	CALLS_STRINGS,
	/* It allocates or frees a block, which the runtime may use again. */
	CALLS_HEAP,
	CALLS_NOWAIT,
	CALLS_USER,
	/* The runtime finds out. */
	CALLS_PERHAPS_ROUTINE,
	CALLS_ROUTINE,
	/* In a routine: the entry into one of its function's regions. */
	CALLS_REGION,
};

/* What a host statement does with the heap. Its value is the size, or the block that it frees. */
enum heap_call {
	NO_HEAP_CALL,
	HEAP_ALLOCATES,
	HEAP_FREES,
	/* It asks whether calloc has left the zeros to its caller. */
	HEAP_MUST_CLEAR,
};

/* A call of a function that another file defines. Its operands are divided into scalars. */
struct linkage {
	/* As the linker knows it, and as the source does. */
	const char *symbol, *name;
	/* The file that declares it, near which the definition is sought. */
	const char *header;
	/* Only for an import, and within an offer. */
	expr_list args, results;
};

struct instr {
	enum instr_kind kind;
	source_loc where;
	/* The plugin's number for the statement, and for the sequence that holds it. */
	int site, sequence;
	enum fence fence;
	struct expr *result, *address, *value;
	int label, other_label;
	/* The address is that of a member of *POINTER, so the whole struct is readable. */
	struct expr *struct_pointer;

	/* For INSTR_HOST, and constructs that cannot be part of a nest. */
	enum reason reason;
	/* Also the source text of a struct member that is loaded or stored. */
	const char *subject;
	/* As the source calls them: the array that is accessed; or, if not SUBJECT, what a refusal
	   blames.  */
	const char *name;
	bool returns, is_barrier, stores;
	/* A call that writes to a stream; one that ends the program, throws, or is a last resort.
	 */
	bool prints, is_unexpected;
	/* A load or store whose address need not be a multiple of its size. */
	bool is_packed;
	enum callee callee;
	enum heap_call heap;
	/* The callee is given memory, or returns nothing. */
	bool may_sweep;
	/* Among a region's calls, the one with most is named as doing its work. */
	int odds_of_sweeping;
	/* It starts or ends a thread's part of a reduction. */
	bool serves_reduction;
	/* It passes an argument or a result of a call that the plain build may not see into. */
	bool is_opaque;
	/* Variables that a host statement reads; a construct's reductions, as variables or objects.
	 */
	expr_list uses;
	LIST(int) exits;
	/* For a call that could be imported. And if that was in vain, what a nest meets instead. */
	struct linkage *linkage;
	bool has_guesses;
	struct refusal refusal;

	enum construct construct;
	int partner;
};

static inline const char *culprit_of(const struct instr *instr)
{
	return instr->name ? instr->name : instr->subject;
}

static inline bool is_indirect(const struct instr *call)
{
	return call->reason == REFUSE_POINTER_CALL || call->reason == REFUSE_VIRTUAL;
}

static inline bool may_join(const struct instr *instr)
{
	return instr->callee >= CALLS_PERHAPS_ROUTINE;
}

static inline bool probably_sweeps(const struct instr *call)
{
	return call->may_sweep && call->odds_of_sweeping > ODDS_OF_OUTPUT;
}

/* The instructions that stand for one call of a helper. The first assignments set its parameters.
 */
struct copy {
	const char *name;
	source_loc where;
	int begin, end, param_count;
	/* From survey_copies. It holds a whole nest; which would be worse off in a routine. */
	bool holds_nest, gains_by_place;
	/* It holds a fence or a nest, so that it would really replace the call. */
	bool is_edited;
};

typedef LIST(const struct offer *) offer_list;

/* The instructions that stand for one call, and that only a nest may use: the offers of other
   files, or the guessed targets of a virtual call or a std::function.  */
struct import {
	int site, begin, end;
	offer_list offers;
	/* No nest holds it, so it must be a call again; and why, if a loop was refused. */
	bool is_stray;
	struct refusal refusal;
};

struct variable {
	/* An OP_VARIABLE. */
	struct expr *name;
	/* The compiler made it, and sets it before each use. */
	bool temporary;
	/* The first and last instruction that mention it. */
	int first, last;
};

/* Anything that lives in memory and has a name. */
struct object {
	/* An OP_OBJECT. */
	struct expr *address;
	/* Zero if unknown. */
	int64_t bytes;
	bool automatic, is_thread_local;
	int first, last;
	/* Of an offer's: the name by which other files reach it, and a constant's bytes; or NULL.
	 */
	const char *symbol, *contents;
	bool is_function;
};

struct listing {
	struct pool *pool;
	const char *function;
	/* The first and the last are labels of no statement, so that each other has two neighbours.
	 */
	LIST(struct instr) instrs;
	LIST(struct variable) variables;
	LIST(struct object) objects;
	/* Outer ones first. */
	LIST(struct copy) copies;
	LIST(struct import) imports;
	/* The instruction of each label, or -1. */
	LIST(int) labels;
	/* The value at OFFSET in a constant object, or NULL. */
	struct expr *(*read_constant)(void *context, int object, int64_t offset, struct type type);
	const char *(*file_of)(source_loc where);
	int (*line_of)(source_loc where);
	void *context;
};

void print_instrs(FILE *out, const struct listing *listing, int begin, int end);

#endif
