/* The plan in words: the notes of `report`, and the files of `dump`. */
#include "analysis/model/model.h"
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

#include <stdlib.h>

static const char *const dependence_names[] = { "flow", "anti", "output" };

static int line_of(const struct plan *plan, const struct sweep *sweep)
{
	return plan->region->listing->line_of(sweep->nest->where);
}

static const char *append(struct arena *arena, const char *list, const char *item)
{
	return list ? arena_printf(arena, "%s, %s", list, item) : item;
}

static const char *vector_text(struct arena *arena, const struct phase *phase,
			       const int64_t *values)
{
	const char *text = NULL;

	for (int d = 0; d < phase->rank; d++)
		text = append(arena, text,
			      phase->free_axes >> d & 1
				      ? arena_printf(arena, "%ld", (long)values[d])
				      : "-");
	return arena_printf(arena, "(%s)", text);
}

static const char *footprint_text(struct arena *arena, const struct offsets *offsets, int rank)
{
	const char *text = "";

	for (int d = 0; d < rank; d++)
		text = offsets[d].bounded
			       ? arena_printf(arena, "%s[o%d%+ld, o%d+s%d%+ld)", text, d,
					      (long)offsets[d].low, d, d, (long)offsets[d].high)
			       : arena_printf(arena, "%s[*]", text);
	return text;
}

static const char *window_text(struct arena *arena, const struct phase *phase,
			       const struct window *window)
{
	int64_t layers[MAX_RANK];

	for (int d = 0; d < MAX_RANK; d++)
		layers[d] = window->layers[d].high - window->layers[d].low + 1;
	return vector_text(arena, phase, layers);
}

static const char *loop_text(struct arena *arena, const struct sweep *sweep,
			     const struct loop *loop)
{
	const struct loop_facts *facts = facts_of(sweep, loop);
	const char *name = expr_text(loop->counter);

	if (facts->cuttable)
		return arena_printf(arena, "'%s' parallel", name);
	each (dependence, sweep->dependences)
		if (dependence->carrier == loop)
			return arena_printf(arena, "'%s' sequential (%s dependence on '%s')", name,
					    dependence_names[dependence->kind],
					    dependence->source->field->name);
	each (carried, loop->carried)
		if (!(*carried)->merge || (*carried)->ordered)
			return arena_printf(arena, "'%s' sequential ('%s' keeps its order)", name,
					    (*carried)->name);
	return arena_printf(arena, "'%s' %s", name,
			    facts->independent && !has_inner_loop(loop) ? "vector" : "sequential");
}

static void explain_checks(struct plan *plan, const struct sweep *sweep)
{
	const char *names = NULL, *checks = "no overlap";
	bool rows = false, tables = false;

	each (field, sweep->fields) {
		names = append(plan->arena, names,
			       arena_printf(plan->arena, "'%s'", (*field)->name));
		rows |= (*field)->rank > 1;
		tables |= (*field)->tables != 0;
	}
	if (rows)
		checks = append(plan->arena, checks, "subscripts within their rows");
	if (tables)
		checks = append(plan->arena, checks, "distinct rows in tables");
	if (sweep->inspections.count)
		checks = append(plan->arena, checks, "the range of computed subscripts");
	if (!is_constant(sweep->safe, 1))
		checks = append(plan->arena, checks, "no integer wrap");
	remark_detail(plan->region->log, sweep->nest->where, "run-time checks on %s: %s", names,
		      checks);
}

static bool is_flag_in(const struct loop *loop, const struct carried *flag)
{
	each (carried, loop->carried)
		if ((*carried)->forgets == flag)
			return true;
	return false;
}

static void explain_sweep(struct plan *plan, const struct sweep *sweep)
{
	struct log *log = plan->region->log;
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	source_loc where = sweep->nest->where;
	const char *loops = NULL;

	each (stmt, statements)
		if ((*stmt)->loop)
			loops = append(plan->arena, loops,
				       loop_text(plan->arena, sweep, (*stmt)->loop));
	remark(log, REMARK_DECISION, where, "nest accepted: %s", loops ? loops : "one point");
	each (field, sweep->fields)
		if ((*field)->private_array)
			remark(log, REMARK_DECISION, where, "each thread has its own '%s'",
			       (*field)->name);
	if (sweep->interchanged)
		remark(log, REMARK_DECISION, where, "loops interchanged to follow memory order");
	if (sweep->nest->outermost)
		each (item, sweep->nest->outermost->carried)
			if ((*item)->merge && !is_flag_in(sweep->nest->outermost, *item))
				remark(log, REMARK_DECISION, where, "reduction on '%s', %s",
				       (*item)->name,
				       (*item)->approximate ? "reordered as allowed"
				       : (*item)->ordered   ? "joined in the order of the points"
							    : "exact in any order");
	explain_checks(plan, sweep);
}

