/* Follows the results of reductions through the skeleton, so that the host need not wait for them.
   Each variable that may hold one gets a slot for its future, and each statement that mentions such
   a variable says what it does to that:

       sum = (a nest's result)        the slot gets the nest's future
       norm = sqrt(sum);              derives another
       history[t] = norm;             stores it later
       if (norm < tolerance)          compares, which a bound may answer
       printf("%g", norm);            prints it later
       save(norm);                    resolves: the variable gets its value

   Loops and constructs that stay as written are not entered. What they mention is resolved first.
 */
#include "skeleton.h"

#include <string.h>

enum { MAX_SLOTS = 200, MAX_DROPS = 1024, MAX_DERIVATIONS = 8 };

struct follower {
	struct skeleton *skeleton;
	struct region *region;
	const struct instr *instrs;
	/* The variables that have slots. */
	struct table held;
	/* The variables whose values may reach a comparison. */
	struct table compared;
	/* The instructions that are looked at one by one. */
	LIST(int) steps;
	/* A result may wait to be stored. */
	bool has_later_stores;
	/* Then all output may have to wait. */
	bool prints_future;
};

bool fits_future(struct type type)
{
	return type.kind == KIND_REAL ? type.bits == 32 || type.bits == 64
				      : is_integer(type) && type.bits <= 32;
}

bool needs_state(const struct nest *nest, const struct live_out *live_out)
{
	each (stmt, nest->top.body)
		if ((*stmt)->kind == STMT_GET && contains(live_out->value, (*stmt)->result))
			return true;
	return false;
}

bool defers_results(const struct nest *nest)
{
	each (live_out, nest->live_outs)
		if (needs_state(nest, live_out) && !live_out->is_promised &&
		    (live_out->place->op == OP_VARIABLE || !fits_future(live_out->place->type)))
			return false;
	return !nest->in_team && !nest->is_check;
}

static bool is_held(const struct follower *follower, const struct expr *e)
{
	return e && table_get(&follower->held, e);
}

static bool hold(struct follower *follower, struct expr *variable)
{
	struct region *region = follower->region;

	if (!is_held(follower, variable) && fits_future(variable->type) &&
	    region->futures.variables.count < MAX_SLOTS) {
		table_put(region->pool->arena, &follower->held, variable, variable);
		push(region->pool->arena, region->futures.variables, variable);
	}
	return is_held(follower, variable);
}

static bool is_leaf(const struct expr *e)
{
	return e->op == OP_VARIABLE || e->op == OP_REAL || e->op == OP_INTEGER;
}

static bool is_alone(const struct instr *instr)
{
	return instr[1].site != instr->site &&
	       (instr[-1].site != instr->site || instr[-1].kind == INSTR_DECLARE);
}

static bool is_product(const struct follower *follower, const struct expr *variable)
{
	each (at, follower->steps)
		if (follower->instrs[*at].result == variable &&
		    follower->instrs[*at].kind == INSTR_ASSIGN &&
		    follower->instrs[*at].value->op == OP_MUL)
			return true;
	return false;
}

/* The stencil_operation that INSTR is, or -1. The runtime would not fuse a multiply-add. */
static int operation_of(const struct follower *follower, const struct instr *instr)
{
	static const struct {
		enum op op;
		enum stencil_operation operation;
		const char *name;
	} known[] = { { OP_CONVERT, STENCIL_CONVERT, NULL }, { OP_ADD, STENCIL_ADD, NULL },
		      { OP_SUB, STENCIL_SUBTRACT, NULL },    { OP_MUL, STENCIL_MULTIPLY, NULL },
		      { OP_DIV, STENCIL_DIVIDE, NULL },	     { OP_ABS, STENCIL_FABS, NULL },
		      { OP_CALL, STENCIL_SQRT, "sqrt" },     { OP_CALL, STENCIL_SQRT, "sqrtf" },
		      { OP_CALL, STENCIL_FMAX, "fmax" },     { OP_CALL, STENCIL_FMAX, "fmaxf" } };
	const struct region *region = follower->region;
	const struct expr *e = instr->value;

	if (instr->kind != INSTR_ASSIGN || e->type.kind != KIND_REAL || !fits_future(e->type) ||
	    !is_alone(instr) || region->keeps_flags || region->keeps_errno)
		return -1;
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		if (!is_leaf(e->arg[i]) || !fits_future(e->arg[i]->type) ||
		    (region->contracts && (e->op == OP_ADD || e->op == OP_SUB) &&
		     is_product(follower, e->arg[i])))
			return -1;
	for (int i = 0; i < COUNT(known); i++)
		if (known[i].op == e->op && (!known[i].name || !strcmp(known[i].name, e->name)))
			return (int)known[i].operation;
	return -1;
}

