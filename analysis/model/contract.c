/* Chooses the products that are not rounded before they are added. It is done once, on the nest as
   written, so that every kernel, fused or not, gives the same bits.

       a * b + c * d    becomes    fma(a, b, c * d)

   The rule is GCC's (convert_mult_to_fma, in tree-ssa-math-opts.cc). Products take their turns in
   source order, and one is contracted if all its uses are sums that no earlier one has taken.  */
#include "analysis/passes.h"

#include <math.h>
#include <stdlib.h>

struct uses {
	expr_list users;
	/* A statement stores it, or tests it. */
	bool escapes;
};

struct contractor {
	struct arena *arena;
	const struct region *region;
	expr_list nodes;
	struct table seen, uses_of;
	/* The values that ordered accumulators have before an iteration. */
	struct table totals;
	/* By sum: the operand that it takes unrounded. */
	struct table taken;
};

static struct uses *uses_of(struct contractor *contractor, struct expr *e)
{
	struct uses *uses = table_get(&contractor->uses_of, e);

	if (!uses) {
		uses = make(contractor->arena, struct uses);
		table_put(contractor->arena, &contractor->uses_of, e, uses);
	}
	return uses;
}

static void find_uses(struct contractor *contractor, const struct nest *nest)
{
	stmt_list statements = statements_in(contractor->arena, &nest->top);

	each (item, statements) {
		const struct stmt *stmt = *item;

		collect_stmt(stmt, &contractor->seen, &contractor->nodes);
		if (stmt->value)
			uses_of(contractor, stmt->value)->escapes = true;
		if (stmt->kind == STMT_GET && !stmt->carried->approximate)
			table_put(contractor->arena, &contractor->totals, stmt->result,
				  stmt->result);
	}
	each (node, contractor->nodes)
		for (int i = 0; i < MAX_OPERANDS && (*node)->arg[i]; i++) {
			struct uses *uses = uses_of(contractor, (*node)->arg[i]);

			push(contractor->arena, uses->users, *node);
		}
}

static double magnitude_of(const struct expr *e)
{
	return e->op == OP_REAL ? fabs(strtod(e->name, NULL)) : 0;
}

static bool is_power_of_two(const struct expr *e)
{
	int exponent;

	return frexp(magnitude_of(e), &exponent) == 0.5;
}

/* As GCC has it by then: it drops a factor of one, folds constants, and turns a division by a power
   of two into a product.  */
static bool is_product(const struct expr *e)
{
	if (e->type.kind != KIND_REAL || (e->type.bits != 32 && e->type.bits != 64) ||
	    (e->op != OP_MUL && e->op != OP_DIV) || magnitude_of(e->arg[0]) == 1 ||
	    magnitude_of(e->arg[1]) == 1)
		return false;
	return e->op == OP_DIV ? is_power_of_two(e->arg[1])
			       : e->arg[0]->op != OP_REAL || e->arg[1]->op != OP_REAL;
}

/* The depth of the loop that computes E, once invariants have moved out. */
static int depth_of(const struct expr *e)
{
	return 31 - __builtin_clz(e->varies | 1);
}

static bool may_take(const struct contractor *contractor, struct expr *sum, struct expr *term)
{
	if ((sum->op != OP_ADD && sum->op != OP_SUB) || sum->arg[0] == sum->arg[1] ||
	    table_get(&contractor->taken, sum) || depth_of(sum) != depth_of(term))
		return false;
	return contractor->region->contraction == CONTRACT_ALL ||
	       !table_get(&contractor->totals, sum->arg[sum->arg[0] == term]);
}

/* The sum that USER is, or that is the one use of the negation USER. */
static struct expr *sum_behind(struct contractor *contractor, struct expr *user)
{
	const struct uses *uses = uses_of(contractor, user);

	return user->op == OP_NEGATE && !uses->escapes && uses->users.count == 1 ? uses->users.at[0]
										 : user;
}

static void offer(struct contractor *contractor, struct expr *product)
{
	const struct uses *uses = uses_of(contractor, product);

	if (uses->escapes)
		return;
	each (user, uses->users) {
		struct expr *sum = sum_behind(contractor, *user);

		if (!may_take(contractor, sum, sum == *user ? product : *user))
			return;
	}
	each (user, uses->users) {
		struct expr *sum = sum_behind(contractor, *user);

		table_put(contractor->arena, &contractor->taken, sum,
			  sum == *user ? product : *user);
	}
}

static int by_age(const void *a, const void *b)
{
	return (*(struct expr *const *)a)->id - (*(struct expr *const *)b)->id;
}

static void rewrite(struct contractor *contractor, struct nest *nest)
{
	struct table changes = { 0 };

	each (item, contractor->nodes) {
		struct expr *sum = *item, *term = table_get(&contractor->taken, sum);

		/* A quotient is exact already. It only keeps other products out. */
		if (term && (term->op == OP_NEGATE ? term->arg[0] : term)->op == OP_MUL)
			table_put(contractor->arena, &changes, sum,
				  contracted(substitute(sum, &changes),
					     term == sum->arg[0] ? UNROUNDED_FIRST
								 : UNROUNDED_SECOND));
	}
	substitute_in(&nest->top, &changes);
	each (read, nest->cell_reads) {
		read->cell = substitute(read->cell, &changes);
		read->guard = substitute(read->guard, &changes);
	}
	each (live_out, nest->live_outs) {
		live_out->place = substitute(live_out->place, &changes);
		live_out->value = substitute(live_out->value, &changes);
	}
}

bool contract_products(struct plan *plan, struct sweep *sweep)
{
	struct contractor contractor = { .arena = plan->arena, .region = plan->region };

	if (plan->region->contraction == CONTRACT_NONE || sweep->interchanged ||
	    sweep->nest->is_aligned)
		return true;
	find_uses(&contractor, sweep->nest);
	if (contractor.nodes.count)
		qsort(contractor.nodes.at, (size_t)contractor.nodes.count, sizeof(struct expr *),
		      by_age);
	each (node, contractor.nodes)
		if (is_product(*node))
			offer(&contractor, *node);
	rewrite(&contractor, sweep->nest);
	return true;
}
