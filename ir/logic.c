/* Conditions as decision diagrams, with older tests nearer the root. Substitution may break that
   order; the operations then stay correct, and only simplify less.  */
#include "expr.h"

/* Once a function has made this many decisions, new ones are no longer normalised. */
enum { MAX_DECISIONS = 1 << 20 };

static struct expr *first_test(struct expr *e)
{
	return e->op == OP_SELECT ? e->arg[0] : e;
}

static struct expr *older_test(struct expr *a, struct expr *b)
{
	return first_test(a)->id < first_test(b)->id ? first_test(a) : first_test(b);
}

static struct expr *branch(struct expr *e, struct expr *test, bool taken)
{
	if (e == test)
		return truth(e->pool, taken);
	return e->op == OP_SELECT && e->arg[0] == test ? e->arg[taken ? 1 : 2] : e;
}

static struct expr *remember(struct expr *a, struct expr *b, struct expr *result)
{
	table_put2(a->pool->arena, &a->pool->decisions, a, b, result);
	return result;
}

struct expr *negation(struct expr *a)
{
	struct expr *known = table_get2(&a->pool->decisions, a, NULL);

	if (known)
		return known;
	if (a->op == OP_SELECT)
		return remember(a, NULL,
				choose(a->arg[0], negation(a->arg[1]), negation(a->arg[2])));
	return choose(a, truth(a->pool, false), truth(a->pool, true));
}

struct expr *both(struct expr *a, struct expr *b)
{
	if (a->op == OP_INTEGER || a == b)
		return is_constant(a, 0) ? a : b;
	if (b->op == OP_INTEGER)
		return b->value ? a : b;

	struct expr *known = table_get2(&a->pool->decisions, a, b), *test = older_test(a, b);

	if (known)
		return known;
	if (a->pool->decisions.count > MAX_DECISIONS)
		return choose(a, b, truth(a->pool, false));

	struct expr *yes = both(branch(a, test, true), branch(b, test, true));

	return remember(a, b,
			choose(test, yes, both(branch(a, test, false), branch(b, test, false))));
}

struct expr *either(struct expr *a, struct expr *b)
{
	return negation(both(negation(a), negation(b)));
}

bool implies(struct expr *a, struct expr *b)
{
	return is_constant(both(a, negation(b)), 0);
}

static struct expr *restrict_to(struct expr *a, struct expr *known, struct table *done)
{
	if (a->op == OP_INTEGER || known->op == OP_INTEGER)
		return a;

	struct expr *result = table_get2(done, a, known), *test = older_test(a, known);
	struct expr *if_yes = branch(known, test, true), *if_no = branch(known, test, false);

	if (result)
		return result;
	if (is_constant(if_no, 0)) {
		result = restrict_to(branch(a, test, true), if_yes, done);
	} else if (is_constant(if_yes, 0)) {
		result = restrict_to(branch(a, test, false), if_no, done);
	} else {
		struct expr *yes = restrict_to(branch(a, test, true), if_yes, done);

		result = choose(test, yes, restrict_to(branch(a, test, false), if_no, done));
	}
	table_put2(a->pool->arena, done, a, known, result);
	return result;
}

struct expr *given(struct expr *a, struct expr *known)
{
	struct table done = { 0 };

	return restrict_to(a, known, &done);
}
