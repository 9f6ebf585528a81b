/* Rewrites each innermost loop as DSD operations on strips of its cells, with the source's bits.

       for (z = 0; z < n; z++) {                for each strip:
	   d = a[z] - b[z];                         @fsubs(t0, a, b);
	   sum = max(sum, d);                       @fmuls(t1, t0, w);
	   b[z] = d * w + c[z] / e[z];              for each cell: t2[k] = c[z] / e[z];
       }                                            for each cell: sum = max(sum, t0[k]);
						    @fadds(b, t1, t2);

   Early values come first, with a loop over the cells for what has no DSD form. The rest of the
   body follows in the loop's own order, and then the stores that nothing in the loop reads back. */
#include "strips.h"

#include <math.h>
#include <stdlib.h>

/* The work here is quadratic, and such a loop's code would not fit a PE. */
enum { LONGEST_BODY = 2000, LARGEST_DIVISOR = 1 << 16 };

struct stripper {
	struct row *row;
	struct arena *arena;
	struct table uses;
	/* By expression: the operand that holds it; and what buffers_for says. */
	struct table held_in, needs;
	action_list views, steps;
	/* The least counter of the strip. */
	struct expr *first;
};

/* An operation on expressions. */
struct form {
	enum dsd_op op;
	struct expr *sources[MAX_OPERANDS];
};

static bool is_uniform(struct stripper *stripper, struct expr *e)
{
	return timing_of(stripper->row, e) == UNIFORM;
}

/* The load behind E, if a DSD can stand for it. */
static struct action *viewed_load(struct stripper *stripper, struct expr *e)
{
	struct action *load = table_get(&stripper->row->source_of, e);

	return load && e->type.kind == KIND_REAL && timing_of(stripper->row, e) == EARLY &&
			       is_uniform(stripper, load->when) && stride_of(stripper->row, load)
		       ? load
		       : NULL;
}

/* Where a product with it equals the quotient, whatever the dividend; otherwise NULL. */
static struct expr *exact_reciprocal(struct expr *e)
{
	double value = e->op == OP_REAL ? strtod(e->name, NULL) : 0;
	int exponent;

	if (fabs(frexp(value, &exponent)) != 0.5 || fabs(value) > LARGEST_DIVISOR ||
	    fabs(value) < 1.0 / LARGEST_DIVISOR)
		return NULL;
	return real(e->pool, e->type, arena_printf(e->pool->arena, "%a", 1 / value));
}

/* A scalar goes last, as in the vendor's examples. */
static struct form commuted(struct stripper *stripper, enum dsd_op op, struct expr *a,
			    struct expr *b)
{
	return is_uniform(stripper, a) ? (struct form){ op, { b, a } }
				       : (struct form){ op, { a, b } };
}

static bool find_multiply_add(struct stripper *stripper, struct expr *sum, struct form *form)
{
	for (int i = 1; i >= (sum->op == OP_SUB); i--) {
		struct expr *product = sum->arg[i], *addend = sum->arg[!i];

		if (product->op != OP_MUL || uses_of(&stripper->uses, product) > 1 ||
		    is_uniform(stripper, product) || is_uniform(stripper, addend))
			continue;

		struct form factors =
			commuted(stripper, DSD_MULTIPLY, product->arg[0], product->arg[1]);
		struct expr *scalar = factors.sources[1];

		if (!is_uniform(stripper, scalar))
			continue;
		*form = (struct form){ DSD_MULTIPLY_ADD,
				       { addend, factors.sources[0],
					 sum->op == OP_SUB ? unary(OP_NEGATE, scalar) : scalar } };
		return true;
	}
	return false;
}

static struct form form_of(struct stripper *stripper, struct expr *e)
{
	struct expr *a = e->arg[0], *b = e->arg[1];
	struct form form = { DSD_NONE, { a, b } };

