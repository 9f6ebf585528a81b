/* Runs the analyses. A nest that one of them refuses goes back to the skeleton, whose walk then
   looks for nests inside it, until every nest that is left has passed them all.  */
#include "analysis/model/meaning.h"
#include "analysis/model/model.h"
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

#include <errno.h>
#include <isl/options.h>
#include <string.h>

/* For each analysis of each nest. */
enum { ISL_BUDGET = 3000000 };

FILE *open_dump(struct region *region, const char *name)
{
	const char *folder = region->options->dump_folder, *slash = strrchr(region->file, '/');

	if (!folder)
		return NULL;

	const char *path = arena_printf(region->pool->arena, "%s/%s.%d.%s", folder,
					slash ? slash + 1 : region->file,
					region->listing->line_of(region->where), name);
	FILE *file = fopen(path, "w");

	if (!file)
		remark(region->log, REMARK_ERROR, region->where, "cannot write '%s': %s", path,
		       strerror(errno));
	return file;
}

static bool has_parallel_loop(const struct sweep *sweep)
{
	for (int d = 0; d < sweep->band_depth && d < MAX_RANK; d++)
		if (facts_of(sweep, sweep->band[d])->cuttable)
			return true;
	return false;
}

/* A serial nest must not replace threads, or hide planes that could each have them. */
static bool check_threads(struct plan *plan, struct sweep *sweep)
{
	const struct nest *nest = sweep->nest;

	(void)plan;
	if (has_parallel_loop(sweep) || !nest->outermost)
		return true;
	if (nest->threaded)
		return refuse(&sweep->refusal, REFUSE_SERIAL, nest->where, NULL);
	if (nest->depth > 2 && !sweep->ordered && !nest->private_arrays.count)
		each (stmt, nest->outermost->body)
			if ((*stmt)->loop && has_inner_loop((*stmt)->loop) &&
			    facts_of(sweep, (*stmt)->loop)->independent)
				return false;
	return true;
}

static bool find_grid_fields(struct plan *plan, struct sweep *sweep)
{
	if (!find_fields(plan, sweep))
		return false;
	if (!unflatten_loop(plan, sweep))
		return true;
	*sweep = (struct sweep){ .nest = sweep->nest };
	return find_fields(plan, sweep);
}

static bool (*const nest_passes[])(struct plan *, struct sweep *) = {
	contract_products, find_grid_fields, derive_guards,
	find_scratch_rows, find_dependences, check_threads,
};

static bool analyse(struct plan *plan, struct sweep *sweep)
{
	for (int i = 0; i < COUNT(nest_passes); i++) {
		isl_ctx_reset_error(plan->isl);
		isl_ctx_reset_operations(plan->isl);

		bool ok = nest_passes[i](plan, sweep);

		if (isl_ctx_last_error(plan->isl)) {
			sweep->refusal = (struct refusal){ REFUSE_LIMIT, sweep->nest->where,
							   "3000000 operations of ISL on a nest" };
			return false;
		}
		if (!ok)
			return false;
	}
	if (sweep->interchanged || has_loop_grid(plan->region, sweep->nest) ||
	    !interchange_loops(plan, sweep))
		return true;
	*sweep = (struct sweep){ .nest = sweep->nest, .interchanged = true };
	return analyse(plan, sweep);
}

static void reject(struct plan *plan, const struct sweep *sweep)
{
	reject_nest(plan->skeleton, sweep->nest, sweep->refusal);
}

/* False if a nest was rejected. */
static bool analyse_all(struct plan *plan)
{
	struct region *region = plan->region;
	bool settled = true;

	plan->sweeps.count = 0;
	each (nest, region->nests)
		if (!table_get(&plan->sweep_of, *nest))
			survey_shapes(plan, *nest);
	each (nest, region->nests) {
		struct sweep *sweep = table_get(&plan->sweep_of, *nest);

		if (!sweep) {
			sweep = make(plan->arena, struct sweep);
			sweep->nest = *nest;
			table_put(plan->arena, &plan->sweep_of, *nest, sweep);
			if (!analyse(plan, sweep)) {
				reject(plan, sweep);
				settled = false;
			}
		}
		push(plan->arena, plan->sweeps, sweep);
	}
	return settled;
}

