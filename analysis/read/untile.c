/* Undoes the user's own cache blocking, so that the runtime can choose tiles that span steps.

       for (jb = 0; jb < m; jb += size)                  for (i = 0; i < n; i++)
	   for (i = 0; i < n; i++)                ->         for (j = 0; j < m; j++)
	       for (j = jb; j < min(jb + size, m); j++)

   The inner loop may also count from zero in each block, if the body uses only jb + j. The points
   now come in another order, which check_untiling accepts or not once it knows the dependences.  */
#include "block_bounds.h"
#include "reader.h"
#include "skeleton.h"

struct untiler {
	struct nest *nest;
	struct arena *arena;
	struct blocks blocks;
	/* The loop over the points of a block; and its bounds once it runs through all. */
	struct loop *points;
	struct expr *first, *end;
	/* Adding one to the block's counter is as adding this to the point's. */
	const struct poly *shift;
	/* Expressions that are known to depend on the two counters only in that way; and the
	   assumptions that the blocks have taken over.  */
	struct table follows, replaced;
};

/* The one loop in LOOP, if all else there is an assumption, or a load where that is allowed. */
static struct loop *sole_loop(const struct loop *loop, bool may_load)
{
	struct loop *inner = NULL;

	each (stmt, loop->body)
		if ((*stmt)->loop && !inner)
			inner = (*stmt)->loop;
		else if ((*stmt)->kind != STMT_ASSUME && (!may_load || (*stmt)->kind != STMT_LOAD))
			return NULL;
	return inner;
}

static bool moves_with(const struct expr *e, const struct loop *loop)
{
	return e->varies >> loop->depth & 1;
}

static struct loop *find_points(const struct loop *blocks)
{
	struct loop *loop = sole_loop(blocks, false);

	while (loop && !moves_with(loop->first, blocks) && !moves_with(loop->end, blocks))
		loop = sole_loop(loop, true);
	return loop && loop->step > 0 ? loop : NULL;
}

static const struct poly *slope_of(const struct untiler *untiler, const struct poly *p)
{
	return coefficient_of(p, untiler->blocks.loop->counter);
}

/* Whether BOUND on the point's counter lies at one place of the grid in all blocks. */
static bool is_fixed(const struct untiler *untiler, const struct poly *bound)
{
	return !poly_add(slope_of(untiler, bound), untiler->shift, 1)->terms.count;
}

/* Joins the PARTS other than OWN, which is the block's, to *BOUND with OP. */
static bool join_fixed(const struct untiler *untiler, poly_list parts, const struct poly *own,
		       enum op op, struct expr **bound)
{
	each (part, parts) {
		struct expr *value = poly_expr(in_first_block(&untiler->blocks, *part));

		if (poly_expr(*part) == poly_expr(own))
			continue;
		if (!is_fixed(untiler, *part))
			return false;
		*bound = *bound ? binary(op, *bound, value) : value;
	}
	return true;
}

/* At most the points that the blocks span. Their number is often a quotient by their PITCH. */
static const struct poly *least_span(struct blocks *blocks, const struct poly *pitch)
{
	struct expr *length = minus(blocks->loop->end, blocks->loop->first);
	const struct poly *count = poly_of(length);
	struct expr *atom = count->terms.count == 1 && count->terms.at->coefficient == 1
				    ? lone_atom(count->terms.at)
				    : NULL;

	if (!atom || (atom->op != OP_DIV && atom->op != OP_FLOOR_DIV) ||
	    poly_expr(poly_of(atom->arg[1])) != poly_expr(pitch))
		return poly_of(multiply(poly_expr(pitch), length));

	const struct poly *span = poly_add(exact_poly(atom->arg[0]), exact_poly(atom->arg[1]), -1);

	assume_fits(blocks, span);
	return poly_offset(span, 1);
}

static bool set_end(struct untiler *untiler, struct expr *start, const struct poly *size,
		    const struct poly *pitch)
{
	const struct loop *loop = untiler->blocks.loop;
	struct expr *reach =
		simplify_index(plus(start, multiply(poly_expr(size), untiler->blocks.count)));

	/* Whole blocks that keep their order may as well be the rows of a flat array. */
	if (!untiler->end) {
		untiler->end = reach;
		return untiler->points->depth > loop->depth + 1 || loop->variable_step ||
		       untiler->nest->is_untiled;
	}

	const struct poly *spare = poly_add(least_span(&untiler->blocks, pitch),
					    poly_of(minus(untiler->end, start)), -1);

	if (!poly_is_constant(spare) || constant_term(spare) < 0)
		untiler->end = binary(OP_MIN, untiler->end, reach);
	return true;
}

