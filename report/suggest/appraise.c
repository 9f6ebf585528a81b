/* Plans statements as if they had the pragma, and keeps what each would gain. */
#include "analysis/passes.h"
#include "analysis/read/flow.h"
#include "candidate.h"
#include "report/obstacles.h"

/* A nest that is known to have fewer points does not repay its dispatch. */
enum { FEWEST_POINTS = 1000 };

/* Whether A and B are different cells of a grid, as the loops move over it. */
static bool are_neighbours(const struct access *a, const struct access *b)
{
	for (int d = 0; d < a->field->rank && a->field->rank == b->field->rank; d++) {
		const struct poly *distance = poly_add(a->subscript[d], b->subscript[d], -1);

		if (poly_expr(a->subscript[d])->varies && poly_expr(b->subscript[d])->varies &&
		    (poly_is_constant(distance) ? constant_term(distance) != 0
						: a->field == b->field))
			return true;
	}
	return false;
}

static bool is_stencil(struct arena *arena, const struct sweep *sweep)
{
	const struct access *anchor = anchor_of(sweep, 0);
	struct table first_load = { 0 };

	each (item, sweep->accesses) {
		if ((*item)->stmt->kind != STMT_LOAD)
			continue;

		const struct access *first = table_get(&first_load, (*item)->field);

		if (are_neighbours(*item, anchor) || (first && are_neighbours(*item, first)))
			return true;
		table_put(arena, &first_load, (*item)->field, *item);
	}
	return false;
}

static bool has_threads_or_vectors(const struct sweep *sweep)
{
	each (access, sweep->accesses) {
		const struct loop *loop = (*access)->stmt->parent;

		if (loop->depth && !has_inner_loop(loop) && facts_of(sweep, loop)->independent &&
		    !loop->carried.count)
			return true;
	}
	return sweep->free_axes;
}

/* Whether each step reads a grid that the steps write. */
static bool updates_grid(const struct sweep *sweep)
{
	each (field, sweep->fields)
		if ((*field)->read && !(*field)->private_array &&
		    (*field)->rank >= sweep->phase->rank && (*field)->is_updated)
			return true;
	return false;
}

static const char *summary_of(struct arena *arena, const struct plan *plan,
			      const struct candidate *candidate)
{
	const struct region *region = plan->region;
	struct table seen = { 0 };
	int count = 0, line = 0;

	/* Copies of a helper repeat its nests. */
	each (sweep, plan->sweeps) {
		int own = region->listing->line_of((*sweep)->nest->where);
		struct expr *key = number(plan->pool, (int64_t)(*sweep)->nest->where);

		if (!(*sweep)->nest->outermost || (*sweep)->nest->is_check || table_get(&seen, key))
			continue;
		table_put(plan->arena, &seen, key, key);
		if (!count++)
			line = own;
	}
	return arena_printf(
		arena, "would accept %s%s",
		candidate->is_nest ? "this nest"
		: count == 1	   ? arena_printf(arena, "the nest at line %d", line)
			     : arena_printf(arena, "%d nests, the first at line %d", count, line),
		!candidate->time_tiled.count ? ""
		: count == 1		     ? ", and time-tile it"
					     : ", and time-tile them");
}

static void add_nest(struct arena *arena, nest_set *set, source_loc place)
{
	each (known, *set)
		if (*known == place)
			return;
	push(arena, *set, place);
}

static void weigh_plan(struct arena *arena, const struct plan *plan, struct candidate *candidate)
{
	each (item, plan->sweeps) {
		const struct sweep *sweep = *item;
		const struct access *anchor = anchor_of(sweep, 0);

		each (field, sweep->fields)
			candidate->reads |= (*field)->read;
		if (!anchor || most_points(plan->arena, sweep->nest) < FEWEST_POINTS)
			continue;

		source_loc place = sweep->nest->outermost->stmt->where;
		bool is_time_tiled = steps_share_tiles(plan, sweep->phase);

		add_nest(arena, &candidate->accepted, place);
		if (!is_stencil(plan->arena, sweep)) {
			if (!is_time_tiled || !updates_grid(sweep))
				continue;
		} else if (!is_time_tiled && !has_threads_or_vectors(sweep)) {
			candidate->in_vain = obstacle_to_threads(arena, plan, sweep).cause;
			continue;
		}
		add_nest(arena, &candidate->gaining, place);
		if (is_time_tiled)
			add_nest(arena, &candidate->time_tiled, place);
	}

	const struct nest *first = plan->sweeps.count ? plan->sweeps.at[0]->nest : NULL;

	candidate->is_nest = plan->sweeps.count && plan->sweeps.count == 1 + first->is_check &&
			     first->time_loop < 0;
	candidate->summary = summary_of(arena, plan, candidate);
}

