/* `local` groups. A nest's grid and an access say which ranks have which elements: a communication
   constraint. What one nest writes, later ones must want under the same constraint.

       distribute(2):      s[i] = 0;
       distribute(2, 3):   s[i] += x[i][j];      agrees: the same ranks have each s[i]
       distribute(2):      y[i] = s[i + 1];      clashes  */
#include "analysis/model/meaning.h"
#include "analysis/passes.h"

/* How one subscript of an access is spread. */
struct cut {
	/* The axis of the nest's phase; or -1 if every rank has all of it. */
	int axis;
	int64_t ranks;
	/* What the blocks divide; or NULL if the subscript is no counter plus an offset. */
	struct expr *first, *end;
};

struct joiner {
	struct plan *plan;
	const struct placement *group;
	LIST(struct sweep *) sweeps;
	struct stencil_grid grid;
	int axis_count;
};

static struct expr *meant(const struct joiner *joiner, const struct sweep *sweep,
			  struct expr *bound, const struct poly *offset)
{
	return simplify_index(
		meaning_of(joiner->plan->meanings, sweep->nest, plus(bound, poly_expr(offset))));
}

static struct cut cut_of(const struct joiner *joiner, const struct sweep *sweep,
			 const struct poly *subscript)
{
	struct cut cut = { -1, 1, NULL, NULL };

	for (int d = 0; d < sweep->phase->rank; d++) {
		const struct loop *loop = sweep->axis[d].loop;

		if (sweep->ranks[d] < 2 || !loop ||
		    !(poly_expr(subscript)->varies >> loop->depth & 1))
			continue;

		const struct poly *offset = poly_add(subscript, poly_of(loop->counter), -1);

		cut = (struct cut){ d, sweep->ranks[d], NULL, NULL };
		if (!poly_varies_at(offset, 0)) {
			cut.first = meant(joiner, sweep, sweep->axis[d].low, offset);
			cut.end = meant(joiner, sweep,
					loop->step > 0 ? loop->end : offset_by(loop->first, 1),
					offset);
		}
	}
	return cut;
}

static const char *ranks_text(struct arena *arena, int64_t ranks)
{
	return ranks == ALL_RANKS ? "all ranks"
	       : ranks == 1	  ? "one rank"
				  : arena_printf(arena, "%ld ranks", (long)ranks);
}

static bool is_taken(const struct sweep *sweep, int64_t axis)
{
	for (int d = 0; d < MAX_RANK; d++)
		if (sweep->phase->grid.follows[d] == axis)
			return true;
	return false;
}

/* NULL, or why the two accesses put one element on different ranks. It ties the later nest's axes
   to the earlier one's.  */
static const char *match(struct joiner *joiner, const struct sweep *writer,
			 const struct access *store, struct sweep *user, const struct access *use)
{
	struct arena *arena = joiner->plan->arena;

	if (writer->phase->summed_axes)
		return "its partial sums meet only after the block";
	if (store->field->rank != use->field->rank)
		return "they give it different shapes";
	for (int d = 0; d < store->field->rank; d++) {
		struct cut had = cut_of(joiner, writer, store->subscript[d]),
			   wanted = cut_of(joiner, user, use->subscript[d]);

		if (had.ranks != wanted.ranks)
			return arena_printf(
				arena,
				"the first spreads its axis %d over %s, and the second over %s", d,
				ranks_text(arena, had.ranks), ranks_text(arena, wanted.ranks));
		if (had.axis < 0)
			continue;
		if (!had.first || had.first != wanted.first || had.end != wanted.end)
			return arena_printf(arena, "their blocks of its axis %d differ", d);

		int64_t axis = writer->phase->grid.follows[had.axis],
			*own = &user->phase->grid.follows[wanted.axis];

		if (*own < 0 ? is_taken(user, axis) : *own != axis)
			return "they lay it on the process grid in different orders";
		*own = axis;
	}
	return NULL;
}