static bool is_copy(const struct instr *instr)
{
	return instr->kind == INSTR_ASSIGN && instr->value->op == OP_VARIABLE && is_alone(instr);
}

static bool passes_on(const struct follower *follower, const struct instr *instr,
		      struct expr *variable)
{
	return instr->kind == INSTR_ASSIGN && contains(instr->value, variable) &&
	       (is_copy(instr) || operation_of(follower, instr) >= 0);
}

/* The comparison of two leaves that is all that INSTR computes, or its negation; or NULL. */
static struct expr *comparison_in(const struct instr *instr)
{
	struct expr *e = instr->value;

	if ((instr->kind != INSTR_BRANCH && instr->kind != INSTR_ASSIGN) || !is_alone(instr))
		return NULL;
	while (e->op == OP_CONVERT ||
	       (e->op == OP_SELECT && e->arg[1]->op == OP_INTEGER && e->arg[2]->op == OP_INTEGER))
		e = e->arg[0];
	return is_comparison(e) && is_leaf(e->arg[0]) && is_leaf(e->arg[1]) &&
			       e->arg[0] != e->arg[1] && fits_future(e->arg[0]->type)
		       ? e
		       : NULL;
}

static void add_operands(struct follower *follower, const struct expr *e)
{
	for (int i = 0; i < MAX_OPERANDS && e->arg[i]; i++)
		if (e->arg[i]->op == OP_VARIABLE)
			table_put(follower->region->pool->arena, &follower->compared, e->arg[i],
				  e->arg[i]);
}

/* Goes back from each comparison through the operations that a future can pass. */
static void find_compared(struct follower *follower)
{
	for (int round = 0; round < MAX_DERIVATIONS; round++)
		for (int step = follower->steps.count - 1; step >= 0; step--) {
			const struct instr *instr = &follower->instrs[follower->steps.at[step]];

			if (comparison_in(instr))
				add_operands(follower, comparison_in(instr));
			else if (!instr->result || !table_get(&follower->compared, instr->result))
				continue;
			else if (is_copy(instr))
				table_put(follower->region->pool->arena, &follower->compared,
					  instr->value, instr->value);
			else if (operation_of(follower, instr) >= 0)
				add_operands(follower, instr->value);
		}
}

static struct host_fence *fence_at(const struct region *region, int at)
{
	each (fence, region->fences)
		if (fence->at == at)
			return fence;
	return NULL;
}

static bool calls_routine(const struct follower *follower, int at)
{
	const struct instr *instr = &follower->instrs[at];
	const struct host_fence *fence =
		may_join(instr) && instr->result ? fence_at(follower->region, at) : NULL;

	return fence && fence->joins && instr->callee != CALLS_REGION;
}

/* A real that is tested may be a result that waits to be stored. */
static bool may_load_future(const struct follower *follower, int at)
{
	const struct instr *instr = &follower->instrs[at];

	return instr->kind == INSTR_LOAD && follower->has_later_stores &&
	       instr->result->type.kind == KIND_REAL && !instr->is_packed && is_alone(instr) &&
	       instr->fence == FENCE_TOUCH && fence_at(follower->region, at) &&
	       table_get(&follower->compared, instr->result);
}

static bool stores_variable(const struct instr *instr)
{
	return instr->kind == INSTR_STORE && instr->value->op == OP_VARIABLE && is_alone(instr) &&
	       instr->fence == FENCE_TOUCH && !instr->is_packed &&
	       !contains(instr->address, instr->value);
}

static void hold_results(struct follower *follower)
{
	each (nest, follower->region->nests)
		each (live_out, (*nest)->live_outs) {
			if (!needs_state(*nest, live_out) || (*nest)->is_check)
				continue;
			if (live_out->place->op == OP_VARIABLE)
				live_out->is_promised = hold(follower, live_out->place);
			else
				follower->has_later_stores = true;
		}
}

