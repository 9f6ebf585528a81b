/* The one table of passes, from a region to its plan. */
#include "analysis/passes.h"
#include "analysis/model/model.h"
#include "report/notes.h"

#include <assert.h>

/* A pass works on the whole region, or on each nest. False from the latter refuses the nest. */
struct pass {
	const char *name;
	void (*on_region)(struct plan *plan);
	bool (*on_nest)(struct plan *plan, struct sweep *sweep);
	/* The file of `dump` that shows the plan after it. */
	const char *file;
	void (*dump)(FILE *out, struct plan *plan);
};

/* A pass that rewrites a nest sends it back to "contract". A refused nest rejoins the skeleton and
   sends the region back to "read", which looks for nests inside it.  */
static const struct pass passes[] = {
	{ "list", .file = "01-listing.txt", dump_listing },
	{ "read", .on_region = read_region },
	{ "contract", .on_nest = contract_products },
	{ "split", .on_nest = split_counter },
	{ "rings", .on_nest = bound_rings },
	{ "fields", .on_nest = find_fields },
	{ "unflatten", .on_nest = unflatten_loop },
	{ "hoist", .on_nest = hoist_table_loads },
	{ "guards", .on_nest = derive_guards },
	{ "privatise", .on_nest = find_scratch_rows },
	{ "dependences", .on_nest = find_dependences },
	{ "untiled", .on_nest = check_untiling },
	{ "align", .on_nest = align_stores },
	{ "checks", .on_nest = check_hoisting },
	{ "threads", .on_nest = check_threads },
	{ "interchange", .on_nest = interchange_loops },
	{ "tables", .on_nest = find_regular_tables, "02-region.txt", dump_region },
	{ "grids", .on_region = ask_for_grids, .file = "03-model.txt", dump_model },
	{ "phases", .on_region = form_phases },
	{ "points", .on_region = drop_lone_points, .file = "05-tiles.txt", dump_tiles },
	{ "fuse", .on_region = fuse_sweeps, .file = "06-fuse.txt", dump_fusions },
	{ "refusals", .on_region = tell_refusals },
	{ "ranks", .on_region = place_on_ranks },
	{ "halos", .on_region = derive_halos, .file = "04-phases.txt", dump_phases },
	{ "lists", .on_region = fence_lists },
	{ "futures", .on_region = follow_results },
	{ "imports", .on_region = find_imports },
	{ "steps", .on_region = mark_steps },
	{ "tapes", .on_region = find_tapes },
	{ "neighbours", .on_region = find_neighbours },
	{ "explain", .on_region = explain_plan },
};

static const struct pass *const last_pass = passes + COUNT(passes) - 1;

static bool check_nest(struct plan *plan, struct sweep *sweep, const struct pass *after)
{
	const char *fault = verify_sweep(sweep);

	return !fault || refuse(&sweep->refusal, REFUSE_INTERNAL, sweep->nest->where,
				arena_printf(plan->arena, "after '%s', %s", after->name, fault));
}

/* Runs the passes from FIRST to LAST on one nest. */
static bool analyse(struct plan *plan, struct sweep *sweep, const struct pass *first,
		    const struct pass *last)
{
	while (sweep->is_stale) {
		*sweep = (struct sweep){ .nest = sweep->nest, .interchanged = sweep->interchanged };
		for (const struct pass *pass = first; pass <= last && !sweep->is_stale; pass++) {
			renew_budget_for(plan, sweep->nest);

			bool ok = pass->on_nest(plan, sweep);

			if (isl_has_failed(plan)) {
				sweep->refusal = isl_refusal(plan, sweep->nest->where);
				return false;
			}
			if (!ok || ((pass == first || pass == last || sweep->is_stale) &&
				    !check_nest(plan, sweep, pass)))
				return false;
		}
	}
	return true;
}

/* Runs PASS; and if it is one on nests, those that follow it too. Returns the last that ran. */
static const struct pass *run_pass(struct plan *plan, const struct pass *pass)
{
	const struct pass *last = pass;

	if (pass->on_region)
		pass->on_region(plan);
	if (!pass->on_nest)
		return pass;
	while (last < last_pass && last[1].on_nest)
		last++;
	each (sweep, plan->sweeps)
		if (!analyse(plan, *sweep, pass, last))
			reject_sweep(plan, *sweep);
	return last;
}

static void dump_after(struct plan *plan, const struct pass *pass)
{
	if (!pass->dump || plan->skips_dumps)
		return;

	FILE *out = open_dump(plan->region, pass->file);

	plan->skips_dumps = !out;
	if (!out)
		return;
	pass->dump(out, plan);
	fclose(out);
}

struct plan *plan_region(struct region *region)
{
	struct arena *arena = region->pool->arena;
	struct plan *plan = make(arena, struct plan);

	*plan = (struct plan){ .region = region, .pool = region->pool, .arena = arena };
	open_isl(plan);
	for (const struct pass *pass = passes; pass <= last_pass; pass++) {
		pass = run_pass(plan, pass);
		if (plan->is_stale)
			pass = passes;
		else
			dump_after(plan, pass);
		plan->is_stale = false;
	}
	each (sweep, plan->sweeps)
		assert((*sweep)->phase && (*sweep)->axis_count == (*sweep)->phase->rank);
	if (plan->sweeps.count || runs_routines(region))
		return plan;
	free_plan(plan);
	return NULL;
}
