/* What will run: structured code and constant data, which the plugin spells as GCC trees. */
#ifndef STENCIL_KERNEL_H
#define STENCIL_KERNEL_H

#include <stdio.h>

#include "region.h"
#include "stencil_runtime.h"

enum code_kind {
	CODE_SET,   /* local = value */
	CODE_PIN,   /* the same, and the optimiser may not see where it came from */
	CODE_JOIN,  /* local = a vector of ARGS, which are scalars or shorter vectors */
	CODE_LOAD,  /* local = *address; with a MASK, zero in the other lanes, which are not read */
	CODE_STORE, /* *address = value; with a MASK, only its lanes */
	/* Like CODE_LOAD and CODE_STORE, where the lanes are narrower in memory and fill AMOUNT
	   bytes. CALLEE is the instruction.  */
	CODE_EXTEND,
	CODE_TRUNCATE,
	CODE_STREAM, /* the same for an aligned vector, past the caches */
	CODE_ARRAY,  /* local = the address of AMOUNT new bytes on the stack, aligned for any vector
		      */
	CODE_PREFETCH, /* address, which need not be valid, will be used soon; at once if AMOUNT is
			  1 */
	CODE_IF,       /* if (value) body else otherwise; a mask holds if any of its lanes does */
	CODE_FOR,      /* for (local = value; local is short of end; local += amount) body */
	CODE_CALL, /* the runtime's function CALLEE, whose parameters are pointers and indices */
};

enum loop_tag {
	LOOP_SERIAL,
	/* No iteration touches memory that another writes. Nor do two accesses of one meet, unless
	   their addresses are spelled alike: GCC would reorder them.  */
	LOOP_VECTOR,
};

typedef LIST(struct code *) block;

/* Locals are OP_TEMPs, and may be set many times. */
struct code {
	enum code_kind kind;
	source_loc where;
	struct expr *local, *address, *value, *end, *mask;
	int64_t amount;
	enum loop_tag tag;
	/* The body of this test seldom runs. */
	bool is_rare;
	block body, otherwise;
	const char *callee;
	expr_list args;
	/* A call of the C library, whose function's address follows the ARGS; or null. */
	const struct expr *library;
};

/* Operations in a row beyond which its body is not copied for the sake of speed; and beyond which
   GCC's slower passes are left out.  */
enum { SMALL_ROW = 300, LARGE_ROW = 1000 };

enum routine_role {
	ROUTINE_SUPPORT,
	/* Optimised for vectors of its instruction set, whatever the user's level is. */
	ROUTINE_KERNEL,
	ROUTINE_CONSTRUCTOR,
	/* Before those of the program. */
	ROUTINE_FIRST_CONSTRUCTOR,
	ROUTINE_DESTRUCTOR,
};

/* Takes pointers, and returns nothing. */
struct routine {
	const char *name;
	source_loc where;
	enum routine_role role;
	enum stencil_isa isa;
	/* Some of its loops are left to GCC's vectoriser. */
	bool needs_vectoriser;
	/* Its operations should stay where they stand, and its selections free of branches. */
	bool keeps_order;
	/* The operations in its longest row. */
	int longest_body;
	/* As its nest's. */
	bool keeps_exceptions;
	/* It converts a real to an integer, and some integer to a real. */
	bool truncates;
	/* It will seldom run, and so should compile fast. */
	bool is_spare;
	expr_list params;
	block body;
};

/* An integer, or the address of at most one of the others. */
struct word {
	int64_t integer;
	const char *text;
	const struct routine *routine;
	const struct datum *datum;
	/* The compiler's handle for a function or a variable of the program. */
	void *handle;
};

struct datum {
	struct word *words;
	int count;
};

/* Where the host finds or leaves a variable's value, or an object's address, in a nest's words. */
struct transfer {
	struct expr *leaf;
	int word;
};

/* How the host code calls one nest, in place of the statements from FIRST_SITE to LAST_SITE. */
struct dispatch {
	int first_site, last_site, word_count;
	source_loc where;
	bool collective;
	/* It has no statements of its own. Its one output says whether the next nest may not run.
	 */
	bool is_check;
	/* About how many points it has, in its inputs; or NULL if that is not cheap to find. */
	struct expr *points;
	LIST(struct transfer) inputs, outputs, futures;
	/* Of a collective one: the inputs that each thread has to itself, whose values must agree;
	   and the objects of that kind whose contents must.  */
	LIST(struct transfer) private_values, private_objects;
};

struct module {
	LIST(struct routine *) routines;
	/* Each refers only to earlier ones. The last is the stencil_region, which is writable and
	   which the routines see as OP_OBJECT number -1.  */
	LIST(struct datum *) data;
	/* By nest number. */
	LIST(struct dispatch) dispatches;
	/* Under `halo`: the routine of that name, and the words that it gets on entry. */
	struct routine *measure_block;
	struct dispatch entry;
	/* A routine with so many nests that it must be choosing among schemes or walls. Only the
	   vector kernels are worth optimising, since most nests never run.  */
	bool is_crowded;
};

/* Bit I of ISAS: the compiler can generate instruction set I. NULL if the region stays as written.
 */
struct module *compile_region(struct region *region, unsigned isas);
/* For a distributed region that stays as written, since its program must still run only once. */
struct module *start_ranks_only(const struct region *region);
/* A stencil_routine, with the compiler's handles for its functions. */
struct entry {
	void *function, *clone;
	enum stencil_routine_kind kind;
};

typedef LIST(struct entry) entry_list;

struct module *list_entries(struct pool *pool, const char *file, source_loc where,
			    entry_list entries);
/* A routine that passes its module's last datum to CALLEE. */
struct routine *registration(const struct region *region, enum routine_role role,
			     const char *callee);
void print_routine(FILE *out, const struct routine *routine);

#endif
