/* K-caching: the levels of an array that a sequential loop uses slide through a window of carried
   scalars, so that each is loaded once. GCC calls this predictive commoning.

       for (k...)                                 for (x = c[0], k = 1...)
	   c[k] = f(c[k-1], w[k]);        ->          c[k] = x = f(x, w[k]);

   This pass only says what the window holds at the top of the loop and after it, and asks for its
   next contents with plain loads. Forwarding then removes every load whose value is at hand, from
   the window or from an earlier section. What is left are the upward-exposed reads: the fills. The
   stores stay as flushes until liveness removes them.  */
#include "draft.h"

#include <stdlib.h>

enum { MAX_WINDOW = 9 };

/* The accesses of a loop to one column. Levels count along the loop's direction, from ORIGIN's. */
struct column {
	struct loop *loop;
	const struct access *origin;
	int axis;
	access_list accesses;
	int64_t low, high;
};

/* The one subscript that moves with LOOP, if it does so level by level; or -1. */
static int moving_axis(const struct access *access, const struct loop *loop)
{
	int axis = -1;

	for (int d = 0; d < access->field->rank; d++) {
		if (!poly_varies_at(access->subscript[d], loop->depth))
			continue;
		if (axis >= 0 ||
		    poly_varies_at(poly_add(access->subscript[d], poly_of(loop->counter), -1),
				   loop->depth))
			return -1;
		axis = d;
	}
	return axis;
}

static int64_t level_of(const struct column *column, const struct access *access)
{
	return (constant_term(access->subscript[column->axis]) -
		constant_term(column->origin->subscript[column->axis])) *
	       column->loop->step;
}

/* The element at LEVEL, when the counter is AT. */
static struct access element_at(const struct column *column, int64_t level, struct expr *at)
{
	struct access element = *column->origin;
	const struct poly *shift = poly_add(index_poly(at), poly_of(column->loop->counter), -1);

	element.subscript[column->axis] = poly_offset(
		poly_add(element.subscript[column->axis], shift, 1), level * column->loop->step);
	return element;
}

/* False if some other access of the loop may write the column, or read what it writes. */
static bool gather(struct fuser *fuser, struct column *column, access_list all)
{
	bool written = false, read_otherwise = false;

	each (item, all) {
		struct access *access = *item;

		if (are_apart(access, column->origin, column->loop->depth))
			continue;

		int64_t level = level_of(column, access);
		struct access element = element_at(column, level, column->loop->counter);

		if (!same_subscripts(access, &element)) {
			if (is_store(access))
				return false;
			read_otherwise = true;
			continue;
		}
		written |= is_store(access);
		push(fuser->arena, column->accesses, access);
		column->low = level < column->low ? level : column->low;
		column->high = level > column->high ? level : column->high;
	}
	return !(written && read_otherwise);
}

/* The window may load only levels that every iteration touches, and those between in one array. */
static bool may_cache(const struct column *column)
{
	bool looks_back = false;

	if (column->high - column->low >= MAX_WINDOW)
		return false;
	for (int64_t level = column->low; level <= column->high; level++) {
		bool always = false;

		each (access, column->accesses) {
			always |= level_of(column, *access) == level &&
				  is_constant((*access)->stmt->when, 1);
			looks_back |=
				level_of(column, *access) < column->high && !is_store(*access);
		}
		if (!always && (level == column->low || level == column->high ||
				column->origin->field->tables))
			return false;
	}
	return looks_back;
}

/* Moves the statements from position FROM to the end of LOOP's body, to position TO. */
static void move_tail(struct loop *loop, int from, int to)
{
	for (; from < loop->body.count; from++, to++) {
		struct stmt *stmt = loop->body.at[from];

		for (int i = from; i > to; i--)
			loop->body.at[i] = loop->body.at[i - 1];
		loop->body.at[to] = stmt;
	}
}

static int position_of(const struct stmt *stmt)
{
	int position = 0;

	while (stmt->parent->body.at[position] != stmt)
		position++;
	return position;
}

static void add_get(struct fuser *fuser, struct loop *into, struct carried *slot,
		    struct access element, int position)
{
	struct expr *result = new_temp(fuser->pool, slot->type, slot->name, 1U << into->depth);

	attach(fuser,
	       add_stmt(fuser, into,
			(struct stmt){ STMT_GET, element.stmt->where, .result = result,
				       .carried = slot }),
	       &element);
	move_tail(into, into->body.count - 1, position);
}

/* Returns the load. */
static struct stmt *add_set(struct fuser *fuser, struct loop *into, struct carried *slot,
			    struct access element, int position)
{
	struct stmt *load = add_load(fuser, into, &element);

	add_stmt(fuser, into,
		 (struct stmt){ STMT_SET, load->where, .value = load->result, .carried = slot });
	move_tail(into, into->body.count - 2, position);
	return load;
}

