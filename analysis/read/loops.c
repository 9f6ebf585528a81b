/* Loops: what they change, the closed forms of those changes, and which loops to unroll. Closed
   forms are induction variable substitution; any other change becomes a carried scalar.

       for (i = 0; i < n; i++) *p++ = x = x * r;     ->     p[i] = x, with x carried  */
#include "reader.h"

#include <stdlib.h>

enum { MAX_UNROLL = 32, SHORT_LOOP = 9, SHORT_STORING_LOOP = 4, SMALL_ARRAY_BYTES = 1024 };

void add_phi(struct reader *reader, struct frame *frame, struct expr *place)
{
	if (table_get2(&reader->phi_of, place, frame->loop))
		return;
	table_put2(reader->arena, &reader->phi_of, place, frame->loop, place);

	struct phi *phi = make(reader->arena, struct phi);

	phi->slot = slot_for(reader, place);
	phi->first = value_in(reader, &reader->state, phi->slot);
	phi->symbol = new_temp(reader->pool, place->type, place->name, 1U << frame->loop->depth);
	assign(reader, &reader->state, phi->slot, phi->symbol);
	table_put(reader->arena, &reader->phi_of, phi->symbol, phi);
	push(reader->arena, frame->phis, phi);
}

static void add_phis(struct reader *reader, struct frame *frame)
{
	const struct listing *listing = reader->region->listing;
	const struct span *span = &frame->span;

	for (int at = span->begin; at < span->end; at++) {
		struct expr *place = listing->instrs.at[at].result;

		if (!place || place->op != OP_VARIABLE)
			continue;

		const struct variable *variable = &listing->variables.at[place->value];

		if (!variable->temporary || variable->first < span->begin ||
		    variable->last >= span->end)
			add_phi(reader, frame, place);
	}
	each (store, reader->lessons->cell_stores)
		if (store->at >= span->begin && store->at < span->end)
			add_phi(reader, frame, store->cell);
}

static void find_steps(struct reader *reader, struct frame *frame)
{
	struct table unchanged = { 0 };

	each (item, frame->phis) {
		struct phi *phi = *item;

		phi->next = value_in(reader, &reader->state, phi->slot);
		if (phi->next == phi->symbol) {
			table_put(reader->arena, &unchanged, phi->symbol, phi->first);
			phi->form = phi->first;
		}
	}
	frame->alive = substitute(frame->alive, &unchanged);
	each (item, frame->phis) {
		struct phi *phi = *item;
		struct type type = phi->symbol->type;

		if (phi->form || type.kind == KIND_REAL || type.bits == 1 || type.bits > 64)
			continue;

		const struct poly *step = poly_add(poly_of(substitute(phi->next, &unchanged)),
						   poly_of(phi->symbol), -1);
		bool steady = !poly_varies_at(step, frame->loop->depth);

		each (fit, step->fits)
			steady &= !poly_varies_at(fit->value, frame->loop->depth);
		phi->step = steady ? step : NULL;
	}
}

static struct expr *moved_by(const struct phi *phi, struct expr *moved)
{
	if (phi->symbol->type.kind == KIND_POINTER)
		return plus(phi->first, moved);
	return convert(phi->symbol->type, plus(widen(phi->first), moved));
}

static struct expr *after_steps(const struct phi *phi, struct expr *steps)
{
	return moved_by(phi, moved_in(steps, phi->step));
}

static struct expr *distance_done(const struct loop *loop)
{
	struct expr *done = minus(widen(loop->counter), loop->first);

	return loop->step < 0 ? unary(OP_NEGATE, done) : done;
}

struct expr *steps_done(const struct loop *loop)
{
	return binary(OP_FLOOR_DIV, distance_done(loop),
		      number(loop->first->pool, llabs(loop->step)));
}

/* One that moves by multiples of the counter's step needs no division. */
static struct expr *linear_form(const struct loop *loop, const struct phi *phi)
{
	const struct poly *rest,
		*pace = poly_divide(phi->step, poly_constant(phi->step->pool, llabs(loop->step)),
				    &rest);

	return rest->terms.count ? after_steps(phi, steps_done(loop))
				 : moved_by(phi, multiply(poly_expr(pace), distance_done(loop)));
}

