/* The cells that a rank owns under `halo`: the box of those that the region writes, in terms of the
   values at its pragma.  */
#include "analysis/model/meaning.h"
#include "analysis/model/model.h"
#include "analysis/passes.h"

#include <isl/id.h>

/* Stands for no bound. */
/* Which stores count, from the most telling to the least. */
enum evidence { OF_STENCILS, OF_ANY_LOOP, OF_OTHER_ARRAYS, NO_EVIDENCE };

/* A value that changes in the region, such as a colour, is taken to be any count. */
static isl_set *at_any_step(struct plan *plan, const struct sweep *sweep,
			    __isl_take isl_set *values)
{
	for (int i = isl_set_dim(values, isl_dim_param); i-- > 0;) {
		isl_id *id = isl_set_get_dim_id(values, isl_dim_param, i);

		if (id && meaning_of(plan->meanings, sweep->nest, isl_id_get_user(id))->varies)
			values = isl_set_project_out(
				isl_set_lower_bound_si(values, isl_dim_param, i, 0), isl_dim_param,
				i, 1);
		isl_id_free(id);
	}
	return isl_set_coalesce(isl_set_remove_divs(values));
}

static bool own_along(struct plan *plan, struct sweep *sweep, struct access *store, int d)
{
	struct pool *pool = plan->pool;

	renew_budget(plan);

	const struct range *range = range_of(sweep->model, store->subscript[d], store->stmt);
	own(set) values =
		range ? at_any_step(plan, sweep, isl_map_range(isl_map_copy(range->values))) : NULL;
	own(set) nonempty =
		isl_set_coalesce(isl_set_remove_divs(isl_set_params(isl_set_copy(values))));

	if (!range || !nonempty || isl_set_is_bounded(values) != isl_bool_true)
		return false;
	if (isl_set_is_empty(values) == isl_bool_true)
		return true;

	struct expr *any = set_to_expr(pool, nonempty),
		    *low = pw_aff_to_expr(pool, isl_set_dim_min(isl_set_copy(values), 0)),
		    *high = pw_aff_to_expr(pool, isl_set_dim_max(isl_set_copy(values), 0));

	if (!any || !low || !high || (sweep->inspections.count && !range->exact))
		return false;
	low = meaning_of(plan->meanings, sweep->nest, choose(any, low, number(pool, STENCIL_FAR)));
	high = meaning_of(plan->meanings, sweep->nest,
			  choose(any, offset_by(high, 1), number(pool, -STENCIL_FAR)));
	plan->owned_low[d] = binary(OP_MIN, plan->owned_low[d], low);
	plan->owned_high[d] = binary(OP_MAX, plan->owned_high[d], high);
	return true;
}

/* A boundary that only some ranks write lies in their ghosts. */
static bool counts(const struct sweep *sweep, const struct access *access, enum evidence evidence)
{
	const struct field *field = access->field;
	bool is_whole = moving_subscripts(access) == sweep->nest->depth &&
			moving_subscripts(access) == field->rank;

	if (access->stmt->kind != STMT_STORE || field->private_array || !moving_subscripts(access))
		return false;
	if (evidence == OF_ANY_LOOP)
		return field->has_ghosts && is_whole;
	return sweep->ghosts && (field->has_ghosts || evidence == OF_OTHER_ARRAYS) &&
	       (moving_subscripts(access) == field->rank || access->stmt->when->varies ||
		is_constant(access->stmt->when, 1));
}

void find_owned_box(struct plan *plan)
{
	struct log *log = plan->region->log;
	bool found = false;

	for (int d = 0; d < MAX_RANK; d++) {
		plan->owned_low[d] = number(plan->pool, STENCIL_FAR);
		plan->owned_high[d] = number(plan->pool, -STENCIL_FAR);
	}
	for (enum evidence evidence = 0; evidence < NO_EVIDENCE && !found; evidence++)
		each (sweep, plan->sweeps)
			each (store, (*sweep)->accesses)
				for (int d = 0;
				     d < (*store)->field->rank && counts(*sweep, *store, evidence);
				     d++) {
					found = true;
					if (own_along(plan, *sweep, *store, d))
						continue;
					remark(log, REMARK_ERROR, (*store)->stmt->where,
					       "'halo' cannot tell which cells of '%s' a rank owns, as the bounds of this store are not known at the pragma; compute them before it",
					       (*store)->field->name);
					return;
				}
	if (!found)
		remark(log, REMARK_ERROR, plan->region->where,
		       "'halo' cannot tell which cells a rank owns, as no loop of this region writes an array");
}
