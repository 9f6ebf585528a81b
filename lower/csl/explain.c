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

	each (piece, pass->pieces)
		if (piece->place.field == prefetch->grid && piece->place.least_width == 1)
			columns = TEXT("%s (%ld,%ld)%s%s", columns, (long)piece->place.x,
				       (long)piece->place.y, piece->weight ? "*" : "",
				       piece->weight ? expr_text(piece->weight) : "");
	NOTE("on the wafer it prefetches %d column%s of '%s', %s:%s", prefetch->columns,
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
	NOTE("for each chunk it reduces %s into %s, %s; once the exchange is done it %s",
	     loads_text(nest, pass->chunk), places,
	     pass->regrouped ? "neighbours first" : "in the source's order",
	     pass->done.count ? TEXT("adds %s", loads_text(nest, pass->done))
			      : "has nothing left to do");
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
	}
	each (carried, state)
		if ((*carried)->type.bits > 1)
			NOTE("'%s' is reduced on the wafer", (*carried)->name);
}
