/* The order in which a PE visits the columns of its block. */
#include "csl.h"

bool has_independent_columns(struct arena *arena, action_list body)
{
	action_list all = actions_in(arena, body);

	each (item, all) {
		const struct action *action = *item;

		if (action->carried || (action->access && action->access->field->private_array))
			return false;
		each (other, all)
			if (action->kind == STMT_STORE && (*other)->grid == action->grid &&
			    is_remote(*other))
				return false;
	}
	return true;
}

static bool uses_counter(const struct action *loop, struct expr *counter)
{
	return contains(loop->first, counter) || contains(loop->end, counter) ||
	       contains(loop->when, counter);
}

/* As when a recurrence in another nest has laid the columns along the outermost subscript. */
void sink_column_loops(struct arena *arena, struct pass *pass)
{
	if (!has_independent_columns(arena, pass->done))
		return;
	each_action (item, arena, pass->done) {
		struct action *outer = *item;

		if (outer->body.count != 1 || shared_axes(pass, outer->loop))
			continue;

		struct action *inner = outer->body.at[0], column = *outer;

		if (!inner->loop || !shared_axes(pass, inner->loop) ||
		    uses_counter(inner, outer->loop->counter))
			continue;
		column.body = inner->body;
		inner->body = outer->body;
		*outer = *inner;
		*inner = column;
	}
}
