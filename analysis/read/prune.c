/* Finds what a nest leaves behind, and drops the statements and cells that nothing needs. */
#include "reader.h"

struct pruner {
	struct reader *reader;
	/* Expressions and statements. */
	struct table needed;
	expr_list nodes;
	int followed;
};

static void need_stmt(struct pruner *pruner, struct stmt *stmt)
{
	for (; stmt && !table_get(&pruner->needed, stmt); stmt = stmt->parent->stmt) {
		table_put(pruner->reader->arena, &pruner->needed, stmt, stmt);
		collect_stmt(stmt, &pruner->needed, &pruner->nodes);
	}
}

static bool follow(struct pruner *pruner)
{
	struct reader *reader = pruner->reader;

	while (pruner->followed < pruner->nodes.count) {
		struct expr *e = pruner->nodes.at[pruner->followed++];
		struct stmt *load = table_get(&reader->load_of, e);
		struct phi *phi = table_get(&reader->phi_of, e);

		if (load) {
			need_stmt(pruner, load);
		} else if (phi && phi->again) {
			if (!table_get(&pruner->needed, phi->again))
				push(reader->arena, phi->again->parent->carried,
				     phi->slot->carried);
			need_stmt(pruner, phi->enter);
			need_stmt(pruner, phi->again);
		} else if (e->op == OP_TEMP) {
			return refuse(&reader->refusal, REFUSE_TRIP_COUNT, reader->nest->where,
				      NULL);
		} else if (e->op == OP_CELL) {
			each (read, reader->nest->cell_reads)
				if (read->cell == e)
					collect(read->guard, &pruner->needed, &pruner->nodes);
		}
	}
	return true;
}

/* A local array that only this nest names, and whose old contents it does not read. */
static bool is_scratch(struct pruner *pruner, struct expr *root)
{
	const struct nest *nest = pruner->reader->nest;

	if (!root || root->op != OP_OBJECT)
		return false;

	const struct object *object = &pruner->reader->region->listing->objects.at[root->value];

	return find_private(nest, root) ||
	       (object->automatic && object->first >= nest->begin && object->last < nest->end &&
		!table_get(&pruner->needed, root));
}

static bool outlives_nest(struct pruner *pruner, struct expr *place)
{
	struct reader *reader = pruner->reader;
	const struct nest *nest = reader->nest;

	if (place->op == OP_CELL)
		return !is_scratch(pruner, root_of(poly_of(place->arg[0])));

	const struct variable *variable = &reader->region->listing->variables.at[place->value];

	if (variable->first >= nest->begin && variable->last < nest->end &&
	    !table_get(&pruner->needed, place))
		return false;
	return is_live(reader->flow, place, nest->end);
}

/* A place that the nest reads on entry may be live for its next run, so this repeats. */
static bool add_live_outs(struct pruner *pruner)
{
	struct reader *reader = pruner->reader;
	bool *added = make_many(reader->arena, bool, reader->slots.count);

	for (int before = -1; before != reader->nest->live_outs.count;) {
		before = reader->nest->live_outs.count;
		if (!follow(pruner))
			return false;
		each (item, reader->slots) {
			const struct slot *slot = *item;
			struct expr *value = value_in(reader, &reader->state, slot);

			if (added[slot->index] || (value == slot->on_entry && !slot->stored) ||
			    !outlives_nest(pruner, slot->place))
				continue;
			added[slot->index] = true;
			push(reader->arena, reader->nest->live_outs,
			     (struct live_out){ .place = slot->place, .value = value });
			collect(value, &pruner->needed, &pruner->nodes);
			if (slot->place->op == OP_CELL)
				collect(slot->place, &pruner->needed, &pruner->nodes);
		}
	}
	return true;
}

static bool is_wanted(struct pruner *pruner, const struct stmt *stmt)
{
	return table_get(&pruner->needed, stmt->kind == STMT_GET ? (void *)stmt->result : stmt);
}

/* Also drops each SET that stores what a GET has just fetched. HOLDS has those fetches. */
static void drop_unneeded(struct pruner *pruner, struct loop *loop, struct table *holds)
{
	struct arena *arena = pruner->reader->arena;
	int kept = 0;

	each (item, loop->body) {
		struct stmt *stmt = *item;

		if (!is_wanted(pruner, stmt) ||
		    (stmt->kind == STMT_SET && table_get(holds, stmt->carried) == stmt->value))
			continue;
		if (stmt->carried)
			table_put(arena, holds, stmt->carried, stmt->result);
		if (stmt->loop) {
			struct table inner = { 0 };

			drop_unneeded(pruner, stmt->loop, &inner);
			*holds = (struct table){ 0 };
		}
		loop->body.at[kept++] = stmt;
	}
	loop->body.count = kept;
}

static void drop_idle_gets(struct loop *loop, const struct table *used)
{
	int kept = 0;

	each (stmt, loop->body) {
		if ((*stmt)->loop)
			drop_idle_gets((*stmt)->loop, used);
		if ((*stmt)->kind != STMT_GET || table_get(used, (*stmt)->result))
			loop->body.at[kept++] = *stmt;
	}
	loop->body.count = kept;
}

static void sweep_away(struct pruner *pruner)
{
	struct nest *nest = pruner->reader->nest;
	struct table holds = { 0 }, used = { 0 };
	int kept = 0;

	drop_unneeded(pruner, &nest->top, &holds);

	stmt_list statements = statements_in(pruner->reader->arena, &nest->top);

	each (stmt, statements)
		collect_stmt(*stmt, &used, NULL);
	each (result, nest->live_outs)
		collect(result->value, &used, NULL);
	drop_idle_gets(&nest->top, &used);
	each (read, nest->cell_reads)
		if (table_get(&pruner->needed, read->cell))
			nest->cell_reads.at[kept++] = *read;
	nest->cell_reads.count = kept;
}

bool find_live_outs(struct reader *reader)
{
	struct pruner pruner = { .reader = reader };
	stmt_list statements = statements_in(reader->arena, &reader->nest->top);

	each (stmt, statements)
		if ((*stmt)->kind == STMT_ASSUME ||
		    ((*stmt)->kind == STMT_STORE &&
		     (!reader->reads_check ||
		      find_private(reader->nest, root_of(poly_of((*stmt)->address))))))
			need_stmt(&pruner, *stmt);
	if (!(reader->reads_check ? follow(&pruner) : add_live_outs(&pruner)))
		return false;
	sweep_away(&pruner);
	return true;
}