static void open_window(struct fuser *fuser, struct draft *draft, const struct column *column)
{
	struct loop *loop = column->loop, *parent = loop->stmt->parent;
	int64_t centre = constant_term(column->origin->subscript[column->axis]);
	struct kcache kcache = { .array = array_of(column->origin),
				 .loop = loop,
				 .low = centre + (loop->step > 0 ? column->low : -column->high),
				 .high = centre + (loop->step > 0 ? column->high : -column->low) };

	each (access, column->accesses)
		if (is_store(*access))
			push(fuser->arena, kcache.flushes, (*access)->stmt);
		else
			push(fuser->arena, kcache.level_fills, (*access)->stmt);
	for (int64_t level = column->low; level < column->high; level++) {
		struct carried *slot = make(fuser->arena, struct carried);

		*slot = (struct carried){ .name = column->origin->field->name,
					  .type = column->origin->member.type };
		push(fuser->arena, loop->carried, slot);

		struct stmt *fill =
			add_set(fuser, parent, slot, element_at(column, level, loop->first),
				position_of(loop->stmt));

		push(fuser->arena, kcache.entry_fills, fill);
		add_get(fuser, loop, slot, element_at(column, level, loop->counter), 0);
		add_set(fuser, loop, slot, element_at(column, level + 1, loop->counter),
			loop->body.count);
		add_get(fuser, parent, slot, element_at(column, level, loop->end),
			position_of(loop->stmt) + 1);
	}
	push(fuser->arena, draft->kcaches, kcache);
}

static void cache_loop(struct fuser *fuser, struct draft *draft, struct loop *loop)
{
	access_list accesses = accesses_in(fuser, loop);
	struct table taken = { 0 };

	each (access, accesses) {
		struct column column = { loop, *access, moving_axis(*access, loop), { 0 }, 0, 0 };

		if (column.axis < 0 || table_get(&taken, *access) ||
		    !gather(fuser, &column, accesses) || !may_cache(&column))
			continue;
		each (member, column.accesses)
			table_put(fuser->arena, &taken, *member, *member);
		open_window(fuser, draft, &column);
	}
	/* The fills then need no guard, and the next section finds the window full. */
	if (taken.count)
		require(draft, loop->step > 0 ? binary(OP_LESS, loop->first, loop->end)
					      : binary(OP_LESS, loop->end, loop->first));
}

/* In strips a window is rows in the cache, as the array's own last rows are. It then pays only if
   it spares a temporary its trips to memory.  */
static bool windows_pay(struct fuser *fuser, const struct draft *draft)
{
	access_list accesses = accesses_in(fuser, &draft->nest->top);

	each (access, accesses)
		if (is_store(*access) && is_dead_after(fuser, array_of(*access), draft->last))
			return true;
	return !needs_strips(fuser, draft);
}

/* Windows would leave its chain as long as it is. */
static bool runs_as_wavefront(const struct sweep *sweep)
{
	const struct loop *outer =
		sweep->band_depth > 1 ? sweep->band[sweep->band_depth - 2] : NULL;

	return outer && carried_by(sweep, outer) && wavefront_skew(sweep, outer);
}

void cache_levels(struct fuser *fuser, struct draft *draft)
{
	stmt_list statements = statements_in(fuser->arena, &draft->nest->top);

	if (!fuser->for_device && draft->first == draft->last &&
	    runs_as_wavefront(fuser->plan->sweeps.at[draft->first]))
		return;
	if (!fuser->for_device && !windows_pay(fuser, draft)) {
		push(fuser->arena, fuser->plan->notes,
		     (struct note){
			     draft->nest->where,
			     "levels stay in memory: columns that run in vectors find their last rows in the cache" });
		return;
	}
	each (item, statements) {
		struct loop *loop = (*item)->loop;

		if (loop && loop->depth > 1 && !has_inner_loop(loop) && !is_parallel(fuser, loop) &&
		    llabs(loop->step) == 1 && is_constant(loop->stmt->when, 1) &&
		    !loop->first->varies && !loop->end->varies)
			cache_loop(fuser, draft, loop);
	}
	forward_values(fuser, draft);
	draft->improved |= draft->kcaches.count > 0;
}

static int count_left(const struct fuser *fuser, stmt_list statements)
{
	int count = 0;

	each (stmt, statements)
		count += !table_get(&fuser->removed, *stmt);
	return count;
}

static const char *flush_text(const struct fuser *fuser, const struct kcache *kcache)
{
	each (stmt, kcache->flushes) {
		const struct access *store = table_get(&fuser->access_of, *stmt);

		if (!table_get(&fuser->removed, *stmt))
			return store->field->private_array ? "each level, to scratch memory"
							   : "each level";
	}
	return kcache->flushes.count ? "none, as nothing reads it later"
				     : "none, as it is only read";
}

void explain_kcaches(struct fuser *fuser, struct draft *draft)
{
	each (kcache, draft->kcaches)
		push(fuser->arena, draft->notes,
		     (struct note){
			     kcache->loop->stmt->where,
			     arena_printf(
				     fuser->arena,
				     "k-cache of '%s' along '%s', %s: window [%ld, %ld]; fill: %d on entry, %d a level; flush: %s",
				     kcache->array->field.name,
				     (const char *)table_get(&fuser->counter_names, kcache->loop),
				     kcache->loop->step > 0 ? "forward" : "backward",
				     (long)kcache->low, (long)kcache->high,
				     count_left(fuser, kcache->entry_fills),
				     count_left(fuser, kcache->level_fills),
				     flush_text(fuser, kcache)) });
}