static bool clash(const struct joiner *joiner, const struct sweep *writer, const struct sweep *user,
		  const char *name, const char *why)
{
	const struct region *region = joiner->plan->region;

	remark(region->log, REMARK_ERROR, user->nest->where,
	       "'%s' would have to move between the nests at lines %d and %d of a 'local' block: %s",
	       name, region->listing->line_of(writer->nest->where),
	       region->listing->line_of(user->nest->where), why);
	remark(region->log, REMARK_HINT, writer->nest->where, "this nest writes '%s'", name);
	return false;
}

static bool is_same_array(const struct field *a, const struct field *b)
{
	return !a->private_array && !b->private_array &&
	       (a->meaning == b->meaning || may_rotate_into(a, b));
}

static bool check_scalars(const struct joiner *joiner, const struct sweep *writer,
			  const struct sweep *user)
{
	stmt_list statements = statements_in(joiner->plan->arena, &user->nest->top);
	struct table used = { 0 };

	each (stmt, statements)
		collect_stmt(*stmt, &used, NULL);
	each (result, writer->nest->live_outs)
		if (result->value->varies && writer != user &&
		    writer->nest->outermost->carried.count && table_get(&used, result->place))
			return clash(joiner, writer, user, expr_text(result->place),
				     "its partial results meet only after the block");
	return true;
}

static bool check_pair(struct joiner *joiner, const struct sweep *writer, struct sweep *user)
{
	each (store, writer->accesses)
		each (use, user->accesses) {
			if ((*store)->stmt->kind != STMT_STORE ||
			    !is_same_array((*store)->field, (*use)->field))
				continue;

			const char *why = match(joiner, writer, *store, user, *use);

			if (why)
				return clash(joiner, writer, user, (*store)->field->name, why);
		}
	return check_scalars(joiner, writer, user);
}

/* An axis that no array ties takes any of the group's with as many ranks, or else a new one. */
static bool place_loose_axes(struct joiner *joiner, struct sweep *sweep)
{
	for (int d = 0; d < MAX_RANK; d++) {
		int axis = 0;

		if (sweep->ranks[d] < 2 || sweep->phase->grid.follows[d] >= 0)
			continue;
		while (axis < joiner->axis_count &&
		       (joiner->grid.ranks[axis] != sweep->ranks[d] || is_taken(sweep, axis)))
			axis++;
		if (axis == MAX_RANK) {
			remark(joiner->plan->region->log, REMARK_ERROR, joiner->group->where,
			       "the grids of this 'local' block have more than %d axes in all",
			       MAX_RANK);
			return false;
		}
		joiner->axis_count += axis == joiner->axis_count;
		joiner->grid.ranks[axis] = sweep->ranks[d];
		sweep->phase->grid.follows[d] = axis;
	}
	return true;
}

void join_group(struct plan *plan, const struct placement *group)
{
	struct joiner joiner = { plan, group, .grid.ranks = { 1, 1, 1, 1, 1 } };

	each (sweep, plan->sweeps)
		if ((*sweep)->group == group && (*sweep)->ranks[0])
			push(plan->arena, joiner.sweeps, *sweep);
	each (user, joiner.sweeps) {
		for (int d = 0; d < MAX_RANK; d++)
			(*user)->phase->grid.follows[d] = -1;
		for (struct sweep **writer = joiner.sweeps.at; writer < user; writer++)
			if (!check_pair(&joiner, *writer, *user))
				return;
		if (!place_loose_axes(&joiner, *user))
			return;
	}
	each (user, joiner.sweeps) {
		/* A loop inside the block brings each step's values to the next. */
		for (struct sweep **writer = user; writer < joiner.sweeps.at + joiner.sweeps.count;
		     writer++)
			if ((*user)->nest->time_loop >= group->begin &&
			    (*user)->nest->time_loop == (*writer)->nest->time_loop &&
			    !check_pair(&joiner, *writer, *user))
				return;
		for (int axis = 0; axis < MAX_RANK; axis++)
			(*user)->phase->grid.ranks[axis] = joiner.grid.ranks[axis];
	}
}
