/* Symbolic execution of straight-line code, and if-conversion of branches.

       if (c) x = a; else v[i] = b;     ->     x = c ? a : x;  and a store of b when !c  */
#include "reader.h"

#include <string.h>

/* Instructions run in one pass, unrolling included. */
enum { MAX_STEPS = 10 * MAX_NEST_STATEMENTS };
/* Conditions can multiply, as in a parser. A routine that nobody asked for gives up sooner. */
enum { MAX_NEST_DECISIONS = 1000000, MAX_QUIET_DECISIONS = 50000 };

bool fail(struct reader *reader, enum reason reason, const char *subject)
{
	source_loc where =
		reader->instr && reader->instr->where ? reader->instr->where : reader->nest->where;

	return refuse(&reader->refusal, reason, where, subject);
}

struct slot *slot_for(struct reader *reader, struct expr *place)
{
	struct slot *slot = table_get(&reader->slot_of, place);

	if (!slot) {
		slot = make(reader->arena, struct slot);
		slot->place = place;
		slot->on_entry = place->op == OP_VARIABLE
					 ? entry_value(reader->region, reader->nest, place)
					 : place;
		slot->index = reader->slots.count;
		slot->guard = truth(reader->pool, false);
		push(reader->arena, reader->slots, slot);
		table_put(reader->arena, &reader->slot_of, place, slot);
		if (slot->on_entry != place)
			read_cells_in(reader, slot->on_entry);
	}
	return slot;
}

static struct expr *assigned_in(const struct state *state, int index)
{
	return index < state->values.count ? state->values.at[index] : NULL;
}

struct expr *value_in(struct reader *reader, const struct state *state, const struct slot *slot)
{
	struct expr *value = assigned_in(state, slot->index), *place = slot->place;

	if (value)
		return value;
	if (place->op == OP_CELL && find_private(reader->nest, root_of(poly_of(place->arg[0]))))
		return zero(reader->pool, place->type);
	return slot->on_entry;
}

void assign(struct reader *reader, struct state *state, const struct slot *slot, struct expr *value)
{
	while (state->values.count <= slot->index)
		push(reader->arena, state->values, NULL);
	state->values.at[slot->index] = value;
}

struct state unreachable_state(struct reader *reader)
{
	return (struct state){ .path = truth(reader->pool, false) };
}

struct stmt *add_stmt_to(struct reader *reader, struct loop *loop, struct stmt stmt)
{
	struct stmt *added = make(reader->arena, struct stmt);

	*added = stmt;
	added->parent = loop;
	added->where = stmt.where ? stmt.where : reader->instr->where;
	added->when = stmt.when ? stmt.when : truth(reader->pool, true);
	push(reader->arena, loop->body, added);
	return added;
}

void assume(struct reader *reader, struct loop *loop, struct expr *when, struct expr *condition)
{
	add_stmt_to(reader, loop, (struct stmt){ STMT_ASSUME, .when = when, .value = condition });
}

void assume_exact(struct reader *reader, struct loop *loop, struct expr *when, const struct poly *p)
{
	each (fit, p->fits)
		assume(reader, loop, when, fit_condition(*fit));
}

struct expr *local_condition(struct reader *reader)
{
	const struct frame *frame = reader->frame;
	struct expr *here = given(reader->state.path, frame->alive);

	return frame->search && frame->exit_where ? both(here, frame->search->running) : here;
}

struct expr *nest_condition(struct reader *reader)
{
	return both(reader->frame->reach, local_condition(reader));
}

/* In n == 0 ? p : p + n, the second arm holds for both. */
static bool is_idle_test(struct expr *test, struct expr *yes, struct expr *no)
{
	if (test->op != OP_EQUAL || !is_constant(test->arg[1], 0) ||
	    yes->type.kind != KIND_POINTER || test->arg[0]->type.bits > 64)
		return false;

	const struct poly *tested = index_poly(test->arg[0]), *rest;
	const struct poly *gap = poly_add(poly_of(yes), poly_of(no), -1);

	if (poly_varies_at(tested, 0) || tested->fits.count || gap->fits.count)
		return false;
	poly_divide(gap, tested, &rest);
	return !rest->terms.count;
}

