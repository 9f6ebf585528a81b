/* Checks that a nest keeps its meaning on the wafer. Its passes run one after another. Within one,
   a PE keeps the source's order, and sees other PEs' columns as they were before the pass.  */
#include "csl.h"

/* By access and pass: the action. */
static struct table index_actions(const struct wafer_nest *nest)
{
	struct table action_of = { 0 };

	each (pass, nest->passes)
		each_action (action, nest->arena, (*pass)->done)
			if ((*action)->access)
				table_put2(nest->arena, &action_of, (*action)->access, *pass,
					   *action);
	return action_of;
}

/* As opposite borders are, which meet only on the thinnest grids. */
static bool are_sizes_apart(const struct pass *a, const struct pass *b)
{
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		const struct poly *gap = poly_add(a->home[axis], b->home[axis], -1);

		if (!poly_is_constant(gap) && !poly_expr(gap)->varies)
			return true;
	}
	return false;
}

static bool check_dependence(struct wafer_nest *nest, const struct dependence *dependence,
			     const struct table *action_of)
{
	struct pool *pool = nest->plan->pool;
	bool is_conditional = false;

	each (late, nest->passes) {
		const struct action *sink = table_get2(action_of, dependence->sink, *late);

		for (struct pass **early = late;
		     sink && early < nest->passes.at + nest->passes.count; early++) {
			if (!table_get2(action_of, dependence->source, *early) ||
			    (early == late && !is_remote(sink)))
				continue;
			if (early == late)
				return obstruct(
					nest, sink->where,
					"it reads what it has just stored in another column of '%s'; write to a second array",
					sink->access->field->name);
			if (!are_sizes_apart(*early, *late))
				return obstruct(
					nest, sink->where,
					"its stores to different columns of '%s' depend on each other; give each a loop of its own",
					sink->access->field->name);
			is_conditional = true;
		}
	}
	if (is_conditional)
		nest->ordered = choose(may_occur(nest->plan, dependence), truth(pool, false),
				       nest->ordered);
	return true;
}

bool check_dependences(struct wafer_nest *nest)
{
	struct table action_of = index_actions(nest);

	each (dependence, nest->sweep->dependences)
		if (!check_dependence(nest, dependence, &action_of))
			return false;
	return true;
}

struct walk {
	struct wafer_nest *nest;
	const struct pass *pass;
	/* The depth of the innermost loop that PEs share, and how many such loops the pass has. */
	int64_t depth;
	int shared_loops;
	/* By carried scalar: the innermost shared loop around its statements, or the pass. */
	struct table scope_of;
};

static bool refuse_scalar(struct walk *walk, source_loc where, const char *name)
{
	return obstruct(walk->nest, where, "'%s' passes from one column to another",
			name ? name : "a scalar");
}

static bool check_shared_loop(struct walk *walk, const struct action *loop)
{
	const struct pass *pass = walk->pass;

	each (carried, loop->loop->carried)
		if (state_word(walk->nest, *carried) < 0)
			return refuse_scalar(walk, loop->where, (*carried)->name);
	/* Totals are joined along Y, and then along X. */
	if (walk->nest->sweep->ordered &&
	    (loop->loop->step < 0 || loop->loop->depth != ++walk->shared_loops ||
	     (loop->loop->depth == 2 && loop->loop->counter == pass->counter[AXIS_X])))
		return obstruct(
			walk->nest, loop->where,
			"a reduction's result depends on the order of its points, and its outer loops do not run up the fabric");
	return true;
}

/* AROUND is the innermost shared loop around BODY, and AXES are those of all such loops. */
static bool check_body(struct walk *walk, action_list body, const void *around, unsigned axes)
{
	const struct pass *pass = walk->pass;
	unsigned all_axes = shared_axes(pass, NULL);

	each (item, body) {
		const struct action *action = *item;
		const struct carried *carried = action->carried;
		const struct field *field = action->access ? action->access->field : NULL;

		if (field && field->private_array && field->private_array->depth < walk->depth)
			return refuse_scalar(walk, action->where, field->name);
		if (carried) {
			const void *scope = table_get(&walk->scope_of, carried);

			if (state_word(walk->nest, carried) >= 0 ? axes != all_axes
								 : scope && scope != around)
				return refuse_scalar(walk, action->where, carried->name);
			table_put(walk->nest->arena, &walk->scope_of, carried, (void *)around);
		}
		if (!action->loop)
			continue;

		unsigned own = shared_axes(pass, action->loop);

		if ((own && !check_shared_loop(walk, action)) ||
		    !check_body(walk, action->body, own ? action : around, axes | own))
			return false;
	}
	return true;
}

bool check_scalars(struct wafer_nest *nest, const struct pass *pass)
{
	struct walk walk = { .nest = nest, .pass = pass };

	for (int axis = AXIS_X; axis < AXIS_Z; axis++)
		if (pass->counter[axis] && pass->counter[axis]->value > walk.depth)
			walk.depth = pass->counter[axis]->value;
	nest->keeps_lines = nest->sweep->ordered && pass->counter[AXIS_X] && pass->counter[AXIS_Y];
	return check_body(&walk, pass->done, pass, 0);
}