	if ((e->op == OP_ADD || e->op == OP_SUB) && stripper->row->nest->plan->region->contracts &&
	    find_multiply_add(stripper, e, &form))
		return form;
	switch (e->op) {
	case OP_ADD:
		return commuted(stripper, DSD_ADD, a, b);
	case OP_MUL:
		return commuted(stripper, DSD_MULTIPLY, a, b);
	case OP_DIV:
		form.sources[1] = exact_reciprocal(b);
		form.op = form.sources[1] ? DSD_MULTIPLY : DSD_NONE;
		return form;
	default:
		form.op = e->op == OP_SUB      ? DSD_SUBTRACT
			  : e->op == OP_NEGATE ? DSD_NEGATE
			  : e->op == OP_ABS    ? DSD_ABS
					       : DSD_NONE;
		return form;
	}
}

static bool is_uniform_choice(struct stripper *stripper, const struct expr *e)
{
	return e->op == OP_SELECT && is_uniform(stripper, e->arg[0]);
}

/* How many buffers a DSD operation takes, as Sethi and Ullman count registers; or zero if E is
   none. It is one only if some operand is at hand in a DSD.  */
static int64_t buffers_for(struct stripper *stripper, struct expr *e)
{
	if (!e || e->type.kind != KIND_REAL || !e->arg[0] || timing_of(stripper->row, e) != EARLY)
		return 0;

	const struct expr *known = table_get(&stripper->needs, e);
	int64_t most = 0;
	bool has_view = false;

	if (known)
		return known->value;
	if (form_of(stripper, e).op != DSD_NONE || is_uniform_choice(stripper, e))
		for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++) {
			int64_t need = buffers_for(stripper, e->arg[i]);

			most = need > most ? need : most + (need && need == most);
			has_view |= viewed_load(stripper, e->arg[i]) != NULL;
		}
	most = most ? most : has_view;
	table_put(stripper->arena, &stripper->needs, e, number(e->pool, most));
	return most;
}

static bool is_dsd_operation(struct stripper *stripper, struct expr *e)
{
	return buffers_for(stripper, e) > 0;
}

static bool is_dsd_value(struct stripper *stripper, struct expr *e)
{
	return viewed_load(stripper, e) || is_dsd_operation(stripper, e);
}

static struct dsd_operand view_of(struct stripper *stripper, const struct action *access)
{
	struct action *view = make(stripper->arena, struct action);

	*view = *access;
	view->form = FORM_VIEW;
	view->when = truth(access->when->pool, true);
	view->result = view->value = NULL;
	view->stride = stride_of(stripper->row, access);
	view->at[stripper->row->axis] = coordinate_at(stripper->row, access, stripper->first);
	push(stripper->arena, stripper->views, view);
	return (struct dsd_operand){ .view = view };
}

static struct dsd_operand new_buffer(struct stripper *stripper)
{
	return (struct dsd_operand){ .buffer = make(stripper->arena, struct strip_buffer) };
}

static struct action *new_move(struct stripper *stripper, struct expr *when,
			       struct dsd_operand target, struct dsd_operand source)
{
	struct action *step = make(stripper->arena, struct action);

	*step = (struct action){ STMT_SET,
				 stripper->row->loop->where,
				 when,
				 .form = FORM_DSD,
				 .op = DSD_MOVE,
				 .target = target,
				 .sources = { source } };
	return step;
}

static void add_step(struct stripper *stripper, struct action *step)
{
	push(stripper->arena, stripper->steps, step);
}

static struct dsd_operand operand_for(struct stripper *stripper, struct expr *e);

/* Computes the operands of E. The operation itself has no target, and is not yet among the steps.
 */
static struct action *prepare_operation(struct stripper *stripper, struct expr *e)
{
	struct form form = form_of(stripper, e);
	struct action *step = new_move(stripper, truth(e->pool, true), (struct dsd_operand){ 0 },
				       (struct dsd_operand){ 0 });

