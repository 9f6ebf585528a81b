/* Decides whether a loop runs in vectors, and plans them. */
#include "vectors.h"

#include <string.h>

/* Bytes of an array that an outer loop's vectors span, so that the inner loop has several chains of
   operations to overlap; and the lines that are solved side by side.  */
enum { STRIP_BYTES = 128, STRIP_LINES = 8 };
/* In simple operations. */
enum { CALL_COST = 24 };

bool differs_by_lane(struct row *row, struct expr *e)
{
	if (!e || !varies_at(e, row->loop->depth))
		return false;
	if (e->op == OP_COUNTER)
		return e->value == row->loop->depth;

	const struct action *source = table_get(&row->source_of, e);
	struct expr *known = table_get(&row->varying, e);

	if (e->op == OP_TEMP)
		return source && (source->does == STMT_GET || source->kind != ACCESS_UNIFORM);
	if (!known) {
		known = truth(e->pool, differs_by_lane(row, e->arg[0]) ||
					       differs_by_lane(row, e->arg[1]) ||
					       differs_by_lane(row, e->arg[2]));
		table_put(row->builder->arena, &row->varying, e, known);
	}
	return known->value;
}

void add_operands(const struct row *row, const struct action *action, expr_list *operands)
{
	struct builder *builder = row->builder;
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	if (action->group && action->does == STMT_STORE)
		each (member, action->group->members)
			push(builder->arena, *operands, (*member)->value);
	else if (action->value)
		push(builder->arena, *operands, action->value);
	for (int d = 0; action->access && d < action->access->field->rank; d++)
		collect(poly_expr(subscripts_of(builder, action->access)[d]), &seen, &nodes);
	if (action->does == STMT_LOOP) {
		collect(action->stmt->loop->first, &seen, &nodes);
		collect(action->stmt->loop->end, &seen, &nodes);
	}
	each (node, nodes)
		if (table_get(&row->source_of, *node))
			push(builder->arena, *operands, *node);
}

/* ENCLOSING is the condition of the inner loop that LOOP is, if lanes differ on it. */
static action_list list_actions(struct row *row, const struct loop *loop, struct expr *enclosing,
				struct table *lines)
{
	struct builder *builder = row->builder;
	action_list actions = { 0 };

	each (item, loop->body) {
		const struct stmt *stmt = *item;

		if (!is_emitted(builder, stmt))
			continue;

		struct action *action = make(builder->arena, struct action);

		*action = (struct action){ stmt, stmt->kind,
					   both(enclosing, condition_of(builder, stmt)),
					   specialised(builder, stmt->value),
					   .access = table_get(&builder->sweep->access_of, stmt) };
		if (action->access) {
			action->type = in_memory(action->access->member.type);
			classify_access(row, action, lines);
		}
		if (stmt->result)
			table_put(builder->arena, &row->source_of, stmt->result, action);
		if (is_constant(action->when, 0) && !stmt->result)
			continue;
		if (is_constant(action->when, 0))
			*action = (struct action){ stmt,
						   STMT_LOAD,
						   action->when,
						   .kind = ACCESS_UNIFORM,
						   .access = action->access,
						   .type = action->type };
		if (stmt->loop)
			action->body = list_actions(
				row, stmt->loop,
				differs_by_lane(row, action->when) ? action->when : enclosing,
				lines);
		push(builder->arena, actions, action);
	}
	return actions;
}

static void flatten(struct row *row, action_list actions)
{
	each (action, actions) {
		push(row->builder->arena, row->all_actions, *action);
		flatten(row, (*action)->body);
	}
}

static void list_all_actions(struct row *row)
{
	row->all_actions = (action_list){ 0 };
	flatten(row, row->actions);
}

static expr_list varying_nodes(struct row *row,
			       void (*add)(struct expr *, struct table *, expr_list *))
{
	struct table seen = { 0 };
	expr_list nodes = { 0 }, varying = { 0 };

	each (action, row->all_actions) {
		add((*action)->when, &seen, &nodes);
		add((*action)->value, &seen, &nodes);
		add((*action)->stmt->result, &seen, &nodes);
	}
	each (node, nodes)
		if (differs_by_lane(row, *node))
			push(row->builder->arena, varying, *node);
	return varying;
}

static bool fits_a_lane(struct type type)
{
	return type.bytes <= 8 && (type.kind != KIND_REAL || type.bytes >= 4);
}

