/* A nest's statements as code, with addresses rebuilt from fields and subscripts. */
#include "builder.h"

struct expr *counter_local(struct builder *builder, const struct loop *loop)
{
	if (!builder->counter[loop->depth])
		builder->counter[loop->depth] = new_local(builder, index_type, loop->counter->name);
	return builder->counter[loop->depth];
}

struct expr *carried_local(struct builder *builder, const struct carried *carried)
{
	struct expr *local = table_get(&builder->local_of, carried);

	if (!local) {
		local = new_local(builder, carried->type, carried->name);
		table_put(builder->arena, &builder->local_of, carried, local);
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

static struct expr *specialised(struct builder *builder, struct expr *e)
{
	return builder->interior ? substitute(e, &builder->interior->changes) : e;
}

const struct poly *const *subscripts_of(const struct builder *builder, const struct access *access)
{
	const struct poly **inner =
		builder->interior ? table_get(&builder->interior->subscripts, access) : NULL;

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
	return plus(address, multiply(poly_expr(subscripts_of(builder, access)[d]),
				      access->field->stride[d]));
}

/* Where the first AXES subscripts lead. */
static struct expr *follow(struct builder *builder, const struct access *access, int axes)
{
	const struct field *field = access->field;
	struct expr *address = base_of(builder, field);

	for (int d = 0; d < axes; d++) {
		address = step_along(builder, address, access, d);
		if (field->tables >> d & 1) {
			struct expr *row = table_get(&builder->rows, address);

			address = row ? row : emit_load(builder, pointer_type, "row", address);
		}
	}
	return address;
}

/* The address of ACCESS but for the counter and the constant in its last subscript. */
static struct expr *origin_of(struct builder *builder, const struct access *access)
{
	int last = access->field->rank - 1;
	const struct poly *rest =
		poly_add(subscripts_of(builder, access)[last], poly_of(builder->along), -1);

	return plus(follow(builder, access, last),
		    multiply(poly_expr(poly_offset(rest, -constant_term(rest))),
			     access->field->stride[last]));
}

void pin_row(struct builder *builder, const struct access *access)
{
	struct expr *origin = origin_of(builder, access);

	if (table_get(&builder->pinned, origin))
		return;

	struct expr *row = new_local(builder, pointer_type, access->field->name);

	emit(builder, (struct code){ CODE_PIN, .local = row, .value = origin });
	table_put(builder->arena, &builder->pinned, origin, row);
}

struct expr *address_of(struct builder *builder, const struct access *access)
{
	int last = access->field->rank - 1;
	struct expr *row =
		builder->along ? table_get(&builder->pinned, origin_of(builder, access)) : NULL;

	if (!row)
		return offset_by(follow(builder, access, last + 1), access->member.offset);

	/* With the constant added to the pointer, GCC could not vectorise a masked access. */
	const struct poly *cell = poly_offset(poly_of(builder->along),
					      constant_term(subscripts_of(builder, access)[last]));

	return offset_by(plus(row, multiply(poly_expr(cell), access->field->stride[last])),
			 access->member.offset);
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

		struct expr *row = table_get(&builder->rows, address);

		if (!row) {
			row = emit_let(builder, "row", zero(builder->pool, pointer_type));

			block *outer = open_if(builder, inside);

			emit(builder, (struct code){ CODE_LOAD, .local = row, .address = address });
			builder->block = outer;
			table_put(builder->arena, &builder->rows, address, row);
		}
		address = row;
	}
}

struct expr *lane_in(struct builder *builder, struct expr *array, struct type type)
{
	return plus(array, multiply(builder->lane, number(builder->pool, type.bytes)));
}

struct expr *lane_address(struct builder *builder, const struct carried *carried)
{
	return lane_in(builder, table_get(&builder->lanes_of, carried), carried->type);
}

/* Whether the tile holds the place where a store's part lies. */
static struct expr *in_tile(struct builder *builder, const struct access *access)
{
	const struct sweep *sweep = builder->sweep;