	step->op = form.op;
	if (buffers_for(stripper, form.sources[1]) > buffers_for(stripper, form.sources[0]))
		operand_for(stripper, form.sources[1]);
	for (int i = 0; i < MAX_OPERANDS && form.sources[i]; i++)
		step->sources[i] = operand_for(stripper, form.sources[i]);
	return step;
}

static struct dsd_operand choose_between(struct stripper *stripper, struct expr *test,
					 struct dsd_operand yes, struct dsd_operand no)
{
	struct dsd_operand target = new_buffer(stripper);
	struct pool *pool = test->pool;

	add_step(stripper, new_move(stripper, test, target, yes));
	add_step(stripper, new_move(stripper, choose(test, truth(pool, false), truth(pool, true)),
				    target, no));
	return target;
}

/* A loop over the strip's cells, as it is being built. */
struct cell_loop {
	/* By value of a DSD operation: the result of the load from its buffer. */
	struct table changes, seen;
	action_list loads;
};

static void find_buffered(struct stripper *stripper, struct cell_loop *cells, struct expr *e)
{
	if (is_uniform(stripper, e) || table_get(&cells->seen, e))
		return;
	table_put(stripper->arena, &cells->seen, e, e);

	struct action *source = table_get(&stripper->row->source_of, e);
	const struct dsd_operand *held = table_get(&stripper->held_in, e);

	if (is_dsd_operation(stripper, e) || (held && held->buffer)) {
		struct action *load = make(stripper->arena, struct action);

		*load = (struct action){ STMT_LOAD, stripper->row->loop->where,
					 truth(e->pool, true),
					 .result = new_temp(e->pool, e->type, "t", e->varies),
					 .target = operand_for(stripper, e) };
		push(stripper->arena, cells->loads, load);
		table_put(stripper->arena, &cells->changes, e, load->result);
		return;
	}
	for (int k = 0; source && k < ACTION_EXPRS; k++)
		find_buffered(stripper, cells, *operands_of(source).at[k]);
	for (int i = 0; i < MAX_OPERANDS; i++)
		find_buffered(stripper, cells, e->arg[i]);
}

static bool keeps_all(const struct action *action, const void *context)
{
	(void)action, (void)context;
	return true;
}

/* BODY has loads that the others may not need. The loop is not yet among the steps. */
static struct action *prepare_cell_loop(struct stripper *stripper, action_list body)
{
	struct action *loop = make(stripper->arena, struct action);
	struct cell_loop cells = { 0 };

	body = slice(stripper->arena, body, keeps_all, NULL);
	each (action, body)
		for (int k = 0; !(*action)->result && k < ACTION_EXPRS; k++)
			find_buffered(stripper, &cells, *operands_of(*action).at[k]);
	substitute_actions(stripper->arena, body, &cells.changes);
	each (action, body)
		push(stripper->arena, cells.loads, *action);
	*loop = (struct action){ STMT_LOOP,
				 stripper->row->loop->where,
				 truth(stripper->first->pool, true),
				 .form = FORM_CELLS,
				 .loop = stripper->row->loop->loop,
				 .body = slice(stripper->arena, cells.loads, keeps_all, NULL) };
	return loop;
}

static struct dsd_operand compute_by_cells(struct stripper *stripper, struct expr *e)
{
	struct action *store = make(stripper->arena, struct action);
	action_list body = { 0 };

	*store = (struct action){ STMT_STORE, stripper->row->loop->where, truth(e->pool, true),
				  .value = e, .target = new_buffer(stripper) };
	each (action, stripper->row->loop->body)
		if ((*action)->result && !is_uniform(stripper, (*action)->result))
			push(stripper->arena, body, *action);
	push(stripper->arena, body, store);
	add_step(stripper, prepare_cell_loop(stripper, body));
	return store->target;
}

static struct dsd_operand compute(struct stripper *stripper, struct expr *e)
{
	const struct action *load = viewed_load(stripper, e);

