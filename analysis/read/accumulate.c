/* Reduction recognition: finds the scalars that a nest's outermost loop carries only as sums,
   extremes or last values, and how to join the parts that threads compute without changing a bit.

       count += u[i] > 0;                 parts add up, in any order
       if (u[i] > most) most = u[i];      parts are compared, in the order of their points  */
#include "reader.h"

#include <string.h>

/* On the nodes visited in one scalar's updates, which may share many. */
enum { MAX_VISITS = 100000 };

struct matcher {
	struct region *region;
	struct carried *carried;
	struct expr *mine, *later;
	/* The nodes that depend on the scalar. */
	struct table tainted;
	int visits;
	/* For each GET, when it still has the scalar's value; and the condition for the node at
	 * hand. */
	struct table *current;
	struct expr *path;
	/* The one form that every update has, with MINE and LATER as its operands. */
	struct expr *merge, *neutral;
	bool ordered, approximate, forgets;
	/* The constant that overwrites it, as a flag is raised; or MINE if there are other values.
	 */
	struct expr *raised;
	/* Its updates take a maximum; or they add these terms, or set their bits. */
	bool rises;
	expr_list terms;
	/* Rewrites updates so that they vectorise. */
	struct table rewrites;
};

static bool is_tainted(const struct matcher *matcher, const struct expr *e)
{
	return e && table_get(&matcher->tainted, e);
}

static bool is_call(const struct expr *e, const char *stem)
{
	size_t length = strlen(stem);

	return e->op == OP_CALL && !strncmp(e->name, stem, length) && strlen(e->name) <= length + 1;
}

/* Equal values that are never -0 have equal bits, so it does not matter which one is kept. */
static bool never_negative_zero(const struct expr *e, int levels)
{
	if (e->type.kind != KIND_REAL || e->op == OP_ABS ||
	    (e->op == OP_MUL && e->arg[0] == e->arg[1]))
		return true;
	if (e->op == OP_REAL)
		return e->name[0] != '-';
	if (!levels--)
		return false;
	if (e->op == OP_CONVERT && e->arg[0]->op == OP_CONVERT &&
	    same_type(e->arg[0]->arg[0]->type, e->type))
		return never_negative_zero(e->arg[0]->arg[0], levels);
	if (e->op == OP_CONVERT)
		return (e->arg[0]->type.kind != KIND_REAL || e->arg[0]->type.bits < e->type.bits ||
			e->arg[0]->op == OP_ABS) &&
		       never_negative_zero(e->arg[0], levels);
	if (e->op == OP_ADD)
		return never_negative_zero(e->arg[0], levels) ||
		       never_negative_zero(e->arg[1], levels);
	if (e->op == OP_SELECT)
		return never_negative_zero(e->arg[1], levels) &&
		       never_negative_zero(e->arg[2], levels);
	return is_call(e, "sqrt") && never_negative_zero(e->arg[0], levels);
}

static bool agree(struct matcher *matcher, struct expr *merge, struct expr *neutral)
{
	if (matcher->merge && matcher->merge != merge)
		return false;
	matcher->merge = merge;
	matcher->neutral = neutral;
	return true;
}

static struct expr *extreme(struct pool *pool, struct type type, bool highest)
{
	if (type.kind == KIND_REAL)
		return real(pool, type, highest ? "Inf" : "-Inf");
	if (type.kind != KIND_SIGNED)
		return integer(pool, type, -highest);

	int64_t top = type.bits == 64 ? INT64_MAX : type_max(type);

	return integer(pool, type, highest ? top : -top - 1);
}

static struct expr *is_nan(struct expr *e)
{
	return negation(binary(OP_EQUAL, e, e));
}

/* Whether an extreme of the scalar and OFFER, taken in a wider type, may be taken in the scalar's.
 */
static bool keeps_order(const struct matcher *matcher, struct expr *offer)
{
	struct type type = matcher->mine->type;

	if (same_type(offer->type, type))
		return true;
	/* Rounding keeps the order, but could make a tie of zeros where the source saw none. */
	if (offer->type.kind == KIND_REAL && type.kind == KIND_REAL)
		return never_negative_zero(convert(type, offer), 4) ||
		       (offer->op == OP_CONVERT && same_type(offer->arg[0]->type, type));
	return offer->op == OP_CONVERT && same_type(offer->arg[0]->type, type) &&
	       offer->type.bits > type.bits &&
	       (offer->type.kind == KIND_SIGNED || type.kind == KIND_UNSIGNED);
}

