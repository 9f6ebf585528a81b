/* Flow, anti and output dependences within a nest, as distance vectors, and what they allow.

       u[i][j] = u[i-1][j] + u[i][j-1];     (1, 0), (0, 1)    i and j may be tiled, not parallel
       u[i][j] = u[i-1][j];                 (1, 0)            j is parallel
       u[i][j] = u[i-1][j+1];               (1, -1)           j may only run in vectors

   A band with no negative distance is fully permutable, and so may be tiled (Wolf and Lam, "A Data
   Locality Optimizing Algorithm"). Dependences between nests follow from their footprints.  */
#include "model.h"
#include "analysis/passes.h"

#include <isl/ilp.h>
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

static int64_t limit_of(__isl_take isl_val *extreme, int64_t otherwise)
{
	own(val) value = extreme;
	bool is_small = isl_val_is_int(value) == isl_bool_true &&
			isl_val_cmp_si(value, INT32_MAX) < 0 &&
			isl_val_cmp_si(value, INT32_MIN) > 0;

	return is_small ? isl_val_get_num_si(value) : otherwise;
}

/* The distances outside the carrier are zero by construction. */
static void find_distances(struct dependence *dependence)
{
	struct loop *common = common_loop(dependence->source->stmt, dependence->sink->stmt);

	dependence->depth = common->depth;
	if (!dependence->carrier)
		return;

	own(set) deltas = isl_map_deltas(isl_map_copy(dependence->relation));

	for (int d = dependence->carrier->depth - 1; d < common->depth; d++) {
		isl_val *low = isl_set_dim_min_val(isl_set_copy(deltas), d);
		isl_val *high = isl_set_dim_max_val(isl_set_copy(deltas), d);
		bool rises = loop_at(common, d + 1)->step > 0;

		dependence->distance[d] =
			(struct distance){ limit_of(rises ? low : isl_val_neg(high), INT64_MIN),
					   limit_of(rises ? high : isl_val_neg(low), INT64_MAX) };
	}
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

	struct dependence dependence = { .kind = !writes_first ? DEPENDENCE_ANTI
						 : writes_last ? DEPENDENCE_OUTPUT
							       : DEPENDENCE_FLOW,
					 .source = source,
					 .sink = sink,
					 .carrier = carrier,
					 .relation = keep_map(plan, relation) };

	find_distances(&dependence);
	push(plan->arena, sweep->dependences, dependence);
	if (carrier)
		open_facts(sweep, carrier)->independent = false;
	return true;
}

const struct dependence *carried_by(const struct sweep *sweep, const struct loop *loop)
{
	each (dependence, sweep->dependences)
		if (dependence->carrier == loop)
			return dependence;
	return NULL;
}

bool may_alias_within(const struct sweep *sweep, const struct loop *loop)
{
	each (dependence, sweep->dependences) {
		const struct access *a = dependence->source, *b = dependence->sink;

		if (dependence->carrier || a->stmt->parent != loop || b->stmt->parent != loop)
			continue;
		for (int d = 0; d < a->field->rank; d++)
			if (poly_add(a->subscript[d], b->subscript[d], -1)->terms.count)
				return true;
		if (a->member.offset != b->member.offset ||
		    !same_type(a->member.type, b->member.type))
			return true;
	}
	return false;
}

bool is_fully_permutable(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->band_depth; d++)
		if (!facts_of(sweep, sweep->band[d])->tileable)
			return false;
	return true;
}

bool is_fed_in(const struct sweep *sweep, const struct access *load, const struct loop *loop)
{
	each (dependence, sweep->dependences)
		if (dependence->sink == load &&
		    (!loop || (dependence->source->stmt->parent == loop &&
			       (!dependence->carrier || dependence->carrier == loop))))
			return true;
	return false;
}

const char *distance_text(struct arena *arena, const struct dependence *dependence)
{
	const char *text = "";

	for (int d = 0; d < dependence->depth; d++) {
		struct distance at = dependence->distance[d];
		const char *low =
			at.low == INT64_MIN ? "" : arena_printf(arena, "%ld", (long)at.low);
		const char *high =
			at.high == INT64_MAX ? "" : arena_printf(arena, "%ld", (long)at.high);

		text = arena_printf(arena, "%s%s%s", text, d ? ", " : "",
				    at.low == at.high ? low
				    : *low || *high   ? arena_printf(arena, "%s..%s", low, high)
						      : "*");
	}
	return arena_printf(arena, "(%s)", text);
}

struct expr *may_occur(struct plan *plan, const struct dependence *dependence)
{
	renew_budget(plan);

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
	if (!private_depth && are_interleaved(a, b)) {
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

bool carries_no_memory(const struct sweep *sweep, const struct loop *loop)
{
	each (dependence, sweep->dependences)
		if (dependence->depth < loop->depth || dependence->distance[loop->depth - 1].low ||
		    dependence->distance[loop->depth - 1].high)
			return false;
	return true;
}

static void judge_loop(struct sweep *sweep, const struct loop *loop)
{
	struct loop_facts *facts = open_facts(sweep, loop);

	facts->tileable = carries_only_accumulators(sweep, loop);
	facts->parallel = facts->tileable && carries_no_memory(sweep, loop);
	each (dependence, sweep->dependences)
		facts->tileable &= dependence->depth >= loop->depth &&
				   dependence->distance[loop->depth - 1].low >= 0;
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
		judge_loop(sweep, sweep->band[d]);
	return true;
}