/* Bytes and shorts have lanes of their own size only in a row that holds nothing larger. */
static bool choose_lane_bytes(struct row *row)
{
	expr_list nodes = varying_nodes(row, collect);
	int narrowest = 8, narrowest_wide = 8;
	bool is_wide = false;

	each (item, row->all_actions) {
		const struct action *action = *item;
		struct type type = action->stmt->carried && action->kind != ACCESS_BUFFERED
					   ? action->stmt->carried->type
					   : action->type;

		if (action->does == STMT_LOOP || (action->access && action->kind == ACCESS_UNIFORM))
			continue;
		if (!fits_a_lane(type))
			return false;
		narrowest_wide = type.bytes == 4 ? 4 : narrowest_wide;
		is_wide |= type.kind == KIND_REAL || (action->access && type.bytes >= 4);
		if (action->access && type.bytes < narrowest)
			narrowest = type.bytes;
	}
	each (item, nodes) {
		const struct expr *e = *item;
		bool meets_real = e->op == OP_CONVERT &&
				  (e->type.kind == KIND_REAL || e->arg[0]->type.kind == KIND_REAL);

		if (!fits_a_lane(e->type))
			return false;
		is_wide |= e->type.kind == KIND_REAL;
		if (e->type.bytes == 4 ||
		    (meets_real && (e->type.bytes < 4 || e->arg[0]->type.bytes < 4)))
			narrowest_wide = 4;
		/* The runtime's libm takes two such registers of doubles at once. */
		if (row->isa->has_libm && row->isa->bytes < 8 * STENCIL_LIBM_LANES &&
		    libm_function_of(row->builder->layout->plan->region, e) >= 0)
			narrowest_wide = 4;
	}
	row->lane_bytes = is_wide || narrowest > narrowest_wide ? narrowest_wide : narrowest;
	row->lanes = row->isa->bytes / row->lane_bytes;
	return true;
}

static int count_kind(const struct row *row, enum access_kind kind)
{
	int count = 0;

	each (action, row->all_actions)
		count += (*action)->access && (*action)->kind == kind;
	return count;
}

bool is_all_contiguous(const struct row *row)
{
	return !count_kind(row, ACCESS_INTERLEAVED) && !count_kind(row, ACCESS_STRIDED) &&
	       !count_kind(row, ACCESS_GATHERED) && count_kind(row, ACCESS_CONTIGUOUS);
}

bool stores_even_lanes(const struct row *row)
{
	return row->alternates && !row->isa->has_mask_registers;
}

/* Whether LOOP's iterations share nothing but arrays that each could have to itself. */
static bool is_independent(struct row *row)
{
	const struct sweep *sweep = row->builder->sweep;

	each (dependence, sweep->dependences)
		if (dependence->carrier == row->loop)
			return false;
	each (action, row->all_actions) {
		const struct access *access = (*action)->access;
		const struct private_array *array = access ? access->field->private_array : NULL;

		if (array && array->depth >= row->loop->depth && (*action)->kind != ACCESS_PRIVATE)
			return false;
		row->has_private_arrays |= access && (*action)->kind == ACCESS_PRIVATE;
	}
	return row->has_private_arrays || facts_of(sweep, row->loop)->independent;
}

/* Whether each iteration of LOOP waits for the one before, for more than a sum. */
static bool is_recurrence(const struct row *row, const struct action *loop)
{
	struct table seen = { 0 };

	each (action, loop->body)
		if ((*action)->does == STMT_STORE)
			collect((*action)->value, &seen, NULL);
	each (action, loop->body)
		if ((*action)->does == STMT_GET && table_get(&seen, (*action)->stmt->result))
			return true;
	/* A chain of integer operations is too short to hide scattered accesses behind. */
	each (dependence, row->builder->sweep->dependences)
		if (dependence->carrier == loop->stmt->loop &&
		    dependence->kind == DEPENDENCE_FLOW &&
		    dependence->source->member.type.kind == KIND_REAL)
			return true;
	return false;
}

/* Whether the inner loops store nothing, as those over a window of pixels do. */
static bool has_only_taps(const struct row *row)
{
	each (action, row->all_actions)
		if ((*action)->does == STMT_STORE && (*action)->stmt->parent != row->loop)
			return false;
	return true;
}

/* An outer loop has the lanes if they lie side by side, or if its inner loops are recurrences. */
static bool plan_strip(struct row *row)
{
	bool has_recurrence = false, is_deep = false;

	each (item, row->all_actions) {
		const struct loop *loop = (*item)->stmt->loop;

		if (!loop)
			continue;
		if (differs_by_lane(row, loop->first) || differs_by_lane(row, loop->end))
			return false;
		is_deep |= has_inner_loop(loop);
		has_recurrence |= is_recurrence(row, *item);
	}
	if (!is_all_contiguous(row) && (is_deep || !has_recurrence))
		return !count_kind(row, ACCESS_STRIDED) && !count_kind(row, ACCESS_GATHERED) &&
		       count_kind(row, ACCESS_INTERLEAVED) && has_only_taps(row);
	row->solves_lines = !is_all_contiguous(row);

	int wanted = is_all_contiguous(row) && row->all_actions.count < SMALL_ROW / 8
			     ? STRIP_BYTES / row->lane_bytes
			     : STRIP_LINES;

	while (row->lanes < wanted && 2 * row->lanes * 8 <= MAX_PARTS * row->isa->bytes)
		row->lanes *= 2;
	return true;
}

