/* Construction, interning and integer folding of expressions. */
#include "expr.h"

#include <stdlib.h>
#include <string.h>

const struct type truth_type = { KIND_UNSIGNED, 1, 1, 0 };
const struct type index_type = { KIND_SIGNED, 64, 8, 0 };
const struct type pointer_type = { KIND_POINTER, 64, 8, 0 };
const struct type double_type = { KIND_REAL, 64, 8, 0 };

struct pool *pool_new(struct arena *arena)
{
	struct pool *pool = make(arena, struct pool);

	pool->arena = arena;
	return pool;
}

bool same_type(struct type a, struct type b)
{
	return a.kind == b.kind && a.bits == b.bits && a.lanes == b.lanes &&
	       (!a.lanes || a.bytes == b.bytes);
}

bool is_integer(struct type type)
{
	return type.kind == KIND_SIGNED || type.kind == KIND_UNSIGNED;
}

int64_t type_min(struct type type)
{
	return type.kind == KIND_SIGNED ? -type_max(type) - 1 : 0;
}

int64_t type_max(struct type type)
{
	return (int64_t)((UINT64_C(1) << (type.bits - (type.kind == KIND_SIGNED))) - 1);
}

struct type integer_type(enum kind kind, int bytes)
{
	return (struct type){ kind, 8 * bytes, bytes, 0 };
}

static size_t bucket_of(const struct pool *pool, const struct expr *e)
{
	uint64_t hash = ((uint64_t)e->value * 64 + e->op) * 256 + e->type.bits;

	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		hash = hash * 0x100000001b3U + (uint64_t)e->arg[i]->id;
	for (const char *c = e->op == OP_REAL ? e->name : ""; *c; c++)
		hash = hash * 31 + (unsigned char)*c;
	return (hash * 0x9e3779b97f4a7c15U >> 32) & ((size_t)pool->bucket_count - 1);
}

static bool same_node(const struct expr *a, const struct expr *b)
{
	return a->op == b->op && same_type(a->type, b->type) && a->value == b->value &&
	       !memcmp(a->arg, b->arg, sizeof a->arg) &&
	       (a->name == b->name || (a->name && b->name && !strcmp(a->name, b->name)));
}

static void link_node(struct pool *pool, struct expr *e)
{
	struct expr **bucket = &pool->buckets[bucket_of(pool, e)];

	e->chain = *bucket;
	*bucket = e;
}

static void add_buckets(struct pool *pool)
{
	struct expr **old = pool->buckets;
	int old_count = pool->bucket_count;

	pool->bucket_count = old_count ? 4 * old_count : 1024;
	pool->buckets = make_many(pool->arena, struct expr *, pool->bucket_count);
	for (int i = 0; i < old_count; i++)
		for (struct expr *e = old[i], *next; e; e = next) {
			next = e->chain;
			link_node(pool, e);
		}
}

static struct expr *intern(struct pool *pool, struct expr key)
{
	if (pool->count >= pool->bucket_count)
		add_buckets(pool);
	for (struct expr *e = pool->buckets[bucket_of(pool, &key)]; e; e = e->chain)
		if (same_node(e, &key))
			return e;

	struct expr *e = make(pool->arena, struct expr);

	*e = key;
	e->pool = pool;
	e->id = ++pool->count;
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		e->varies |= e->arg[i]->varies;
	link_node(pool, e);
	return e;
}

static struct expr *node(enum op op, struct type type, struct expr *a, struct expr *b,
			 struct expr *c)
{
	return intern(a->pool, (struct expr){ .op = op, .type = type, .arg = { a, b, c } });
}

struct expr *leaf(struct pool *pool, enum op op, struct type type, int64_t value, const char *name)
{
	unsigned varies = op == OP_COUNTER ? 1U << value : 0;

	return intern(
		pool,
		(struct expr){
			.op = op, .type = type, .value = value, .name = name, .varies = varies });
}

struct expr *new_temp(struct pool *pool, struct type type, const char *name, unsigned varies)
{
	struct expr *temp = leaf(pool, OP_TEMP, type, ++pool->temp_count, name);

	temp->varies = varies;
	return temp;
}

struct expr *integer(struct pool *pool, struct type type, int64_t value)
{
	if (type.bits < 64) {
		uint64_t low = (uint64_t)type_min(type);

		value = (int64_t)((((uint64_t)value - low) & ((UINT64_C(1) << type.bits) - 1)) +
				  low);
	}
	return leaf(pool, OP_INTEGER, type, value, NULL);
}

struct expr *real(struct pool *pool, struct type type, const char *hexadecimal)
{
	return leaf(pool, OP_REAL, type, 0, hexadecimal);
}

struct expr *zero(struct pool *pool, struct type type)
{
	return type.kind == KIND_REAL ? real(pool, type, "0x0.0p+0") : integer(pool, type, 0);
}

struct expr *number(struct pool *pool, int64_t value)
{
	return integer(pool, index_type, value);
}