static void add_closed_forms(struct reader *reader, struct frame *frame, const struct count *count)
{
	struct loop *loop = frame->loop;

	each (item, frame->phis) {
		struct phi *phi = *item;
		bool counts = phi == count->tested && is_integer(phi->symbol->type) &&
			      !loop->variable_step;

		if (!phi->step)
			continue;
		phi->form = counts ? loop->counter : linear_form(loop, phi);
		assume_exact(reader, loop, NULL, phi->step);
	}
}

static bool uses_results(struct expr *e, int depth, struct table *known)
{
	if (!e || !varies_at(e, depth) || e->op == OP_COUNTER)
		return false;

	struct expr *answer = table_get(known, e);

	if (!answer) {
		answer = truth(e->pool, e->op == OP_TEMP || uses_results(e->arg[0], depth, known) ||
						uses_results(e->arg[1], depth, known) ||
						uses_results(e->arg[2], depth, known));
		table_put(e->pool->arena, known, e, answer);
	}
	return answer->value;
}

struct ending {
	int depth;
	/* Gives the counter its value in the last iteration. */
	struct table last;
	struct table uses_results;
};

/* VALUE after at least one iteration, if that takes no running of the loop; or NULL. */
static struct expr *last_value(struct ending *ending, const struct phi *phi, struct expr *value,
			       int levels)
{
	if (value == phi->symbol)
		return phi->first;
	if (!uses_results(value, ending->depth, &ending->uses_results))
		return substitute(value, &ending->last);
	if (value->op != OP_SELECT || varies_at(value->arg[0], ending->depth) || !levels)
		return NULL;

	struct expr *yes = last_value(ending, phi, value->arg[1], levels - 1);
	struct expr *no = last_value(ending, phi, value->arg[2], levels - 1);

	return yes && no ? choose(value->arg[0], yes, no) : NULL;
}

static struct carried *carried_for(struct reader *reader, struct slot *slot)
{
	if (!slot->carried) {
		slot->carried = make(reader->arena, struct carried);
		slot->carried->name = slot->name ? slot->name : expr_text(slot->place);
		slot->carried->type = slot->place->type;
	}
	return slot->carried;
}

/* Passes the phis that have no closed final value through carried scalars, and adds the loop to the
   outer one. Those that nothing needs are pruned later.  */
static void place_loop(struct reader *reader, struct frame *frame, source_loc where)
{
	struct loop *loop = frame->loop, *outer = frame->outer->loop;
	stmt_list body = loop->body;
	struct table forms = { 0 };

	loop->body = (stmt_list){ 0 };
	each (item, frame->phis) {
		struct phi *phi = *item;

		table_put(reader->arena, &forms, phi->symbol, phi->form);
		if (phi->step || phi->next == phi->symbol)
			continue;

		struct carried *carried = carried_for(reader, phi->slot);

		phi->enter = add_stmt_to(
			reader, outer,
			(struct stmt){ STMT_SET, .carried = carried, .value = phi->first });
		add_stmt_to(reader, loop,
			    (struct stmt){ STMT_GET, .carried = carried, .result = phi->symbol });
	}
	each (stmt, body)
		push(reader->arena, loop->body, *stmt);
	each (item, frame->phis)
		if ((*item)->enter)
			(*item)->again = add_stmt_to(
				reader, loop,
				(struct stmt){ STMT_SET, .carried = (*item)->slot->carried,
					       .value = (*item)->next });
	substitute_in(loop, &forms);
	loop->stmt =
		add_stmt_to(reader, outer,
			    (struct stmt){ STMT_LOOP, where, .when = frame->when, .loop = loop });
}

static struct expr *final_value(struct reader *reader, struct frame *frame, struct phi *phi,
				const struct count *count, struct ending *ending)
{
	struct loop *outer = frame->outer->loop;

	if (phi->step)
		return after_steps(phi, count->trips);
	if (!phi->again)
		return phi->first;

	struct expr *last = last_value(ending, phi, phi->again->value, MAX_LOOP_DEPTH);

	if (last)
		return choose(binary(OP_LESS, number(reader->pool, 0), count->trips), last,
			      phi->first);

	struct expr *result =
		new_temp(reader->pool, phi->symbol->type, phi->symbol->name, 1U << outer->depth);

	table_put(reader->arena, &reader->phi_of, result, phi);
	add_stmt_to(reader, outer,
		    (struct stmt){ STMT_GET, .carried = phi->slot->carried, .result = result });
	return result;
}