/* Whether E is VALUE, which a comparison may have widened. */
static bool stands_for(struct expr *e, struct expr *value)
{
	return e == value || (e->op == OP_CONVERT && e->arg[0] == value) ||
	       (value->op == OP_CONVERT && value->arg[0] == e);
}

static bool match(struct matcher *matcher, struct expr *e);

/* Whether E chooses, on other grounds, only between OLD and OFFER. */
static bool picks_between(struct matcher *matcher, struct expr *e, struct expr *old,
			  struct expr *offer)
{
	return stands_for(e, old) || stands_for(e, offer) ||
	       (e->op == OP_SELECT && !is_tainted(matcher, e->arg[0]) &&
		++matcher->visits < MAX_VISITS && picks_between(matcher, e->arg[1], old, offer) &&
		picks_between(matcher, e->arg[2], old, offer));
}

/* E is `old < offer ? offer : old`, in any of its eight spellings. */
static bool match_comparison(struct matcher *matcher, struct expr *e)
{
	struct expr *test = e->arg[0];

	if (test->op != OP_LESS && test->op != OP_AT_MOST)
		return false;

	bool old_first = is_tainted(matcher, test->arg[0]);
	struct expr *old = test->arg[!old_first], *offer = test->arg[old_first];
	bool taken_if_true = stands_for(e->arg[2], old);
	struct type type = matcher->mine->type;

	if (is_tainted(matcher, offer) || !keeps_order(matcher, offer) ||
	    (!taken_if_true && !stands_for(e->arg[1], old)) ||
	    !picks_between(matcher, e->arg[taken_if_true ? 1 : 2], old, offer) ||
	    !match(matcher, old))
		return false;

	struct expr *mine = matcher->mine, *later = matcher->later;
	struct expr *same_test =
		old_first ? binary(test->op, mine, later) : binary(test->op, later, mine);
	struct expr *merge =
		taken_if_true ? choose(same_test, later, mine) : choose(same_test, mine, later);

	matcher->ordered |= !never_negative_zero(convert(type, offer), 4);
	matcher->rises = old_first == taken_if_true;
	if (taken_if_true || type.kind != KIND_REAL)
		return agree(matcher, merge, extreme(e->pool, type, old_first != taken_if_true));
	/* This spelling takes a NaN, and then takes whatever comes next. */
	matcher->ordered = matcher->forgets = true;
	return !matcher->region->keeps_flags && stands_for(e->arg[2], offer) &&
	       agree(matcher, choose(is_nan(later), mine, merge), real(e->pool, type, "QNaN"));
}

static bool match_library_extreme(struct matcher *matcher, struct expr *e, struct expr *old,
				  struct expr *offer)
{
	bool old_first = old == e->arg[0];
	struct type type = matcher->mine->type;
	struct expr *args[MAX_OPERANDS] = {
		convert(e->type, old_first ? matcher->mine : matcher->later),
		convert(e->type, old_first ? matcher->later : matcher->mine)
	};
	struct expr *wins =
		is_call(e, "fmax") ? binary(OP_LESS, old, offer) : binary(OP_LESS, offer, old);

	matcher->ordered |= !never_negative_zero(convert(type, offer), 4);
	matcher->rises = is_call(e, "fmax");
	table_put(e->pool->arena, &matcher->rewrites, e,
		  choose(either(wins, is_nan(old)), offer, old));
	return agree(matcher, convert(type, rebuild(e, args)), real(e->pool, type, "QNaN"));
}

/* A reduction clause alone lets threads split a sum, and keeps its order within each. */
static bool may_reorder(const struct matcher *matcher)
{
	const struct clauses *clauses = &matcher->region->clauses;

	return clauses->reassociate || matcher->carried->in_lanes ||
	       clauses->target != TARGET_ON_CPU || clauses->distribute;
}