bool is_lookup(struct row *row, const struct action *action)
{
	struct builder *builder = row->builder;
	struct table zeros = { 0 };
	expr_list indices = { 0 };
	bool holds = true, differs = false;

	if (action->kind != ACCESS_GATHERED || action->does != STMT_LOAD ||
	    action->access->field->private_array)
		return false;
	add_operands(row, action, &indices);
	each (index, indices) {
		if (!differs_by_lane(row, *index))
			continue;
		differs = true;
		holds &= is_integer((*index)->type) && (*index)->type.bits > 1;
		table_put(builder->arena, &zeros, *index, zero(builder->pool, (*index)->type));
	}
	for (int d = 0; holds && d < action->access->field->rank; d++)
		holds = !differs_by_lane(
			row,
			substitute(poly_expr(subscripts_of(builder, action->access)[d]), &zeros));
	return holds && differs;
}

static int access_cost(struct row *row, const struct action *action)
{
	bool is_masked = differs_by_lane(row, action->when);
	int parts = row->lanes / register_type(row, action->type).lanes;

	if (action->kind == ACCESS_UNIFORM)
		return 1;
	if (action->does == STMT_STORE && stores_even_lanes(row))
		return row->lanes / 2 + parts;
	if (action->group && action->group->scatters)
		return row->lanes + parts;
	if (action->group)
		return parts * (1 + (action->pitch < row->lanes ? action->pitch : row->lanes) / 2);
	if (action->pitch == 1 && (!is_masked || can_mask_alone(row, action->type)))
		return parts;
	/* Half of the vectors are taken to need only one load. */
	return (row->lanes * (1 + (action->kind == ACCESS_GATHERED) + is_masked) + row->lanes / 2) /
	       (1 + is_lookup(row, action));
}

/* Sets the row's size, and returns whether its vectors are clearly less work than scalars. */
static bool weigh(struct row *row)
{
	/* Each is spelled lane by lane, so more cost GCC seconds, and must promise more. */
	enum { MANY_GATHERS = 64 };
	expr_list nodes = varying_nodes(row, collect_usual);
	int scalar = 0, vector = 0, iterations = row->lanes >> stores_even_lanes(row);

	each (action, row->all_actions)
		if ((*action)->type.bytes) {
			scalar++;
			vector += access_cost(row, *action);
		}
	each (node, nodes) {
		if (!(*node)->arg[0])
			continue;
		scalar += has_vector_form(*node) ? 1 : CALL_COST;
		vector += has_vector_form(*node)
				  ? row->lanes / register_type(row, (*node)->type).lanes
			  : runs_in_libm(row, *node) ? CALL_COST * row->lanes / 2
						     : CALL_COST * (row->lanes + 1);
	}
	row->size = vector + varying_nodes(row, collect).count - nodes.count;
	if (count_kind(row, ACCESS_GATHERED) > MANY_GATHERS)
		return 2 * vector <= scalar * iterations;
	return 4 * vector <= 3 * scalar * iterations;
}

static void choose_ends(struct row *row)
{
	bool is_outer = has_inner_loop(row->loop), accumulates = row->ordered.sums.count;

	each (carried, row->loop->carried)
		accumulates |= table_get(&row->kernel->lanes_of, *carried) != NULL;
	row->stores_once = row->alternates || (!is_outer && may_follow(row, STMT_LOAD, STMT_STORE));
	each (item, row->all_actions) {
		const struct action *action = *item;

		row->stores_once |= is_outer && action->does == STMT_LOAD &&
				    action->access->field->written &&
				    action->kind != ACCESS_PRIVATE;
	}
	row->ends = row->stores_once || accumulates ? ENDS_MASKED : ENDS_OVERLAP;
	if (is_outer && row->ends == ENDS_MASKED)
		row->ends = ENDS_SCALAR;
}

/* The row's one store may pass the caches if it is all that the nest does with that array, and no
   time tile keeps that in the cache.  */
