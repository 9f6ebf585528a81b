/* Where the lanes of each access lie, and which accesses can share their loads or stores. */
#include "vectors.h"

#include <stdlib.h>

/* In elements: the widest cell that is shuffled, and the farthest neighbour that shares loads. */
enum { MAX_PITCH = 32, MAX_GROUP_SPAN = 256 };
/* Stores to no more than one in so many members go lane by lane, even with masks to hand. */
enum { SPARSE = 5 };

static bool is_linear(struct row *row, const struct poly *subscript)
{
	each (term, subscript->terms)
		if (term->varying && term->varying != row->loop->counter &&
		    differs_by_lane(row, term->varying))
			return false;
	return true;
}

/* The bytes that ACCESS moves with the counter; or NULL if it does not move evenly. */
static struct expr *stride_of(struct row *row, const struct access *access)
{
	const struct field *field = access->field;
	struct expr *bytes = number(row->builder->pool, 0);

	for (int d = 0; d < field->rank; d++) {
		const struct poly *subscript = subscripts_of(row->builder, access)[d];
		struct expr *slope = poly_expr(coefficient_of(subscript, row->loop->counter));

		if (!is_linear(row, subscript) || (field->tables >> d && !is_constant(slope, 0)))
			return NULL;
		bytes = plus(bytes, multiply(slope, field->stride[d]));
	}
	return simplify_index(bytes);
}

/* LINES is a trie, by loop, field and subscripts. */
static struct line *line_at(struct row *row, struct table *lines, const struct line *wanted)
{
	struct arena *arena = row->builder->arena;
	const struct access *origin = &wanted->origin;
	void *node = origin->stmt->parent;

	for (int d = -2; d < origin->field->rank; d++) {
		const void *key = d == -2   ? (void *)origin->field
				  : d == -1 ? number(row->builder->pool, wanted->bytes)
					    : poly_expr(origin->subscript[d]);
		struct line *next = table_get2(lines, node, key);

		if (!next) {
			*(next = make(arena, struct line)) = *wanted;
			table_put2(arena, lines, node, key, next);
			if (d + 1 == origin->field->rank)
				push(arena, row->lines, next);
		}
		node = next;
	}
	return node;
}

static void find_line(struct row *row, struct action *action, int64_t bytes, struct table *lines)
{
	const struct field *field = action->access->field;
	struct line wanted = { *action->access, .bytes = bytes, .low = INT64_MAX,
			       .high = INT64_MIN };
	bool moves = false;

	action->offset = wanted.origin.member.offset;
	wanted.origin.member.offset = 0;
	for (int d = 0; d < field->rank; d++) {
		const struct poly *subscript = subscripts_of(row->builder, action->access)[d];
		const struct poly *slope = coefficient_of(subscript, row->loop->counter);

		moves |= slope->terms.count;
		subscript =
			poly_add(subscript, poly_multiply(slope, poly_of(row->loop->counter)), -1);
		if (moves && field->stride[d]->op == OP_INTEGER) {
			action->offset += constant_term(subscript) * field->stride[d]->value;
			subscript = poly_offset(subscript, -constant_term(subscript));
		}
		wanted.origin.subscript[d] = subscript;
	}
	action->line = line_at(row, lines, &wanted);
}

void classify_access(struct row *row, struct action *action, struct table *lines)
{
	const struct private_array *array = action->access->field->private_array;
	struct expr *stride = stride_of(row, action->access);
	int64_t bytes = stride && stride->op == OP_INTEGER ? stride->value * row->step : -1;
	int size = action->type.bytes;

	if (array && array->depth >= row->loop->depth) {
		action->kind = bytes ? ACCESS_GATHERED : ACCESS_PRIVATE;
		action->pitch = 1;
	} else if (!stride) {
		action->kind = ACCESS_GATHERED;
	} else if (!bytes && action->does == STMT_LOAD) {
		action->kind = ACCESS_UNIFORM;
	} else if (bytes > 0 && bytes % size == 0 && bytes / size <= MAX_PITCH) {
		action->pitch = (int)(bytes / size);
		action->kind = action->pitch == 1 ? ACCESS_CONTIGUOUS : ACCESS_INTERLEAVED;
		find_line(row, action, stride->value, lines);
	} else {
		action->kind = ACCESS_STRIDED;
		action->stride = multiply(stride, number(stride->pool, row->step));
	}
}