/* One selection for each test of a short condition, so that `if (a && x > m) m = x` shows its
   maximum.  */
static struct expr *decide(struct expr *condition, struct expr *yes, struct expr *no, int levels)
{
	if (is_idle_test(condition, yes, no))
		return no;
	if (condition->op != OP_SELECT || !levels)
		return choose(condition, yes, no);
	return decide(condition->arg[0], decide(condition->arg[1], yes, no, levels - 1),
		      decide(condition->arg[2], yes, no, levels - 1), 0);
}

/* Consumes FROM. */
static void join(struct reader *reader, struct state *into, struct state from)
{
	if (is_constant(from.path, 0))
		return;
	if (is_constant(into->path, 0)) {
		*into = from;
		return;
	}

	struct expr *path = either(into->path, from.path), *test = given(from.path, path);

	each (slot, reader->slots)
		if (assigned_in(into, (*slot)->index) != assigned_in(&from, (*slot)->index))
			assign(reader, into, *slot,
			       decide(test, value_in(reader, &from, *slot),
				      value_in(reader, into, *slot), 3));
	into->path = path;
}

static struct state *waiting_at(struct reader *reader, int at)
{
	const struct instr *label = &reader->region->listing->instrs.at[at];
	struct state *state = table_get(&reader->waiting, label);

	if (!state) {
		state = make(reader->arena, struct state);
		*state = unreachable_state(reader);
		table_put(reader->arena, &reader->waiting, label, state);
	}
	return state;
}

static void arrive(struct reader *reader, int at)
{
	struct state *waiting = waiting_at(reader, at);

	join(reader, &reader->state, *waiting);
	*waiting = unreachable_state(reader);
}

bool follows_at_once(const struct listing *listing, int end, int target)
{
	while (end < target && listing->instrs.at[end].kind == INSTR_LABEL)
		end++;
	return end == target;
}

static bool leave_loop(struct reader *reader, int target, struct state state)
{
	struct frame *frame = reader->frame;
	struct table firsts = { 0 };

	if (frame->search && frame->exit_where && target > frame->span.begin &&
	    target < reader->nest->end) {
		stop_search(reader, target, state);
		return true;
	}
	if (!frame->outer || target >= reader->nest->end ||
	    !follows_at_once(reader->region->listing, frame->span.end, target))
		return fail(reader, REFUSE_EARLY_EXIT, NULL);
	if (is_constant(frame->alive, 1)) {
		frame->effects_at_first_exit = frame->effects;
		frame->exit_where = reader->instr->where;
	} else if (frame->effects != frame->effects_at_first_exit) {
		return fail(reader, REFUSE_EARLY_EXIT, NULL);
	}
	frame->effects_at_last_exit = frame->effects;
	frame->alive = both(frame->alive, negation(state.path));
	each (phi, frame->phis)
		table_put(reader->arena, &firsts, (*phi)->symbol, (*phi)->first);
	frame->reach = both(frame->reach, substitute(frame->alive, &firsts));
	join(reader, &frame->exit, state);
	return true;
}

bool go_to(struct reader *reader, int target, struct state state)
{
	const struct span *span = &reader->frame->span;

	if (is_constant(state.path, 0))
		return true;
	if (target < span->begin || target >= span->end)
		return leave_loop(reader, target, state);
	join(reader, waiting_at(reader, target), state);
	return true;
}

static bool jump(struct reader *reader, int label, struct state state)
{
	return go_to(reader, reader->region->listing->labels.at[label], state);
}

/* The difference of the operands of TEST, if it is a comparison and that is a constant. */
static const struct poly *constant_gap(struct expr *test)
{
	if (!is_comparison(test) || test->arg[0]->type.kind == KIND_REAL ||
	    test->arg[0]->type.bits > 64)
		return NULL;

	const struct poly *(*value)(struct expr *) =
		test->op == OP_EQUAL || test->arg[0]->type.kind == KIND_POINTER ? index_poly
										: exact_poly;
	const struct poly *gap = poly_add(value(test->arg[0]), value(test->arg[1]), -1);

	return poly_is_constant(gap) ? gap : NULL;
}

