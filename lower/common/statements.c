/* A nest's statements as code, with addresses rebuilt from fields and subscripts. */
#include "builder.h"

/* In statements. */
enum { LONG_BODY = 48 };

struct expr *counter_local(struct builder *builder, const struct loop *loop)
{
	if (!builder->walk.counter[loop->depth])
		builder->walk.counter[loop->depth] =
			new_local(builder, index_type, loop->counter->name);
	return builder->walk.counter[loop->depth];
}

struct expr *carried_local(struct builder *builder, const struct carried *carried)
{
	struct expr *local = table_get(&builder->walk.local_of, carried);

	if (!local) {
		local = new_local(builder, carried->type, carried->name);
		table_put(builder->arena, &builder->walk.local_of, carried, local);
	}
	return local;
}

struct expr *merged(const struct carried *carried, struct expr *mine, struct expr *later,
		    struct expr *forgets)
{
	struct pool *pool = mine->pool;
	struct table holes = { 0 };

	table_put(pool->arena, &holes, merge_hole(pool, PART_MINE, carried->type), mine);
	table_put(pool->arena, &holes, merge_hole(pool, PART_LATER, carried->type), later);
	table_put(pool->arena, &holes, merge_hole(pool, PART_FORGETS, truth_type), forgets);
	return substitute(carried->merge, &holes);
}

struct expr *specialised(struct builder *builder, struct expr *e)
{
	return builder->walk.rewrites ? substitute(e, &builder->walk.rewrites->changes) : e;
}

const struct poly *const *subscripts_of(const struct builder *builder, const struct access *access)
{
	const struct poly **inner = builder->walk.rewrites
					    ? table_get(&builder->walk.rewrites->subscripts, access)
					    : NULL;

	return inner ? inner : access->subscript;
}

static struct expr *base_of(struct builder *builder, const struct field *field)
{
	struct expr *base = table_get(&builder->layout->base_of, field);

	if (!field->private_array)
		return base;

	const struct loop *loop = builder->sweep->nest->outermost;
	struct expr *own = plus(builder->scratch, table_get(&builder->layout->offset_of, field));

	if (!field->outlives)
		return own;
	return choose(binary(OP_EQUAL, offset_by(widen(loop->counter), loop->step), loop->end),
		      base, own);
}

static struct expr *step_along(struct builder *builder, struct expr *address,
			       const struct access *access, int d)
{
	struct expr *subscript = poly_expr(subscripts_of(builder, access)[d]);

	each (clamp, builder->sweep->nest->idle_clamps)
		subscript = replace(subscript, clamp->clamped, clamp->index);
	return plus(address, multiply(subscript, access->field->stride[d]));
}

/* Where the first AXES subscripts lead. */
static struct expr *follow(struct builder *builder, const struct access *access, int axes)
{
	const struct field *field = access->field;
	struct expr *address = base_of(builder, field);

	for (int d = 0; d < axes; d++) {
		address = step_along(builder, address, access, d);
		if (field->tables >> d & 1) {
			struct expr *row = table_get(&builder->walk.rows, address);

			address = row ? row : emit_load(builder, pointer_type, "row", address);
		}
	}
	return address;
}

struct expr *address_of(struct builder *builder, const struct access *access)
{
	return offset_by(follow(builder, access, access->field->rank), access->member.offset);
}

/* The runtime has found the tables readable throughout the field's box. */
void hoist_rows(struct builder *builder, const struct access *access, int depth)
{
	const struct field *field = access->field;
	struct expr *address = base_of(builder, field), *inside = truth(builder->pool, true);

	for (int d = 0; field->tables >> d; d++) {
		const struct poly *subscript = subscripts_of(builder, access)[d];

		if (poly_varies_at(subscript, depth))
			return;
		address = step_along(builder, address, access, d);
		for (int k = 0; k < field->rank && !is_constant(access->stmt->when, 1); k++)
			inside = choose(
				k == d ? within(poly_expr(subscript), field->low[d], field->high[d])
				       : binary(OP_LESS, field->low[k], field->high[k]),
				inside, truth(builder->pool, false));
		if (!(field->tables >> d & 1))
			continue;

		struct expr *row = table_get(&builder->walk.rows, address);

		if (!row) {
			row = emit_let(builder, "row", zero(builder->pool, pointer_type));

			block *outer = open_if(builder, inside);

			emit(builder, (struct code){ CODE_LOAD, .local = row, .address = address });
			builder->block = outer;
			table_put(builder->arena, &builder->walk.rows, address, row);
		}
		address = row;
	}
}

