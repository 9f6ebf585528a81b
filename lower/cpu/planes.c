/* Unroll-and-jam of a sweep through space. A stencil there loads many of its operands from other
   planes, which no longer lie in the first-level cache. Two planes at once share those loads:

       v[i]   = f(u[i-2], u[i-1], u[i], u[i+1], u[i+2])
       v[i+1] = f(        u[i-1], u[i], u[i+1], u[i+2], u[i+3])        six loads, not ten  */
#include "cpu.h"

enum { LEAST_SHARED = 2, MOST_STATEMENTS = 64 };

struct jammer {
	struct builder *builder;
	const struct loop *planes, *row;
	/* The row's body, for both planes; and the first plane's values as the second has them. */
	stmt_list body;
	struct table changes;
	int shared;
};

static bool uses_counter(const struct expr *e, const struct loop *loop)
{
	return e->varies >> loop->depth & 1;
}

/* The one loop that OUTER emits, if it is the same in every one of the PLANES. */
static struct loop *sole_loop_in(const struct builder *builder, const struct loop *outer,
				 const struct loop *planes)
{
	struct loop *inner = NULL;

	each (stmt, outer->body) {
		if (!is_emitted(builder, *stmt))
			continue;
		if (inner || !(*stmt)->loop || uses_counter((*stmt)->when, planes))
			return NULL;
		inner = (*stmt)->loop;
	}
	return inner && !inner->first->varies && !inner->end->varies ? inner : NULL;
}

static bool move_to_next_plane(const struct jammer *jammer, struct access *access)
{
	for (int d = 0; d < access->field->rank; d++) {
		const struct poly *subscript = access->subscript[d];

		each (term, subscript->terms)
			if (term->varying && term->varying->op != OP_COUNTER)
				return false;
		access->subscript[d] =
			poly_add(subscript, coefficient_of(subscript, jammer->planes->counter), 1);
	}
	return true;
}

/* The first plane's load of the same element, or NULL. */
static const struct stmt *same_load(const struct jammer *jammer, const struct access *wanted)
{
	each (stmt, jammer->row->body) {
		const struct access *access = table_get(&jammer->builder->sweep->access_of, *stmt);
		bool is_same = access && access->field == wanted->field &&
			       !access->field->written && is_constant((*stmt)->when, 1) &&
			       access->member.offset == wanted->member.offset &&
			       same_type(access->member.type, wanted->member.type);

		for (int d = 0; is_same && d < access->field->rank; d++)
			is_same = !poly_add(access->subscript[d], wanted->subscript[d], -1)
					   ->terms.count;
		if (is_same)
			return *stmt;
	}
	return NULL;
}

static bool copy_statement(struct jammer *jammer, const struct stmt *stmt)
{
	struct builder *builder = jammer->builder;
	const struct access *first = table_get(&builder->sweep->access_of, stmt);
	struct access *access = make(builder->arena, struct access);
	struct stmt *copy = make(builder->arena, struct stmt);

	if (!first)
		return false;
	*access = *first;
	if (!move_to_next_plane(jammer, access))
		return false;

	const struct stmt *twin = same_load(jammer, access);

	if (twin) {
		table_put(builder->arena, &jammer->changes, stmt->result, twin->result);
		jammer->shared += twin != stmt;
		return true;
	}
	*copy = *stmt;
	copy->when = substitute(stmt->when, &jammer->changes);
	copy->value = substitute(stmt->value, &jammer->changes);
	if (stmt->result) {
		copy->result =
			new_temp(builder->pool, stmt->result->type, NULL, stmt->result->varies);
		table_put(builder->arena, &jammer->changes, stmt->result, copy->result);
	}
	access->stmt = *push(builder->arena, jammer->body, copy);
	table_put(builder->arena, &builder->sweep->access_of, copy, access);
	return true;
}

static bool jam(struct jammer *jammer)
{
	struct builder *builder = jammer->builder;
	struct expr *counter = jammer->planes->counter;

	table_put(builder->arena, &jammer->changes, counter,
		  binary(OP_ADD, counter, integer(builder->pool, counter->type, 1)));
	each (stmt, jammer->row->body)
		if (is_emitted(builder, *stmt))
			push(builder->arena, jammer->body, *stmt);
	if (jammer->body.count > MOST_STATEMENTS)
		return false;
	each (stmt, jammer->row->body)
		if (is_emitted(builder, *stmt) && !copy_statement(jammer, *stmt))
			return false;
	return jammer->shared >= LEAST_SHARED;
}

/* A lone sweep waits for memory, and would no longer stream its stores. */
static bool may_jam(const struct kernel *kernel, const struct loop *planes)
{
	const struct sweep *sweep = kernel->builder->sweep;

	each (field, sweep->fields)
		if ((*field)->private_array)
			return false;
	return kernel->isa->bytes && planes->step == 1 && facts_of(sweep, planes)->parallel &&
	       sweep->phase->repeats && sweep->parts.count < 2 && !sweep->nest->keeps_exceptions;
}

struct range emit_pairs_of_planes(struct kernel *kernel, const struct loop *planes,
				  struct range range)
{
	struct builder *builder = kernel->builder;
	struct loop *rows = may_jam(kernel, planes) ? sole_loop_in(builder, planes, planes) : NULL;
	struct loop *row = rows ? sole_loop_in(builder, rows, planes) : NULL;
	struct jammer jammer = { builder, planes, .row = row };

	if (!row || row->step != 1 || !jam(&jammer))
		return range;

	stmt_list body = row->body;
	struct expr *counter = counter_local(builder, planes);
	block *outer =
		open_for(builder, counter, range.first, offset_by(range.end, -1), 2, LOOP_SERIAL);

	remark(builder->layout->plan->region->log, REMARK_DECISION, planes->stmt->where,
	       "%s kernel: two planes of '%s' at once share %d loads", kernel->isa->name,
	       expr_text(planes->counter), jammer.shared);
	row->body = jammer.body;
	kernel->has_two_planes = true;
	emit_body(builder, planes);
	kernel->has_two_planes = false;
	kernel->has_odd_plane = true;
	row->body = body;
	builder->block = outer;
	return (struct range){ emit_let(builder, "first", counter), range.end };
}