/* A lone store that shares no tiles is better left to the host. */
static bool keep_points(struct plan *plan)
{
	bool settled = true;

	each (sweep, plan->sweeps)
		if (!(*sweep)->nest->outermost && (*sweep)->phase->sweeps.count == 1) {
			reject(plan, *sweep);
			settled = false;
		}
	return settled;
}

static void settle(struct plan *plan)
{
	for (;;) {
		find_nests(plan->skeleton);
		if (plan->region->nests.count > MAX_NESTS) {
			plan->sweeps.count = plan->region->refusals.count =
				plan->region->host_loops.count = 0;
			plan->skeleton->first_refusal =
				(struct refusal){ REFUSE_LIMIT, plan->region->where,
						  "2000 nests in a region" };
			return;
		}
		if (!analyse_all(plan))
			continue;
		ask_for_grids(plan);
		form_phases(plan);
		if (keep_points(plan))
			return;
	}
}

static void tell_refusals(struct plan *plan)
{
	struct region *region = plan->region;
	struct refusal *first = &plan->skeleton->first_refusal;
	/* Exchanges can precede only the loops that are understood. */
	bool needs_all = region->clauses.halos.count;
	int told = 0;

	if (!plan->sweeps.count) {
		if (region->host_loops.count && first->reason != REFUSE_SWEEP_ELSEWHERE)
			first = region->host_loops.at;
		refuse(first, REFUSE_NO_SWEEP, region->where, NULL);
		remark_refusal(region->log,
			       region->options->strict || needs_all ? REMARK_ERROR : REMARK_WARNING,
			       "stencil region",
			       region->refusals.count ? region->refusals.at[told++] : *first);
		remark(region->log, REMARK_HINT, region->where, "the region begins here");
	}
	for (; told < region->refusals.count; told++)
		remark_refusal(region->log, needs_all ? REMARK_ERROR : REMARK_WARNING,
			       "loop in stencil region", region->refusals.at[told]);
	for (int i = 0; i < region->host_loops.count && plan->sweeps.count; i++)
		remark_refusal(region->log, needs_all ? REMARK_WARNING : REMARK_DECISION,
			       needs_all ? "loop, which gets no ghosts," : "loop",
			       region->host_loops.at[i]);
	if (needs_all && (!plan->sweeps.count || region->refusals.count))
		remark(region->log, REMARK_HINT, region->where,
		       "the exchanges of 'halo' cannot be derived without it");
}

static void dump_listing(FILE *out, struct plan *plan)
{
	print_instrs(out, plan->region->listing, plan->region->begin, plan->region->end);
}

static void write_dumps(struct plan *plan)
{
	static const struct {
		const char *name;
		void (*write)(FILE *out, struct plan *plan);
	} dumps[] = { { "01-listing.txt", dump_listing }, { "02-region.txt", dump_region },
		      { "03-model.txt", dump_model },	  { "04-phases.txt", dump_phases },
		      { "05-tiles.txt", explain_tiles },  { "06-fuse.txt", dump_fusions } };

	for (int i = 0; i < COUNT(dumps); i++) {
		FILE *out = open_dump(plan->region, dumps[i].name);

		if (!out)
			return;
		dumps[i].write(out, plan);
		fclose(out);
	}
}

struct plan *plan_region(struct region *region)
{
	struct arena *arena = region->pool->arena;
	struct plan *plan = make(arena, struct plan);

	*plan = (struct plan){
		.region = region, .pool = region->pool, .arena = arena, .isl = isl_ctx_alloc()
	};
	isl_options_set_on_error(plan->isl, ISL_ON_ERROR_CONTINUE);
	isl_ctx_set_max_operations(plan->isl, ISL_BUDGET);
	plan->skeleton = make(arena, struct skeleton);
	*plan->skeleton = (struct skeleton){ .region = region, .flow = find_flow(region->listing) };
	plan->meanings = find_meanings(region, plan->skeleton->flow);
	settle(plan);
	fuse_sweeps(plan, false);
	if (region->clauses.target != TARGET_ON_CPU)
		fuse_sweeps(plan, true);
	tell_refusals(plan);
	place_on_ranks(plan);
	derive_halos(plan);
	measure_all_footprints(plan);
	write_dumps(plan);
	if (!plan->sweeps.count) {
		free_plan(plan);
		return NULL;
	}
	explain_plan(plan);
	explain_ranks(plan);
	return plan;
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
