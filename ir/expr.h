/* Typed expressions, shared by the listing, the region and the kernel. They are immutable and
   interned, so equal ones are one pointer. Every operation is pure and total: an integer division
   by zero gives some value. Real arithmetic is never folded or regrouped.  */
#ifndef STENCIL_EXPR_H
#define STENCIL_EXPR_H

#include "arena.h"

enum kind { KIND_SIGNED, KIND_UNSIGNED, KIND_REAL, KIND_POINTER };

struct type {
	uint8_t kind, bits, bytes;
	/* In a kernel, a vector of this many; otherwise zero. Converting a scalar fills them all.
	   A vector of truths is a mask for lanes of BYTES each.  */
	uint8_t lanes;
};

extern const struct type truth_type, index_type, pointer_type, double_type;

/* X(name, spelling) */
#define EXPR_OPS(X)                                                                            \
	X(INTEGER, "")	/* value */                                                            \
	X(REAL, "")	/* name holds it exactly, in hexadecimal */                            \
	X(VARIABLE, "") /* variable number VALUE; in a nest, its value on entry */             \
	X(OBJECT, "&")	/* the address of object number VALUE */                               \
	X(COUNTER, "")	/* of the enclosing loop at depth VALUE */                             \
	X(TEMP, "")	/* the result of a statement; in a kernel, a local variable */         \
	X(CELL, "*")	/* what an invariant address holds on entry to a nest */               \
	X(CONVERT, "")                                                                         \
	X(NEGATE, "-")                                                                         \
	X(ABS, "abs")                                                                          \
	X(ADD, "+")                                                                            \
	X(SUB, "-")                                                                            \
	X(MUL, "*")                                                                            \
	X(DIV, "/")                                                                            \
	X(MOD, "%")                                                                            \
	X(FLOOR_DIV, "floor_div")                                                              \
	X(MIN, "min")                                                                          \
	X(MAX, "max")                                                                          \
	X(AND, "&")                                                                            \
	X(OR, "|")                                                                             \
	X(XOR, "^")                                                                            \
	X(SHIFT_LEFT, "<<")                                                                    \
	X(SHIFT_RIGHT, ">>")                                                                   \
	X(LESS, "<")                                                                           \
	X(AT_MOST, "<=")                                                                       \
	X(EQUAL, "==")                                                                         \
	X(SELECT, "?")                                                                         \
	X(BITS, "bits") /* the same bits in another type */                                    \
	/* Only in kernels, on vectors. */                                                     \
	X(PART, "part")	      /* one lane, or a shorter vector, from lane VALUE on */          \
	X(UNPACK, "unpack")   /* half number VALUE of the lanes, each twice as wide */         \
	X(PACK, "pack")	      /* the lanes of both operands, each half as wide */              \
	X(SHUFFLE, "shuffle") /* those lanes of two vectors, end to end, that a third names */ \
	X(MACHINE, "")	      /* the instruction NAME; an integer operand is its immediate */  \
	X(CALL, "") /* the pure library function NAME; VALUE is the compiler's code for it */

enum op {
#define X(name, spelling) OP_##name,
	EXPR_OPS(X)
#undef X
};

enum { MAX_OPERANDS = 3 };

/* The VALUE of a real sum or difference: which operand, a product or its negation, it takes without
   rounding, as a multiply-add does.  */
enum unrounded { UNROUNDED_NEITHER, UNROUNDED_FIRST, UNROUNDED_SECOND };

struct expr {
	struct pool *pool;
	struct expr *chain;
	struct expr *arg[MAX_OPERANDS];
	const char *name;
	int64_t value;
	enum op op;
	struct type type;
	/* In order of creation. */
	int id;
	/* Bit D: it uses the counter of, or a result computed in, the loop at depth D. Bit 0 stands
	   for results outside all loops. Zero means invariant in the nest.  */
	unsigned varies;
	/* The last call of `contains` that came here. A table for each would fill the arena. */
	int64_t last_search;
};

