/* A sum in source order, in vectors, with the serial loop's bits. While the total stays between two
   powers of two, adding a term adds that term rounded to the total's last place, and such rounded
   terms add exactly in any order:

       r = (pivot + term) - pivot        where the pivot has the total's exponent

   A tie, or a total that may have left that binade on the way, sends the chunk to the serial loop.
 */
#include "vectors.h"

enum { MAX_TERMS = 8 };

/* For floats and for doubles. */
static const struct {
	const char *half_place, *least, *greatest;
	int64_t exponent;
} formats[] = { { "0x1p-24", "0x1p-60", "0x1p+120", 0x7f800000 },
		{ "0x1p-53", "0x1p-900", "0x1p+1000", INT64_C(0x7ff) << 52 } };

/* What one cell adds to the lanes. */
struct tally {
	struct ordered_sum *sum;
	struct expr *total, *rounded, *size;
	const struct table *tainted;
	int terms;
};

static struct expr *scaled(struct expr *e, const char *factor)
{
	return multiply(e, real(e->pool, e->type, factor));
}

/* The addition E, with OTHER in place of the total, which is its operand AT. */
static struct expr *applied_to(struct expr *e, int at, struct expr *other)
{
	struct expr *args[MAX_OPERANDS] = { e->arg[0], e->arg[1] };

	args[at] = other;
	return rebuild(e, args);
}

/* Whether E, where WHEN holds, is the total plus some terms. */
static bool add_terms(struct tally *tally, struct expr *e, struct expr *when)
{
	if (e == tally->total)
		return true;
	if (++tally->terms > 2 * MAX_TERMS)
		return false;
	if (e->op == OP_SELECT)
		return !table_get(tally->tainted, e->arg[0]) &&
		       add_terms(tally, e->arg[1], both(when, e->arg[0])) &&
		       add_terms(tally, e->arg[2], both(when, negation(e->arg[0])));
	if (e->op != OP_ADD && e->op != OP_SUB)
		return false;

	int at = e->op == OP_ADD && !table_get(tally->tainted, e->arg[0]);

	if (table_get(tally->tainted, e->arg[!at]))
		return false;

	const struct ordered_sum *sum = tally->sum;
	struct expr *none = zero(e->pool, e->type);
	struct expr *rounded = minus(applied_to(e, at, sum->pivot), sum->pivot);
	struct expr *error = unary(OP_ABS, applied_to(e, at, unary(OP_NEGATE, rounded)));
	/* A tie makes the size too large. */
	struct expr *size = choose(binary(OP_LESS, error, sum->half_place), unary(OP_ABS, rounded),
				   sum->binade);

	tally->rounded = plus(tally->rounded, choose(when, rounded, none));
	tally->size = plus(tally->size, choose(when, size, none));
	return add_terms(tally, e->arg[at], when);
}

static struct action *on_lanes(struct row *row, action_list *actions, struct stmt stmt)
{
	struct arena *arena = row->builder->arena;
	struct action *action = *push(arena, *actions, make(arena, struct action));
	struct stmt *own = make(arena, struct stmt);

	*own = stmt;
	*action = (struct action){ own, stmt.kind, truth(row->builder->pool, true),
				   .value = stmt.value };
	if (stmt.kind == STMT_SET && writes_tape(row))
		action->when = negation(row->kernel->has_tape);
	if (stmt.result)
		table_put(arena, &row->source_of, stmt.result, action);
	return action;
}

static struct expr *get_lanes(struct row *row, action_list *actions, struct carried *lanes)
{
	struct expr *result =
		new_temp(row->builder->pool, lanes->type, NULL, 1U << row->loop->depth);

	return on_lanes(row, actions, (struct stmt){ STMT_GET, .result = result, .carried = lanes })
		->stmt->result;
}

static bool plan_sum(struct row *row, const struct action *get, const struct action *set,
		     const struct table *tainted, action_list *actions)
{
	struct builder *builder = row->builder;
	struct type type = get->stmt->carried->type;
	struct ordered_sum *sum =
		*push(builder->arena, row->ordered.sums, make(builder->arena, struct ordered_sum));

	if (type.kind != KIND_REAL || (type.bits != 32 && type.bits != 64) ||
	    !is_constant(get->when, 1))
		return false;
	*sum = (struct ordered_sum){ get->stmt->carried,
				     { "rounded", .type = type },
				     { "size", .type = type },
				     new_local(builder, type, "binade"),
				     new_local(builder, type, "pivot"),
				     new_local(builder, type, "half_place") };

	struct tally tally = { sum, get->stmt->result, .tainted = tainted };

	tally.rounded = get_lanes(row, actions, &sum->rounded);
	tally.size = get_lanes(row, actions, &sum->size);
	if (!add_terms(&tally, set->value, set->when))
		return false;
	on_lanes(row, actions,
		 (struct stmt){ STMT_SET, .value = tally.rounded, .carried = &sum->rounded });
	on_lanes(row, actions,
		 (struct stmt){ STMT_SET, .value = tally.size, .carried = &sum->size });
	return true;
}

