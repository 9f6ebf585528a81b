/* Questions about a draft's iterations and elements, which ISL answers. */
#include "analysis/passes.h"
#include "draft.h"

#include <isl/ilp.h>

/* A loop that a condition keeps shorter than this is degenerate, unless it was so before. */
enum { LONG_LOOP = 1000 };

struct model *open_probe(struct fuser *fuser, struct draft *draft)
{
	struct sweep *sweep = make(fuser->arena, struct sweep);
	access_list accesses = accesses_in(fuser, &draft->nest->top);

	each (access, accesses)
		(*access)->relation = NULL;
	find_outline(fuser->arena, draft->nest);
	renew_budget(fuser->plan);
	sweep->nest = draft->nest;
	sweep->model = new_model(fuser->plan, sweep);
	return sweep->model;
}

static bool can_be_long(isl_set *iterations, int d)
{
	own(val) most =
		isl_set_dim_max_val(isl_set_project_out_all_params(isl_set_copy(iterations)), d);

	return isl_val_is_infty(most) == isl_bool_true ||
	       (isl_val_is_int(most) == isl_bool_true && isl_val_cmp_si(most, LONG_LOOP) > 0);
}

/* The condition that none of the iterations BROKEN of DOMAIN exist. */
static struct expr *none_of(struct model *probe, isl_set *domain, __isl_take isl_set *broken)
{
	struct plan *plan = probe->plan;
	own(set) bad = isl_set_coalesce(isl_set_remove_divs(isl_set_params(broken)));
	own(set) good = isl_set_intersect_params(isl_set_copy(domain),
						 isl_set_complement(isl_set_copy(bad)));

	if (isl_set_is_empty(good) != isl_bool_false || probe->sweep->inspections.count)
		return NULL;
	for (int d = 0; d < probe->sweep->nest->depth; d++)
		if (can_be_long(domain, d) && !can_be_long(good, d))
			return NULL;
	bad = isl_set_coalesce(isl_set_union(bad, isl_set_copy(probe->unsafe)));

	struct expr *fails = set_to_expr(plan->pool, bad);

	if (!fails || isl_has_failed(plan))
		return NULL;
	return choose(fails, truth(plan->pool, false), truth(plan->pool, true));
}

struct expr *holds_throughout(struct model *probe, struct stmt *stmt, struct expr *condition)
{
	const struct domain *domain = domain_of(probe, stmt);

	if (!domain)
		return NULL;

	struct translation translation = begin_translation(probe, EXACTLY, stmt);
	bool exact = true;
	isl_set *broken = where_it_may(&translation, condition, false, domain->set, &exact);

	return none_of(probe, domain->set, isl_set_union(broken, translation.violations));
}

/* The pairs of iterations in which STORE writes an element that LOAD then reads. */
static isl_map *flow_between(struct model *probe, struct access *store, struct access *load,
			     bool store_stands_first)
{
	struct loop *common = common_loop(store->stmt, load->stmt);
	own(map) same =
		isl_map_apply_range(isl_map_copy(relation_of(probe, store)),
				    isl_map_reverse(isl_map_copy(relation_of(probe, load))));
	isl_map *flow = isl_map_empty(isl_map_get_space(same));

	for (int depth = 1; depth <= common->depth; depth++) {
		flow = isl_map_union(flow, earlier_in(isl_map_copy(same), loop_at(common, depth)));
		same = isl_map_equate(same, isl_dim_in, depth - 1, isl_dim_out, depth - 1);
	}
	return store_stands_first ? isl_map_union(flow, isl_map_copy(same)) : flow;
}

struct expr *is_never_exposed(struct model *probe, access_list accesses, struct access *load)
{
	const struct domain *domain = domain_of(probe, load->stmt);
	bool passed = false;

	if (!domain || !has_exact_subscripts(probe, load))
		return NULL;

	isl_set *exposed = isl_set_copy(domain->set);

	each (item, accesses) {
		struct access *store = *item;

		passed |= store == load;
		if (is_store(store) && store->field == load->field &&
		    store->member.offset == load->member.offset &&
		    same_type(store->member.type, load->member.type) && is_exact(probe, store))
			exposed = isl_set_subtract(
				exposed, isl_map_range(flow_between(probe, store, load, !passed)));
	}
	return none_of(probe, domain->set, exposed);
}

bool may_be_read_later(struct model *probe, access_list accesses, struct access *store)
{
	bool passed = false;

	each (item, accesses) {
		struct access *load = *item;

		passed |= load == store;
		if (is_store(load) || are_apart(load, store, 0))
			continue;

		own(map) flow = flow_between(probe, store, load, passed);

		if (isl_map_is_empty(flow) != isl_bool_true)
			return true;
	}
	return probe->sweep->inspections.count;
}