/* Sets the state after the loop. A value that would need the loop's own temps becomes a temp that
   nothing defines, which is refused only if it is used.  */
static void end_loop(struct reader *reader, struct frame *frame, const struct count *count,
		     bool tests_last)
{
	struct loop *loop = frame->loop;
	struct ending ending = { .depth = loop->depth };
	struct table finals = { 0 };

	table_put(reader->arena, &ending.last, loop->counter,
		  convert(loop->counter->type, offset_by(count->final, -loop->step)));
	each (phi, frame->phis)
		table_put(reader->arena, &finals, (*phi)->symbol,
			  final_value(reader, frame, *phi, count, &ending));
	reader->state = frame->exit;
	if (tests_last)
		each (phi, frame->phis)
			assign(reader, &reader->state, (*phi)->slot, (*phi)->symbol);
	each (slot, reader->slots) {
		struct expr *value = value_in(reader, &reader->state, *slot);

		if (!varies_at(value, loop->depth))
			continue;
		value = substitute(value, &finals);
		if (varies_at(value, loop->depth))
			value = new_temp(reader->pool, value->type, "unknown", 1);
		assign(reader, &reader->state, *slot, value);
	}
}

static bool ends_with_test(struct reader *reader, struct frame *frame)
{
	each (phi, frame->phis)
		if (value_in(reader, &frame->exit, (*phi)->slot) != (*phi)->next)
			return false;
	return frame->effects == frame->effects_at_last_exit;
}

/* Whether only loops within the life of the private array at ROOT move ADDRESS, as in p[5 * y + x].
 */
static bool is_private_to_point(struct reader *reader, struct expr *root, struct expr *address)
{
	const struct private_array *array = find_private(reader->nest, root);

	return array && array->depth > 1 && !(address->varies & ((2U << array->depth) - 1));
}

/* Whether the loop indexes a constant table or a small local array, which unrolling folds. */
static bool indexes_table(struct reader *reader, const struct stmt *stmt, int depth)
{
	const struct listing *listing = reader->region->listing;
	struct expr *root = root_of(poly_of(stmt->address));

	if (!root || root->op != OP_OBJECT ||
	    (stmt->address->varies >> depth << depth != stmt->address->varies &&
	     !is_private_to_point(reader, root, stmt->address)))
		return false;

	const struct object *object = &listing->objects.at[root->value];

	if (object->automatic)
		return object->bytes && object->bytes <= SMALL_ARRAY_BYTES;
	return stmt->result &&
	       listing->read_constant(listing->context, (int)root->value, 0, stmt->result->type);
}

static bool should_unroll(struct reader *reader, struct loop *loop, struct expr *trips)
{
	stmt_list statements = statements_in(reader->arena, loop);
	int64_t limit = SHORT_LOOP;
	bool has_table = false;

	trips = simplify_index(trips);
	if (loop->depth == 1 || trips->op != OP_INTEGER)
		return false;
	each (item, statements) {
		const struct stmt *stmt = *item;

		if (stmt->loop && !table_get(&reader->lessons->unrolled, stmt->loop))
			return false;
		if (!stmt->address || !varies_at(stmt->address, loop->depth))
			continue;
		if (indexes_table(reader, stmt, loop->depth))
			has_table = true;
		else if (stmt->kind == STMT_STORE)
			limit = SHORT_STORING_LOOP;
	}
	return trips->value <= (has_table ? MAX_UNROLL : limit);
}

static bool close_loop(struct reader *reader, struct frame *frame, const struct span *span,
		       struct count *count)
{
	source_loc where = frame->exit_where ? frame->exit_where : reader->nest->where;

	if (frame->search)
		record_stops(reader, frame);
	find_steps(reader, frame);

	bool tests_last = ends_with_test(reader, frame);