static const char *why_not_time_tiled(const struct plan *plan, const struct sweep *sweep)
{
	if (plan->region->options->no_time_tile || plan->region->options->no_fuse)
		return "a pass is disabled";
	each (field, sweep->fields)
		if ((*field)->outlives)
			return "its scratch array outlives it; declare that inside the outer loop";
	if (sweep->ordered)
		return "a scalar needs its points in order; if it is a sum, 'reassociate' frees it";
	return "its points depend on each other, or on distant ones, along every outer axis";
}

/* Says what cuts the time tiles of PHASE short. */
static void explain_breaks(struct plan *plan, const struct phase *phase)
{
	const struct region *region = plan->region;
	int begin = phase->sweeps.at[0]->nest->time_loop, line = line_of(plan, phase->sweeps.at[0]);

	each (item, plan->sweeps) {
		const struct nest *nest = (*item)->nest;

		if (nest->time_loop == begin &&
		    ((*item)->phase != phase ||
		     (nest->outermost && nest->outermost->carried.count)))
			remark(region->log, REMARK_DECISION, nest->where,
			       "this nest ends the tiles of the nest at line %d whenever it runs",
			       line);
	}
	each (fence, region->fences)
		if (fence->fence >= FENCE_FLUSH && fence->at >= begin &&
		    fence->at < plan->skeleton->flow->spans[begin]->end)
			remark(region->log, REMARK_DECISION,
			       region->listing->instrs.at[fence->at].where,
			       "this host code ends the tiles of the nest at line %d whenever it runs",
			       line);
}

static void explain_phase(struct plan *plan, const struct phase *phase)
{
	struct log *log = plan->region->log;
	const struct sweep *first = phase->sweeps.at[0];

	for (int i = 1; i < phase->sweeps.count; i++)
		remark(log, REMARK_DECISION, phase->sweeps.at[i]->nest->where,
		       "fused into the tiles of the nest at line %d, with shift %s",
		       line_of(plan, first),
		       vector_text(plan->arena, phase, phase->sweeps.at[i]->shift.lag));
	if (phase->repeats)
		remark(log, REMARK_DECISION, first->nest->where,
		       "time-tiled, with skew %s a step; tile sizes are %schosen at run time",
		       vector_text(plan->arena, phase, phase->per_step.lag),
		       plan->region->clauses.tile_count ? "the clause's, or else " : "");
	else if (first->nest->time_loop >= 0)
		remark(log, REMARK_DECISION, first->nest->where, "not time-tiled: %s",
		       why_not_time_tiled(plan, first));
	for (int d = 0; d < phase->rank; d++)
		if (phase->seam_axes >> d & 1)
			remark(log, REMARK_DECISION, first->nest->where,
			       "axis %d wraps around, so its ends run after the tiles", d);
	if (phase->repeats && !steps_share_tiles(plan, phase))
		remark(log, REMARK_DECISION, first->nest->where,
		       "a time tile will hold one step, as the tiles are ended at every step");
	if (phase->repeats)
		explain_breaks(plan, phase);
	each (window, phase->windows)
		remark_detail(log, first->nest->where, "'%s'%s keeps a window of %s layers",
			      window->field->name,
			      window->field->rotates ? ", a rotating buffer," : "",
			      window_text(plan->arena, phase, window));
}

static void tell(struct plan *plan, note_list notes)
{
	each (note, notes)
		remark(plan->region->log, REMARK_DECISION, note->where, "%s", note->text);
}

void explain_plan(struct plan *plan)
{
	plan->region->plan = plan;
	each (sweep, plan->sweeps)
		explain_sweep(plan, *sweep);
	each (phase, plan->phases)
		explain_phase(plan, *phase);
	if (plan->region->options->explains)
		explain_tiles(NULL, plan);
	each (fusion, plan->fusions)
		tell(plan, (*fusion)->notes);
	each (fusion, plan->device_fusions)
		each (note, (*fusion)->notes)
			remark(plan->region->log, REMARK_DECISION, note->where, "on the device: %s",
			       note->text);
	tell(plan, plan->notes);
}