static void choose_anchor(struct row *row)
{
	const struct sweep *sweep = row->builder->sweep;
	int stores = 0;

	each (item, row->actions) {
		const struct action *action = *item;

		stores += action->access && action->does == STMT_STORE;
		if (action->kind == ACCESS_CONTIGUOUS && action->access &&
		    action->type.bytes >= row->lane_bytes &&
		    (!row->anchor ||
		     (row->anchor->does == STMT_LOAD && action->does == STMT_STORE) ||
		     (!is_constant(row->anchor->when, 1) && is_constant(action->when, 1))))
			row->anchor = action;
	}
	if (!row->anchor)
		return;

	const struct field *field = row->anchor->access->field;

	row->may_stream = row->isa->has_streaming_stores && stores == 1 &&
			  is_constant(row->anchor->when, 1) && field->written && !field->read &&
			  !field->private_array && !row->alternates &&
			  (!sweep->phase->repeats || state_of(sweep).count);
}

/* Masked loads cost more than computing some cells twice, unless those have just been stored, or
   scalar code would have rows of up to 63 bytes. The idle lanes hold zeros, which must not reach a
   call, or raise a speculating row's flags.  */
static bool suits_partial_vectors(const struct row *row)
{
	if (row->ends != ENDS_MASKED && row->lane_bytes >= 4)
		return false;
	each (step, row->steps)
		if ((*step)->node && !has_vector_form((*step)->node))
			return false;
	return row->isa->has_mask_registers && !row->speculates && row->size <= SMALL_ROW &&
	       row->step == 1 && is_all_contiguous(row) && !has_inner_loop(row->loop) &&
	       !row->has_private_arrays && !has_ordered_work(row);
}

static struct row *try_row(struct row wanted)
{
	struct builder *builder = wanted.builder;
	struct row *row = make(builder->arena, struct row);
	bool is_outer = has_inner_loop(wanted.loop);
	struct table lines = { 0 };

	*row = wanted;
	row->actions = list_actions(row, row->loop, truth(builder->pool, true), &lines);
	list_all_actions(row);
	if (!is_independent(row) || !plan_ordered_work(row))
		return NULL;
	list_all_actions(row);
	if (!choose_lane_bytes(row) || (is_outer && !plan_strip(row)) ||
	    (row->alternates && (!is_all_contiguous(row) || row->has_private_arrays)))
		return NULL;
	each (action, row->all_actions) {
		(*action)->when = narrowed(row, (*action)->when);
		(*action)->value = narrowed(row, (*action)->value);
	}
	each (action, row->all_actions)
		plan_accesses(row, &(*action)->body);
	plan_accesses(row, &row->actions);
	list_all_actions(row);
	if (!weigh(row) && !is_outer)
		return NULL;
	choose_ends(row);
	if (!is_outer && !stores_even_lanes(row))
		choose_anchor(row);
	if (!is_outer && row->size <= SMALL_ROW)
		plan_windows(row);
	row->steps = order_steps(row, row->actions, row->loop->depth);
	plan_divisions(row);
	if (suits_partial_vectors(row))
		row->ends = ENDS_PARTIAL;
	return row;
}

struct row *plan_row(struct kernel *kernel, const struct instruction_set *isa, struct loop *loop,
		     int64_t step)
{
	struct row wanted = {
		kernel,	     kernel->builder, isa, loop, counter_local(kernel->builder, loop),
		.step = step
	};
	struct row *every_cell = NULL;

	if (step < 1 || step > MAX_LANES)
		return NULL;
	if (step == 2 && isa->has_masks && !loop->carried.count && !has_inner_loop(loop)) {
		struct row alternating = wanted;

		alternating.step = 1;
		alternating.alternates = true;
		every_cell = try_row(alternating);
	}
	if (every_cell && !stores_even_lanes(every_cell))
		return every_cell;

	struct row *row = try_row(wanted);

	/* It takes two vectors for the other's one, but saves shuffles, which are slow. */
	return every_cell && (!row || 4 * every_cell->size <= 3 * row->size) ? every_cell : row;
}

const char *describe_row(const struct row *row)
{
	static const char *const kinds[] = { "uniform", "contiguous", "interleaved",
					     "strided", "gathered",   "for each lane" };
	struct arena *arena = row->builder->arena;
	const char *text = arena_printf(arena, "%s kernel: %d lanes across '%s'", row->isa->name,
					row->lanes, expr_text(row->loop->counter));

	for (int kind = 0; kind < COUNT(kinds); kind++)
		if (count_kind(row, kind))
			text = arena_printf(arena, "%s%s %d %s", text,
					    strchr(text, ';') ? "," : "; accesses:",
					    count_kind(row, kind), kinds[kind]);
	return arena_printf(arena, "%s%s%s%s%s", text, row->alternates ? "; every other idle" : "",
			    row->ends == ENDS_PARTIAL ? "; ends under masks" : "",
			    row->ordered.sums.count ? "; exact sums"
			    : has_ordered_work(row) ? "; then in order"
						    : "",
			    row->speculates	   ? "; unchecked reciprocals"
			    : row->divisions.count ? "; reciprocals"
						   : "");
}
