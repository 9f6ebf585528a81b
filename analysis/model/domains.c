/* Iteration domains, the ranges of subscripts over them, and access relations. */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

struct model *new_model(struct plan *plan, struct sweep *sweep)
{
	struct model *model = make(plan->arena, struct model);

	model->plan = plan;
	model->sweep = sweep;
	model->universe = keep_set(
		plan, isl_set_universe(isl_space_set_alloc(plan->isl, 0, sweep->nest->depth)));
	model->unsafe = keep_set(plan, isl_set_empty(isl_space_params_alloc(plan->isl, 0)));
	return model;
}

void add_unsafe(struct model *model, isl_set *violations)
{
	if (isl_set_is_empty(violations) == isl_bool_true) {
		isl_set_free(violations);
		return;
	}
	violations = isl_set_remove_divs(isl_set_params(violations));
	model->unsafe =
		keep_set(model->plan,
			 isl_set_coalesce(isl_set_union(isl_set_copy(model->unsafe), violations)));
}

/* LOOP's iterations, within OUTER. */
static isl_set *iterations_of(struct translation *translation, const struct loop *loop,
			      isl_set *outer)
{
	const struct poly *counter = poly_of(loop->counter);
	int sign = loop->step > 0 ? 1 : -1;
	struct bounds done =
		bounds_of(translation,
			  poly_scale(poly_add(counter, index_poly(loop->first), -1), sign), outer);
	struct bounds left = bounds_of(
		translation, poly_scale(poly_add(index_poly(loop->end), counter, -1), sign), outer);
	isl_set *set =
		isl_set_intersect(isl_pw_aff_nonneg_set(done.low), isl_pw_aff_pos_set(left.low));

	isl_pw_aff_free(left.high);
	if (loop->step == sign) {
		isl_pw_aff_free(done.high);
		return set;
	}

	isl_val *step = isl_val_int_from_si(translation->model->plan->isl, sign * loop->step);

	return isl_set_intersect(set, isl_pw_aff_zero_set(isl_pw_aff_mod_val(done.high, step)));
}

/* Whether LOOP runs along a row of a grid that it writes. */
static bool sweeps_row(const struct model *model, const struct loop *loop)
{
	each (stmt, loop->body)
		if ((*stmt)->kind == STMT_STORE &&
		    poly_is_constant(coefficient_of(poly_of((*stmt)->address), loop->counter)) &&
		    coefficient_of(poly_of((*stmt)->address), loop->counter)->terms.count)
			return loop->depth > 1 && may_have_seams(model->plan->region);
	return false;
}

/* For rows that each have their own limits, as within a coast: the columns between the outermost of
 * those, which bind inspects. */
static isl_set *columns_of(struct model *model, const struct loop *loop, isl_set *outer)
{
	struct stmt *if_any = make(model->plan->arena, struct stmt);
	struct expr *low = loop->step > 0 ? loop->first : loop->end,
		    *high = loop->step > 0 ? loop->end : loop->first;

	*if_any = (struct stmt){ .parent = loop->stmt->parent,
				 .when = both(loop->stmt->when, binary(OP_LESS, low, high)) };

	struct translation translation = begin_translation(model, BY_INSPECTION, if_any);
	const struct poly *counter = poly_of(loop->counter);
	int sign = loop->step > 0 ? 1 : -1;
	struct bounds done =
		bounds_of(&translation,
			  poly_scale(poly_add(counter, index_poly(loop->first), -1), sign), outer);
	struct bounds left =
		bounds_of(&translation,
			  poly_scale(poly_add(index_poly(loop->end), counter, -1), sign), outer);
	isl_set *set =
		done.wild_high || left.wild_high
			? NULL
			: isl_set_intersect(isl_pw_aff_nonneg_set(isl_pw_aff_copy(done.high)),
					    isl_pw_aff_pos_set(isl_pw_aff_copy(left.high)));

	drop_bounds(&done);
	drop_bounds(&left);
	add_unsafe(model, translation.violations);
	return set;
}

/* The iterations of LOOP in which WHEN holds, with the deeper dimensions left free. */
static isl_set *reach(struct model *model, const struct loop *loop, struct expr *when, bool *exact)
{
	struct translation translation = begin_translation(model, EXACTLY, NULL);
	own(set) outer =
		loop->stmt ? reach(model, loop->stmt->parent, loop->stmt->when, exact) : NULL;
	own(set) all = loop->stmt ? iterations_of(&translation, loop, outer)
				  : isl_set_copy(model->universe);

	if (outer && !all && !isl_has_failed(model->plan) && sweeps_row(model, loop)) {
		all = columns_of(model, loop, outer);
		*exact = false;
	}

	isl_set *result = where_it_may(&translation, when, true, all, exact);

	if (outer && !all && !isl_has_failed(model->plan))
		refuse(&model->sweep->refusal, REFUSE_BOUND, loop->stmt->where, NULL);
	add_unsafe(model, translation.violations);
	return result;
}

const struct domain *domain_of(struct model *model, const struct stmt *stmt)
{
	struct plan *plan = model->plan;
	struct domain *domain = table_get2(&model->domains, stmt->parent, stmt->when);

	if (domain)
		return domain;
	domain = make(plan->arena, struct domain);
	domain->exact = true;

	isl_set *set = reach(model, stmt->parent, stmt->when, &domain->exact);

	for (int d = stmt->parent->depth; d < model->sweep->nest->depth; d++)
		set = isl_set_fix_si(set, isl_dim_set, d, 0);
	domain->set = keep_set(plan, set);

	own(set) nonempty =
		isl_set_coalesce(isl_set_params(isl_set_remove_divs(isl_set_copy(set))));

	domain->nonempty = set ? set_to_expr(plan->pool, nonempty) : NULL;
	if (!domain->nonempty)
		return NULL;
	table_put2(plan->arena, &model->domains, stmt->parent, stmt->when, domain);
	return domain;
}