/* Each ordered scalar must be fetched once, and then set once. */
static bool plan_all(struct row *row, const struct table *tainted, action_list *actions)
{
	struct table get_of = { 0 };

	each (item, row->ordered.serial) {
		struct action *action = *item, *get = table_get(&get_of, action->stmt->carried);

		if (get ? get->does != STMT_GET || action->does != STMT_SET ||
				    table_get(tainted, action->when) ||
				    !plan_sum(row, get, action, tainted, actions)
			: action->does != STMT_GET)
			return false;
		table_put(row->builder->arena, &get_of, action->stmt->carried, action);
	}
	return true;
}

void plan_exact_sums(struct row *row, const struct table *tainted)
{
	action_list actions = { 0 };

	if (!plan_all(row, tainted, &actions))
		actions.count = row->ordered.sums.count = 0;
	each (action, actions)
		push(row->builder->arena, row->actions, *action);
}

void open_exact_sums(struct row *row)
{
	struct builder *builder = row->builder;

	each (item, row->ordered.sums) {
		const struct ordered_sum *sum = *item;
		struct expr *total = carried_local(builder, sum->carried);
		struct pack lanes = broadcast(row, total);
		struct type reals = lanes.part[0]->type, bits = reals;
		int size = reals.bytes == 8;

		bits.kind = KIND_SIGNED;
		lanes.part[0] = reinterpret(
			reals,
			vector_op(OP_AND, bits, reinterpret(bits, lanes.part[0]),
				  splat(bits, number(builder->pool, formats[size].exponent))));
		emit_set(builder, sum->binade, lane_of(lanes, 0));
		emit_set(builder, sum->half_place, scaled(sum->binade, formats[size].half_place));
		/* A total that has outgrown its terms often stays at a power of two. */
		emit_set(builder, sum->pivot,
			 choose(binary(OP_EQUAL, unary(OP_ABS, total), sum->binade), total,
				scaled(sum->binade, "0x3p-1")));
	}
}

static struct expr *sum_of_lanes(struct row *row, const struct carried *carried)
{
	struct pack pack = *(struct pack *)table_get(&row->carried, carried);
	struct expr *all = pack.part[0];
	struct type type = all->type;
	int order[MAX_LANES] = { 0 };

	for (int i = 1; i < pack.count; i++)
		all = vector_op(OP_ADD, type, all, pack.part[i]);
	for (int gap = type.lanes / 2; gap; gap /= 2) {
		for (int i = 0; i < type.lanes; i++)
			order[i] = i ^ gap;
		all = vector_op(OP_ADD, type, all, shuffle(row, all, all, order));
	}
	pack.part[0] = all;
	return emit_let(row->builder, carried->name, lane_of(pack, 0));
}

/* Whether, in any order, the terms keep the total strictly within its binade. */
static struct expr *stays_inside(const struct ordered_sum *sum, struct expr *total,
				 struct expr *rounded, struct expr *size)
{
	struct expr *none = zero(total->pool, total->type), *magnitude = unary(OP_ABS, total);
	struct expr *growth =
		choose(binary(OP_LESS, total, none), unary(OP_NEGATE, rounded), rounded);
	struct expr *lowest = minus(magnitude, scaled(minus(size, growth), "0x1p-1"));
	struct expr *highest = plus(magnitude, scaled(plus(size, growth), "0x1p-1"));
	int format = total->type.bytes == 8;
	struct expr *inside = both(binary(OP_LESS, size, scaled(sum->binade, "0x1p-1")),
				   both(binary(OP_LESS, sum->binade, lowest),
					binary(OP_LESS, highest, scaled(sum->binade, "0x1p+1"))));

	return both(within(magnitude, real(total->pool, total->type, formats[format].least),
			   real(total->pool, total->type, formats[format].greatest)),
		    either(binary(OP_EQUAL, size, none), inside));
}

void close_exact_sums(struct row *row)
{
	struct builder *builder = row->builder;
	expr_list totals = { 0 };

	if (!row->ordered.sums.count)
		return;

	struct expr *is_exact =
		emit_let(builder, "is_exact",
			 rounds_to_nearest(builder, row->ordered.sums.at[0]->carried->type));

	each (sum, row->ordered.sums) {
		struct expr *total = carried_local(builder, (*sum)->carried);
		struct expr *rounded = sum_of_lanes(row, &(*sum)->rounded);
		struct expr *size = sum_of_lanes(row, &(*sum)->size);

		emit_set(builder, is_exact,
			 both(is_exact, stays_inside(*sum, total, rounded, size)));
		push(builder->arena, totals, plus(total, rounded));
	}

	block *outer = open_if(builder, is_exact);

	for (int i = 0; i < totals.count; i++)
		emit_set(builder, carried_local(builder, row->ordered.sums.at[i]->carried),
			 totals.at[i]);
	open_else(builder, outer);
}