static void find_holders(struct follower *follower)
{
	const struct region *region = follower->region;

	for (int count = -1;
	     count < region->futures.variables.count + follower->has_later_stores;) {
		count = region->futures.variables.count + follower->has_later_stores;
		each (at, follower->steps) {
			const struct instr *instr = &follower->instrs[*at];

			follower->has_later_stores |=
				stores_variable(instr) && is_held(follower, instr->value);
			if (!instr->result || instr->kind == INSTR_DECLARE ||
			    is_held(follower, instr->result))
				continue;

			bool gets = may_load_future(follower, *at) ||
				    (calls_routine(follower, *at) &&
				     (instr->result->type.kind == KIND_REAL ||
				      table_get(&follower->compared, instr->result)));

			each (variable, region->futures.variables)
				gets |= passes_on(follower, instr, *variable);
			if (gets)
				hold(follower, instr->result);
		}
	}
}

static void add_edit(struct follower *follower, struct future_edit edit)
{
	push(follower->region->pool->arena, follower->region->futures.edits, edit);
}

static bool reads(const struct instr *instr, struct expr *variable)
{
	each (use, instr->uses)
		if (*use == variable)
			return true;
	return (instr->address && contains(instr->address, variable)) ||
	       (instr->value && contains(instr->value, variable));
}

static void edit_comparison(struct follower *follower, int at, const struct expr *comparison)
{
	for (int side = 0; side < 2; side++)
		if (is_held(follower, comparison->arg[side]))
			add_edit(follower,
				 (struct future_edit){ FUTURE_COMPARE, at, comparison->arg[side],
						       .operands = { comparison->arg[!side] },
						       .minds_nan = side &&
								    comparison->op != OP_EQUAL });
}

/* The runtime can make later only the calls of C's library. */
static bool only_prints(const struct instr *instr)
{
	return instr->kind == INSTR_HOST && instr->prints && instr->fence == FENCE_OUTPUT &&
	       strcmp(instr->subject, "operator<<") != 0 && instr->callee == CALLS_LIBRARY &&
	       !instr->result && !instr->exits.count;
}

static bool prints_future(const struct follower *follower)
{
	each (at, follower->steps)
		each (use, follower->instrs[*at].uses)
			if (only_prints(&follower->instrs[*at]) && is_held(follower, *use))
				return true;
	return false;
}

static void edit_uses(struct follower *follower, int at)
{
	const struct instr *instr = &follower->instrs[at];
	const struct region *region = follower->region;
	bool returns = region->clauses.is_routine && instr->returns && !instr->callee &&
		       instr->reason == REFUSE_EARLY_EXIT;

	if (comparison_in(instr) && !region->keeps_flags) {
		edit_comparison(follower, at, comparison_in(instr));
		return;
	}
	if (follower->prints_future && only_prints(instr))
		add_edit(follower, (struct future_edit){ FUTURE_PRINT, .at = at });
	each (variable, region->futures.variables)
		if (reads(instr, *variable) &&
		    !(stores_variable(instr) && instr->value == *variable))
			add_edit(follower,
				 (struct future_edit){ returns ? FUTURE_RETURN : FUTURE_RESOLVE, at,
						       .variable = *variable });
	if (stores_variable(instr) && is_held(follower, instr->value))
		add_edit(follower,
			 (struct future_edit){ FUTURE_STORE, at, .variable = instr->value });
}

static void edit_step(struct follower *follower, int at)
{
	const struct instr *instr = &follower->instrs[at];
	struct expr *target = instr->kind == INSTR_DECLARE ? NULL : instr->result;
	struct future_edit edit = { FUTURE_DROP, at, .variable = target };

	if (!is_held(follower, target)) {
		edit_uses(follower, at);
		return;
	}
	if (is_copy(instr)) {
		edit.kind = FUTURE_COPY;
		edit.operands[0] = instr->value;
	} else if (operation_of(follower, instr) >= 0) {
		edit.kind = FUTURE_DERIVE;
		edit.operation = operation_of(follower, instr);
		memcpy(edit.operands, instr->value->arg, sizeof edit.operands);
	} else {
		edit_uses(follower, at);
	}
	if (calls_routine(follower, at))
		edit.kind = FUTURE_EXPECT;
	if (may_load_future(follower, at)) {
		edit.kind = FUTURE_LOAD;
		fence_at(follower->region, at)->loads_future = true;
	}
	add_edit(follower, edit);
}

