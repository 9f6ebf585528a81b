/* Array contraction, which keeps the arrays of `temp` out of memory: stores that nothing reads are
   dropped, and an array that lives within one iteration of the outer loops loses their subscripts.

       for (i...) {                                     for (i...) {
	   for (k...) c[i][k] = ...;           ->           for (k...) c[k] = ...;
	   for (k...) v[i][k] = g(c[i][k]);                 for (k...) v[i][k] = g(c[k]);
       }                                                }  */
#include "draft.h"

/* A guess, which the runtime confirms before a fused nest leaves anything unstored. */
bool is_dead_after(const struct fuser *fuser, const struct array *array, int last)
{
	struct sweep *const *sweeps = fuser->plan->sweeps.at;
	int time_loop = sweeps[last]->nest->time_loop;
	const struct use *next = NULL, *next_step = NULL;

	if (!array->temporary)
		return false;
	each (use, array->uses) {
		if (!next && use->sweep > last)
			next = use;
		if (!next_step && time_loop >= 0 &&
		    sweeps[use->sweep]->nest->time_loop == time_loop)
			next_step = use;
	}
	if (next && sweeps[next->sweep]->nest->time_loop == time_loop)
		return !next->reads;
	return !(next && next->reads) && !(next_step && !next_step->writes);
}

bool is_unstored(const struct draft *draft, const struct array *array)
{
	each (other, draft->unstored)
		if (*other == array)
			return true;
	return false;
}

void mark_unstored(struct fuser *fuser, struct draft *draft, struct array *array)
{
	if (!is_unstored(draft, array))
		push(fuser->arena, draft->unstored, array);
	draft->improved = true;
}

static access_list accesses_to(struct fuser *fuser, access_list all, const struct array *array)
{
	access_list accesses = { 0 };

	each (access, all)
		if (array_of(*access) == array && !table_get(&fuser->removed, (*access)->stmt))
			push(fuser->arena, accesses, *access);
	return accesses;
}

static bool has_load(access_list accesses)
{
	each (access, accesses)
		if (!is_store(*access))
			return true;
	return false;
}

void drop_unread_temporaries(struct fuser *fuser, struct draft *draft)
{
	access_list all = accesses_in(fuser, &draft->nest->top);

	each (store, all) {
		struct array *array = array_of(*store);

		if (!is_store(*store) || !is_dead_after(fuser, array, draft->last) ||
		    has_load(accesses_to(fuser, all, array)))
			continue;
		if (!is_unstored(draft, array))
			add_note(fuser, draft, draft->last,
				 arena_printf(fuser->arena, "'%s' is demoted to a scalar",
					      array->field.name));
		mark_unstored(fuser, draft, array);
		remove_stmt(fuser, (*store)->stmt);
	}
	tidy(fuser, &draft->nest->top);
}

struct array *new_scratch(struct fuser *fuser, const char *name, int depth, int rank)
{
	struct array *array = make(fuser->arena, struct array);
	struct private_array *owner = make(fuser->arena, struct private_array);

	owner->depth = depth;
	array->field = (struct field){ .name = name,
				       .base = zero(fuser->pool, pointer_type),
				       .rank = rank,
				       .private_array = owner };
	return array;
}

/* The depth of the innermost loop whose iterations each have elements of their own. Sets the bits
   of *AXES for the subscripts that tell those iterations apart.  */
static int owner_depth(access_list accesses, unsigned *axes)
{
	const struct access *first = accesses.at[0];
	int depth = 1;

	for (; depth <= first->stmt->parent->depth; depth++) {
		const struct loop *loop = loop_at(first->stmt->parent, depth);
		int axis = shared_axis(first, first, depth);

		each (access, accesses)
			if (loop_at((*access)->stmt->parent, depth) != loop ||
			    shared_axis(first, *access, depth) != axis)
				axis = -1;
		if (axis < 0 || !has_inner_loop(loop))
			break;
		*axes |= 1U << axis;
	}
	return depth - 1;
}

static void shrink(struct fuser *fuser, struct draft *draft, access_list accesses, int depth,
		   unsigned axes)
{
	static const char *const shapes[] = { "scalar", "column", "plane", "block" };
	struct array *array = array_of(accesses.at[0]);
	int rank = array->field.rank - __builtin_popcount(axes);
	struct array *scratch = new_scratch(fuser, array->field.name, depth, rank ? rank : 1);

	each (item, accesses) {
		struct access *access = *item;
		int kept = 0;

		for (int d = 0; d < array->field.rank; d++)
			if (!(axes >> d & 1))
				access->subscript[kept++] = access->subscript[d];
		if (!kept)
			access->subscript[0] = poly_constant(fuser->pool, 0);
		access->field = &scratch->field;
	}
	mark_unstored(fuser, draft, array);
	add_note(fuser, draft, draft->last,
		 arena_printf(fuser->arena, "'%s' is demoted to a %s in scratch memory",
			      array->field.name, shapes[rank < 3 ? rank : 3]));
}

static void demote(struct fuser *fuser, struct draft *draft, access_list accesses)
{
	if (!accesses.count)
		return;

	struct model *probe = open_probe(fuser, draft);
	struct draft assumed = { .safe = draft->safe };
	struct array *array = array_of(accesses.at[0]);
	unsigned axes = 0;
	int depth = owner_depth(accesses, &axes);

	each (load, accesses) {
		struct expr *covered = is_store(*load) || !depth
					       ? draft->safe
					       : is_never_exposed(probe, accesses, *load);

		if (covered)
			require(&assumed, covered);
		else
			depth = 0;
	}
	each (store, accesses)
		if (is_store(*store) && !may_be_read_later(probe, accesses, *store)) {
			remove_stmt(fuser, (*store)->stmt);
			mark_unstored(fuser, draft, array);
		}
	if (depth) {
		draft->safe = assumed.safe;
		shrink(fuser, draft, accesses, depth, axes);
	}
	/* What ISL has said holds only where nothing wraps. */
	struct expr *wraps = set_to_expr(fuser->pool, probe->unsafe);

	require(draft, wraps ? choose(wraps, truth(fuser->pool, false), truth(fuser->pool, true))
			     : truth(fuser->pool, false));
}

void demote_temporaries(struct fuser *fuser, struct draft *draft)
{
	access_list all = accesses_in(fuser, &draft->nest->top);
	struct table seen = { 0 };

	each (store, all) {
		struct array *array = array_of(*store);

		if (is_store(*store) && !table_get(&seen, array) &&
		    is_dead_after(fuser, array, draft->last)) {
			table_put(fuser->arena, &seen, array, array);
			demote(fuser, draft, accesses_to(fuser, all, array));
		}
	}
	tidy(fuser, &draft->nest->top);
}