/* Whether blocks from LOW to before HIGH, cut short by the other parts, lie end to end. */
static bool try_bounds(struct untiler *untiler, const struct poly *low, const struct poly *high,
		       poly_list lows, poly_list highs)
{
	struct blocks *blocks = &untiler->blocks;
	struct pool *pool = low->pool;
	int64_t step = untiler->points->step;
	const struct poly *size = poly_add(high, low, -1), *rest, *odd;
	const struct poly *pitch =
		poly_divide(size, poly_constant(pool, blocks->loop->step), &rest);
	struct expr *start = poly_expr(in_first_block(blocks, low));

	poly_divide(size, poly_constant(pool, step), &odd);
	if (!size->terms.count || slope_of(untiler, size)->terms.count || rest->terms.count ||
	    odd->terms.count || (step > 1 && lows.count > 1))
		return false;
	untiler->shift = poly_add(pitch, slope_of(untiler, low), -1);
	if (untiler->shift->terms.count && slope_of(untiler, low)->terms.count)
		return false;
	untiler->first = start;
	untiler->end = NULL;
	return join_fixed(untiler, lows, low, OP_MAX, &untiler->first) &&
	       join_fixed(untiler, highs, high, OP_MIN, &untiler->end) &&
	       assume_in_all(blocks, within(poly_expr(size), number(pool, 1),
					    number(pool, INT64_C(1) << 31))) &&
	       set_end(untiler, start, size, pitch);
}

static bool find_bounds(struct untiler *untiler)
{
	poly_list lows = { 0 }, highs = { 0 };

	if (split_bound(&untiler->blocks, index_poly(untiler->points->first), OP_MAX, &lows) &&
	    split_bound(&untiler->blocks, index_poly(untiler->points->end), OP_MIN, &highs))
		each (low, lows)
			each (high, highs)
				if (try_bounds(untiler, *low, *high, lows, highs))
					return true;
	return false;
}

static bool follows_points(struct untiler *untiler, struct expr *e);

static bool poly_follows_points(struct untiler *untiler, const struct poly *p)
{
	struct expr *block = untiler->blocks.loop->counter, *point = untiler->points->counter;
	const struct poly *expected = poly_multiply(coefficient_of(p, point), untiler->shift);

	each (term, p->terms)
		if (term->varying != block && term->varying != point &&
		    !follows_points(untiler, term->varying))
			return false;
	each (fit, p->fits)
		if (!poly_follows_points(untiler, fit->value) &&
		    !assume_in_all(&untiler->blocks, fit_condition(*fit)))
			return false;
	return expected && !poly_add(slope_of(untiler, p), expected, -1)->terms.count;
}

static bool is_atom(struct expr *e)
{
	const struct poly *p = poly_of(e);

	return e->op != OP_COUNTER && p->terms.count == 1 && p->terms.at->varying == e;
}

/* Whether E is the same for a point, whichever block that is counted from. */
static bool follows_points(struct untiler *untiler, struct expr *e)
{
	if (!e || table_get(&untiler->follows, e) ||
	    (!moves_with(e, untiler->blocks.loop) && !moves_with(e, untiler->points)))
		return true;

	bool follows = is_atom(e) ? follows_points(untiler, e->arg[0]) &&
					    follows_points(untiler, e->arg[1]) &&
					    follows_points(untiler, e->arg[2])
				  : poly_follows_points(untiler, poly_of(e));

	table_put(untiler->arena, &untiler->follows, e, follows ? e : NULL);
	return follows;
}

static bool stmt_follows_points(struct untiler *untiler, const struct stmt *stmt)
{
	const struct loop *loop = stmt->loop;

	return follows_points(untiler, stmt->when) && follows_points(untiler, stmt->address) &&
	       follows_points(untiler, stmt->value) &&
	       (!loop || loop == untiler->points ||
		(follows_points(untiler, loop->first) && follows_points(untiler, loop->end)));
}

static bool ignores_blocks(struct untiler *untiler, stmt_list statements)
{
	const struct loop *blocks = untiler->blocks.loop;

	each (array, untiler->nest->private_arrays)
		if (array->depth >= blocks->depth && array->depth < untiler->points->depth)
			return false;
	each (item, statements) {
		struct stmt *stmt = *item;

		if ((stmt->loop || stmt->parent != blocks) && stmt_follows_points(untiler, stmt))
			continue;
		if (stmt->kind != STMT_ASSUME || !assume_in_all(&untiler->blocks, stmt->value))
			return false;
		table_put(untiler->arena, &untiler->replaced, stmt, stmt);
	}
	return true;
}