	if (load && is_constant(load->when, 1))
		return view_of(stripper, load);
	if (load)
		return choose_between(stripper, load->when, view_of(stripper, load),
				      (struct dsd_operand){ .scalar = zero(e->pool, e->type) });
	if (!is_dsd_operation(stripper, e))
		return compute_by_cells(stripper, e);
	if (is_uniform_choice(stripper, e)) {
		struct dsd_operand yes = operand_for(stripper, e->arg[1]);

		return choose_between(stripper, e->arg[0], yes, operand_for(stripper, e->arg[2]));
	}

	struct action *step = prepare_operation(stripper, e);

	step->target = new_buffer(stripper);
	step->target.buffer->producer = step;
	add_step(stripper, step);
	return step->target;
}

/* E is uniform or early. */
static struct dsd_operand operand_for(struct stripper *stripper, struct expr *e)
{
	if (is_uniform(stripper, e))
		return (struct dsd_operand){ .scalar = e };

	struct dsd_operand *held = table_get(&stripper->held_in, e);

	if (!held) {
		held = make(stripper->arena, struct dsd_operand);
		*held = compute(stripper, e);
		table_put(stripper->arena, &stripper->held_in, e, held);
	}
	return *held;
}

static bool is_dsd_store(struct stripper *stripper, struct action *store)
{
	struct row *row = stripper->row;

	if (store->kind != STMT_STORE || store->value->type.kind != KIND_REAL ||
	    !is_uniform(stripper, store->when) || !stride_of(row, store) ||
	    (!is_uniform(stripper, store->value) && !is_dsd_value(stripper, store->value)))
		return false;
	each (other, row->loop->body)
		if (*other != store && ((*other)->result ? feeds(row, store, *other)
							 : !never_meet(row, store, *other)))
			return false;
	return true;
}

static bool is_touched(const struct row *row, const struct action *store)
{
	each (other, row->loop->body)
		if (*other != store && !(*other)->carried && (*other)->grid == store->grid)
			return true;
	return false;
}

/* Whether the loop's stores, but for that of STEP to the very same cells, leave its sources alone.
 */
static bool can_wait(struct stripper *stripper, const struct action *step, const struct action *own)
{
	for (int i = 0; i < MAX_OPERANDS; i++) {
		const struct action *view = step->sources[i].view;

		each (item, stripper->row->loop->body) {
			const struct action *store = *item;

			if (view && store->kind == STMT_STORE && store->grid == view->grid &&
			    (store != own || !is_same_cell(view, step->target.view)))
				return false;
		}
	}
	return true;
}

/* The step that stores. It is not yet among the others, and may follow any of them. */
static struct action *prepare_store(struct stripper *stripper, const struct action *store)
{
	struct expr *value = store->value;
	struct dsd_operand target = view_of(stripper, store);
	bool is_direct = uses_of(&stripper->uses, value) == 1 &&
			 is_dsd_operation(stripper, value) && !is_uniform_choice(stripper, value);
	struct action *step = is_direct ? prepare_operation(stripper, value)
					: new_move(stripper, truth(value->pool, true), target,
						   operand_for(stripper, value));

	step->target = target;
	if (!can_wait(stripper, step, store)) {
		step->target = new_buffer(stripper);
		step->target.buffer->producer = step;
		add_step(stripper, step);
		step = new_move(stripper, store->when, target, step->target);
	}
	step->when = store->when;
	return step;
}

static bool uses_result(const struct row *row, struct expr *e)
{
	each (action, row->loop->body)
		if ((*action)->result && contains(e, (*action)->result))
			return true;
	return false;
}

/* One that all the loop's effects have, as the parts of a nest with borders do. */
static void hoist_condition(struct row *row)
{
	struct expr *shared = NULL;

	each (action, row->loop->body) {
		if ((*action)->result)
			continue;
		if (shared && shared != (*action)->when)
			return;
		shared = (*action)->when;
	}
	if (!shared || timing_of(row, shared) != UNIFORM || uses_result(row, shared))
		return;
	row->loop->when = choose(row->loop->when, shared, truth(shared->pool, false));
	each (action, row->loop->body)
		if ((*action)->when == shared)
			(*action)->when = truth(shared->pool, true);
}

