/* A nest's survey routine: what one tile touches, for those who must move it. */
#include "builder.h"

#include <stddef.h>

#define REACH(member) ((int64_t)offsetof(struct stencil_reach, member))
#define BOX(member) ((int64_t)offsetof(struct stencil_box, member))

static int number_of(const struct sweep *sweep, const struct field *field)
{
	int number = 0;

	while (sweep->fields.at[number] != field)
		number++;
	return number;
}

static void store_reach(struct builder *builder, struct expr *at, const struct reach *reach)
{
	struct pool *pool = builder->pool;
	struct expr *present = emit_let(builder, "present", reach->present),
		    *none = number(pool, 0);

	emit_store(builder, offset_by(at, REACH(field)),
		   number(pool, number_of(builder->sweep, reach->field)));
	emit_store(builder, offset_by(at, REACH(flags)), number(pool, reach->flags));
	for (int d = 0; d < reach->field->rank; d++)
		store_box(builder, offset_by(at, REACH(box)), d,
			  choose(present, reach->low[d], none),
			  choose(present, reach->high[d], none));
}

struct routine *build_survey(struct layout *layout, int *reach_count)
{
	struct builder *builder = begin_routine(layout, "survey", ROUTINE_SUPPORT);
	struct survey survey = survey_sweep(layout->plan, layout->sweep);

	builder->routine->is_spare = layout->plan->region->is_quiet;
	builder->args = new_param(builder, "args");

	struct expr *tile = new_param(builder, "tile"), *view = new_param(builder, "views"),
		    *at = new_param(builder, "reaches");

	for (int d = 0; d < layout->sweep->phase->rank; d++) {
		emit(builder,
		     (struct code){ CODE_LOAD, .local = survey.low[d],
				    .address = offset_by(tile, BOX(low) + 8 * (int64_t)d) });
		emit(builder,
		     (struct code){ CODE_LOAD, .local = survey.high[d],
				    .address = offset_by(tile, BOX(high) + 8 * (int64_t)d) });
	}
	each (field, layout->sweep->fields) {
		store_view(builder, view, *field, table_get(&layout->base_of, *field));
		view = offset_by(view, sizeof(struct stencil_view));
	}
	each (reach, survey.reaches) {
		store_reach(builder, at, reach);
		at = offset_by(at, sizeof(struct stencil_reach));
	}
	*reach_count = survey.reaches.count;
	return end_routine(builder);
}
