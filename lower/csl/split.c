/* Splits a pass into a part that runs for each received chunk, and reduces the neighbours' values
   into accumulators, and a part that runs once the exchange is done.

   An accumulator holds the smallest expression that joins two or more received values. Whatever
   else lies inside it is computed early too, so the source's order of operations is kept.

   Where the chunks can run the whole body in its own order, they do, and need no accumulator.  */
#include "csl.h"

/* What a value is made of. */
enum {
	/* A chunk's cells, which are gone once the next chunk arrives. */
	RECEIVED = 1,
	/* A carried scalar, or a cell that the pass may have stored. */
	LATE = 2,
};

struct splitter {
	struct wafer_nest *nest;
	struct pass *pass;
	struct arena *arena;
	/* The innermost loop whose loads come in chunks; and the one around it that they divide. */
	struct action *innermost, *column;
	struct table source_of, traits, uses, visited;
	expr_list cuts;
};

struct summand {
	struct expr *value;
	bool subtracted;
};

typedef LIST(struct summand) summand_list;

static struct prefetch *prefetch_of(const struct pass *pass, int64_t grid)
{
	struct prefetch *prefetch = pass->prefetches.at;

	while (prefetch->grid != grid)
		prefetch++;
	return prefetch;
}

static bool is_fed(const struct splitter *splitter, const struct action *load)
{
	return is_fed_in(splitter->nest->sweep, load->access, NULL) ||
	       load->access->field->private_array;
}

static unsigned traits_of(struct splitter *splitter, struct expr *e);

static unsigned traits_of_action(struct splitter *splitter, struct action *action)
{
	unsigned traits =
		action->carried || (action->access && is_fed(splitter, action)) ? LATE : 0;

	if (is_remote(action) && prefetch_of(splitter->pass, action->grid)->chunked)
		traits |= RECEIVED;
	for (int k = 0; k < ACTION_EXPRS; k++)
		traits |= traits_of(splitter, *operands_of(action).at[k]);
	/* The later part loads it for itself. */
	return traits & LATE ? LATE : traits;
}

static unsigned traits_of(struct splitter *splitter, struct expr *e)
{
	if (!e || !e->varies)
		return 0;

	const struct expr *known = table_get(&splitter->traits, e);
	struct action *source = table_get(&splitter->source_of, e);
	unsigned traits = 0;

	if (known)
		return (unsigned)known->value;
	if (source)
		traits = traits_of_action(splitter, source);
	for (int i = 0; i < MAX_OPERANDS; i++)
		traits |= traits_of(splitter, e->arg[i]);
	table_put(splitter->arena, &splitter->traits, e, number(e->pool, traits));
	return traits;
}

/* The distance along Z from the column loop's counter, if it is constant. */
static const struct poly *level_of(const struct splitter *splitter, const struct action *action)
{
	const struct poly *level = poly_add(coordinate_of(splitter->nest, action->access, AXIS_Z),
					    poly_of(splitter->column->loop->counter), -1);

	return poly_is_constant(level) ? level : NULL;
}

static bool reads_neighbours(const struct splitter *splitter, const struct action *loop)
{
	each (action, loop->body)
		if (is_remote(*action) && level_of(splitter, *action))
			return is_innermost(loop);
	return false;
}

/* Finds an innermost loop that visits each cell of the block at most once. AXES have their loops
   around BODY.  */
static bool find_loops(struct splitter *splitter, action_list body, unsigned axes)
{
	struct action *outer = splitter->column;

	each (item, body) {
		struct action *loop = *item;

		if (!loop->loop || traits_of_action(splitter, loop) & LATE)
			continue;

		unsigned own = shared_axes(splitter->pass, loop->loop);

		if (!own && (outer || loop->first->varies || loop->end->varies))
			continue;
		splitter->column = own ? outer : loop;
		splitter->innermost = loop;
		if ((splitter->column && (axes | own) == shared_axes(splitter->pass, NULL) &&
		     reads_neighbours(splitter, loop)) ||
		    find_loops(splitter, loop->body, axes | own))
			return true;
	}
	splitter->column = outer;
	return false;
}

static bool is_in(action_list body, const struct action *action)
{
	each (item, body)
		if (*item == action)
			return true;
	return false;
}

