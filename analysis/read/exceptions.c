/* For files that test the floating-point flags or errno. Kernels compute both sides of a branch,
   so an operation that the source may skip gets harmless operands where it does:

       d > 0 ? a / d : 0     becomes     d > 0 ? (d > 0 ? a : 1) / (d > 0 ? d : 1) : 0

   A nest is refused if its kernels could still raise more or less than its loops.  */
#include "reader.h"

#include <string.h>

/* With or without the suffix of its type. */
static bool is_among(const struct expr *call, const char *const *stems, int count)
{
	for (int i = 0; i < count; i++) {
		size_t length = strlen(stems[i]);
		const char *rest = call->name + length;

		if (!strncmp(call->name, stems[i], length) &&
		    (!*rest || !strcmp(rest, "f") || !strcmp(rest, "l")))
			return true;
	}
	return false;
}

static bool has_real(const struct expr *e)
{
	return e->type.kind == KIND_REAL || (e->arg[0] && e->arg[0]->type.kind == KIND_REAL);
}

enum libm_errors errors_of(const struct expr *e)
{
	static const char *const never[] = { "fabs",  "copysign", "fmin",  "fmax",  "floor",
					     "ceil",  "trunc",	  "round", "rint",  "nearbyint",
					     "tanh",  "atan",	  "cbrt",  "erf",   "asinh",
					     "fma",   "signbit",  "isnan", "isinf", "isinf_sign",
					     "lrint", "lround" };
	static const char *const domain[] = { "sqrt", "sin",   "cos",  "tan",	   "asin",
					      "acos", "acosh", "fmod", "remainder" };

	if (e->op != OP_CALL || !has_real(e) || is_among(e, never, COUNT(never)))
		return SETS_NO_ERRNO;
	return is_among(e, domain, COUNT(domain)) ? SETS_EDOM : SETS_ANY_ERRNO;
}

static bool raises_flags(const struct expr *e)
{
	return e->arg[0] && has_real(e) && e->op != OP_SELECT && e->op != OP_NEGATE &&
	       e->op != OP_ABS && e->op != OP_CELL && e->op != OP_EQUAL;
}

bool has_x87_rounding(const struct region *region, const struct expr *e)
{
	return region->uses_x87 && raises_flags(e) && !is_comparison(e) &&
	       e->type.kind == KIND_REAL && e->type.bytes <= 8;
}

/* An operand of E with which its result is exact. */
static struct expr *harmless_operand(const struct expr *e, int which)
{
	static const char *const exact_at_one[] = { "log",    "log2", "log10", "logb",
						    "ilogb",  "acos", "acosh", "pow",
						    "tgamma", "y0",   "y1" };
	struct type type = e->arg[which]->type;
	int value = e->op != OP_CALL || which || is_among(e, exact_at_one, COUNT(exact_at_one));

	if (type.kind != KIND_REAL)
		return integer(e->pool, type, value);
	return value ? real(e->pool, type, "0x1p+0") : zero(e->pool, type);
}

static bool is_observed(const struct region *region, const struct expr *e)
{
	return (region->keeps_flags && raises_flags(e)) || (region->keeps_errno && errors_of(e));
}

struct expr *keep_exceptions(struct reader *reader, struct expr *e)
{
	struct expr *when, *args[MAX_OPERANDS] = { 0 };

	if (!is_observed(reader->region, e))
		return e;
	when = local_condition(reader);
	/* GCC spells some calls differently for a constant, as pow(x, 2). */
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		args[i] = e->op == OP_CALL && i && e->arg[i]->op == OP_REAL
				  ? e->arg[i]
				  : choose(when, e->arg[i], harmless_operand(e, i));
	e = rebuild(e, args);
	/* As a statement, it follows the loop's closed forms. */
	table_put(reader->arena, &reader->raisers,
		  add_stmt_to(reader, reader->frame->loop,
			      (struct stmt){ STMT_ASSUME, .when = when, .value = e }),
		  e);
	return e;
}

static void take_from(struct reader *reader, struct loop *loop, stmt_list *raisers)
{
	int kept = 0;

	each (stmt, loop->body) {
		if ((*stmt)->loop)
			take_from(reader, (*stmt)->loop, raisers);
		if (table_get(&reader->raisers, *stmt))
			push(reader->arena, *raisers, *stmt);
		else
			loop->body.at[kept++] = *stmt;
	}
	loop->body.count = kept;
}

stmt_list take_raisers(struct reader *reader)
{
	stmt_list raisers = { 0 };

	take_from(reader, &reader->nest->top, &raisers);
	return raisers;
}

static void add_need(struct table *needs, struct expr *e, struct expr *when)
{
	struct expr *known = e ? table_get(needs, e) : NULL;

	if (e)
		table_put(e->pool->arena, needs, e, known ? either(known, when) : when);
}

/* For each expression: the condition under which an iteration of LOOP uses its value. */
static struct table find_needs(struct reader *reader, const struct loop *loop)
{
	struct expr *always = truth(reader->pool, true);
	struct table needs = { 0 }, seen = { 0 };
	expr_list nodes = { 0 };

	each (item, loop->body) {
		stmt_list inner = (*item)->loop ? statements_in(reader->arena, (*item)->loop)
						: (stmt_list){ 0 };

		collect_stmt(*item, &seen, &nodes);
		add_need(&needs, (*item)->when, always);
		add_need(&needs, (*item)->address, (*item)->when);
		add_need(&needs, (*item)->value, (*item)->when);
		each (stmt, inner)
			if (is_constant((*stmt)->when, 1)) {
				collect_stmt(*stmt, &seen, &nodes);
				add_need(&needs, (*stmt)->value, (*item)->when);
			}
	}
	for (int i = nodes.count; i--;) {
		struct expr *e = nodes.at[i], *when = table_get(&needs, e);
		bool branches = e->op == OP_SELECT && e->type.bits > 1;

		for (int k = 0; when && k < MAX_OPERANDS; k++)
			add_need(&needs, e->arg[k],
				 !branches || !k
					 ? when
					 : both(when, k == 1 ? e->arg[0] : negation(e->arg[0])));
	}
	return needs;
}

static bool refuse_raiser(struct reader *reader, const struct stmt *raiser, const char *why)
{
	if (reader->region->keeps_errno && errors_of(raiser->value))
		return refuse(&reader->refusal, REFUSE_ERRNO, raiser->where, raiser->value->name);
	return refuse(&reader->refusal, REFUSE_FLAGS, raiser->where, why);
}

bool check_exceptions(struct reader *reader, stmt_list raisers)
{
	const struct region *region = reader->region;
	struct table needs_in = { 0 };

	each (item, raisers) {
		const struct stmt *raiser = *item;
		struct table *needs = table_get(&needs_in, raiser->parent);

		reader->nest->keeps_exceptions = true;
		if (region->clauses.target != TARGET_ON_CPU || region->clauses.distribute)
			return refuse_raiser(reader, raiser, "work on a device or another rank");
		/* The last error wins, and tiles reorder the points. */
		if (region->keeps_errno && errors_of(raiser->value) == SETS_ANY_ERRNO)
			return refuse_raiser(reader, raiser, NULL);
		if (!raiser->parent->depth && reader->nest->outermost)
			continue;
		if (!needs) {
			needs = make(reader->arena, struct table);
			*needs = find_needs(reader, raiser->parent);
			table_put(reader->arena, &needs_in, raiser->parent, needs);
		}

		struct expr *need = table_get(needs, raiser->value);

		if (!need || !implies(raiser->when, need))
			return refuse_raiser(reader, raiser, "a result that is not always used");
	}
	return true;
}
