/* A scalar that every point overwrites, such as a temporary that is a global or a member, ends with
   the last point's value. That needs no order:

       for (i...) t = f(u[i]);     ->     bits = 0;  for (i...) bits |= i == last ? f(u[i]) : 0;  */
#include "reader.h"

#include <stdlib.h>

/* A scalar's statements: before the loops, in them, and after them. */
struct life {
	struct stmt *start, *update, *finish;
	/* When the update is run for the last time; and that it is run at all. */
	struct expr *is_last, *runs;
};

static bool find_statements(stmt_list statements, const struct carried *carried, struct life *life)
{
	each (item, statements) {
		struct stmt *stmt = *item;
		bool is_inside = stmt->parent->depth, sets = stmt->kind == STMT_SET;
		struct stmt **role = is_inside ? &life->update
				     : sets    ? &life->start
					       : &life->finish;

		if (stmt->carried != carried)
			continue;
		if (*role || (is_inside && !sets))
			return false;
		*role = stmt;
	}
	return life->start && life->update && life->finish && is_constant(life->start->when, 1);
}

static bool find_last_point(struct life *life)
{
	life->is_last = life->runs = truth(life->update->when->pool, true);
	for (const struct stmt *stmt = life->update; stmt; stmt = stmt->parent->stmt) {
		const struct loop *loop = stmt->loop;

		if (stmt->when->varies ||
		    (loop && (loop->first->varies || loop->end->varies || llabs(loop->step) != 1)))
			return false;
		life->runs = both(life->runs, stmt->when);
		if (!loop)
			continue;
		life->runs =
			both(life->runs, loop->step > 0 ? binary(OP_LESS, loop->first, loop->end)
							: binary(OP_LESS, loop->end, loop->first));
		life->is_last = both(life->is_last, binary(OP_EQUAL, widen(loop->counter),
							   offset_by(loop->end, -loop->step)));
	}
	return true;
}

static struct expr *as_bits(struct type type, struct expr *e)
{
	return type.kind == KIND_REAL || e->type.kind == KIND_REAL
		       ? operation((struct expr){ .op = OP_BITS, .type = type, .arg = { e } })
		       : convert(type, e);
}

/* If the scalar only passes from CELL back to it, an empty nest had better leave that alone. The
   runtime then need not wait for the step before to fill it.  */
static bool spare_cell(struct arena *arena, struct nest *nest, const struct life *life,
		       struct expr *cell)
{
	int homes = 0;

	each (live_out, nest->live_outs)
		if (contains(live_out->value, life->finish->result))
			homes += live_out->place == cell && live_out->value == life->finish->result
					 ? 1
					 : 2;
	if (cell->op != OP_CELL || homes != 1)
		return false;

	struct table inputs = inputs_of(arena, nest);

	if (table_get(&inputs, cell))
		return false;

	int kept = 0;

	each (read, nest->cell_reads)
		if (read->cell != cell)
			nest->cell_reads.at[kept++] = *read;
	nest->cell_reads.count = kept;
	/* Last, since its guard may use any other. */
	push(arena, nest->cell_reads, (struct cell_read){ cell, life->runs });
	return true;
}

static void add_get_before(struct arena *arena, struct stmt *update, struct expr *old)
{
	struct loop *loop = update->parent;
	stmt_list body = loop->body;
	struct stmt *get = make(arena, struct stmt);

	*get = (struct stmt){ STMT_GET,	    update->where, loop,
			      update->when, .result = old, .carried = update->carried };
	loop->body = (stmt_list){ 0 };
	each (stmt, body) {
		if (*stmt == update)
			push(arena, loop->body, get);
		push(arena, loop->body, *stmt);
	}
}

static void respell(struct pool *pool, struct nest *nest, struct carried *carried,
		    struct life *life)
{
	struct type type = carried->type, bits = integer_type(KIND_UNSIGNED, type.bytes);
	struct expr *none = zero(pool, bits), *entry = life->start->value,
		    *end = life->finish->result;
	struct expr *old = new_temp(pool, bits, carried->name, 1U << life->update->parent->depth);

	life->start->value = none;
	if (!spare_cell(pool->arena, nest, life, entry))
		life->start->value = choose(life->runs, none, as_bits(bits, entry));
	carried->type = bits;
	add_get_before(pool->arena, life->update, old);
	life->update->value =
		binary(OP_OR, old, choose(life->is_last, as_bits(bits, life->update->value), none));
	life->finish->result = new_temp(pool, bits, carried->name, end->varies);
	each (live_out, nest->live_outs)
		live_out->value =
			replace(live_out->value, end, as_bits(type, life->finish->result));
}

void settle_last_values(struct region *region, struct nest *nest)
{
	stmt_list statements = statements_in(region->pool->arena, &nest->top);

	if (region->clauses.target != TARGET_ON_CPU || region->clauses.distribute ||
	    region->clauses.halos.count)
		return;
	each (carried, nest->outermost->carried) {
		struct type type = (*carried)->type;
		struct life life = { 0 };

		/* A flag's constant has a merge of its own. */
		if (type.bits >= 8 && type.bits <= 64 && type.kind != KIND_POINTER &&
		    find_statements(statements, *carried, &life) && life.update->value->varies &&
		    find_last_point(&life))
			respell(region->pool, nest, *carried, &life);
	}
}