struct expr *truth(struct pool *pool, bool value)
{
	return integer(pool, truth_type, value);
}

bool is_constant(const struct expr *e, int64_t value)
{
	return e->op == OP_INTEGER && e->value == value;
}

bool is_comparison(const struct expr *e)
{
	return e->op == OP_LESS || e->op == OP_AT_MOST || e->op == OP_EQUAL;
}

bool mends_nan(const struct expr *e)
{
	return e->op == OP_SELECT && e->type.kind == KIND_REAL && e->arg[0]->op == OP_EQUAL &&
	       e->arg[0]->arg[0] == e->arg[0]->arg[1] &&
	       (e->arg[2]->op == OP_SELECT || e->arg[2]->op == OP_CONVERT);
}

bool is_exactly_rounded(const struct expr *call)
{
	static const char *const stems[] = { "sqrt",  "fabs",  "copysign",  "floor",	 "ceil",
					     "trunc", "round", "rint",	    "nearbyint", "lr",
					     "llr",   "fm",    "is",	    "signbit",	 "ldexp",
					     "scalb", "fdim",  "remainder", "finite" };

	for (int i = 0; i < COUNT(stems); i++)
		if (!strncmp(call->name, stems[i], strlen(stems[i])))
			return true;
	return false;
}

bool is_folded_exponent(const struct expr *e)
{
	if (!e || e->op != OP_REAL)
		return false;

	double exponent = strtod(e->name, NULL);

	return exponent == -1 || exponent == 0 || exponent == 0.5 || exponent == 1 || exponent == 2;
}

bool varies_at(const struct expr *e, int depth)
{
	return e->varies >> depth;
}

struct expr *cell_at(struct expr *address, struct type type)
{
	return node(OP_CELL, type, address, NULL, NULL);
}

static bool is_foldable(const struct expr *e)
{
	return e->op == OP_INTEGER && e->type.bits <= 64;
}

struct expr *convert(struct type type, struct expr *a)
{
	if (same_type(type, a->type))
		return a;
	if (type.kind != KIND_REAL && type.bits <= 64 && is_foldable(a))
		return integer(a->pool, type, a->value);
	/* The detour through a type at least as wide as the result changes none of its bits. */
	if (a->op == OP_CONVERT && is_integer(type) && is_integer(a->type) &&
	    is_integer(a->arg[0]->type) && a->type.bits >= type.bits)
		return convert(type, a->arg[0]);
	return node(OP_CONVERT, type, a, NULL, NULL);
}

struct expr *unary(enum op op, struct expr *a)
{
	if (is_foldable(a))
		return op == OP_ABS && a->value >= 0
			       ? a
			       : integer(a->pool, a->type, (int64_t)(0 - (uint64_t)a->value));
	return node(op, a->type, a, NULL, NULL);
}

static struct expr *fold_division(enum op op, struct expr *a, struct expr *b)
{
	int64_t x = a->value, y = b->value;

	if (y <= 0 || (x < 0 && a->type.kind != KIND_SIGNED))
		return NULL;
	return integer(a->pool, a->type,
		       op == OP_MOD ? x % y : x / y - (op == OP_FLOOR_DIV && x % y < 0));
}

static struct expr *fold_constants(enum op op, struct expr *a, struct expr *b)
{
	struct pool *pool = a->pool;
	bool is_signed = a->type.kind == KIND_SIGNED;
	uint64_t x = (uint64_t)a->value, y = (uint64_t)b->value;
	bool less = is_signed ? a->value < b->value : x < y;

	switch (op) {
	case OP_ADD:
		return integer(pool, a->type, (int64_t)(x + y));
	case OP_SUB:
		return integer(pool, a->type, (int64_t)(x - y));
	case OP_MUL:
		return integer(pool, a->type, (int64_t)(x * y));
	case OP_AND:
		return integer(pool, a->type, (int64_t)(x & y));
	case OP_OR:
		return integer(pool, a->type, (int64_t)(x | y));
	case OP_XOR:
		return integer(pool, a->type, (int64_t)(x ^ y));
	case OP_SHIFT_LEFT:
		return integer(pool, a->type, (int64_t)(x << y % 64));
	case OP_SHIFT_RIGHT:
		return integer(pool, a->type,
			       is_signed ? a->value >> y % 64 : (int64_t)(x >> y % 64));
	case OP_MIN:
		return less ? a : b;
	case OP_MAX:
		return less ? b : a;
	case OP_LESS:
		return truth(pool, less);
	case OP_AT_MOST:
		return truth(pool, less || x == y);
	case OP_EQUAL:
		return truth(pool, x == y);
	default:
		return fold_division(op, a, b);
	}
}

