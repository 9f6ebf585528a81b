/* The routines that join threads' accumulators, and compute the scalars that outlive a nest. */
#include "builder.h"

struct routine *build_merge(struct layout *layout)
{
	carried_list state = state_of(layout->sweep);

	if (!state.count)
		return NULL;

	struct builder *builder = begin_routine(layout, "merge", ROUTINE_SUPPORT);
	struct expr *mine = new_param(builder, "state"), *later = new_param(builder, "later");

	each (item, state) {
		const struct carried *carried = *item;

		if (!carried->merge)
			continue;

		struct expr *home = state_address(builder, mine, carried), *forgets = NULL;
		struct expr *a = emit_load(builder, carried->type, "mine", home);
		struct expr *b = emit_load(builder, carried->type, "later",
					   state_address(builder, later, carried));

		if (carried->forgets)
			forgets = emit_load(builder, truth_type, "forgets",
					    state_address(builder, later, carried->forgets));
		emit_store(builder, home, merged(carried, a, b, forgets));
	}
	return end_routine(builder);
}

struct routine *build_finish(struct layout *layout)
{
	const struct nest *nest = layout->sweep->nest;

	if (!nest->live_outs.count)
		return NULL;

	struct builder *builder = begin_routine(layout, "finish", ROUTINE_SUPPORT);

	builder->args = new_param(builder, "args");
	each (stmt, nest->top.body)
		if ((*stmt)->kind == STMT_GET)
			emit(builder,
			     (struct code){ CODE_LOAD, .local = (*stmt)->result,
					    .address = state_address(builder, builder->args,
								     (*stmt)->carried) });
	each (live_out, nest->live_outs) {
		struct stencil_member scalar = describe_scalar(live_out->place->type);
		struct stencil_result result = { .name = expr_text(live_out->place),
						 .word = add_words(layout, live_out->place->type),
						 .bytes = scalar.bytes,
						 .scalar = scalar.scalar,
						 .address_word = -1,
						 .approximate = nest->collective,
						 .needs_state = needs_state(nest, live_out),
						 .future_word = -1 };

		result.trend = trend_of_result(nest, live_out, &result.raised);
		if (live_out->is_promised)
			result.future_word = add_words(layout, pointer_type);
		if (live_out->place->op == OP_CELL) {
			result.address_word = add_words(layout, pointer_type);
			result.old_word = word_for(layout, live_out->place);
		}
		each (stmt, nest->top.body)
			if ((*stmt)->kind == STMT_GET && contains(live_out->value, (*stmt)->result))
				result.approximate |= (*stmt)->carried->approximate;
		emit_store(builder, offset_by(builder->args, 8 * result.word), live_out->value);
		push(builder->arena, layout->results, result);
	}
	return end_routine(builder);
}
