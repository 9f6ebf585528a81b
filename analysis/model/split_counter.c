/* Undoes loop coalescing: a counter that the body divides by a row length becomes two.

       for (k = 0; k < n * m; k++)                for (i = 0; i < n; i++)
	   f(k / m, k % m, u[k]);         ->          for (j = 0; j < m; j++)
							  f(i, j, u[i * m + j]);

   The pass then runs again on the new outer counter, for grids of more axes.  */
#include "analysis/passes.h"
#include "analysis/read/reader.h"

/* A smaller constant picks a colour or a component, not a column. */
enum { SHORTEST_ROW = 8 };

struct splitter {
	struct plan *plan;
	struct nest *nest;
	const struct poly *length;
	struct expr *row, *column, *runs;
	struct table changes, nonnegative;
};

static bool divides_by_invariant(const struct expr *e)
{
	return (e->op == OP_DIV || e->op == OP_MOD) && is_integer(e->type) && e->type.bits <= 64 &&
	       !e->arg[1]->varies;
}

static bool is_shorter(const struct poly *a, const struct poly *b)
{
	const struct term *x = a->terms.at, *y = b->terms.at;

	return x->degree != y->degree ? x->degree < y->degree : x->coefficient < y->coefficient;
}

/* The shortest length that the counter is divided by, if that is meant as one of a row. */
static const struct poly *find_length(struct plan *plan, const struct loop *loop)
{
	stmt_list statements = statements_in(plan->arena, loop);
	const struct poly *length = NULL, *rest;
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	bool has_quotient = false;

	each (stmt, statements)
		collect_stmt(*stmt, &seen, &nodes);
	each (node, nodes) {
		if (!divides_by_invariant(*node) ||
		    poly_expr(poly_of((*node)->arg[0])) != widen(loop->counter))
			continue;

		const struct poly *divisor = exact_poly((*node)->arg[1]);

		if (poly_is_constant(divisor) && constant_term(divisor) < SHORTEST_ROW)
			continue;
		has_quotient |= (*node)->op == OP_DIV;
		length = !length || is_shorter(divisor, length) ? divisor : length;
	}
	if (!length)
		return NULL;
	poly_divide(poly_of(loop->end), length, &rest);
	return !rest->terms.count || (has_quotient && !poly_is_constant(length)) ? length : NULL;
}

static void assume_of_split(struct splitter *splitter, struct loop *loop, struct expr *condition)
{
	struct stmt *stmt = make(splitter->plan->arena, struct stmt);

	*stmt = (struct stmt){ STMT_ASSUME, splitter->nest->where, loop, splitter->runs,
			       .value = condition };
	if (!is_constant(condition, 1))
		push(splitter->plan->arena, loop->body, stmt);
}

static void assume_at_least(struct splitter *splitter, const struct poly *value, int64_t least)
{
	each (fit, value->fits)
		assume_of_split(splitter, &splitter->nest->top, fit_condition(*fit));
	assume_of_split(splitter, &splitter->nest->top,
			binary(OP_AT_MOST, number(value->pool, least), poly_expr(value)));
}

/* Q, if VALUE is Q rows plus the column. Nothing may wrap on the way to it. */
static const struct poly *rows_in(struct splitter *splitter, const struct poly *value)
{
	const struct poly *rest, *rows = poly_divide(value, splitter->length, &rest);

	if (poly_expr(rest) != widen(splitter->column))
		return NULL;
	each (fit, value->fits)
		if (poly_varies_at(fit->value, 0))
			assume_of_split(splitter, splitter->nest->outermost->body.at[0]->loop,
					fit_condition(*fit));
		else
			assume_of_split(splitter, &splitter->nest->top, fit_condition(*fit));
	return poly_of(poly_expr(rows));
}

static struct expr *split_division(struct splitter *splitter, struct expr *e)
{
	const struct poly *rest, *divisor = exact_poly(e->arg[1]);
	const struct poly *factor = poly_divide(divisor, splitter->length, &rest);
	const struct poly *rows =
		rest->terms.count ? NULL : rows_in(splitter, exact_poly(e->arg[0]));
	const struct poly *shift = rows ? coefficient_of(rows, NULL) : NULL;

	if (!rows || (poly_is_constant(shift) && constant_term(shift) < 0))
		return e;
	each (term, rows->terms)
		if (term->varying && (term->degree || term->coefficient < 0 ||
				      !table_get(&splitter->nonnegative, term->varying)))
			return e;
	assume_at_least(splitter, shift, 0);
	assume_at_least(splitter, divisor, 1);

	struct expr *count = convert(e->type, poly_expr(rows)), *by = poly_expr(factor);
	struct expr *column = convert(e->type, splitter->column);

	if (poly_expr(rows) == widen(splitter->row))
		count = convert(e->type, splitter->row);
	if (is_constant(by, 1))
		return e->op == OP_DIV ? count : column;
	count = binary(e->op, count, convert(e->type, by));
	table_put(e->pool->arena, &splitter->nonnegative, count, count);
	return e->op == OP_DIV
		       ? count
		       : plus(multiply(count, convert(e->type, poly_expr(splitter->length))),
			      column);
}

/* k < m says that the row is below 1. */
static struct expr *split_comparison(struct splitter *splitter, struct expr *e)
{
	const struct poly *gap = poly_offset(
		poly_add(exact_poly(e->arg[0]), exact_poly(e->arg[1]), -1), -(e->op == OP_AT_MOST));
	const struct poly *rows = rows_in(splitter, gap);
	bool is_negated = !rows;

	if (is_negated)
		rows = rows_in(splitter, poly_offset(poly_scale(gap, -1), -1));
	if (!rows || !poly_varies_at(rows, 0))
		return e;