static struct expr *fold_identities(enum op op, struct expr *a, struct expr *b)
{
	switch (op) {
	case OP_ADD:
		if (is_constant(a, 0) && same_type(a->type, b->type))
			return b;
		return is_constant(b, 0) ? a : NULL;
	case OP_SUB:
		return a == b ? zero(a->pool, a->type) : is_constant(b, 0) ? a : NULL;
	case OP_MUL:
		if (is_constant(a, 0) || is_constant(b, 1))
			return a;
		return is_constant(b, 0) || is_constant(a, 1) ? b : NULL;
	case OP_DIV:
	case OP_FLOOR_DIV:
		return is_constant(b, 1) ? a : NULL;
	case OP_MIN:
	case OP_MAX:
		return a == b ? a : NULL;
	case OP_LESS:
	case OP_AT_MOST:
	case OP_EQUAL:
		return a == b ? truth(a->pool, op != OP_LESS) : NULL;
	default:
		return NULL;
	}
}

/* C tests a condition by widening it and comparing with zero. */
static struct expr *fold_test(struct expr *a, struct expr *b)
{
	if (!is_constant(b, 0))
		return NULL;
	if (a->op == OP_CONVERT && same_type(a->arg[0]->type, truth_type))
		a = a->arg[0];
	if (same_type(a->type, truth_type))
		return negation(a);
	if (a->op == OP_SELECT && a->arg[1]->op == OP_INTEGER && a->arg[2]->op == OP_INTEGER)
		return choose(a->arg[0], binary(OP_EQUAL, a->arg[1], b),
			      binary(OP_EQUAL, a->arg[2], b));
	return NULL;
}

struct expr *binary(enum op op, struct expr *a, struct expr *b)
{
	bool compares = op == OP_LESS || op == OP_AT_MOST || op == OP_EQUAL;
	struct expr *folded = NULL;

	if (is_foldable(a) && is_foldable(b))
		folded = fold_constants(op, a, b);
	else if (same_type(a->type, truth_type) && (op == OP_AND || op == OP_OR))
		folded = op == OP_AND ? both(a, b) : either(a, b);
	else if (a->type.kind != KIND_REAL)
		folded = fold_identities(op, a, b);
	if (!folded && op == OP_EQUAL)
		folded = fold_test(a, b);
	return folded ? folded : node(op, compares ? truth_type : a->type, a, b, NULL);
}

struct expr *contracted(struct expr *sum, enum unrounded operand)
{
	return intern(sum->pool, (struct expr){ .op = sum->op,
						.type = sum->type,
						.value = operand,
						.arg = { sum->arg[0], sum->arg[1] } });
}

struct expr *choose(struct expr *condition, struct expr *yes, struct expr *no)
{
	if (condition->op == OP_INTEGER)
		return condition->value ? yes : no;
	if (condition->op == OP_SELECT && is_constant(condition->arg[1], 0) &&
	    is_constant(condition->arg[2], 1))
		return choose(condition->arg[0], no, yes);
	if (yes == no)
		return yes;
	if (same_type(yes->type, truth_type) && is_constant(yes, 1) && is_constant(no, 0))
		return condition;
	return node(OP_SELECT, yes->type, condition, yes, no);
}

struct expr *operation(struct expr key)
{
	return intern(key.arg[0]->pool, key);
}

struct expr *call(struct type type, const char *name, int code, struct expr *const *args)
{
	return intern(args[0]->pool, (struct expr){ .op = OP_CALL,
						    .type = type,
						    .name = name,
						    .value = code,
						    .arg = { args[0], args[1], args[2] } });
}

struct expr *rebuild(struct expr *e, struct expr *const *args)
{
	if (!memcmp(e->arg, args, sizeof e->arg))
		return e;
	if (e->type.lanes || e->op == OP_PART || e->op == OP_BITS)
		return operation((struct expr){ .op = e->op,
						.type = e->type,
						.name = e->name,
						.value = e->value,
						.arg = { args[0], args[1], args[2] } });
	switch (e->op) {
	case OP_CELL:
		return cell_at(args[0], e->type);
	case OP_CONVERT:
		return convert(e->type, args[0]);
	case OP_SELECT:
		return choose(args[0], args[1], args[2]);
	case OP_CALL:
		return call(e->type, e->name, (int)e->value, args);
	default:
		if (e->value)
			return contracted(binary(e->op, args[0], args[1]), e->value);
		return args[1] ? binary(e->op, args[0], args[1]) : unary(e->op, args[0]);
	}
}

struct expr *widen(struct expr *a)
{
	return convert(index_type, a);
}

struct expr *plus(struct expr *a, struct expr *b)
{
	return binary(OP_ADD, a, b);
}

struct expr *minus(struct expr *a, struct expr *b)
{
	return binary(OP_SUB, a, b);
}

struct expr *multiply(struct expr *a, struct expr *b)
{
	return binary(OP_MUL, a, b);
}

struct expr *offset_by(struct expr *a, int64_t amount)
{
	return plus(a, number(a->pool, amount));
}

struct expr *within(struct expr *a, struct expr *first, struct expr *end)
{
	return both(binary(OP_AT_MOST, first, a), binary(OP_LESS, a, end));
}
