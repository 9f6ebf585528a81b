/* The report's notes on a nest's wafer plan. */
#include "csl.h"

#define TEXT(...) arena_printf(nest->arena, __VA_ARGS__)
#define NOTE(...) \
	remark(nest->plan->region->log, REMARK_DECISION, nest->sweep->nest->where, __VA_ARGS__)

static const char *plural(int count)
{
	return count == 1 ? "" : "s";
}

static const char *field_name(const struct wafer_nest *nest, int64_t grid)
{
	return nest->sweep->fields.at[grid]->name;
}

static void explain_prefetch(const struct wafer_nest *nest, const struct pass *pass,
			     const struct prefetch *prefetch, bool leads)
{
	const char *columns = "";

	each (arm, pass->arms) {
		long offset = (long)(arm->side % 2 ? arm->distance : -arm->distance);
		bool along_x = arm->side < STENCIL_CSL_NORTH;

		if (arm->field == prefetch->grid && offset)
			columns = TEXT("%s (%ld,%ld)", columns,
				       along_x ? offset : (long)arm->lateral, along_x ? 0 : offset);
	}
	NOTE("on the wafer it prefetches %d column%s of '%s', %s, out to%s", prefetch->columns,
	     plural(prefetch->columns), field_name(nest, prefetch->grid),
	     !prefetch->chunked ? "whole"
	     : leads		? "in chunks that are fused with the computation"
				: "in the same chunks",
	     columns);
}

static const char *loads_text(const struct wafer_nest *nest, action_list body)
{
	int remote = 0, own = 0;

	each_action (action, nest->arena, body)
		if ((*action)->kind == STMT_LOAD && (*action)->access)
			++*(is_remote(*action) ? &remote : &own);
	return TEXT("%d received and %d own value%s", remote, own, plural(own));
}

static void explain_split(const struct wafer_nest *nest, const struct pass *pass)
{
	const char *places = pass->accumulators
				     ? TEXT("%d accumulator%s that all nests share",
					    pass->accumulators, plural(pass->accumulators))
				     : NULL;

	each (output, pass->outputs)
		places = TEXT("%s%sthe output column of '%s'", places ? places : "",
			      places ? " and " : "", *output);
	if (!places) {
		NOTE("each chunk runs the whole loop, on %s", loads_text(nest, pass->chunk));
		return;
	}
	NOTE("for each chunk it reduces %s into %s, %s; once the exchange is done it %s",
	     loads_text(nest, pass->chunk), places,
	     pass->regrouped ? "neighbours first" : "in the source's order",
	     pass->done.count ? TEXT("adds %s", loads_text(nest, pass->done))
			      : "has nothing left to do");
}

static void explain_strips(const struct wafer_nest *nest, const struct pass *pass)
{
	int operations = 0, ahead = 0, loops = 0;

	for (int part = 0; part < 2; part++)
		each_action (action, nest->arena, part ? pass->done : pass->chunk) {
			operations += (*action)->form == FORM_DSD;
			ahead += (*action)->runs_ahead;
			loops += is_innermost(*action) && (*action)->form != FORM_STRIPS;
		}
	if (operations || loops)
		NOTE("on the wafer it computes in %d DSD operation%s with %d buffer%s, and %d scalar loop%s%s%s",
		     operations, plural(operations), pass->buffers, plural(pass->buffers), loops,
		     plural(loops), ahead ? TEXT("; %d can run while the halos travel", ahead) : "",
		     pass->streams ? "; it can take its neighbours straight from the fabric" : "");
}

void explain_wafer_nest(const struct wafer_nest *nest)
{
	const struct field *anchor = nest->anchor->field;
	int64_t column = nest->seats[grid_of(nest, anchor)].subscript[AXIS_Z];
	carried_list state = state_of(nest->sweep);

	NOTE("on the wafer %s runs in %d pass%s, on %s of '%s'",
	     nest->sweep->fusion && nest->sweep->fusion->sweep == nest->sweep ? "the merged nest"
									      : "it",
	     nest->passes.count, nest->passes.count == 1 ? "" : "es",
	     column < 0 ? "tiles" : TEXT("columns along subscript %d", (int)column + 1),
	     anchor->name);
	each (pass, nest->passes) {
		bool leads = true;

		each (prefetch, (*pass)->prefetches) {
			explain_prefetch(nest, *pass, prefetch, leads);
			leads &= !prefetch->chunked;
		}
		if ((*pass)->chunk.count)
			explain_split(nest, *pass);
		explain_strips(nest, *pass);
	}
	each (carried, state)
		if ((*carried)->type.bits > 1)
			NOTE("'%s' is reduced on the wafer", (*carried)->name);
}
