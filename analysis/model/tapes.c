/* A sum in source order need not make its nest serial. Threads run slabs of the nest at once, and
   each writes the terms to a tape. Only the playing of the tapes keeps the order:

       for (i ...)                         for (i in slab)             then, slab by slab,
	   for (j ...) {                       for (j ...) {
	       v[i][j] = f(i, j);                  v[i][j] = f(i, j);      for (p = 0; p < n; p++)
	       sum += g(i, j);                     tape[n++] = g(i, j);        sum += tape[p];
	   }                                   }

   The player is a sweep of its own, so it gets the vector emitter's exact sums.  */
#include "analysis/passes.h"
#include "ir/slice.h"

enum { MAX_TRACKS = 6 };

static bool is_in_state(const struct sweep *sweep, const struct stmt *stmt)
{
	each (carried, sweep->nest->outermost->carried)
		if (*carried == stmt->carried)
			return stmt->parent->depth;
	return false;
}

static bool may_have_tape(const struct sweep *sweep)
{
	if (!sweep->ordered || sweep->nest->keeps_exceptions || !runs_in_slabs(sweep) ||
	    !carries_no_memory(sweep, sweep->nest->outermost))
		return false;
	each (carried, sweep->nest->outermost->carried)
		if (!(*carried)->merge && !(*carried)->is_sum)
			return false;
	return true;
}

/* The points of a slab then bound the length of its tape. */
static bool follows_axes(const struct sweep *sweep, const struct loop *loop)
{
	for (; loop->depth; loop = loop->stmt->parent)
		if (loop->depth > sweep->phase->rank || sweep->axis[loop->depth - 1].loop != loop)
			return false;
	return true;
}

/* False if anything but the state itself depends on the state. */
static bool find_tracks(struct arena *arena, const struct sweep *sweep, struct tape *tape)
{
	stmt_list statements = statements_in(arena, sweep->nest->outermost);
	struct slice slice = { .arena = arena };
	struct table seen = { 0 }, seen_by_others = { 0 };
	expr_list nodes = { 0 }, of_others = { 0 };

	each (stmt, statements) {
		if (!is_in_state(sweep, *stmt)) {
			collect_stmt(*stmt, &seen_by_others, &of_others);
			continue;
		}
		if (tape->loop && tape->loop != (*stmt)->parent)
			return false;
		tape->loop = (*stmt)->parent;
		push(arena, tape->statements, *stmt);
		collect_stmt(*stmt, &seen, &nodes);
		if ((*stmt)->kind == STMT_GET)
			taint(&slice, (*stmt)->result);
	}
	each (node, of_others)
		if (is_tainted(&slice, *node))
			return false;
	spread_taint(&slice, nodes);
	each (stmt, tape->statements) {
		find_inputs(&slice, (*stmt)->when, 0, &tape->terms);
		find_inputs(&slice, (*stmt)->value, 0, &tape->terms);
	}
	each (term, tape->terms) {
		if ((*term)->type.bytes > 8)
			return false;
		tape->bytes += (*term)->type.bytes;
	}
	return tape->terms.count && tape->terms.count <= MAX_TRACKS &&
	       follows_axes(sweep, tape->loop);
}

static struct stmt *add_stmt(struct plan *plan, struct loop *into, struct stmt stmt)
{
	struct stmt *added = *push(plan->arena, into->body, make(plan->arena, struct stmt));

	*added = stmt;
	added->parent = into;
	added->when = stmt.when ? stmt.when : truth(plan->pool, true);
	return added;
}

/* Returns what the player loads for TERM. */
static struct expr *add_track(struct plan *plan, struct sweep *player, const struct expr *term)
{
	struct loop *loop = player->nest->outermost;
	struct field *field = *push(plan->arena, player->fields, make(plan->arena, struct field));
	struct access *access =
		*push(plan->arena, player->accesses, make(plan->arena, struct access));
	struct expr *result = new_temp(plan->pool, term->type, "term", 1U << loop->depth);

	*field = (struct field){ .name = "track",
				 .base = new_temp(plan->pool, pointer_type, "track", 0),
				 .stride = { number(plan->pool, term->type.bytes) },
				 .rank = 1,
				 .low = { loop->first },
				 .high = { loop->end } };
	*access = (struct access){
		add_stmt(plan, loop,
			 (struct stmt){ STMT_LOAD, loop->stmt->where, .result = result }),
		.subscript = { poly_of(loop->counter) }, .member = { 0, term->type },
		.fits = poly_constant(plan->pool, 0), .parts = 1
	};
	add_to_field(plan->arena, field, access);
	table_put(plan->arena, &player->access_of, access->stmt, access);
	return result;
}

/* One loop over the places of a tape. Its tile says how many there are. */
static struct sweep *new_player(struct plan *plan, const struct sweep *sweep)
{
	struct sweep *player = make(plan->arena, struct sweep);
	struct nest *nest = make(plan->arena, struct nest);
	struct loop *loop = make(plan->arena, struct loop);
	struct loop_facts *facts = make(plan->arena, struct loop_facts);

	*loop = (struct loop){ .depth = 1,
			       .counter = leaf(plan->pool, OP_COUNTER, index_type, 1, "place"),
			       .first = number(plan->pool, 0),
			       .end = number(plan->pool, STENCIL_FAR),
			       .step = 1,
			       .carried = sweep->nest->outermost->carried };
	*nest = (struct nest){
		.where = sweep->nest->where, .outermost = loop, .depth = 1, .time_loop = -1
	};
	loop->stmt =
		add_stmt(plan, &nest->top, (struct stmt){ STMT_LOOP, nest->where, .loop = loop });
	*player = (struct sweep){ .nest = nest,
				  .band = { loop },
				  .band_depth = 1,
				  .ordered = true,
				  .phase = make(plan->arena, struct phase),
				  .axis_count = 1,
				  .axis = { { loop, loop->first, loop->first, loop->end } } };
	player->phase->rank = 1;
	facts->independent = true;
	table_put(plan->arena, &player->facts_of, loop, facts);
	return player;
}

static void build_player(struct plan *plan, const struct sweep *sweep, struct tape *tape)
{
	struct table changes = { 0 };

	tape->player = new_player(plan, sweep);
	each (term, tape->terms)
		table_put(plan->arena, &changes, *term, add_track(plan, tape->player, *term));
	each (item, tape->statements) {
		struct stmt stmt = **item;

		stmt.when = substitute(stmt.when, &changes);
		stmt.value = substitute(stmt.value, &changes);
		if (stmt.result) {
			stmt.result = new_temp(plan->pool, stmt.result->type, NULL, 1U << 1);
			table_put(plan->arena, &changes, (*item)->result, stmt.result);
		}
		add_stmt(plan, tape->player->nest->outermost, stmt);
	}
}

void find_tapes(struct plan *plan)
{
	each (sweep, plan->sweeps) {
		struct tape *tape = make(plan->arena, struct tape);

		if (may_have_tape(*sweep) && find_tracks(plan->arena, *sweep, tape)) {
			build_player(plan, *sweep, tape);
			(*sweep)->tape = tape;
		}
	}
}