	struct expr *below = binary(OP_LESS, poly_expr(rows), number(e->pool, 0));

	return is_negated ? negation(below) : below;
}

static struct expr *rewrite(struct splitter *splitter, struct expr *e)
{
	struct expr *result = e ? table_get(&splitter->changes, e) : NULL, *args[MAX_OPERANDS];

	if (!e || result || !e->varies || !e->arg[0])
		return result ? result : e;
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = rewrite(splitter, e->arg[i]);
	result = rebuild(e, args);
	if (divides_by_invariant(result))
		result = split_division(splitter, result);
	else if ((result->op == OP_LESS || result->op == OP_AT_MOST) &&
		 is_integer(result->arg[0]->type) && result->arg[0]->type.bits <= 64 &&
		 contains(result, splitter->row))
		result = split_comparison(splitter, result);
	table_put(e->pool->arena, &splitter->changes, e, result);
	return result;
}

/* Moves the STATEMENTS one loop deeper. */
static void deepen(struct splitter *splitter, stmt_list statements)
{
	struct pool *pool = splitter->plan->pool;

	each (item, statements) {
		struct stmt *stmt = *item;
		struct loop *loop = stmt->loop;
		struct expr **own = loop ? &loop->counter : &stmt->result, *old = *own;

		stmt->when = rewrite(splitter, stmt->when);
		stmt->address = rewrite(splitter, stmt->address);
		stmt->value = rewrite(splitter, stmt->value);
		if (loop) {
			loop->first = rewrite(splitter, loop->first);
			loop->end = rewrite(splitter, loop->end);
			*own = leaf(pool, OP_COUNTER, old->type, ++loop->depth, old->name);
		} else if (old) {
			*own = new_temp(pool, old->type, old->name, old->varies << 1);
		}
		if (old)
			table_put(pool->arena, &splitter->changes, old, *own);
	}
	each (array, splitter->nest->private_arrays)
		array->depth++;
	splitter->nest->depth++;
	splitter->nest->reordered_depth += splitter->nest->reordered_depth > 0;
}

/* A loop that begins or ends within a row has a shorter first or last one. */
static void set_bounds(struct splitter *splitter, struct loop *outer, struct loop *inner)
{
	struct expr *first = outer->first, *last = offset_by(outer->end, -1);
	struct expr *length = poly_expr(splitter->length), *row = widen(splitter->row);
	const struct poly *rest;

	outer->first = poly_expr(poly_divide(poly_of(first), splitter->length, &rest));
	inner->first = number(first->pool, 0);
	if (rest->terms.count) {
		outer->first = binary(OP_DIV, first, length);
		inner->first = choose(binary(OP_EQUAL, row, outer->first),
				      binary(OP_MOD, first, length), inner->first);
		outer->stmt->when = splitter->runs;
	}
	outer->end = poly_expr(poly_divide(poly_of(outer->end), splitter->length, &rest));
	inner->end = length;
	if (rest->terms.count) {
		outer->end = offset_by(binary(OP_DIV, last, length), 1);
		inner->end = choose(binary(OP_EQUAL, offset_by(row, 1), outer->end),
				    offset_by(binary(OP_MOD, last, length), 1), length);
		outer->stmt->when = splitter->runs;
	}
}

bool split_counter(struct plan *plan, struct sweep *sweep)
{
	struct nest *nest = sweep->nest;
	struct loop *outer = nest->outermost;
	const struct poly *length = outer && outer->step == 1 && nest->depth < MAX_RANK &&
						    !outer->first->varies && !outer->end->varies &&
						    !poly_of(outer->first)->fits.count &&
						    !poly_of(outer->end)->fits.count
					    ? find_length(plan, outer)
					    : NULL;

	if (!length)
		return true;

	struct expr *flat = outer->counter, *size = poly_expr(length);
	const char *name = expr_text(flat), *by = expr_text(size);
	struct splitter splitter = {
		.plan = plan,
		.nest = nest,
		.length = poly_of(size),
		.row = leaf(plan->pool, OP_COUNTER, flat->type, 1,
			    arena_printf(plan->arena, "%s / %s", name, by)),
		.column = leaf(plan->pool, OP_COUNTER, flat->type, 2,
			       arena_printf(plan->arena, "%s %% %s", name, by)),
		.runs = both(outer->stmt->when, binary(OP_LESS, outer->first, outer->end))
	};
	stmt_list statements = statements_in(plan->arena, outer);
	struct loop *inner = make(plan->arena, struct loop);

	assume_at_least(&splitter, length, 1);
	assume_at_least(&splitter, poly_of(outer->first), 0);
	*inner = *outer;
	inner->depth = 2;
	inner->counter = splitter.column;
	inner->stmt = make(plan->arena, struct stmt);
	*inner->stmt = (struct stmt){ STMT_LOOP, outer->stmt->where, outer, truth(plan->pool, true),
				      .loop = inner };
	each (stmt, inner->body)
		(*stmt)->parent = inner;
	outer->counter = splitter.row;
	outer->body = (stmt_list){ 0 };
	push(plan->arena, outer->body, inner->stmt);
	set_bounds(&splitter, outer, inner);
	table_put(plan->arena, &splitter.nonnegative, splitter.row, splitter.row);
	table_put(plan->arena, &splitter.changes, flat,
		  plus(multiply(splitter.row, convert(flat->type, size)), splitter.column));
	deepen(&splitter, statements);
	/* The counter may have numbered blocks. */
	if (nest->may_untile)
		untile_nest(plan->arena, nest);
	learn_shapes(plan, nest);
	sweep->is_stale = true;
	return true;
}