/* Whether the tile holds a part that needs ACCESS. Only a perimeter leaves out loads. */
static struct expr *in_tile(struct builder *builder, const struct access *access)
{
	const struct sweep *sweep = builder->sweep;
	struct expr *any = truth(builder->pool, false);

	if (sweep->parts.count < 2 || (access->stmt->kind != STMT_STORE &&
				       !(sweep->is_perimeter && access->stmt->parent->depth)))
		return truth(builder->pool, true);
	for (uint32_t parts = access->parts; parts; parts &= parts - 1)
		any = either(any, table_get(&builder->walk.local_of,
					    &sweep->parts.at[__builtin_ctz(parts)]));
	return any;
}

bool is_emitted(const struct builder *builder, const struct stmt *stmt)
{
	if (table_get(&builder->walk.skipped, stmt) || stmt->kind == STMT_ASSUME)
		return false;
	if (stmt->carried)
		return stmt->parent->depth;
	return stmt->loop || table_get(&builder->sweep->access_of, stmt);
}

/* GCC then shares no part of an address with the statements before, and keeps none alive. */
static void hide_counters(struct builder *builder, int depth)
{
	for (; depth; depth--)
		emit(builder, (struct code){ CODE_PIN, .local = builder->walk.counter[depth],
					     .value = builder->walk.counter[depth] });
}

/* COMPUTED has the locals that hold parts of its value already. */
static void emit_unguarded(struct builder *builder, const struct stmt *stmt, struct table *computed)
{
	const struct access *access = table_get(&builder->sweep->access_of, stmt);
	struct expr *value = substitute(specialised(builder, stmt->value), computed);

	builder->where = stmt->where ? stmt->where : builder->where;
	if (builder->walk.is_cold && access && ++builder->walk.cold_accesses % LONG_BODY == 0)
		hide_counters(builder, stmt->parent->depth);
	if (stmt->loop)
		builder->walk.emit_loop(builder->walk.context, stmt->loop);
	else if (stmt->kind == STMT_LOAD)
		emit(builder, (struct code){ CODE_LOAD, .local = stmt->result,
					     .address = address_of(builder, access) });
	else if (stmt->kind == STMT_STORE)
		emit_store(builder, address_of(builder, access), value);
	else if (stmt->kind == STMT_GET)
		emit_set(builder, stmt->result, carried_local(builder, stmt->carried));
	else
		emit_set(builder, carried_local(builder, stmt->carried), value);
}

struct expr *condition_of(struct builder *builder, const struct stmt *stmt)
{
	const struct access *access = table_get(&builder->sweep->access_of, stmt);
	struct expr *when = specialised(builder, stmt->when);

	return access ? both(when, in_tile(builder, access)) : when;
}

/* Left to itself, a value is computed where it is stored, after all its loads. With hundreds of
   those alive, GCC's register allocator takes minutes. So a long body computes each operation as
   soon as it can. This gives, for each of the STATEMENTS, the operations that it completes.  */