static bool chunk_prefetch(struct splitter *splitter, struct prefetch *prefetch)
{
	int64_t low = INT64_MAX, high = INT64_MIN;

	each_action (item, splitter->arena, splitter->pass->done) {
		struct action *load = *item;

		if (!is_remote(load) || load->grid != prefetch->grid)
			continue;

		const struct poly *level = level_of(splitter, load);

		if (!level || !is_in(splitter->innermost->body, load) ||
		    traits_of_action(splitter, load) & LATE ||
		    constant_term(level) > STENCIL_CSL_LARGEST ||
		    constant_term(level) < -STENCIL_CSL_LARGEST)
			return false;
		low = constant_term(level) < low ? constant_term(level) : low;
		high = constant_term(level) > high ? constant_term(level) : high;
	}
	*prefetch = (struct prefetch){ prefetch->grid, prefetch->columns, true, low, high };
	each (arm, splitter->pass->arms)
		if (arm->field == prefetch->grid) {
			arm->chunked = true;
			arm->margin = high - low;
		}
	return true;
}

static bool is_sum(const struct expr *e)
{
	return (e->op == OP_ADD || e->op == OP_SUB) && e->type.kind == KIND_REAL && e->varies;
}

static struct expr *regroup(struct splitter *splitter, struct expr *e, struct table *done);

static void flatten(struct splitter *splitter, struct expr *sum, bool subtracted,
		    summand_list *summands, struct table *done)
{
	for (int i = 0; i < 2; i++) {
		struct expr *part = sum->arg[i];
		bool sign = subtracted != (i && sum->op == OP_SUB);

		if (is_sum(part) && uses_of(&splitter->uses, part) == 1) {
			flatten(splitter, part, sign, summands, done);
		} else {
			struct summand summand = { regroup(splitter, part, done), sign };

			push(splitter->arena, *summands, summand);
		}
	}
}

static struct expr *add_up(struct splitter *splitter, struct expr *sum, summand_list summands,
			   bool received)
{
	each (summand, summands) {
		if ((traits_of(splitter, summand->value) == RECEIVED) != received)
			continue;
		if (sum)
			sum = binary(summand->subtracted ? OP_SUB : OP_ADD, sum, summand->value);
		else
			sum = summand->subtracted ? unary(OP_NEGATE, summand->value)
						  : summand->value;
	}
	return sum;
}

/* Adds up the received terms of each sum first. */
static struct expr *regroup(struct splitter *splitter, struct expr *e, struct table *done)
{
	if (!(traits_of(splitter, e) & RECEIVED) || !e->arg[0])
		return e;

	struct expr *result = table_get(done, e), *args[MAX_OPERANDS];
	int received = 0;

	if (result)
		return result;
	if (is_sum(e)) {
		summand_list summands = { 0 };

		flatten(splitter, e, false, &summands, done);
		each (summand, summands)
			received += traits_of(splitter, summand->value) == RECEIVED;
		if (received > 1)
			result = add_up(splitter, add_up(splitter, NULL, summands, true), summands,
					false);
	}
	for (int i = 0; i < MAX_OPERANDS && !result; i++)
		args[i] = regroup(splitter, e->arg[i], done);
	result = result ? result : rebuild(e, args);
	table_put(splitter->arena, done, e, result);
	return result;
}

static void regroup_sums(struct splitter *splitter)
{
	struct table done = { 0 };

	splitter->uses = count_uses(splitter->arena, splitter->pass->done);
	each (action, splitter->innermost->body) {
		struct expr *value = regroup(splitter, (*action)->value, &done);

		splitter->pass->regrouped |= value != (*action)->value;
		(*action)->value = value;
	}
}

static void cut(struct splitter *splitter, struct expr *e)
{
	unsigned traits = traits_of(splitter, e);
	int branches = 0;

	if (!(traits & RECEIVED) || table_get(&splitter->visited, e))
		return;
	table_put(splitter->arena, &splitter->visited, e, e);
	for (int i = 0; i < MAX_OPERANDS; i++)
		branches += traits_of(splitter, e->arg[i]) & RECEIVED;
	if (!(traits & LATE) && branches != 1) {
		push(splitter->arena, splitter->cuts, e);
		return;
	}
	for (int i = 0; i < MAX_OPERANDS; i++)
		cut(splitter, e->arg[i]);
}

/* Whether the store's cell is surely overwritten, and is of use to nobody until then. */
static bool can_accumulate(const struct splitter *splitter, const struct action *store)
{
	if (store->kind != STMT_STORE || !store->access || store->access->field->private_array ||
	    !is_constant(store->when, 1) || !level_of(splitter, store))
		return false;
	each_action (other, splitter->arena, splitter->pass->done)
		if ((*other)->access && (*other)->grid == store->grid && *other != store)
			return false;
	return true;
}