static bool mentions(const struct follower *follower, int begin, int end, struct expr *variable)
{
	for (int at = begin; at < end; at++)
		if (follower->instrs[at].result == variable ||
		    reads(&follower->instrs[at], variable))
			return true;
	return false;
}

/* Empties the slots that the instructions from BEGIN to END mention. Before the loops of a NEST, it
   also drops the futures that nothing will read, so that their sweeps leave the queue.  */
static void edit_whole(struct follower *follower, int begin, int end, const struct nest *nest)
{
	const struct region *region = follower->region;
	struct table inputs = inputs_of(region->pool->arena, nest);
	bool may_drop = nest && nest->depth &&
			region->nests.count * region->futures.variables.count <= MAX_DROPS;

	each (variable, follower->region->futures.variables) {
		bool is_mentioned = mentions(follower, begin, end, *variable);
		/* A nest may take a value from the variable that it was just copied from. */
		bool is_input = table_get(&inputs, *variable);

		if (!is_input && !is_mentioned && !may_drop)
			continue;
		if (!is_input && !is_live(follower->skeleton->flow, *variable, begin))
			add_edit(follower,
				 (struct future_edit){ FUTURE_DROP, begin, .variable = *variable });
		else if (is_input || is_mentioned)
			add_edit(follower, (struct future_edit){ FUTURE_RESOLVE, begin,
								 .variable = *variable });
	}
}

static const struct nest *nest_at(const struct region *region, int begin, int end)
{
	each (nest, region->nests)
		if ((*nest)->begin >= begin && (*nest)->begin < end && !(*nest)->is_check)
			return *nest;
	return NULL;
}

/* The end of the nest, or of what stays as written, that begins at AT; or zero. */
static int end_of_whole(const struct follower *follower, int at)
{
	const struct region *region = follower->region;
	const struct span *loop = follower->skeleton->flow->spans[at];

	if (nest_at(region, at, at + 1))
		return nest_at(region, at, at + 1)->end;
	if (follower->instrs[at].kind == INSTR_OPEN)
		return follower->instrs[at].partner + 1;
	if (!loop || loop->end > region->end || nest_at(region, at, loop->end) ||
	    side_entrance(follower->skeleton->flow, at, loop->end))
		return 0;
	each (fence, region->fences)
		if (fence->joins && fence->at >= at && fence->at < loop->end)
			return 0;
	return loop->end;
}

static bool outlives_region(const struct follower *follower, struct expr *variable)
{
	const struct region *region = follower->region;
	struct flow *flow = follower->skeleton->flow;
	bool is_read = is_live(flow, variable, region->end);

	for (int label = 0; label < region->listing->labels.count && !is_read; label++) {
		int at = region->listing->labels.at[label];

		is_read = (at < region->begin || at >= region->end) && at >= 0 &&
			  flow->last_jump[label] >= region->begin &&
			  flow->first_jump[label] < region->end && is_live(flow, variable, at);
	}
	return is_read && !region->clauses.is_routine;
}

void find_futures(struct skeleton *skeleton)
{
	struct region *region = skeleton->region;
	struct arena *arena = region->pool->arena;
	struct follower follower = { skeleton, region, region->listing->instrs.at,
				     .has_later_stores =
					     region->clauses.is_routine ||
					     first_joined_call(region, CALLS_PERHAPS_ROUTINE) };

	if (region->inner_team || region->outer_team || region->clauses.target != TARGET_ON_CPU ||
	    region->clauses.distribute || region->clauses.halos.count)
		return;
	hold_results(&follower);
	if (!region->futures.variables.count && !follower.has_later_stores)
		return;
	for (int at = region->begin, end; at < region->end; at = end ? end : at + 1)
		if (!(end = end_of_whole(&follower, at)))
			push(arena, follower.steps, at);
	find_compared(&follower);
	find_holders(&follower);
	follower.prints_future = !region->keeps_errno && prints_future(&follower);
	for (int at = region->begin, end; at < region->end && region->futures.variables.count;
	     at = end ? end : at + 1)
		if ((end = end_of_whole(&follower, at)))
			edit_whole(&follower, at, end, nest_at(region, at, at + 1));
		else
			edit_step(&follower, at);
	each (variable, region->futures.variables)
		if (outlives_region(&follower, *variable))
			push(arena, region->futures.live_outs, *variable);
}