/* Within one iteration of their loop. An inner loop may touch anything. */
static bool may_meet(const struct row *row, const struct action *first, const struct action *second)
{
	const struct access *a = first->access, *b = second->access;

	if (first->does == STMT_LOOP || second->does == STMT_LOOP)
		return true;
	if (!a || !b || a->field != b->field || !a->field->written ||
	    a->member.offset >= b->member.offset + b->member.type.bytes ||
	    b->member.offset >= a->member.offset + a->member.type.bytes)
		return false;
	for (int d = 0; d < a->field->rank; d++) {
		const struct poly *gap = poly_add(subscripts_of(row->builder, a)[d],
						  subscripts_of(row->builder, b)[d], -1);

		if (poly_is_constant(gap) && constant_term(gap))
			return false;
	}
	return true;
}

bool may_follow(const struct row *row, enum stmt_kind first, enum stmt_kind second)
{
	each (later, row->actions) {
		if ((*later)->does != second || !(*later)->access ||
		    !(*later)->access->field->written)
			continue;
		for (struct action **earlier = row->actions.at; earlier < later; earlier++)
			if ((*earlier)->does == first && may_meet(row, *earlier, *later))
				return true;
	}
	return false;
}

/* `if (c) a[i] = x; else a[i] = y;` needs no mask as `a[i] = c ? x : y`. */
static bool merge_into_later(struct row *row, struct action **store, struct action **end)
{
	const struct action *early = *store;
	struct action **next = store + 1;

	while (next < end && !may_meet(row, early, *next))
		next++;

	struct action *late = next < end ? *next : NULL;

	if (!late || late->does != STMT_STORE || late->line != early->line ||
	    late->offset != early->offset || !same_type(late->value->type, early->value->type))
		return false;
	late->value = choose(late->when, late->value, early->value);
	late->when = either(early->when, late->when);
	return true;
}

static void merge_stores(struct row *row, action_list *actions)
{
	int kept = 0;

	each (action, *actions)
		if ((*action)->does != STMT_STORE || !(*action)->line ||
		    !merge_into_later(row, action, actions->at + actions->count))
			actions->at[kept++] = *action;
	actions->count = kept;
}

/* A load between two addresses that every iteration touches cannot fault. */
static void unmask_loads(struct row *row, action_list actions)
{
	struct builder *builder = row->builder;
	/* By line, and by offset and size: when some branch touches it. */
	struct table touched = { 0 };

	each (action, actions) {
		struct line *line = (*action)->line;
		int64_t low = (*action)->offset;

		if (!line)
			continue;

		int64_t high = low + (*action)->type.bytes;
		struct expr *bytes = number(builder->pool, 32 * low + (*action)->type.bytes);
		struct expr *when = table_get2(&touched, line, bytes);

		when = when ? either(when, (*action)->when) : (*action)->when;
		table_put2(builder->arena, &touched, line, bytes, when);
		if (is_constant(when, 1)) {
			line->low = low < line->low ? low : line->low;
			line->high = high > line->high ? high : line->high;
		}
	}
	each (item, actions) {
		struct action *load = *item;

		if (load->does == STMT_LOAD && load->line && load->offset >= load->line->low &&
		    load->offset + load->type.bytes <= load->line->high)
			load->when = truth(row->builder->pool, true);
	}
}

/* The stores of EARLIER's group happen with its last, and so perhaps after the first load. */
static bool may_meet_group(const struct row *row, const struct action *earlier,
			   const struct action *load)
{
	if (!earlier->group)
		return may_meet(row, earlier, load);
	each (member, earlier->group->members)
		if (may_meet(row, *member, load))
			return true;
	return false;
}

/* Whether the accesses from FIRST to LAST can all happen at one end: loads at the first, and stores
   at the last.  */
static bool can_join(struct row *row, const struct group *group, struct action **first,
		     struct action **last)
{
	const struct action *leader = group->leader, *joiner = *last;
	int64_t low = joiner->offset < group->low ? joiner->offset : group->low;
	int64_t high = joiner->offset > group->high ? joiner->offset : group->high;
	bool is_plain_load = joiner->does == STMT_LOAD && !differs_by_lane(row, joiner->when);