static bool leaves(const struct reader *reader, const struct span *span, int label)
{
	int target = reader->region->listing->labels.at[label];

	return target < span->begin || target >= span->end;
}

/* Decides y + 2 <= y + 1. Only the exit of an unrolled loop is worth assuming that nothing wraps.
 */
static struct expr *settled(struct reader *reader, const struct instr *instr, struct expr *test)
{
	const struct span *span = reader->innermost;
	bool is_negated = test->op == OP_SELECT && negation(test) == test->arg[0];
	struct expr *comparison = is_negated ? test->arg[0] : test;
	const struct poly *gap = constant_gap(comparison);

	if (!gap || (gap->fits.count && !(span && table_get(&reader->lessons->unrolled, span) &&
					  (leaves(reader, span, instr->label) ||
					   leaves(reader, span, instr->other_label)))))
		return test;
	assume_exact(reader, reader->frame->loop, local_condition(reader), gap);
	return truth(reader->pool, is_negated != is_constant(binary(comparison->op, poly_expr(gap),
								    number(reader->pool, 0)),
							     1));
}

static bool branch(struct reader *reader, const struct instr *instr, struct expr *test)
{
	test = settled(reader, instr, test);

	int way_on = read_check(reader, instr, test);

	if (way_on < 0)
		way_on = read_switch(reader, instr, test);
	if (way_on >= 0)
		test = truth(reader->pool, way_on == instr->label);

	struct state taken = reader->state, other = { .path = both(taken.path, negation(test)) };

	taken.path = both(taken.path, test);
	if (is_constant(taken.path, 0))
		other.values = taken.values;
	else if (!is_constant(other.path, 0))
		each (value, taken.values)
			push(reader->arena, other.values, *value);
	reader->state = unreachable_state(reader);
	return jump(reader, instr->label, taken) && jump(reader, instr->other_label, other);
}

/* So that `if (c) x = ...; if (c) use(x);` does not seem to use an earlier iteration's x. */
static struct expr *on_path(struct reader *reader, struct expr *value)
{
	while (value->op == OP_SELECT && value->type.bits > 1)
		if (implies(reader->state.path, value->arg[0]))
			value = value->arg[1];
		else if (implies(reader->state.path, negation(value->arg[0])))
			value = value->arg[2];
		else
			break;
	return value;
}

static struct expr *evaluate(struct reader *reader, struct expr *e)
{
	struct expr *args[MAX_OPERANDS];

	if (!e)
		return NULL;
	if (e->op == OP_VARIABLE)
		return on_path(reader, value_in(reader, &reader->state, slot_for(reader, e)));
	for (int i = 0; i < MAX_OPERANDS; i++)
		args[i] = evaluate(reader, e->arg[i]);
	if (has_x87_rounding(reader->region, e))
		fail(reader, REFUSE_X87, NULL);

	struct expr *value = rebuild(e, args);

	if (e->op == OP_CALL && folds_opaque_constant(reader, e, value))
		fail(reader, REFUSE_OPERATION,
		     arena_printf(reader->arena,
				  "'%s' on a constant that the plain build may not see", e->name));
	return keep_exceptions(reader, without_common_base(reader, as_plain_index(reader, value)));
}

/* Whether the nest starts all the threads that can see the function's variables. */
static bool has_own_team(const struct reader *reader)
{
	const struct region *region = reader->region;

	for (int at = reader->nest->begin; at < reader->nest->end; at++)
		if (region->listing->instrs.at[at].kind == INSTR_OPEN)
			return region->listing->instrs.at[at].construct == CONSTRUCT_PARALLEL &&
			       !region->in_construct;
	return false;
}

static bool mentions_private(const struct reader *reader, const struct poly *p)
{
	each (term, p->terms)
		if (find_private(reader->nest, lone_atom(term)))
			return true;
	return false;
}