static expr_list *find_early_work(struct builder *builder, const struct stmt *const *statements,
				  int count)
{
	expr_list *work = make_many(builder->arena, expr_list, count), nodes = { 0 };
	struct table seen = { 0 }, turn_of = { 0 };

	if (count < LONG_BODY || builder->sweep->nest->keeps_exceptions)
		return work;
	for (int i = 0; i < count; i++) {
		collect_usual(specialised(builder, statements[i]->value), &seen, &nodes);
		if (statements[i]->result)
			table_put(builder->arena, &turn_of, statements[i]->result, &work[i]);
	}
	each (item, nodes) {
		struct expr *node = *item;
		expr_list *turn = NULL;

		for (int i = 0; i < MAX_OPERANDS && node->arg[i]; i++) {
			expr_list *own = table_get(&turn_of, node->arg[i]);

			turn = own && (!turn || own > turn) ? own : turn;
		}
		if (!turn)
			continue;
		table_put(builder->arena, &turn_of, node, turn);
		/* A product may belong to a multiply-add. */
		if (node->op != OP_MUL && node->op != OP_NEGATE && node->type.bits > 1)
			push(builder->arena, *turn, node);
	}
	return work;
}

/* Whether E is of no use where some loads are skipped. SKIPPED has those, and the answers. */
static bool is_skipped_with(struct arena *arena, struct expr *e, struct table *skipped)
{
	if (!e || e->op == OP_SELECT)
		return false;
	if (!table_get(skipped, e)) {
		bool is_skipped = false;

		for (int i = 0; i < MAX_OPERANDS; i++)
			is_skipped = is_skipped || is_skipped_with(arena, e->arg[i], skipped);
		table_put(arena, skipped, e, truth(e->pool, is_skipped));
	}
	return is_constant(table_get(skipped, e), 1);
}

static struct expr *compute_early(struct builder *builder, struct expr *node,
				  struct table *computed)
{
	struct expr *local = emit_let(builder, NULL, substitute(node, computed));

	table_put(builder->arena, computed, node, local);
	return local;
}

/* What they skip is zero, so that it does not live on from the last iteration. */
static void emit_under(struct builder *builder, struct expr *condition,
		       const struct stmt *const *statements, int count, const expr_list *work,
		       struct table *computed)
{
	block *outer = builder->block, *body = make(builder->arena, block);
	struct table skipped = { 0 };
	expr_list locals = { 0 }, after = { 0 };

	builder->block = body;
	for (int i = 0; i < count; i++) {
		if (!is_constant(condition, 0))
			emit_unguarded(builder, statements[i], computed);
		if (statements[i]->result)
			table_put(builder->arena, &skipped,
				  *push(builder->arena, locals, statements[i]->result),
				  truth(builder->pool, true));
		each (node, work[i])
			if (is_skipped_with(builder->arena, *node, &skipped)) {
				struct expr *local = compute_early(builder, *node, computed);

				push(builder->arena, locals, local);
			} else {
				push(builder->arena, after, *node);
			}
	}
	builder->block = outer;
	each (local, locals)
		emit_set(builder, *local, zero(builder->pool, (*local)->type));
	if (!is_constant(condition, 0))
		emit(builder, (struct code){ CODE_IF, .value = condition, .body = *body });
	each (node, after)
		compute_early(builder, *node, computed);
}

/* Neighbours under one condition share its test. */
static void emit_all(struct builder *builder, const struct stmt *const *statements, int count)
{
	const expr_list *work = find_early_work(builder, statements, count);
	struct table computed = { 0 };

	for (int begin = 0, end = 0; begin < count; begin = end) {
		struct expr *condition = condition_of(builder, statements[begin]);

		while (end < count && condition_of(builder, statements[end]) == condition)
			end++;
		if (!is_constant(condition, 1))
			emit_under(builder, condition, statements + begin, end - begin,
				   work + begin, &computed);
		for (int i = begin; i < end && is_constant(condition, 1); i++) {
			emit_unguarded(builder, statements[i], &computed);
			each (node, work[i])
				compute_early(builder, *node, &computed);
		}
	}
}

void emit_stmt(struct builder *builder, const struct stmt *stmt)
{
	emit_all(builder, &stmt, 1);
}

void emit_body(struct builder *builder, const struct loop *loop)
{
	LIST(const struct stmt *) statements = { 0 };

	each (stmt, loop->body)
		if (is_emitted(builder, *stmt))
			push(builder->arena, statements, *stmt);
	emit_all(builder, statements.at, statements.count);
	if (builder->walk.end_body)
		builder->walk.end_body(builder->walk.context, loop);
}