static bool match_operation(struct matcher *matcher, struct expr *e)
{
	struct pool *pool = e->pool;
	struct type type = matcher->mine->type;
	bool old_first = is_tainted(matcher, e->arg[0]), is_real = type.kind == KIND_REAL;
	struct expr *old = e->arg[!old_first], *offer = e->arg[old_first];
	enum op op = e->op == OP_SUB && old_first ? OP_ADD : e->op;

	if (!offer || e->arg[2] || is_tainted(matcher, offer) || !match(matcher, old))
		return false;
	if (is_call(e, "fmax") || is_call(e, "fmin"))
		return keeps_order(matcher, offer) && match_library_extreme(matcher, e, old, offer);
	if (op != OP_ADD && op != OP_MUL && op != OP_MIN && op != OP_MAX && op != OP_AND &&
	    op != OP_OR && op != OP_XOR)
		return false;

	struct expr *merge = binary(op, matcher->mine, matcher->later);

	matcher->rises = op == OP_MAX;
	if (op == OP_OR ||
	    (op == OP_ADD && (is_real || (type.kind == KIND_SIGNED && type.bits >= 32))))
		push(pool->arena, matcher->terms,
		     e->op == OP_SUB ? unary(OP_NEGATE, offer) : offer);
	if (op == OP_MIN || op == OP_MAX)
		return keeps_order(matcher, offer) &&
		       agree(matcher, merge, extreme(pool, type, op == OP_MIN));
	if (!is_real)
		return agree(matcher, merge,
			     integer(pool, type, op == OP_MUL ? 1 : -(op == OP_AND)));
	matcher->approximate = true;
	matcher->ordered |= !may_reorder(matcher);
	if (op == OP_MUL)
		return matcher->carried->reduced &&
		       agree(matcher, merge, real(pool, type, "0x1p+0"));
	return (matcher->region->clauses.reassociate || matcher->carried->reduced) &&
	       agree(matcher, merge, real(pool, type, "-0x0.0p+0"));
}

/* The conversion E, if it is of fmin or fmax of two integers that the real type holds; or NULL. */
static struct expr *as_integer_extreme(struct expr *e)
{
	struct expr *inner = e->arg[0];

	if ((!is_call(inner, "fmin") && !is_call(inner, "fmax")) || !is_integer(e->type) ||
	    2 * e->type.bits > inner->type.bits)
		return NULL;
	for (int i = 0; i < 2; i++)
		if (inner->arg[i]->op != OP_CONVERT ||
		    !same_type(inner->arg[i]->arg[0]->type, e->type))
			return NULL;
	return binary(is_call(inner, "fmin") ? OP_MIN : OP_MAX, inner->arg[0]->arg[0],
		      inner->arg[1]->arg[0]);
}

/* Whether E is the scalar after some updates. */
static bool match(struct matcher *matcher, struct expr *e)
{
	struct type type = matcher->mine->type;

	if (++matcher->visits > MAX_VISITS ||
	    (e->type.kind == KIND_REAL) != (type.kind == KIND_REAL) || e->type.bits < type.bits)
		return false;
	if (!is_tainted(matcher, e)) {
		matcher->raised = e->op == OP_INTEGER && (!matcher->raised || matcher->raised == e)
					  ? e
					  : matcher->mine;
		matcher->ordered = matcher->forgets = true;
		return agree(matcher, matcher->mine, zero(e->pool, type));
	}
	if (e->op == OP_TEMP)
		return table_get(matcher->current, e) &&
		       implies(matcher->path, table_get(matcher->current, e));
	if (e->op == OP_CONVERT && as_integer_extreme(e)) {
		table_put(e->pool->arena, &matcher->rewrites, e, as_integer_extreme(e));
		return match_operation(matcher, as_integer_extreme(e));
	}
	if (e->op == OP_CONVERT)
		return match(matcher, e->arg[0]);
	if (e->op != OP_SELECT)
		return match_operation(matcher, e);
	/* flag || x, and flag && x */
	if (type.bits == 1 && is_tainted(matcher, e->arg[0]) && !is_comparison(e->arg[0]) &&
	    !is_tainted(matcher, e->arg[1]) && !is_tainted(matcher, e->arg[2]) &&
	    (is_constant(e->arg[1], 1) || is_constant(e->arg[2], 0)))
		return match(matcher, e->arg[0]) &&
		       match(matcher, e->arg[is_constant(e->arg[1], 1) ? 1 : 2]);
	if (is_tainted(matcher, e->arg[0]))
		return match_comparison(matcher, e);

	struct expr *path = matcher->path;
	bool ok = true;

	for (int side = 1; side <= 2 && ok; side++) {
		matcher->path = both(path, side == 1 ? e->arg[0] : negation(e->arg[0]));
		ok = match(matcher, e->arg[side]);
	}
	matcher->path = path;
	return ok;
}

