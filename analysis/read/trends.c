/* How a reduction's result changes as more points run, which lets a few of them bound it.

       most = fmax(most, fabs(r));        rises
       sum += r * r * h;                  adds up terms of one sign, which is that of H
       if (a != b) changed = 1;           latches  */
#include "reader.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LEVELS = 12 };

bool is_square_call(const struct expr *e)
{
	return e->op == OP_CALL && (!strcmp(e->name, "pow") || !strcmp(e->name, "powf")) &&
	       e->arg[1]->op == OP_REAL && strtod(e->arg[1]->name, NULL) == 2;
}

static void add_factors(struct expr *e, expr_list *factors, int levels)
{
	if (e->type.kind == KIND_REAL && (e->op == OP_MUL || e->op == OP_DIV) && levels) {
		add_factors(e->arg[0], factors, levels - 1);
		add_factors(e->arg[1], factors, levels - 1);
	} else {
		push(e->pool->arena, *factors, e);
	}
}

/* With FIXED_SIGN, invariant factors may be negative. A NaN counts as having any sign. */
static bool is_not_negative(struct expr *e, bool fixed_sign, int levels)
{
	expr_list factors = { 0 };

	if (e->op == OP_REAL || e->op == OP_INTEGER)
		return e->op == OP_REAL ? e->name[0] != '-' : e->value >= 0;
	if (e->type.bits == 1 ||
	    (e->type.kind == KIND_REAL && (e->op == OP_ABS || is_square_call(e))))
		return true;
	if (!levels--)
		return false;
	if (e->op == OP_SELECT)
		return is_not_negative(e->arg[1], false, levels) &&
		       is_not_negative(e->arg[2], false, levels);
	if (e->op == OP_CONVERT)
		return (e->type.kind == KIND_REAL || e->type.bits > e->arg[0]->type.bits) &&
		       is_not_negative(e->arg[0], fixed_sign, levels);
	if (e->type.kind != KIND_REAL)
		return false;
	if (e->op == OP_ADD)
		return is_not_negative(e->arg[0], false, levels) &&
		       is_not_negative(e->arg[1], false, levels);
	if (e->op == OP_CALL)
		return !strncmp(e->name, "sqrt", 4) || !strncmp(e->name, "hypot", 5);
	if (e->op != OP_MUL && e->op != OP_DIV)
		return false;
	add_factors(e, &factors, 4);
	each (factor, factors) {
		int count = 0;

		each (other, factors)
			count += *other == *factor;
		if (count % 2 && !(fixed_sign && !(*factor)->varies) &&
		    !is_not_negative(*factor, false, levels))
			return false;
	}
	return true;
}

enum stencil_trend trend_of_terms(expr_list terms)
{
	each (term, terms)
		if (!is_not_negative(*term, terms.count == 1, MAX_LEVELS))
			return STENCIL_NO_TREND;
	return terms.at[0]->type.kind == KIND_REAL ? STENCIL_ADDS_UP : STENCIL_RISES;
}

/* Whether E rises with the value GET. */
static bool rises_with(struct expr *e, struct expr *get)
{
	if (e->op == OP_ADD && e->type.kind == KIND_REAL &&
	    (!e->arg[0]->varies || !e->arg[1]->varies))
		return rises_with(e->arg[!e->arg[0]->varies], get);
	if (e->op == OP_SELECT && !e->arg[0]->varies)
		return (!e->arg[1]->varies || rises_with(e->arg[1], get)) &&
		       (!e->arg[2]->varies || rises_with(e->arg[2], get));
	return e == get || (e->op == OP_CONVERT && e->type.kind == KIND_REAL &&
			    e->arg[0]->type.kind == KIND_REAL && rises_with(e->arg[0], get));
}

enum stencil_trend trend_of_result(const struct nest *nest, const struct live_out *live_out,
				   int64_t *raised)
{
	/* With a recurrence, what a point offers may depend on those before it. */
	if (nest->outermost)
		each (carried, nest->outermost->carried)
			if (!(*carried)->merge && !(*carried)->is_sum)
				return STENCIL_NO_TREND;
	each (stmt, nest->top.body) {
		const struct carried *carried = (*stmt)->carried;

		if ((*stmt)->kind != STMT_GET || !contains(live_out->value, (*stmt)->result))
			continue;
		if (carried->trend != STENCIL_LATCHES)
			return rises_with(live_out->value, (*stmt)->result) ? carried->trend
									    : STENCIL_NO_TREND;

		struct expr *final = replace(live_out->value, (*stmt)->result, carried->raised);

		if (raised)
			*raised = final->value;
		return final->op == OP_INTEGER ? STENCIL_LATCHES : STENCIL_NO_TREND;
	}
	return STENCIL_NO_TREND;
}
