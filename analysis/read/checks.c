/* Error checks inside a sweep: an `assert`, a message, or a jump out of the nest.

       v[i] = f(u[i]);                  failed |= !(f(u[i]) >= 0);      the check, a nest of its own
       assert(v[i] >= 0);       ->
					v[i] = f(u[i]);                 runs only if !failed

   Kernels never take such a branch. That it is not taken is found out before anything is stored,
   and otherwise the loops run as written, so they fail just as they would have. A condition on
   counters and sizes becomes a guard. One on data gets a read-only nest, which precedes the sweep.
 */
#include "reader.h"
#include "skeleton.h"

enum { MAX_HANDLER_INSTRS = 4000 };

enum handler { NO_HANDLER, HANDLER_ENDS, HANDLER_LEAVES, HANDLER_PRINTS };

struct walk {
	const struct reader *reader;
	/* The innermost loop around the branch. */
	const struct span *loop;
	struct table seen;
	int steps;
};

static const struct instr *instr_read_at(const struct reader *reader, int at)
{
	return &reader->region->listing->instrs.at[at];
}

static enum handler handler_from(struct walk *walk, int at);

/* Whether the message AT is the program's last. Other paths may pass the same instructions. */
static bool ends_after(struct walk *walk, int at)
{
	struct walk rest = { walk->reader, walk->loop, .steps = walk->steps };
	enum handler handler = handler_from(&rest, at + 1);

	walk->steps = rest.steps;
	return handler == HANDLER_ENDS;
}

static enum handler handler_at_label(struct walk *walk, int label)
{
	const struct listing *listing = walk->reader->region->listing;
	const struct nest *nest = walk->reader->nest;
	int at = listing->labels.at[label];

	if (at > walk->loop->head && at < walk->loop->end)
		return handler_from(walk, at);
	return at < nest->begin ||
			       (at >= nest->end && !follows_at_once(listing, walk->loop->end, at))
		       ? HANDLER_LEAVES
		       : NO_HANDLER;
}

/* What all paths from AT come to before the iteration ends. */
static enum handler handler_from(struct walk *walk, int at)
{
	const struct reader *reader = walk->reader;
	const struct instr *first = instr_read_at(reader, at);

	if (table_get(&walk->seen, first))
		return HANDLER_ENDS;
	table_put(reader->arena, &walk->seen, first, walk);
	for (; at < walk->loop->end && ++walk->steps < MAX_HANDLER_INSTRS; at++) {
		const struct instr *instr = instr_read_at(reader, at);

		if (instr->is_unexpected)
			return HANDLER_ENDS;
		if (instr->returns)
			return HANDLER_LEAVES;
		if (instr->prints)
			return ends_after(walk, at) ? HANDLER_ENDS : HANDLER_PRINTS;
		if (instr->kind == INSTR_JUMP)
			return handler_at_label(walk, instr->label);
		if (instr->kind != INSTR_BRANCH)
			continue;

		enum handler a = handler_at_label(walk, instr->label);
		enum handler b = a ? handler_at_label(walk, instr->other_label) : a;

		return a && b ? (a > b ? a : b) : NO_HANDLER;
	}
	return NO_HANDLER;
}

static enum handler find_handler(const struct reader *reader, int label)
{
	struct walk walk = { .reader = reader, .loop = reader->innermost };

	return handler_at_label(&walk, label);
}

/* A progress line or a convergence test is meant to happen, and stands in an outer loop or depends
   on a counter.  */
static bool is_unlikely(const struct reader *reader, enum handler handler, struct expr *taken)
{
	return handler == HANDLER_ENDS || ((reader->frame->loop->depth > 1 ||
					    !has_loop_inside(reader->flow, reader->innermost)) &&
					   (!taken->varies || uses_load(reader, taken)));
}

void guard_later_cells(struct reader *reader, struct expr *assumed)
{
	struct expr *holds = either(negation(nest_condition(reader)), assumed);

	if (!holds->varies)
		reader->checked = both(reader->checked, holds);
}

void assume_passing(struct reader *reader, struct expr *passes)
{
	guard_later_cells(reader, passes);
	add_stmt_to(reader, reader->frame->loop,
		    (struct stmt){ STMT_ASSUME, .when = local_condition(reader), .value = passes,
				   .is_check = true });
}

/* The handler at LABEL may be the call that remains for the targets which have not been guessed. */
static void note_other_target(struct reader *reader, int label)
{
	for (int at = reader->region->listing->labels.at[label] + 1; at < reader->nest->end; at++) {
		const struct instr *instr = instr_read_at(reader, at);

		if (instr->is_unexpected && is_indirect(instr))
			reader->nest->avoided_call = instr;
		/* Within a `try`, the fork to its handler precedes the call. */
		if (!instr->exits.count)
			return;
	}
}