static void taint(struct matcher *matcher, stmt_list statements, expr_list nodes)
{
	struct arena *arena = matcher->region->pool->arena;

	each (stmt, statements)
		if ((*stmt)->kind == STMT_GET && (*stmt)->carried == matcher->carried)
			table_put(arena, &matcher->tainted, (*stmt)->result, *stmt);
	each (node, nodes)
		for (int i = 0; i < MAX_OPERANDS; i++)
			if (is_tainted(matcher, (*node)->arg[i]))
				table_put(arena, &matcher->tainted, *node, *node);
}

static bool carries(const struct loop *loop, const struct carried *carried)
{
	each (item, loop->carried)
		if (*item == carried)
			return true;
	return false;
}

/* An update must build on the scalar's latest value, as lanes and threads hold only parts of it. */
static bool match_all(struct matcher *matcher, const struct loop *loop)
{
	struct pool *pool = matcher->region->pool;
	struct table *current = make(pool->arena, struct table);
	expr_list gets = { 0 };

	each (item, loop->body) {
		const struct stmt *stmt = *item;
		bool updates = stmt->kind == STMT_SET && stmt->carried == matcher->carried;

		matcher->current = current;
		matcher->path = truth(pool, true);
		if (is_tainted(matcher, stmt->when) || is_tainted(matcher, stmt->address) ||
		    (updates ? !match(matcher, stmt->value) : is_tainted(matcher, stmt->value)))
			return false;
		if (stmt->loop &&
		    (is_tainted(matcher, stmt->loop->first) ||
		     is_tainted(matcher, stmt->loop->end) || !match_all(matcher, stmt->loop)))
			return false;
		if (updates || (stmt->loop && carries(stmt->loop, matcher->carried)))
			each (get, gets)
				table_put(pool->arena, current, *get,
					  both(table_get(current, *get), negation(stmt->when)));
		if (stmt->kind == STMT_GET)
			table_put(pool->arena, current, *push(pool->arena, gets, stmt->result),
				  truth(pool, true));
	}
	return true;
}

/* Whether E, a value of the scalar, has forgotten the earlier points. FLAGS has the answers. */
static struct expr *flag_of(struct matcher *matcher, struct expr *e, struct table *flags)
{
	struct expr *flag = table_get(flags, e);

	if (flag)
		return flag;
	if (!is_tainted(matcher, e))
		return truth(e->pool, true);
	if (e->op == OP_CONVERT)
		flag = flag_of(matcher, e->arg[0], flags);
	else if (is_tainted(matcher, e->arg[0]))
		flag = either(flag_of(matcher, e->arg[1], flags), is_nan(e->arg[2]));
	else
		flag = choose(e->arg[0], flag_of(matcher, e->arg[1], flags),
			      flag_of(matcher, e->arg[2], flags));
	table_put(e->pool->arena, flags, e, flag);
	return flag;
}

/* Gives each statement that gets or sets the scalar a twin for its flag. */
static void track_flag(struct matcher *matcher, struct loop *loop, struct table *flags)
{
	struct pool *pool = matcher->region->pool;
	struct carried *flag = matcher->carried->forgets;
	stmt_list body = loop->body;

	for (int i = 0; i < loop->carried.count; i++)
		if (loop->carried.at[i] == matcher->carried)
			push(pool->arena, loop->carried, flag);
	loop->body = (stmt_list){ 0 };
	each (item, body) {
		struct stmt *stmt = *item, *twin;

		push(pool->arena, loop->body, stmt);
		if (stmt->loop)
			track_flag(matcher, stmt->loop, flags);
		if (stmt->carried != matcher->carried)
			continue;
		twin = make(pool->arena, struct stmt);
		*twin = *stmt;
		twin->carried = flag;
		if (stmt->kind == STMT_SET) {
			twin->value = flag_of(matcher, stmt->value, flags);
		} else {
			twin->result = new_temp(pool, truth_type, flag->name, stmt->result->varies);
			table_put(pool->arena, flags, stmt->result, twin->result);
		}
		push(pool->arena, loop->body, twin);
	}
}

