/* The files of `dump`: the plan after each pass. */
#include "analysis/model/model.h"
#include "forecast.h"
#include "notes.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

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

void dump_listing(FILE *out, struct plan *plan)
{
	print_instrs(out, plan->region->listing, plan->region->begin, plan->region->end);
}

static const char *footprint_text(struct arena *arena, const struct sweep *sweep,
				  const struct field *field, const struct stencil_offsets *offsets)
{
	const char *text = "";

	for (int d = 0; d < sweep->axis_count; d++)
		text = field->footprint.bounded_axes >> d & 1
			       ? arena_printf(arena, "%s[o%d%+ld, o%d+s%d%+ld)", text, d,
					      (long)offsets[d].low, d, d, (long)offsets[d].high)
			       : arena_printf(arena, "%s[*]", text);
	return text;
}

void dump_region(FILE *out, struct plan *plan)
{
	each (sweep, plan->sweeps) {
		fprintf(out, "nest at line %d\n", line_of_sweep(*sweep));
		print_nest(out, plan->arena, (*sweep)->nest);
	}
	each (fence, plan->region->fences)
		fprintf(out, "host statement at line %d %s\n",
			plan->region->listing->line_of(
				plan->region->listing->instrs.at[fence->at].where),
			fence->loop_end ? "begins a loop that may go on without fences"
			: fence->joins	? "may join the phase"
			: fence->fence == FENCE_FLUSH  ? "ends the phase"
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

		renew_budget(plan);
		fprintf(out, "nest at line %d\n", line_of_sweep(sweep));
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
			dump_relation(out,
				      arena_printf(plan->arena, "%s %s",
						   dependence_name(dependence),
						   distance_text(plan->arena, dependence)),
				      dependence->relation);
		for (int d = 0; d < sweep->band_depth; d++) {
			const struct loop_facts *facts = facts_of(sweep, sweep->band[d]);

			fprintf(out, "  loop %s %s\n", expr_text(sweep->band[d]->counter),
				facts->parallel	  ? "is parallel"
				: facts->tileable ? "may be tiled"
						  : "must stay whole");
		}
		fprintf(out, "  safe if %s\n", expr_text(sweep->safe));
	}
}

static void dump_tile(FILE *out, struct plan *plan, const struct sweep *sweep, struct lag lag)
{
	fprintf(out, "  nest at line %d: lag %s\n", line_of_sweep(sweep),
		vector_text(plan->arena, sweep->phase, lag.along));
	each (item, sweep->fields) {
		const struct field *field = *item;

		if (field->read)
			fprintf(out, "    reads %s%s\n", field->name,
				footprint_text(plan->arena, sweep, field, field->footprint.reads));
		if (field->written)
			fprintf(out, "    writes %s%s\n", field->name,
				footprint_text(plan->arena, sweep, field, field->footprint.writes));
	}
}

void dump_phases(FILE *out, struct plan *plan)
{
	each (item, plan->phases) {
		const struct phase *phase = *item;
		struct forecast forecast =
			forecast_shifts(plan->arena, phase, phase->sweeps.at, phase->sweeps.count);

		fprintf(out, "phase of rank %d, %s: lag %s a step\n", phase->rank,
			phase->repeats ? "over many steps" : "one step",
			vector_text(plan->arena, phase, forecast.skew.along));
		for (int i = 0; i < phase->sweeps.count; i++)
			dump_tile(out, plan, phase->sweeps.at[i], forecast.lags[i]);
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
			fprintf(out, " %d", line_of_sweep(fusion->members[i]));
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