static void drop_replaced(const struct untiler *untiler, struct loop *loop)
{
	int kept = 0;

	each (stmt, loop->body)
		if (!table_get(&untiler->replaced, *stmt))
			loop->body.at[kept++] = *stmt;
	loop->body.count = kept;
}

/* Moves the STATEMENTS one loop out, and into the first block. */
static void lift(struct untiler *untiler, stmt_list statements)
{
	struct loop *blocks = untiler->blocks.loop;
	struct pool *pool = blocks->counter->pool;
	unsigned outer = (1U << blocks->depth) - 1;
	struct table changes = { 0 };

	table_put(untiler->arena, &changes, blocks->counter,
		  convert(blocks->counter->type, blocks->first));
	each (item, statements) {
		struct loop *loop = (*item)->loop;
		struct expr **own = loop ? &loop->counter : &(*item)->result, *old = *own;

		if (loop) {
			*own = leaf(pool, OP_COUNTER, old->type, --loop->depth, old->name);
			drop_replaced(untiler, loop);
		} else if (old) {
			*own = new_temp(pool, old->type, old->name,
					(old->varies & outer) | (old->varies & ~outer) >> 1);
		}
		if (old)
			table_put(untiler->arena, &changes, old, *own);
	}
	substitute_in(blocks, &changes);
	each (array, untiler->nest->private_arrays)
		array->depth -= array->depth > blocks->depth;
}

static void add_assumptions(const struct untiler *untiler)
{
	struct nest *nest = untiler->nest;

	each (condition, untiler->blocks.assumptions) {
		struct stmt *stmt = make(untiler->arena, struct stmt);

		*stmt = (struct stmt){ STMT_ASSUME, nest->where, &nest->top,
				       truth((*condition)->pool, true), .value = *condition };
		push(untiler->arena, nest->top.body, stmt);
	}
}

static bool loads_between(const struct untiler *untiler, stmt_list statements)
{
	each (stmt, statements)
		if ((*stmt)->kind == STMT_LOAD && (*stmt)->parent->depth < untiler->points->depth)
			return true;
	return false;
}

static void remove_blocks(struct untiler *untiler, stmt_list statements)
{
	struct nest *nest = untiler->nest;
	struct loop *blocks = untiler->blocks.loop, *inner = sole_loop(blocks, false);
	struct stmt *stmt = blocks->stmt;

	if (loads_between(untiler, statements))
		stmt->when = both(stmt->when, binary(OP_LESS, blocks->first, blocks->end));
	if (untiler->points->depth > blocks->depth + 1 &&
	    untiler->points->depth > nest->reordered_depth)
		nest->reordered_depth = untiler->points->depth;
	nest->reordered_depth -= nest->reordered_depth > blocks->depth;
	untiler->points->first = untiler->first;
	untiler->points->end = untiler->end;
	lift(untiler, statements);
	stmt->when = both(stmt->when, inner->stmt->when);
	stmt->loop = inner;
	inner->stmt = stmt;
	if (nest->outermost == blocks)
		nest->outermost = inner;
	add_assumptions(untiler);
	nest->is_untiled = true;
}

static bool untile_loop(struct nest *nest, struct loop *loop)
{
	struct pool *pool = loop->counter->pool;
	struct untiler untiler = { .nest = nest,
				   .arena = pool->arena,
				   .points = find_points(loop) };

	if (!untiler.points || loop->step < 0 || loop->first->varies || loop->end->varies)
		return false;

	stmt_list statements = statements_in(pool->arena, loop);
	struct type type = untiler.points->counter->type;

	untiler.blocks = blocks_of(loop);
	if (!find_bounds(&untiler) || !ignores_blocks(&untiler, statements))
		return false;
	if (untiler.shift->terms.count && type.bits < 64)
		assume_in_all(&untiler.blocks,
			      binary(OP_AT_MOST, untiler.end, number(pool, type_max(type))));
	remove_blocks(&untiler, statements);
	return true;
}

bool untile_nest(struct arena *arena, struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);

	each (stmt, statements)
		if (checks_data(*stmt))
			return false;
	each (stmt, statements)
		while ((*stmt)->loop && (*stmt)->loop->stmt == *stmt &&
		       untile_loop(nest, (*stmt)->loop))
			continue;
	statements = statements_in(arena, &nest->top);
	nest->depth = 0;
	each (stmt, statements) {
		const struct loop *loop = (*stmt)->loop;

		if (loop && loop->depth > nest->depth)
			nest->depth = loop->depth;
	}
	return true;
}