static void add_steps(struct stripper *stripper)
{
	action_list rest = { 0 }, stores = { 0 };
	bool has_rest = false;

	each (item, stripper->row->loop->body) {
		struct action *action = *item;

		if (action->result ? !is_uniform(stripper, action->result)
				   : !is_dsd_store(stripper, action)) {
			push(stripper->arena, rest, action);
			has_rest |= !action->result;
		} else if (!action->result) {
			struct action *step = prepare_store(stripper, action);

			if (is_touched(stripper->row, action))
				push(stripper->arena, stores, step);
			else
				add_step(stripper, step);
		}
	}
	if (has_rest)
		add_step(stripper, prepare_cell_loop(stripper, rest));
	each (step, stores)
		add_step(stripper, *step);
}

/* Across the fabric: the counters at which all views lie within the block. */
static void find_interior(const struct stripper *stripper, struct action *strips)
{
	const struct row *row = stripper->row;
	struct expr *offset = offset_of_home(row->pass, row->axis);
	int64_t low = 0, high = 0;

	each (view, stripper->views) {
		const struct offsets *reach = &(*view)->reach[row->axis];

		low = reach->low < low ? reach->low : low;
		high = reach->high > high ? reach->high : high;
	}
	strips->sources[0].scalar = offset_by(minus(row->nest->low[row->axis], offset), -low);
	strips->sources[1].scalar = offset_by(minus(row->nest->high[row->axis], offset), -high);
}

static bool cut_into_strips(struct row *row)
{
	struct action *loop = row->loop;
	struct stripper stripper = { row, row->arena,
				     .first = new_temp(row->nest->plan->pool, index_type,
						       loop->loop->counter->name,
						       1U << loop->loop->depth) };
	action_list body = { 0 };

	each (action, loop->body)
		if ((*action)->result)
			table_put(row->arena, &row->source_of, (*action)->result, *action);
	hoist_condition(row);
	stripper.uses = count_uses(row->arena, loop->body);
	add_steps(&stripper);
	if (!stripper.views.count)
		return false;
	each (action, loop->body)
		if ((*action)->result && is_uniform(&stripper, (*action)->result))
			push(row->arena, body, *action);
	each (view, stripper.views)
		push(row->arena, body, *view);
	each (step, stripper.steps)
		push(row->arena, body, *step);
	if (row->axis != AXIS_Z)
		find_interior(&stripper, loop);
	loop->form = FORM_STRIPS;
	loop->axis = row->axis;
	loop->strip_first = stripper.first;
	loop->body = body;
	return true;
}

static bool is_all_chunked(const struct pass *pass)
{
	each (prefetch, pass->prefetches)
		if (!prefetch->chunked)
			return false;
	return true;
}

static void cut_loops(struct wafer_nest *nest, struct pass *pass, action_list body, bool is_chunk)
{
	each_action (item, nest->arena, body) {
		struct action *loop = *item;

		if (!loop->loop)
			continue;

		unsigned axes = shared_axes(pass, loop->loop);
		struct row row = { nest, pass, nest->arena, loop,
				   .axis = axes ? __builtin_ctz(axes) : AXIS_Z };

		if (!is_innermost(loop) || loop->body.count > LONGEST_BODY || axes & (axes - 1) ||
		    (axes && loop->loop->step < 0) || !cut_into_strips(&row))
			continue;
		if (is_chunk && !axes && is_all_chunked(pass)) {
			advance_own_terms(nest->arena, loop);
			pass->streams = can_stream(nest->arena, pass, loop);
		}

		int buffers = allot_buffers(nest->arena, loop);

		pass->buffers = buffers > pass->buffers ? buffers : pass->buffers;
	}
}

void cut_pass_into_strips(struct wafer_nest *nest, struct pass *pass)
{
	cut_loops(nest, pass, pass->chunk, true);
	cut_loops(nest, pass, pass->done, false);
}