static bool run_instr(struct reader *reader, const struct instr *instr)
{
	struct expr *value = evaluate(reader, instr->value);
	struct expr *address = evaluate(reader, instr->address);
	struct state state = reader->state;

	if (reader->refusal.reason)
		return false;
	reader->shares_next_loop |= instr->kind == INSTR_OPEN && instr->construct == CONSTRUCT_FOR;
	switch (instr->kind) {
	case INSTR_DECLARE:
		if (instr->result->op == OP_OBJECT) {
			declare_object(reader, instr->result);
			return true;
		}
		value = zero(reader->pool, instr->result->type);
		break;
	case INSTR_LOAD:
		value = read_memory(reader, address, instr->result->type);
		break;
	case INSTR_ASSIGN:
		value = with_fast_hypot(reader, with_uniform_rows(reader, value));
		break;
	case INSTR_STORE:
		return write_memory(reader, address, value);
	case INSTR_JUMP:
		reader->state = unreachable_state(reader);
		return jump(reader, instr->label, state);
	case INSTR_BRANCH:
		return branch(reader, instr, value);
	case INSTR_ASSUME:
		if (address && mentions_private(reader, poly_of(address)))
			return true;
		guard_later_cells(reader, value);
		assume(reader, reader->frame->loop, local_condition(reader), value);
		return true;
	case INSTR_OPEN:
		if (instr->construct == CONSTRUCT_CRITICAL && has_own_team(reader))
			return true;
		/* fall through */
	default:
		if (instr->heap && read_heap_call(reader, instr, value))
			return true;
		if (instr->reason)
			blame_switch(reader, instr);
		if (instr->refusal.reason)
			return refuse(&reader->refusal, instr->refusal.reason, instr->refusal.where,
				      instr->refusal.subject);
		return !instr->reason || fail(reader, instr->reason, culprit_of(instr));
	}
	assign(reader, &reader->state, slot_for(reader, instr->result), value);
	return true;
}

bool run_instrs(struct reader *reader, int begin, int end)
{
	for (int at = begin; at < end; at++) {
		const struct instr *instr = &reader->region->listing->instrs.at[at];
		const struct span *span = reader->flow->spans[at];
		bool reached = !is_constant(reader->state.path, 0);

		reader->instr = instr;
		if (++reader->steps > MAX_STEPS || reader->slots.count > MAX_NEST_STATEMENTS)
			return fail(reader, REFUSE_LIMIT, "20000 statements in a nest");
		if (reader->pool->decisions.count - reader->earlier_decisions >
		    (reader->region->is_quiet ? MAX_QUIET_DECISIONS : MAX_NEST_DECISIONS))
			return fail(reader, REFUSE_LIMIT, "combinations of conditions in a nest");
		if (span) {
			if (span->end > end || side_entrance(reader->flow, span->begin, span->end))
				return fail(reader, REFUSE_JUMP_IN, NULL);
			if (reached && !read_loop(reader, span))
				return false;
			at = span->end - 1;
		} else if (instr->kind == INSTR_LABEL) {
			arrive(reader, at);
		} else if (reached && !run_instr(reader, instr)) {
			return false;
		}
	}
	return true;
}

bool run_iteration(struct reader *reader, const struct span *span)
{
	if (!run_instrs(reader, span->entry + 1, span->end))
		return false;
	/* Each loop ends in a jump, unless its author built it from a computed one. */
	if (!is_constant(reader->state.path, 0))
		return fail(reader, REFUSE_TRIP_COUNT, NULL);
	if (span->head != span->entry) {
		arrive(reader, span->head);
		if (!run_instrs(reader, span->head + 1, span->entry))
			return false;
	}
	arrive(reader, span->entry);
	for (int at = span->head; at < span->end; at++) {
		const struct state *state =
			table_get(&reader->waiting, &reader->region->listing->instrs.at[at]);

		if (state && !is_constant(state->path, 0))
			return fail(reader, REFUSE_TRIP_COUNT, NULL);
	}
	return true;
}