	if (!tests_last && frame->effects_at_last_exit)
		return refuse(&reader->refusal, REFUSE_EARLY_EXIT, where, NULL);
	if (!count_loop(reader, frame, tests_last, count))
		return refuse(&reader->refusal, REFUSE_TRIP_COUNT, where, NULL);
	end_allocations(reader, frame);
	if (frame->is_shared)
		share_loop(reader, frame, count->tested);
	add_closed_forms(reader, frame, count);
	find_wraparounds(reader, frame);
	widen_window(reader, frame);
	place_loop(reader, frame, where);
	end_loop(reader, frame, count, tests_last);
	if (!frame->is_shared && !frame->search && !table_get(&reader->lessons->endless, span) &&
	    should_unroll(reader, frame->loop, count->trips)) {
		table_put(reader->arena, &reader->lessons->unrolled, span, frame->loop);
		table_put(reader->arena, &reader->lessons->unrolled, frame->loop, frame->loop);
		reader->lessons->learned = reader->lessons->unrolls_more = true;
	}
	return true;
}

static bool read_rolled(struct reader *reader, const struct span *span)
{
	struct frame *outer = reader->frame;
	struct expr *path = reader->state.path, *when = local_condition(reader);
	struct frame frame = { .outer = outer,
			       .loop = make(reader->arena, struct loop),
			       .span = *span,
			       .is_shared = reader->shares_next_loop,
			       .when = when,
			       .reach = nest_condition(reader),
			       .alive = truth(reader->pool, true),
			       .exit = unreachable_state(reader) };
	int known_loads = reader->known_loads.count;

	reader->shares_next_loop = false;
	frame.loop->depth = outer->loop->depth + 1;
	if (frame.loop->depth > MAX_LOOP_DEPTH)
		return fail(reader, REFUSE_LIMIT, "8 loops deep");
	forget_loads(reader, known_loads);
	add_phis(reader, &frame);
	if (table_get(&reader->lessons->searches, span))
		open_search(reader, &frame);
	reader->state.path = frame.alive;
	reader->frame = &frame;

	struct count count;
	bool ok = run_iteration(reader, span) && close_loop(reader, &frame, span, &count);

	reader->frame = outer;
	reader->state.path = path;
	outer->effects++;
	forget_loads(reader, known_loads);
	return ok && (!frame.search || close_search(reader, &frame, &count));
}

static void learn_to_unroll(struct reader *reader, const struct span *span, bool unrolls)
{
	struct lessons *lessons = reader->lessons;

	table_put(reader->arena, &lessons->unrolled, span, unrolls ? (void *)span : NULL);
	table_put(reader->arena, &lessons->endless, span, unrolls ? NULL : (void *)span);
	lessons->learned = lessons->unrolls_more = true;
}

/* A search or a sort has no trip count, but may end within a few iterations whatever the data are:
   by itself, or once the loops around it are unrolled too.  */
static bool read_counted(struct reader *reader, const struct span *span)
{
	struct lessons *lessons = reader->lessons;

	if (read_rolled(reader, span))
		return true;
	if (!reader->frame->loop->depth || lessons->learned || table_get(&lessons->endless, span) ||
	    table_get(&lessons->searches, span) || !lacks_count(&reader->refusal))
		return false;
	if (lessons->tries_searches) {
		table_put(reader->arena, &lessons->searches, span, (void *)span);
		lessons->learned = true;
		return false;
	}

	struct refusal *obstacle = make(reader->arena, struct refusal);

	*obstacle = reader->refusal;
	table_put(reader->arena, &lessons->obstacles, span, obstacle);
	learn_to_unroll(reader, span, true);
	return false;
}

static bool read_unrolled(struct reader *reader, const struct span *span)
{
	const struct refusal *obstacle = table_get(&reader->lessons->obstacles, span);
	const struct loop *outer = reader->frame->loop;
	bool had_loops = has_inner_loop(outer);

	for (int i = 0; i <= MAX_UNROLL && !(obstacle && !had_loops && has_inner_loop(outer));
	     i++) {
		if (!run_iteration(reader, span))
			return false;
		if (is_constant(reader->state.path, 0))
			return true;
	}
	if (!obstacle)
		learn_to_unroll(reader, span, false);
	return obstacle ? refuse(&reader->refusal, obstacle->reason, obstacle->where,
				 obstacle->subject)
			: fail(reader, REFUSE_TRIP_COUNT, NULL);
}

bool read_loop(struct reader *reader, const struct span *span)
{
	const struct span *outer = reader->innermost;

	reader->innermost = span;

	bool ok = table_get(&reader->lessons->unrolled, span) ? read_unrolled(reader, span)
							      : read_counted(reader, span);

	reader->innermost = outer;
	return ok;
}