static void add_flag(struct matcher *matcher, struct loop *outermost)
{
	struct pool *pool = matcher->region->pool;
	struct carried *carried = matcher->carried, *flag = make(pool->arena, struct carried);
	struct table flags = { 0 };

	*flag = (struct carried){ .name = "forgets",
				  .type = truth_type,
				  .merge = either(merge_hole(pool, PART_MINE, truth_type),
						  merge_hole(pool, PART_LATER, truth_type)),
				  .neutral = truth(pool, false),
				  .ordered = true };
	carried->forgets = flag;
	carried->merge =
		choose(merge_hole(pool, PART_FORGETS, truth_type), matcher->later, carried->merge);
	track_flag(matcher, outermost, &flags);
}

/* A flag that is only ever given one value has it if any part does, in whatever order. */
static void merge_as_flag(struct matcher *matcher)
{
	struct expr *raised = convert(matcher->mine->type, matcher->raised);

	matcher->merge = choose(binary(OP_EQUAL, matcher->later, raised), raised, matcher->mine);
	matcher->neutral = integer(raised->pool, raised->type, !raised->value);
	matcher->ordered = matcher->forgets = false;
}

static void note_trend(const struct matcher *matcher)
{
	struct carried *carried = matcher->carried;

	if (matcher->raised && matcher->raised->op == OP_INTEGER) {
		carried->trend = STENCIL_LATCHES;
		carried->raised = convert(carried->type, matcher->raised);
	} else if (matcher->terms.count && carried->type.bits == 1) {
		carried->trend = STENCIL_LATCHES;
		carried->raised = integer(matcher->region->pool, carried->type, 1);
	} else if (matcher->terms.count) {
		carried->trend = trend_of_terms(matcher->terms);
	} else if (matcher->rises) {
		carried->trend = matcher->forgets ? STENCIL_RISES_IF_FINITE : STENCIL_RISES;
	}
}

/* Whether all that LOOP does to the matcher's scalar is updates of one form. */
static bool accumulates_in(struct matcher *matcher, struct region *region, struct carried *carried,
			   const struct loop *loop)
{
	stmt_list statements = statements_in(region->pool->arena, loop);
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	*matcher = (struct matcher){ .region = region,
				     .carried = carried,
				     .mine = merge_hole(region->pool, PART_MINE, carried->type),
				     .later = merge_hole(region->pool, PART_LATER, carried->type) };
	each (stmt, statements)
		collect_stmt(*stmt, &seen, &nodes);
	taint(matcher, statements, nodes);
	return (carried->type.bits <= 64 || carried->type.kind == KIND_REAL) &&
	       match_all(matcher, loop) && matcher->merge;
}

struct expr *exact_merge_in(struct region *region, struct carried *carried, const struct loop *loop)
{
	struct matcher matcher;

	return accumulates_in(&matcher, region, carried, loop) && !matcher.ordered &&
			       !matcher.approximate
		       ? matcher.merge
		       : NULL;
}

void find_accumulators(struct region *region, struct nest *nest)
{
	struct loop *outermost = nest->outermost;

	fold_partial_results(region, outermost);
	for (int i = 0, count = outermost->carried.count; i < count; i++) {
		struct carried *carried = outermost->carried.at[i];
		struct matcher matcher;

		if (!accumulates_in(&matcher, region, carried, outermost) &&
		    !(respell_flag(region->pool->arena, nest, carried) &&
		      accumulates_in(&matcher, region, carried, outermost))) {
			struct region lenient = *region;

			lenient.clauses.reassociate = true;
			carried->is_sum = accumulates_in(&matcher, &lenient, carried, outermost);
			if (carried->is_sum)
				note_trend(&matcher);
			continue;
		}
		if (matcher.raised && matcher.raised->op == OP_INTEGER)
			merge_as_flag(&matcher);
		note_trend(&matcher);
		carried->merge = matcher.merge;
		carried->neutral = matcher.neutral;
		carried->ordered = matcher.ordered;
		carried->approximate = matcher.approximate;
		if (matcher.forgets)
			add_flag(&matcher, outermost);
		/* The rewrites compare values that may be NaN. */
		if (!matcher.ordered && !region->keeps_flags)
			substitute_in(outermost, &matcher.rewrites);
	}
}