typedef LIST(struct expr *) expr_list;

struct pool {
	struct arena *arena;
	struct expr **buckets;
	int count, bucket_count, temp_count;
	int64_t searches;
	/* Signed arithmetic wraps, as under -fwrapv. */
	bool wraps;
	struct table polys, decisions;
	/* What the source calls some cells and objects. */
	struct table names;
};

struct pool *pool_new(struct arena *arena);

bool same_type(struct type a, struct type b);
bool is_integer(struct type type);
/* For integer types of under 64 bits. */
int64_t type_min(struct type type);
int64_t type_max(struct type type);
struct type integer_type(enum kind kind, int bytes);

struct expr *integer(struct pool *pool, struct type type, int64_t value);
struct expr *real(struct pool *pool, struct type type, const char *hexadecimal);
struct expr *zero(struct pool *pool, struct type type);
struct expr *number(struct pool *pool, int64_t value);
struct expr *truth(struct pool *pool, bool value);
struct expr *leaf(struct pool *pool, enum op op, struct type type, int64_t value, const char *name);
struct expr *new_temp(struct pool *pool, struct type type, const char *name, unsigned varies);
struct expr *cell_at(struct expr *address, struct type type);
struct expr *convert(struct type type, struct expr *a);
struct expr *unary(enum op op, struct expr *a);
/* Operands have one type, except for shifts and for a pointer plus an index. */
struct expr *binary(enum op op, struct expr *a, struct expr *b);
struct expr *contracted(struct expr *sum, enum unrounded operand);
struct expr *choose(struct expr *condition, struct expr *yes, struct expr *no);
/* The node KEY, with nothing folded, as vectors need. */
struct expr *operation(struct expr key);
struct expr *call(struct type type, const char *name, int code, struct expr *const *args);
/* E's operation on other operands. */
struct expr *rebuild(struct expr *e, struct expr *const *args);

struct expr *widen(struct expr *a);
struct expr *plus(struct expr *a, struct expr *b);
struct expr *minus(struct expr *a, struct expr *b);
struct expr *multiply(struct expr *a, struct expr *b);
struct expr *offset_by(struct expr *a, int64_t amount);
/* FIRST <= A < END */
struct expr *within(struct expr *a, struct expr *first, struct expr *end);

bool is_constant(const struct expr *e, int64_t value);
bool is_comparison(const struct expr *e);
/* Whether E goes on to further work only where some value is a NaN, which is rare. */
bool mends_nan(const struct expr *e);
/* Whether GCC and libm agree on every result of CALL. */
bool is_exactly_rounded(const struct expr *call);
/* Whether GCC turns a power with the exponent E, which may be NULL, into plain arithmetic. */
bool is_folded_exponent(const struct expr *e);
bool varies_at(const struct expr *e, int depth);

/* Conditions as ordered decision diagrams of SELECTs, so that paths that join cancel. */
struct expr *both(struct expr *a, struct expr *b);
struct expr *either(struct expr *a, struct expr *b);
struct expr *negation(struct expr *a);
bool implies(struct expr *a, struct expr *b);
/* A condition, often simpler, that equals A wherever KNOWN holds. */
struct expr *given(struct expr *a, struct expr *known);

/* E with each key of CHANGES replaced by its value. CHANGES also remembers the work. */
struct expr *substitute(struct expr *e, struct table *changes);
struct expr *replace(struct expr *e, struct expr *old, struct expr *replacement);
/* Appends the nodes of E that are not in SEEN, operands first, and adds them to it. */
void collect(struct expr *e, struct table *seen, expr_list *nodes);
/* The same, but for what is needed only to mend a NaN. */
void collect_usual(struct expr *e, struct table *seen, expr_list *nodes);
bool contains(struct expr *e, struct expr *part);
bool uses_temp(struct expr *e);

const char *type_text(struct arena *arena, struct type type);
/* C-like text, cut short when it is very long. */
const char *expr_text(struct expr *e);

#endif
