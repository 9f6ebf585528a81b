/* Flow, anti and output dependences within a nest, and what they allow each loop. Those between
   nests follow from the footprints of a tile (shifts.c).  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

const struct loop_facts *facts_of(const struct sweep *sweep, const struct loop *loop)
{
	return table_get(&sweep->facts_of, loop);
}

static struct loop_facts *open_facts(struct sweep *sweep, const struct loop *loop)
{
	return table_get(&sweep->facts_of, loop);
}

struct loop *common_loop(const struct stmt *a, const struct stmt *b)
{
	struct loop *x = loop_at(a->parent, b->parent->depth), *y = loop_at(b->parent, x->depth);

	while (x != y) {
		x = x->stmt->parent;
		y = y->stmt->parent;
	}
	return x;
}

static bool add_dependence(struct plan *plan, struct sweep *sweep, struct access *source,
			   struct access *sink, struct loop *carrier, __isl_take isl_map *relation)
{
	bool writes_first = source->stmt->kind == STMT_STORE,
	     writes_last = sink->stmt->kind == STMT_STORE;
	isl_bool empty = isl_map_is_empty(relation);

	if (empty != isl_bool_false) {
		isl_map_free(relation);
		return empty == isl_bool_true;
	}
	push(plan->arena, sweep->dependences,
	     (struct dependence){ !writes_first ? DEPENDENCE_ANTI
				  : writes_last ? DEPENDENCE_OUTPUT
						: DEPENDENCE_FLOW,
				  source, sink, carrier, keep_map(plan, relation) });
	if (carrier)
		open_facts(sweep, carrier)->independent = false;
	return true;
}

struct expr *may_occur(struct plan *plan, const struct dependence *dependence)
{
	isl_ctx_reset_error(plan->isl);
	isl_ctx_reset_operations(plan->isl);

	own(set) sizes = isl_set_coalesce(
		isl_set_remove_divs(isl_map_params(isl_map_copy(dependence->relation))));
	struct expr *condition = sizes ? set_to_expr(plan->pool, sizes) : NULL;

	return condition ? condition : truth(plan->pool, true);
}

isl_map *earlier_in(__isl_take isl_map *relation, const struct loop *loop)
{
	return (loop->step > 0 ? isl_map_order_lt : isl_map_order_gt)(
		relation, isl_dim_in, loop->depth - 1, isl_dim_out, loop->depth - 1);
}

/* Whether A and B pick planes, or interleaved components, that are an unknown distance apart. */
static bool are_interleaved(const struct access *a, const struct access *b)
{
	for (int d = 0; d < a->field->rank; d++) {
		const struct poly *gap =
			coefficient_of(poly_add(a->subscript[d], b->subscript[d], -1), NULL);

		if (!poly_is_constant(gap) && !poly_varies_at(a->subscript[d], 0) &&
		    !poly_varies_at(b->subscript[d], 0))
			return true;
		each (term, a->subscript[d]->terms)
			if (term->varying && llabs(term->coefficient) > 1 && !poly_is_constant(gap))
				return true;
	}
	return false;
}

/* A stands before B in the source, or is B. */
static bool relate(struct plan *plan, struct sweep *sweep, struct access *a, struct access *b)
{
	struct loop *common = common_loop(a->stmt, b->stmt);
	int private_depth = a->field->private_array ? a->field->private_array->depth : 0;
	own(map) conflicts =
		isl_map_apply_range(isl_map_copy(relation_of(sweep->model, a)),
				    isl_map_reverse(isl_map_copy(relation_of(sweep->model, b))));

	/* As with u[i][now] and u[i][next], they are checked to be apart at run time. */
	if (are_interleaved(a, b)) {
		own(map) same = isl_map_identity(isl_map_get_space(conflicts));
		own(set) clash = isl_set_coalesce(isl_map_params(
			isl_map_subtract(isl_map_copy(conflicts), isl_map_copy(same))));
		struct expr *clashes = set_to_expr(plan->pool, clash);

		if (!clashes)
			return false;
		sweep->safe = choose(clashes, truth(plan->pool, false), sweep->safe);
		conflicts = isl_map_intersect(conflicts, isl_map_copy(same));
	}
	for (int depth = 1; depth <= common->depth; depth++) {
		struct loop *loop = loop_at(common, depth);

		if (depth > private_depth &&
		    (!add_dependence(plan, sweep, a, b, loop,
				     earlier_in(isl_map_copy(conflicts), loop)) ||
		     (a != b &&
		      !add_dependence(plan, sweep, b, a, loop,
				      earlier_in(isl_map_reverse(isl_map_copy(conflicts)), loop)))))
			return false;
		conflicts =
			isl_map_equate(conflicts, isl_dim_in, depth - 1, isl_dim_out, depth - 1);
	}
	return a == b || add_dependence(plan, sweep, a, b, NULL, isl_map_copy(conflicts));
}

