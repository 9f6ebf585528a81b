/* A row that does the same to each member of its cells is a longer row of scalars, which needs no
   shuffles. This undoes the unrolling of a loop over variables or colours (loop rerolling):

       v[j].x = u[j-1].x + u[j+1].x;
       v[j].y = u[j-1].y + u[j+1].y;     ->     v[e] = u[e-2] + u[e+2], for twice as many E  */
#include "cpu.h"

enum { MOST_MEMBERS = 32 };

struct roller {
	struct builder *builder;
	struct loop *loop;
	int members;
	/* By member: the statements that move with the loop. */
	stmt_list of_member[MOST_MEMBERS];
	/* Those of the first member, and the loads that stand still. */
	stmt_list kept;
	/* The fields that move; and the others. */
	struct table moving, still;
};

static struct access *access_of(const struct roller *roller, const struct stmt *stmt)
{
	return table_get(&roller->builder->sweep->access_of, stmt);
}

static bool moves_by_cells(const struct access *access, const struct loop *loop)
{
	int last = access->field->rank - 1;

	for (int d = 0; d <= last; d++)
		if (poly_varies_at(
			    poly_add(access->subscript[d], poly_of(loop->counter), -(d == last)),
			    loop->depth))
			return false;
	return !access->field->private_array && !(access->field->tables >> last);
}

static bool sort_statement(struct roller *roller, struct stmt *stmt)
{
	struct arena *arena = roller->builder->arena;
	const struct access *access = access_of(roller, stmt);

	if (!access || varies_at(stmt->when, roller->loop->depth))
		return false;
	if (stands_still(access, roller->loop)) {
		table_put(arena, &roller->still, access->field, stmt);
		push(arena, roller->kept, stmt);
		return !access->field->written && !table_get(&roller->moving, access->field);
	}

	int64_t bytes = access->member.type.bytes,
		cell = access->field->stride[access->field->rank - 1]->value;

	if (!moves_by_cells(access, roller->loop) || table_get(&roller->still, access->field) ||
	    cell % bytes || access->member.offset % bytes || cell / bytes > MOST_MEMBERS ||
	    (roller->members && roller->members != cell / bytes))
		return false;
	roller->members = (int)(cell / bytes);
	table_put(arena, &roller->moving, access->field, stmt);
	push(arena, roller->of_member[access->member.offset / bytes], stmt);
	if (!access->member.offset)
		push(arena, roller->kept, stmt);
	return true;
}

static bool is_same_cell(const struct access *a, const struct access *b)
{
	for (int d = 0; d < a->field->rank && a->field == b->field; d++)
		if (poly_expr(a->subscript[d]) != poly_expr(b->subscript[d]))
			return false;
	return a->field == b->field && a->parts == b->parts &&
	       same_type(a->member.type, b->member.type);
}

/* Whether the statements of a LATER member are the first one's, but for that member. */
static bool repeats_first(const struct roller *roller, stmt_list later)
{
	stmt_list first = roller->of_member[0];
	struct table changes = { 0 };

	for (int i = 0; i < first.count && first.count == later.count; i++) {
		const struct stmt *a = first.at[i], *b = later.at[i];

		if (a->kind != b->kind || a->when != b->when ||
		    !is_same_cell(access_of(roller, a), access_of(roller, b)) ||
		    substitute(a->value, &changes) != b->value)
			return false;
		if (a->result)
			table_put(roller->builder->arena, &changes, a->result, b->result);
	}
	return first.count == later.count;
}

/* Whether the first member's values use neither the counter nor another member. */
static bool keeps_to_itself(const struct roller *roller)
{
	struct table used = { 0 };

	each (stmt, roller->kept)
		collect((*stmt)->value, &used, NULL);
	for (int member = 1; member < roller->members; member++)
		each (stmt, roller->of_member[member])
			if ((*stmt)->result && table_get(&used, (*stmt)->result))
				return false;
	return !table_get(&used, roller->loop->counter);
}

static bool can_roll(struct roller *roller)
{
	const struct loop *loop = roller->loop;

	if (loop->step != 1 || loop->carried.count ||
	    !facts_of(roller->builder->sweep, loop)->independent)
		return false;
	each (stmt, loop->body)
		if (is_emitted(roller->builder, *stmt) && !sort_statement(roller, *stmt))
			return false;
	for (int member = 1; member < roller->members; member++)
		if (!repeats_first(roller, roller->of_member[member]))
			return false;
	return roller->members > 1 && keeps_to_itself(roller);
}

/* Makes the loop's accesses and their fields count in scalars. Returns the accesses as they were.
 */
static struct access *count_scalars(const struct roller *roller)
{
	const struct poly *counter = poly_of(roller->loop->counter);
	stmt_list first = roller->of_member[0];
	struct access *before = make_many(roller->builder->arena, struct access, first.count);

	for (int i = 0; i < first.count; i++) {
		struct access *access = access_of(roller, first.at[i]);
		int last = access->field->rank - 1;

		before[i] = *access;
		access->subscript[last] = poly_add(
			counter, poly_add(access->subscript[last], counter, -1), roller->members);
		access->field->stride[last] = number(counter->pool, access->member.type.bytes);
	}
	return before;
}

static void count_cells(const struct roller *roller, const struct access *before)
{
	for (int i = 0; i < roller->of_member[0].count; i++) {
		struct field *field = before[i].field;

		*access_of(roller, before[i].stmt) = before[i];
		field->stride[field->rank - 1] =
			number(roller->builder->pool,
			       (int64_t)before[i].member.type.bytes * roller->members);
	}
}

bool emit_members(struct kernel *kernel, struct loop *loop, struct range range)
{
	struct builder *builder = kernel->builder;
	struct roller roller = { .builder = builder, .loop = loop };
	stmt_list body = loop->body;

	if (!can_roll(&roller))
		return false;

	struct expr *members = number(builder->pool, roller.members);
	const struct access *before = count_scalars(&roller);

	if (!kernel->isa->bytes)
		remark(builder->layout->plan->region->log, REMARK_DECISION, loop->stmt->where,
		       "the %d members of each cell along '%s' run as one row", roller.members,
		       expr_text(loop->counter));
	loop->body = roller.kept;
	emit_range(kernel, loop,
		   (struct range){ emit_let(builder, "first", multiply(range.first, members)),
				   emit_let(builder, "end", multiply(range.end, members)) });
	count_cells(&roller, before);
	loop->body = body;
	return true;
}