/* A store of VALUE to its accumulator. *NEXT is the first action that may still offer its cell. */
static struct action *accumulate(struct splitter *splitter, struct expr *value, int *next)
{
	struct pass *pass = splitter->pass;
	action_list body = splitter->innermost->body;
	struct action *store = make(splitter->arena, struct action);

	while (*next < body.count && !can_accumulate(splitter, body.at[*next]))
		++*next;
	if (*next < body.count) {
		*store = *body.at[(*next)++];
		push(splitter->arena, pass->outputs, store->access->field->name);
	} else {
		*store = (struct action){
			STMT_STORE, splitter->innermost->where, truth(value->pool, true),
			.grid = splitter->nest->sweep->fields.count + pass->accumulators++,
			.at = { poly_expr(pass->home[AXIS_X]), poly_expr(pass->home[AXIS_Y]),
				widen(splitter->column->loop->counter) }
		};
	}
	store->access = NULL;
	store->value = value;
	return store;
}

static bool fills_accumulator(const struct action *action, const void *context)
{
	(void)context;
	return action->kind == STMT_STORE && !action->access;
}

/* CONTEXT has, by result, the loads of accumulators. */
static bool is_left_to_do(const struct action *action, const void *context)
{
	const struct action *load = table_get(context, action->value);

	return !(load && action->access && load->grid == action->grid);
}

static void clip_to_chunk(const struct splitter *splitter)
{
	each_action (loop, splitter->arena, splitter->pass->chunk)
		if ((*loop)->loop == splitter->column->loop)
			clip(*loop, splitter->nest->low[AXIS_Z], splitter->nest->high[AXIS_Z]);
}

static bool fits_in_chunks(const struct splitter *splitter)
{
	action_list all = actions_in(splitter->arena, splitter->pass->done);

	if (splitter->innermost != splitter->column || splitter->column->loop->step < 0 ||
	    !has_independent_columns(splitter->arena, splitter->pass->done))
		return false;
	each (store, all)
		each (other, all)
			if ((*store)->kind == STMT_STORE && (*other)->access &&
			    (*other)->grid == (*store)->grid &&
			    !is_in(splitter->column->body, *other))
				return false;
	return true;
}

static void divide(struct splitter *splitter)
{
	struct pass *pass = splitter->pass;
	struct arena *arena = splitter->arena;
	action_list body = splitter->innermost->body, early = { 0 }, late = { 0 };
	struct table changes = { 0 }, load_of = { 0 };
	int next = 0;

	each (action, body)
		push(arena, early, *action);
	each (value, splitter->cuts) {
		struct action *store = accumulate(splitter, *value, &next);
		struct action *load = make(arena, struct action);

		*load = *store;
		load->kind = STMT_LOAD;
		load->value = NULL;
		load->result = new_temp((*value)->pool, (*value)->type, "partial",
					1U << splitter->innermost->loop->depth);
		table_put(arena, &changes, *value, load->result);
		table_put(arena, &load_of, load->result, load);
		push(arena, early, store);
		push(arena, late, load);
	}
	splitter->innermost->body = early;
	pass->chunk = slice(arena, pass->done, fills_accumulator, NULL);
	clip_to_chunk(splitter);

	substitute_actions(arena, body, &changes);
	each (action, body)
		push(arena, late, *action);
	splitter->innermost->body = late;
	pass->done = slice(arena, pass->done, is_left_to_do, &load_of);
}

void split_pass(struct wafer_nest *nest, struct pass *pass)
{
	struct splitter splitter = { .nest = nest, .pass = pass, .arena = nest->arena };
	bool any = false;

	each_action (action, nest->arena, pass->done)
		if ((*action)->result)
			table_put(nest->arena, &splitter.source_of, (*action)->result, *action);
	if (!find_loops(&splitter, pass->done, 0))
		return;
	each (prefetch, pass->prefetches)
		any |= chunk_prefetch(&splitter, prefetch);
	if (!any)
		return;
	/* Only now is it known what is received in chunks. */
	splitter.traits = (struct table){ 0 };
	pass->first_z = lowest_of(splitter.column);
	pass->end_z = highest_of(splitter.column);
	if (fits_in_chunks(&splitter)) {
		pass->chunk = pass->done;
		pass->done = (action_list){ 0 };
		clip_to_chunk(&splitter);
		return;
	}
	if (nest->plan->region->clauses.reassociate)
		regroup_sums(&splitter);
	each (action, splitter.innermost->body)
		for (int k = 0; k < ACTION_EXPRS; k++)
			if (!(*action)->result || traits_of(&splitter, (*action)->result) & LATE)
				cut(&splitter, *operands_of(*action).at[k]);
	divide(&splitter);
}