	if (joiner->line != leader->line || joiner->does != leader->does ||
	    joiner->when != leader->when || !same_type(joiner->type, leader->type) ||
	    (joiner->offset - leader->offset) % joiner->type.bytes ||
	    (!group->scatters &&
	     (high - low) / joiner->type.bytes >= (is_plain_load ? MAX_GROUP_SPAN : joiner->pitch)))
		return false;
	for (struct action **between = first; between < last; between++)
		if (joiner->does == STMT_LOAD && (*between)->does != STMT_LOAD &&
		    may_meet_group(row, *between, joiner))
			return false;
	for (struct action **early = first; early < last && joiner->does == STMT_STORE; early++)
		for (struct action **between = early + 1;
		     (*early)->group == group && between <= last; between++)
			if (may_meet(row, *early, *between))
				return false;
	return true;
}

static void form_group(struct row *row, struct action **first, struct action **end, bool scatters)
{
	struct arena *arena = row->builder->arena;
	struct group *group = make(arena, struct group);

	*group = (struct group){ .leader = *first,
				 .low = (*first)->offset,
				 .high = (*first)->offset,
				 .scatters = scatters };
	for (struct action **action = first; action < end; action++) {
		if (action > first && ((*action)->group || !can_join(row, group, first, action)))
			continue;
		(*action)->group = group;
		push(arena, group->members, *action);
		group->low = (*action)->offset < group->low ? (*action)->offset : group->low;
		group->high = (*action)->offset > group->high ? (*action)->offset : group->high;
		if ((*action)->does == STMT_STORE)
			group->leader = *action;
	}
}

/* Lane by lane is better than a store with gaps, and the only way to mask what has no masks. */
static bool is_worth_keeping(struct row *row, const struct group *group)
{
	const struct action *leader = group->leader;
	bool is_maskable = can_mask(row, leader->type);

	if (leader->does == STMT_LOAD)
		return is_maskable || !differs_by_lane(row, leader->when);
	if (group->members.count == leader->pitch)
		return true;
	if (!is_maskable || !row->isa->has_mask_registers)
		return !differs_by_lane(row, leader->when) && transposes(row, group);
	return transposes(row, group) || SPARSE * group->members.count > leader->pitch;
}

void plan_accesses(struct row *row, action_list *actions)
{
	merge_stores(row, actions);
	unmask_loads(row, *actions);
	each (action, *actions)
		if ((*action)->kind == ACCESS_INTERLEAVED && !(*action)->group)
			form_group(row, action, actions->at + actions->count, false);
	each (action, *actions)
		if ((*action)->group && !is_worth_keeping(row, (*action)->group))
			(*action)->group = NULL;
	each (action, *actions)
		if ((*action)->kind == ACCESS_INTERLEAVED && (*action)->does == STMT_STORE &&
		    !(*action)->group && (*action)->type.bytes >= row->lane_bytes)
			form_group(row, action, actions->at + actions->count, true);
}

static bool may_slide(const struct row *row, const struct action *action)
{
	return action->does == STMT_LOAD && action->kind == ACCESS_CONTIGUOUS &&
	       is_constant(action->when, 1) && action->type.bytes == row->lane_bytes &&
	       action->offset % row->lane_bytes == 0 && llabs(action->offset) < row->isa->bytes;
}

/* A vector one cell off its alignment straddles two cache lines, which doubles the cost of loading
   it. So a line is loaded once, into a window of three registers, and the neighbours are shuffled
   out of those. The window may be older than the row's stores: no iteration reads another's.  */
void plan_windows(struct row *row)
{
	/* More would leave too few registers for the arithmetic. */
	enum { MOST_WINDOWS = 6 };
	int count = 0;

	if (!row->isa->slide || row->lane_bytes < 4 || may_follow(row, STMT_STORE, STMT_LOAD))
		return;
	each (line, row->lines) {
		int64_t low = INT64_MAX, high = INT64_MIN;

		each (item, row->actions) {
			const struct action *action = *item;

			if (action->line != *line || !may_slide(row, action))
				continue;
			low = action->offset < low ? action->offset : low;
			high = action->offset > high ? action->offset : high;
			(*line)->window.type = action->type;
		}
		/* With offsets on one side only, it would read cells that the loop does not. */
		if (low > 0 || high < 0 || high - low <= row->lane_bytes || ++count > MOST_WINDOWS)
			continue;
		(*line)->window.low = low;
		(*line)->window.high = high;
		each (action, row->actions)
			(*action)->in_window |= (*action)->line == *line &&
						may_slide(row, *action) &&
						same_type((*action)->type, (*line)->window.type);
	}
}
