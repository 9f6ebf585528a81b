#include "summary.h"

#include "analysis/passes.h"

static const char *copy_of(struct arena *arena, const char *text)
{
	return text ? arena_printf(arena, "%s", text) : NULL;
}

static struct located_remark locate(const struct report *report, struct remark remark)
{
	remark.text = copy_of(report->arena, remark.text);
	remark.fix = copy_of(report->arena, remark.fix);
	return (struct located_remark){ report->position_of(remark.where), remark, false };
}

/* The sweep that is expected to do SWEEP's work. */
static struct sweep *runner_of(struct sweep *sweep)
{
	return sweep->fusion ? sweep->fusion->sweep : sweep;
}

static struct tile_group new_group(const struct plan *plan, const struct phase *phase)
{
	struct tile_group group = { .rank = phase->rank,
				    .cut_axes = phase->free_axes,
				    .is_time_tiled = steps_share_tiles(plan, phase) };

	group.steps = !group.is_time_tiled ? 1
		      : phase->tile_steps  ? phase->tile_steps
					   : ASSUMED_STEPS;
	for (int d = 0; d < phase->rank; d++)
		group.tile[d] = phase->tile[d];
	return group;
}

static void add_nest(const struct report *report, const struct plan *plan,
		     struct array_numbers *numbers, struct sweep *sweep, struct tile_group *group)
{
	const struct sweep *runner = runner_of(sweep);
	struct nest_summary nest = summarise_nest(report, numbers, sweep);

	nest.merge = -1;
	for (int i = 0; i < plan->fusions.count; i++)
		if (plan->fusions.at[i] == sweep->fusion)
			nest.merge = i;
	each (array, nest.arrays)
		each (field, runner->fields)
			array->in_memory |= !(*field)->private_array &&
					    number_array(numbers, *field, false) == array->id;
	for (int d = 0; d < group->rank; d++)
		if (runner->axis[d].loop && !group->axes[d])
			group->axes[d] =
				copy_of(report->arena, expr_text(runner->axis[d].loop->counter));
	push(report->arena, group->nests, nest);
}

static void add_nests(const struct report *report, const struct plan *plan,
		      const struct phase *phase, struct tile_group *group)
{
	struct array_numbers numbers = { .arena = plan->arena };
	LIST(struct sweep *) runners = { 0 };
	LIST(int) runner_of_nest = { 0 };

	each (sweep, plan->sweeps) {
		struct sweep *runner = runner_of(*sweep);

		if (runner->phase != phase)
			continue;
		if (!runners.count || runners.at[runners.count - 1] != runner)
			push(plan->arena, runners, runner);
		push(plan->arena, runner_of_nest, runners.count - 1);
		add_nest(report, plan, &numbers, *sweep, group);
	}

	struct forecast forecast = forecast_shifts(plan->arena, phase, runners.at, runners.count);

	for (int d = 0; d < phase->rank; d++) {
		group->skew[d] = group->is_time_tiled ? forecast.skew.along[d] : 0;
		for (int i = 0; i < runner_of_nest.count; i++)
			group->nests.at[i].shift[d] = forecast.lags[runner_of_nest.at[i]].along[d];
	}
}

static void add_groups(const struct report *report, const struct plan *plan,
		       struct region_summary *region)
{
	struct table seen = { 0 };

	each (first, plan->sweeps) {
		struct phase *phase = runner_of(*first)->phase;

		if (table_get(&seen, phase))
			continue;
		table_put(plan->arena, &seen, phase, phase);

		struct tile_group *group =
			push(report->arena, region->groups, new_group(plan, phase));

		add_nests(report, plan, phase, group);
		each (nest, group->nests)
			if (!group->deepest || nest->axis_count > group->deepest->axis_count)
				group->deepest = nest;
		find_halos(report->arena, group);
	}
}

void report_region(struct report *report, const struct region *region, struct owner function,
		   bool is_accepted)
{
	static const char *const targets[] = {
		[TARGET_ON_CPU] = "cpu", [TARGET_ON_CUDA] = "cuda", [TARGET_ON_CSL] = "csl"
	};
	struct region_summary summary = {
		.at = report->position_of(region->where),
		.where = region->where,
		.function = copy_of(report->arena, function.full_name),
		.name = copy_of(report->arena, function.name),
		.handle = function.handle,
		.is_routine = region->clauses.is_routine,
		.is_asked_for = !region->is_quiet,
		.target = targets[region->clauses.target],
		.ranks = region->clauses.halos.count  ? "halo"
			 : region->clauses.distribute ? "distribute"
						      : NULL,
		.is_accepted = is_accepted,
	};

	each (note, region->log->remarks)
		if (note->severity != REMARK_HINT)
			push(report->arena, summary.remarks, locate(report, *note));
	if (region->plan)
		summarise_loops(report, region->plan, &summary);
	if (is_accepted && region->plan &&
	    (region->options->json_report || region->options->html_report)) {
		add_groups(report, region->plan, &summary);
		if (has_regular_steps(region->plan))
			estimate_traffic(&summary);
	}
	push(report->arena, report->regions, summary);
}

void report_suggestion(struct report *report, source_loc where, const char *text)
{
	push(report->arena, report->suggestions,
	     locate(report,
		    (struct remark){ REMARK_DECISION, where, .text = text, .is_brief = true }));
}