static bool may_conflict(const struct access *a, const struct access *b)
{
	return a->field == b->field &&
	       (a->stmt->kind == STMT_STORE || b->stmt->kind == STMT_STORE) &&
	       a->member.offset < b->member.offset + b->member.type.bytes &&
	       b->member.offset < a->member.offset + a->member.type.bytes;
}

/* What stands between the loops of the band runs again for each tile, so it may only load. */
static void find_band(struct sweep *sweep)
{
	for (struct loop *loop = sweep->nest->outermost, *inner; loop; loop = inner) {
		int others = 0;

		inner = NULL;
		sweep->band[sweep->band_depth++] = loop;
		each (stmt, loop->body)
			if ((*stmt)->loop && !inner)
				inner = (*stmt)->loop;
			else
				others += (*stmt)->loop || (*stmt)->kind == STMT_STORE ||
					  (*stmt)->kind == STMT_SET;
		if (others)
			return;
	}
}

static bool carries_only_accumulators(const struct sweep *sweep, const struct loop *loop)
{
	each (carried, loop->carried)
		if (!(*carried)->merge)
			return false;
	if (sweep->ordered)
		return loop->depth == 1;
	/* A scalar that an outer loop carries in order must see this one whole. */
	return loop->depth == 1 || carries_only_accumulators(sweep, loop->stmt->parent);
}

static bool is_cuttable(const struct sweep *sweep, const struct loop *loop)
{
	int at = loop->depth - 1;

	if (!carries_only_accumulators(sweep, loop))
		return false;
	each (dependence, sweep->dependences) {
		if (common_loop(dependence->source->stmt, dependence->sink->stmt)->depth <
		    loop->depth)
			return false;

		own(map) level = isl_map_equate(isl_map_copy(dependence->relation), isl_dim_in, at,
						isl_dim_out, at);

		if (isl_map_is_subset(dependence->relation, level) != isl_bool_true)
			return false;
	}
	return true;
}

bool find_dependences(struct plan *plan, struct sweep *sweep)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);

	each (stmt, statements) {
		const struct loop *loop = (*stmt)->loop;

		if (!loop)
			continue;
		table_put(plan->arena, &sweep->facts_of, loop,
			  make(plan->arena, struct loop_facts));
		open_facts(sweep, loop)->independent = true;
		/* The iterations that a private array belongs to take turns with one copy of it. */
		each (field, sweep->fields)
			if ((*field)->private_array &&
			    (*field)->private_array->depth >= loop->depth)
				open_facts(sweep, loop)->independent = false;
	}
	each (a, sweep->accesses)
		for (struct access **b = a;
		     (*a)->field->written && b < sweep->accesses.at + sweep->accesses.count; b++)
			if (may_conflict(*a, *b) && !relate(plan, sweep, *a, *b))
				return false;
	find_band(sweep);
	if (sweep->nest->outermost)
		each (carried, sweep->nest->outermost->carried)
			sweep->ordered |= (*carried)->ordered || !(*carried)->merge;
	for (int d = 0; d < sweep->band_depth; d++)
		open_facts(sweep, sweep->band[d])->cuttable = is_cuttable(sweep, sweep->band[d]);
	return true;
}