void dump_region(FILE *out, struct plan *plan)
{
	each (sweep, plan->sweeps) {
		fprintf(out, "nest at line %d\n", line_of(plan, *sweep));
		print_nest(out, plan->arena, (*sweep)->nest);
	}
	each (fence, plan->region->fences)
		fprintf(out, "host statement at line %d %s\n",
			plan->region->listing->line_of(
				plan->region->listing->instrs.at[fence->at].where),
			fence->fence == FENCE_FLUSH    ? "ends the phase"
			: fence->fence == FENCE_OUTPUT ? "only prints"
						       : "ends the phase if it touches a field");
}

static void dump_relation(FILE *out, const char *label, isl_map *relation)
{
	char *text = isl_map_to_str(relation);

	fprintf(out, "  %s %s\n", label, text ? text : "(past the limit)");
	free(text);
}

void dump_model(FILE *out, struct plan *plan)
{
	each (item, plan->sweeps) {
		struct sweep *sweep = *item;

		isl_ctx_reset_operations(plan->isl);
		fprintf(out, "nest at line %d\n", line_of(plan, sweep));
		each (field, sweep->fields) {
			fprintf(out, "  field %s at %s\n", (*field)->name,
				expr_text((*field)->base));
			for (int d = 0; d < (*field)->rank; d++)
				fprintf(out, "    stride %s%s, from %s until %s\n",
					expr_text((*field)->stride[d]),
					(*field)->tables >> d & 1 ? " in a table" : "",
					expr_text((*field)->low[d]), expr_text((*field)->high[d]));
		}
		each (access, sweep->accesses)
			dump_relation(out, (*access)->stmt->kind == STMT_STORE ? "write" : "read",
				      relation_of(sweep->model, *access));
		each (dependence, sweep->dependences)
			dump_relation(out, dependence_names[dependence->kind],
				      dependence->relation);
		fprintf(out, "  safe if %s\n", expr_text(sweep->safe));
	}
}

static void dump_tile(FILE *out, struct plan *plan, const struct sweep *sweep)
{
	const struct phase *phase = sweep->phase;

	fprintf(out, "  nest at line %d: lag %s lead %s\n", line_of(plan, sweep),
		vector_text(plan->arena, phase, sweep->shift.lag),
		vector_text(plan->arena, phase, sweep->shift.lead));
	each (item, sweep->fields) {
		const struct field *field = *item;

		if (field->read)
			fprintf(out, "    reads %s%s\n", field->name,
				footprint_text(plan->arena, field->reads, phase->rank));
		if (field->written)
			fprintf(out, "    writes %s%s\n", field->name,
				footprint_text(plan->arena, field->writes, phase->rank));
	}
}

void dump_phases(FILE *out, struct plan *plan)
{
	each (item, plan->phases) {
		const struct phase *phase = *item;

		fprintf(out, "phase of rank %d, %s: lag %s lead %s a step\n", phase->rank,
			phase->repeats ? "over many steps" : "one step",
			vector_text(plan->arena, phase, phase->per_step.lag),
			vector_text(plan->arena, phase, phase->per_step.lead));
		each (sweep, phase->sweeps)
			dump_tile(out, plan, *sweep);
		each (window, phase->windows)
			fprintf(out, "  window of %s: %s\n", window->field->name,
				window_text(plan->arena, phase, window));
	}
}

static void dump_fused_stmt(FILE *out, const struct sweep *sweep, const struct stmt *stmt)
{
	const struct access *access = table_get(&sweep->access_of, stmt);
	const char *element = access ? access->field->name : NULL;

	for (int d = 0; access && d < access->field->rank; d++)
		element = arena_printf(stmt->when->pool->arena, "%s[%s]", element,
				       expr_text(poly_expr(access->subscript[d])));
	print_stmt(out, stmt, element);
}

void dump_fusions(FILE *out, struct plan *plan)
{
	each (item, plan->fusions) {
		const struct fusion *fusion = *item;
		stmt_list statements = statements_in(plan->arena, &fusion->sweep->nest->top);

		fprintf(out, "in place of the nests at lines");
		for (int i = 0; i < fusion->member_count; i++)
			fprintf(out, " %d", line_of(plan, fusion->members[i]));
		fputc('\n', out);
		each (stmt, statements)
			dump_fused_stmt(out, fusion->sweep, *stmt);
		each (field, fusion->sweep->fields)
			if ((*field)->private_array)
				fprintf(out, "  scratch %s of rank %d\n", (*field)->name,
					(*field)->rank);
		fprintf(out, "  safe if %s\n", expr_text(fusion->sweep->safe));
	}
}