static struct region *region_like(const struct region *model, source_loc where, int begin, int end)
{
	struct region *region = make(model->pool->arena, struct region);

	*region = *model;
	region->log = make(model->pool->arena, struct log);
	region->log->arena = model->pool->arena;
	region->where = where;
	region->begin = begin;
	region->end = end;
	return region;
}

/* The pragma that is proposed keeps the same bits, so the clause is left to the user. */
static void try_reordering(struct arena *arena, const struct region *model,
			   struct candidate *candidate)
{
	const struct statement *statement = &candidate->statement;
	struct region *region =
		region_like(model, statement->where, statement->begin, statement->end);
	struct candidate reordered = { 0 };

	region->clauses.reassociate = true;

	struct plan *plan = plan_region(region);

	if (!plan)
		return;
	weigh_plan(arena, plan, &reordered);
	free_plan(plan);
	if (reordered.gaining.count <= candidate->gaining.count)
		return;
	candidate->gaining = reordered.gaining;
	candidate->summary = arena_printf(
		arena,
		"%s; a sum keeps a nest serial, unless you add the clause 'reassociate', which changes its rounding",
		candidate->summary);
}

static void appraise(struct arena *arena, const struct region *model, struct candidate *candidate)
{
	const struct statement *statement = &candidate->statement;
	struct region *region =
		region_like(model, statement->where, statement->begin, statement->end);
	struct plan *plan = plan_region(region);
	bool is_ordered = false;

	candidate->has_refusal = region->refusals.count;
	each (note, region->log->remarks) {
		candidate->warnings += note->severity <= REMARK_WARNING;
		if (note->severity <= REMARK_WARNING || note->reason)
			remark(&candidate->log, note->severity, note->where, "%s", note->text);
	}
	if (!plan)
		return;
	weigh_plan(arena, plan, candidate);
	each (sweep, plan->sweeps)
		is_ordered |= (*sweep)->ordered;
	free_plan(plan);
	if (is_ordered)
		try_reordering(arena, model, candidate);
}

static bool are_adjacent(const struct listing *listing, const struct candidate *a,
			 const struct candidate *b)
{
	for (int at = a->statement.end; at < b->statement.begin; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (instr->kind != INSTR_ASSIGN && instr->kind != INSTR_LOAD &&
		    instr->kind != INSTR_DECLARE && instr->kind != INSTR_RELEASE)
			return false;
	}
	return a->is_nest && b->is_nest && a->reads && b->reads;
}

static void try_run(const struct region *model, struct candidate **run, int count)
{
	const struct statement *first = &run[0]->statement, *last = &run[count - 1]->statement;
	struct plan *plan = plan_region(region_like(model, first->where, first->begin, last->end));

	if (!plan)
		return;
	if (plan->phases.count < plan->sweeps.count || plan->fusions.count) {
		for (int i = 0; i < count; i++)
			run[i]->run = run[0];
		run[0]->last_line = model->listing->line_of(last->where);
	}
	free_plan(plan);
}

void appraise_function(struct search *search, const struct region *model, function_ref function,
		       statement_list statements)
{
	const struct flow *flow = find_flow(model->listing);
	int first = search->candidates.count, settled = 0;

	each (statement, statements) {
		if (statement->begin < settled)
			continue;

		struct candidate *candidate = make(search->arena, struct candidate);

		*candidate = (struct candidate){ *statement, function, .log.arena = search->arena };
		if (!statement->is_region) {
			const char *worker = steps_elsewhere(flow, statement);

			candidate->is_heavy = is_heavy(flow, statement);
			candidate->worker =
				worker ? arena_printf(search->arena, "%s", worker) : NULL;
			appraise(search->arena, model, candidate);
		}
		if (statement->is_region || candidate->is_nest)
			settled = statement->end;
		push(search->arena, search->candidates, candidate);
	}
	for (int end = first + 1; first < search->candidates.count; first = end++) {
		struct candidate **candidates = search->candidates.at;

		while (end < search->candidates.count &&
		       are_adjacent(model->listing, candidates[end - 1], candidates[end]))
			end++;
		if (end - first > 1)
			try_run(model, candidates + first, end - first);
	}
}