int read_check(struct reader *reader, const struct instr *branch, struct expr *test)
{
	if (!reader->innermost || test->op == OP_INTEGER)
		return -1;

	enum handler yes = find_handler(reader, branch->label);
	enum handler no = find_handler(reader, branch->other_label);
	struct expr *passes = yes ? negation(test) : test;

	if (!yes == !no ||
	    !is_unlikely(reader, yes ? yes : no, both(local_condition(reader), negation(passes))))
		return -1;
	assume_passing(reader, passes);
	reader->nest->has_checks = true;
	note_other_target(reader, yes ? branch->label : branch->other_label);
	return yes ? branch->other_label : branch->label;
}

static bool mentions_result(struct expr *e, const struct table *among)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };

	collect(e, &seen, &nodes);
	each (node, nodes)
		if ((*node)->op == OP_TEMP && (!among || table_get(among, *node)))
			return true;
	return false;
}

bool checks_data(const struct stmt *stmt)
{
	if (!stmt->is_check)
		return false;
	for (const struct stmt *outer = stmt; outer; outer = outer->parent->stmt)
		if (mentions_result(outer->when, NULL))
			return true;
	return mentions_result(stmt->value, NULL);
}

static void add(struct arena *arena, struct loop *loop, struct stmt stmt)
{
	struct stmt *added = make(arena, struct stmt);

	*added = stmt;
	added->parent = loop;
	push(arena, loop->body, added);
}

/* Turns LOOP's checks into updates of FLAG. What a check protects is loaded only if it passes. */
static bool gather_failures(struct pool *pool, struct loop *loop, struct carried *flag)
{
	struct expr *fails = truth(pool, false), *always = truth(pool, true);
	struct table tested = { 0 };
	stmt_list body = loop->body;
	bool has_checks = false;

	loop->body = (stmt_list){ 0 };
	each (item, body) {
		struct stmt *stmt = *item;

		if (checks_data(stmt)) {
			fails = choose(both(stmt->when, negation(stmt->value)), always, fails);
			collect(stmt->value, &tested, NULL);
			continue;
		}
		has_checks |= stmt->loop && gather_failures(pool, stmt->loop, flag);
		if (stmt->loop || mentions_result(stmt->address, &tested))
			stmt->when = choose(fails, truth(pool, false), stmt->when);
		push(pool->arena, loop->body, stmt);
	}
	if (!is_constant(fails, 0)) {
		struct expr *old = new_temp(pool, flag->type, flag->name, 1U << loop->depth);

		add(pool->arena, loop,
		    (struct stmt){ STMT_GET, loop->stmt->where, .when = always, .result = old,
				   .carried = flag });
		add(pool->arena, loop,
		    (struct stmt){ STMT_SET, loop->stmt->where, .when = always,
				   .value = binary(OP_OR, old, convert(flag->type, fails)),
				   .carried = flag });
		has_checks = true;
	}
	if (has_checks && loop->depth)
		push(pool->arena, loop->carried, flag);
	return has_checks;
}

void link_check(struct region *region, struct nest *nest, struct nest *check)
{
	struct pool *pool = region->pool;
	struct listing *listing = region->listing;
	struct type type = integer_type(KIND_SIGNED, 4);
	struct expr *always = truth(pool, true), *none = zero(pool, type);
	struct expr *failed = leaf(pool, OP_VARIABLE, type, listing->variables.count, "failed");
	struct expr *result = new_temp(pool, type, failed->name, 1);
	struct carried *flag = make(pool->arena, struct carried);
	stmt_list body;

	push(pool->arena, listing->variables,
	     (struct variable){ failed, true, nest->begin, nest->end - 1 });
	*flag = (struct carried){ .name = failed->name, .type = type };
	gather_failures(pool, &check->top, flag);
	body = check->top.body;
	check->top.body = (stmt_list){ 0 };
	add(pool->arena, &check->top,
	    (struct stmt){ STMT_SET, nest->where, .when = always, .value = none, .carried = flag });
	each (stmt, body)
		push(pool->arena, check->top.body, *stmt);
	add(pool->arena, &check->top,
	    (struct stmt){ STMT_GET, nest->where, .when = always, .result = result,
			   .carried = flag });
	push(pool->arena, check->live_outs, (struct live_out){ .place = failed, .value = result });
	add(pool->arena, &nest->top,
	    (struct stmt){ STMT_ASSUME, nest->where, .when = always,
			   .value = binary(OP_EQUAL, failed, none) });
	check->is_check = true;
	nest->check = check;
}
