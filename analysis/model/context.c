/* A plan's ISL context: its budget of operations, its errors, and the objects that it keeps. */
#include "model.h"

#include <isl/options.h>

enum { ISL_BUDGET = 3000000, LIST_BUDGET = 300000 };

void open_isl(struct plan *plan)
{
	plan->isl = isl_ctx_alloc();
	isl_options_set_on_error(plan->isl, ISL_ON_ERROR_CONTINUE);
	renew_budget(plan);
}

void free_plan(struct plan *plan)
{
	each (kept, plan->kept) {
		isl_set_free(kept->set);
		isl_map_free(kept->map);
	}
	/* ISL now says so if anything of ours has leaked. */
	isl_options_set_on_error(plan->isl, ISL_ON_ERROR_WARN);
	isl_ctx_free(plan->isl);
}

void grant_budget(struct plan *plan, unsigned operations)
{
	isl_ctx_reset_error(plan->isl);
	isl_ctx_reset_operations(plan->isl);
	isl_ctx_set_max_operations(plan->isl, operations);
}

void renew_budget(struct plan *plan)
{
	grant_budget(plan, ISL_BUDGET);
}

/* Whether NEST is one loop over listed cells, such as sources, which has little to gain. */
static bool follows_list(const struct nest *nest)
{
	each (outer, nest->top.body)
		if (nest->depth == 1 && (*outer)->kind == STMT_LOOP)
			each (stmt, (*outer)->loop->body)
				if ((*stmt)->address && uses_temp((*stmt)->address))
					return true;
	return false;
}

void renew_budget_for(struct plan *plan, const struct nest *nest)
{
	grant_budget(plan, plan->region->is_quiet && follows_list(nest) ? LIST_BUDGET : ISL_BUDGET);
}

bool isl_has_failed(const struct plan *plan)
{
	return isl_ctx_last_error(plan->isl) != isl_error_none;
}

/* ISL's last error may only follow from the budget's, so one more operation tells them apart. */
struct refusal isl_refusal(struct plan *plan, source_loc where)
{
	const char *message = isl_ctx_last_error_msg(plan->isl);
	const char *error =
		arena_printf(plan->arena, "ISL says \"%s\"", message ? message : "error");
	own(val) probe = isl_val_zero(plan->isl);

	if (!probe && isl_ctx_last_error(plan->isl) == isl_error_quota)
		return (struct refusal){ REFUSE_LIMIT, where,
					 arena_printf(plan->arena,
						      "%lu operations of ISL on a nest",
						      isl_ctx_get_max_operations(plan->isl)) };
	return (struct refusal){ REFUSE_INTERNAL, where, error };
}

isl_set *keep_set(struct plan *plan, isl_set *set)
{
	return push(plan->arena, plan->kept, (struct kept){ .set = set })->set;
}

isl_map *keep_map(struct plan *plan, isl_map *map)
{
	return push(plan->arena, plan->kept, (struct kept){ .map = map })->map;
}