	if (sweep->parts.count < 2 || access->stmt->kind != STMT_STORE)
		return truth(builder->pool, true);
	return table_get(&builder->local_of, &sweep->parts.at[__builtin_ctz(access->parts)]);
}

static bool is_emitted(const struct builder *builder, const struct stmt *stmt)
{
	if (table_get(&builder->skipped, stmt) || stmt->kind == STMT_ASSUME)
		return false;
	if (stmt->carried)
		return stmt->parent->depth;
	return stmt->loop || table_get(&builder->sweep->access_of, stmt);
}

static struct expr *in_lanes(struct builder *builder, struct expr *e)
{
	return builder->lane ? narrowed(builder, e) : e;
}

static void emit_unguarded(struct builder *builder, const struct stmt *stmt)
{
	const struct access *access = table_get(&builder->sweep->access_of, stmt);
	struct expr *value = in_lanes(builder, specialised(builder, stmt->value));
	struct expr *lanes = table_get(&builder->diverted, stmt);
	struct expr *part = table_get(&builder->part_of, stmt->carried);

	builder->where = stmt->where ? stmt->where : builder->where;
	if (stmt->loop)
		builder->emit_loop(builder, stmt->loop);
	else if (stmt->kind == STMT_LOAD)
		emit(builder, (struct code){ CODE_LOAD, .local = stmt->result,
					     .address = address_of(builder, access) });
	else if (stmt->kind == STMT_STORE)
		emit_store(builder,
			   lanes ? lane_in(builder, lanes, access->member.type)
				 : address_of(builder, access),
			   value);
	else if (part)
		emit_set(builder, stmt->kind == STMT_GET ? stmt->result : part,
			 stmt->kind == STMT_GET ? part : value);
	else if (builder->lane && stmt->kind == STMT_GET)
		emit(builder, (struct code){ CODE_LOAD, .local = stmt->result,
					     .address = lane_address(builder, stmt->carried) });
	else if (builder->lane)
		emit_store(builder, lane_address(builder, stmt->carried), value);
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

/* Whether its loop always touches the row of LOAD on both sides of it, so that it cannot fault. */
static bool is_flanked(struct builder *builder, const struct access *load)
{
	int last = load->field->rank - 1;
	bool below = false, above = false;

	each (stmt, load->stmt->parent->body) {
		const struct access *other = table_get(&builder->sweep->access_of, *stmt);
		bool in_row = other && other->field == load->field &&
			      other->member.offset == load->member.offset &&
			      is_constant(condition_of(builder, *stmt), 1);

		for (int d = 0; in_row && d <= last; d++) {
			const struct poly *gap = poly_add(subscripts_of(builder, other)[d],
							  subscripts_of(builder, load)[d], -1);

			in_row = poly_is_constant(gap) && (d == last || !constant_term(gap));
			below |= in_row && d == last && constant_term(gap) <= 0;
			above |= in_row && d == last && constant_term(gap) >= 0;
		}
	}
	return below && above;
}

/* Bytes and shorts have masked loads only under AVX-512, and a plain one is faster anyway. */
static bool emit_without_mask(struct builder *builder, const struct stmt *stmt,
			      struct expr *condition)
{
	const struct access *access = table_get(&builder->sweep->access_of, stmt);

	if (!builder->lane || stmt->kind != STMT_LOAD || !is_flanked(builder, access))
		return false;
	emit_set(builder, stmt->result,
		 choose(condition,
			emit_load(builder, stmt->result->type, NULL, address_of(builder, access)),
			stmt->result));
	return true;
}

/* Neighbours under one condition share its test. A load that is skipped leaves zero. */
static void emit_all(struct builder *builder, const struct stmt *const *statements, int count)
{
	for (int begin = 0, end = 0; begin < count; begin = end) {
		struct expr *condition = condition_of(builder, statements[begin]);

		for (; end < count && condition_of(builder, statements[end]) == condition; end++)
			if (statements[end]->result && !is_constant(condition, 1))
				emit_set(builder, statements[end]->result,
					 zero(builder->pool, statements[end]->result->type));
		if (is_constant(condition, 0))
			continue;
		condition = in_lanes(builder, condition);
		while (begin < end && !is_constant(condition, 1) &&
		       emit_without_mask(builder, statements[begin], condition))
			begin++;

		block *outer = open_if(builder, condition);

		for (int i = begin; i < end; i++)
			emit_unguarded(builder, statements[i]);
		builder->block = outer;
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
}