/* The step between the values that VALUE's varying atoms can give it. */
static int64_t stride_of(const struct poly *value)
{
	int64_t stride = 0;

	each (term, value->terms)
		if (term->varying)
			stride = common_divisor(stride, term->coefficient);
	return stride ? stride : 1;
}

static isl_map *values_between(struct model *model, struct bounds bounds, int64_t stride)
{
	if (bounds.exact) {
		isl_pw_aff_free(bounds.high);
		return isl_map_from_pw_aff(bounds.low);
	}

	isl_map *low = isl_map_from_pw_aff(bounds.low), *high = isl_map_from_pw_aff(bounds.high);
	isl_space *line = isl_space_range(isl_map_get_space(low));
	const char *steps =
		arena_printf(model->plan->arena, "{ [x] -> [y] : y >= x and (y - x) mod %ld = 0 }",
			     (long)stride);

	low = isl_map_apply_range(low, stride > 1 ? isl_map_read_from_str(model->plan->isl, steps)
						  : isl_map_lex_le(isl_space_copy(line)));
	return isl_map_intersect(low, isl_map_apply_range(high, isl_map_lex_ge(line)));
}

struct range *range_of(struct model *model, const struct poly *value, struct stmt *stmt)
{
	struct plan *plan = model->plan;
	const struct domain *domain = domain_of(model, stmt);
	struct range *range = domain ? table_get2(&model->ranges, poly_expr(value), domain) : NULL;

	for (enum precision precision = BY_TYPE; domain && !range && precision <= BY_INSPECTION;
	     precision++) {
		struct translation translation = begin_translation(model, precision, stmt);
		struct bounds bounds = bounds_of(&translation, value, domain->set);

		if (!bounds.low || bounds.wild_low || bounds.wild_high) {
			drop_bounds(&bounds);
			isl_set_free(translation.violations);
			continue;
		}
		add_unsafe(model, translation.violations);
		range = make(plan->arena, struct range);
		range->exact = bounds.exact;
		range->values = keep_map(
			plan, isl_map_coalesce(values_between(model, bounds, stride_of(value))));
		table_put2(plan->arena, &model->ranges, poly_expr(value), domain, range);
	}
	return range;
}

isl_map *values_by_laps(struct model *model, const struct poly *value, struct stmt *stmt)
{
	const struct domain *domain = domain_of(model, stmt);
	struct translation translation = begin_translation(model, BY_TYPE, stmt);

	translation.counts_laps = true;

	struct bounds bounds = bounds_of(&translation, value, domain ? domain->set : NULL);

	isl_set_free(translation.violations);
	if (bounds.low && !bounds.wild_low && !bounds.wild_high)
		return isl_map_coalesce(values_between(model, bounds, 1));
	drop_bounds(&bounds);
	return NULL;
}

/* As in a loop over records of many scalars. */
static bool has_long_step(const struct stmt *stmt)
{
	for (const struct loop *loop = stmt->parent; loop->depth; loop = loop->stmt->parent)
		if (llabs(loop->step) > 1 && llabs(loop->step) <= LONGEST_RECORD &&
		    !loop->first->varies && !loop->end->varies)
			return true;
	return false;
}

const struct range *bound_range(struct model *model, const struct poly *value, struct stmt *stmt)
{
	struct range *range = range_of(model, value, stmt);

	if (!range || range->high)
		return range;

	/* Dropping strides can only widen the range, and keeps its bounds short. But a long stride
	   would widen it past the end of the array.  */
	own(set) values =
		has_long_step(stmt) && range->exact && isl_map_n_basic_map(range->values) == 1
			? isl_set_compute_divs(isl_map_range(isl_map_copy(range->values)))
			: isl_set_coalesce(isl_set_remove_divs(
				  isl_map_range(isl_map_remove_divs(isl_map_copy(range->values)))));

	range->low = pw_aff_to_expr(model->plan->pool, isl_set_dim_min(isl_set_copy(values), 0));
	if (range->low)
		range->high =
			pw_aff_to_expr(model->plan->pool, isl_set_dim_max(isl_set_copy(values), 0));
	return range->high ? range : NULL;
}

isl_map *relation_of(struct model *model, struct access *access)
{
	const struct domain *domain = domain_of(model, access->stmt);

	if (access->relation || !domain)
		return access->relation;

	isl_map *relation = isl_map_from_domain(isl_set_copy(domain->set));

	for (int d = 0; d < access->field->rank; d++) {
		const struct range *range = range_of(model, access->subscript[d], access->stmt);

		relation = isl_map_flat_range_product(relation,
						      range ? isl_map_copy(range->values) : NULL);
	}
	access->relation = keep_map(
		model->plan, isl_map_set_tuple_name(relation, isl_dim_out, access->field->name));
	return access->relation;
}

bool has_exact_subscripts(struct model *model, const struct access *access)
{
	for (int d = 0; d < access->field->rank; d++) {
		const struct range *range = range_of(model, access->subscript[d], access->stmt);

		if (!range || !range->exact)
			return false;
	}
	return true;
}

bool is_exact(struct model *model, const struct access *access)
{
	const struct domain *domain = domain_of(model, access->stmt);

	return domain && domain->exact && has_exact_subscripts(model, access);
}
