/* Turns a draft into a sweep, with the links by which its members' arguments reach it. */
#include "analysis/passes.h"
#include "draft.h"

struct finisher {
	struct fuser *fuser;
	struct draft *draft;
	struct fusion *fusion;
	/* By array. */
	struct table field_of;
};

/* Gives the counters the user's names, which each loop has for itself. */
static void name_counters(struct fuser *fuser, struct loop *loop)
{
	each (item, loop->body) {
		struct loop *inner = (*item)->loop;

		if (!inner)
			continue;

		struct expr *named = leaf(fuser->pool, OP_COUNTER, index_type, inner->depth,
					  table_get(&fuser->counter_names, inner));
		stmt_list statements = statements_in(fuser->arena, inner);
		struct table changes = { 0 };

		table_put(fuser->arena, &changes, inner->counter, named);
		inner->counter = named;
		each (stmt, statements) {
			change_stmt(fuser, *stmt, &changes);
			if ((*stmt)->loop) {
				(*stmt)->loop->first = substitute((*stmt)->loop->first, &changes);
				(*stmt)->loop->end = substitute((*stmt)->loop->end, &changes);
			}
		}
		name_counters(fuser, inner);
	}
}

static void add_access(struct finisher *finisher, const struct access *model)
{
	struct arena *arena = finisher->fuser->arena;
	struct sweep *sweep = finisher->fusion->sweep;
	struct access *access = attach(finisher->fuser, model->stmt, model);
	struct field *field = table_get(&finisher->field_of, model->field);

	if (!field) {
		field = make(arena, struct field);
		*field = *model->field;
		table_put(arena, &finisher->field_of, model->field, field);
		push(arena, sweep->fields, field);
	}
	add_to_field(arena, field, access);
	push(arena, sweep->accesses, access);
	table_put(arena, &sweep->access_of, access->stmt, access);
}

/* The members may spell a stride differently, or not know it. */
static void adopt_shapes(struct finisher *finisher, int member)
{
	const struct drafted *drafted = &finisher->fuser->members[member];

	each (own, finisher->fuser->plan->sweeps.at[member]->fields) {
		struct field *field =
			table_get(&finisher->field_of, table_get(&drafted->array_of, *own));
		struct expr **strides = table_get(&drafted->strides_of, *own);

		for (int d = 0; field && d < field->rank; d++)
			if (!field->stride[d] || is_constant(field->stride[d], 0))
				field->stride[d] = strides[d];
			else if (!is_constant(strides[d], 0))
				require(finisher->draft,
					binary(OP_EQUAL, field->stride[d], strides[d]));
		if (field) {
			field->meaning = (*own)->meaning;
			field->rotates = (*own)->rotates;
		}
	}
}

/* Dense, but with rows that begin a whole number of cache lines apart. */
static void lay_out_scratch(struct pool *pool, struct field *field)
{
	enum { LINE = 64 };
	int64_t bytes = 0;

	each (member, field->members)
		if (member->offset + member->type.bytes > bytes)
			bytes = member->offset + member->type.bytes;
	field->stride[field->rank - 1] =
		number(pool, bytes < 16 && !(bytes & (bytes - 1)) ? bytes : (bytes + 15) / 16 * 16);
	for (int d = field->rank - 1; d > 0; d--) {
		struct expr *extent =
			binary(OP_MAX, minus(field->high[d], field->low[d]), number(pool, 0));

		field->stride[d - 1] =
			binary(OP_AND, offset_by(multiply(extent, field->stride[d]), LINE - 1),
			       number(pool, -LINE));
	}
}

/* Whether the members write the same elements of ARRAY whatever the data are. */
static bool is_always_rewritten(struct finisher *finisher, const struct array *array)
{
	struct fuser *fuser = finisher->fuser;

	each (use, array->uses) {
		struct sweep *sweep = fuser->plan->sweeps.at[use->sweep];

		if (use->sweep < finisher->draft->first || use->sweep > finisher->draft->last)
			continue;
		each (access, sweep->accesses)
			if (is_store(*access) &&
			    table_get(&fuser->members[use->sweep].array_of, (*access)->field) ==
				    array &&
			    !is_exact(sweep->model, *access))
				return false;
	}
	return !array->field.tables;
}

static unsigned storage_flags(struct finisher *finisher, const struct array *array)
{
	const struct field *field = table_get(&finisher->field_of, array);

	if (!is_unstored(finisher->draft, array))
		return 0;
	if (array->hides_reads || (field && field->read))
		return STENCIL_UNSTORED;
	return STENCIL_UNSTORED | STENCIL_UNREAD |
	       (is_always_rewritten(finisher, array) ? STENCIL_REWRITTEN : 0);
}

static void add_links(struct finisher *finisher)
{
	struct fuser *fuser = finisher->fuser;
	struct draft *draft = finisher->draft;
	struct table linked = { 0 };

	for (int member = draft->first; member <= draft->last; member++)
		each (own, fuser->members[member].links) {
			struct fusion_link link = *own;

			link.member = member - draft->first;
			if (table_get(&linked, link.input))
				link.flags |= STENCIL_REPEATS;
			else if (link.field)
				link.flags |= storage_flags(
					finisher,
					table_get(&fuser->members[member].array_of, link.field));
			table_put(fuser->arena, &linked, link.input, link.input);
			push(fuser->arena, finisher->fusion->links, link);
		}
}

static bool analyse(struct plan *plan, struct sweep *sweep)
{
	bool stores = false;

	each (field, sweep->fields)
		stores |= (*field)->written && !(*field)->private_array;

	const char *fault = verify_sweep(sweep);

	if (fault) {
		remark_refusal(plan->region->log, REMARK_WARNING,
			       "the boundary between two loops is",
			       (struct refusal){ REFUSE_INTERNAL, sweep->nest->where, fault });
		return false;
	}
	renew_budget(plan);
	return stores && derive_guards(plan, sweep) && find_dependences(plan, sweep) &&
	       !sweep->inspections.count && !isl_has_failed(plan);
}

struct fusion *finish_draft(struct fuser *fuser, struct draft *draft)
{
	struct fusion *fusion = make(fuser->arena, struct fusion);
	struct sweep *sweep = make(fuser->arena, struct sweep);
	struct finisher finisher = { fuser, draft, fusion, { 0 } };
	access_list accesses = accesses_in(fuser, &draft->nest->top);

	*fusion = (struct fusion){ .sweep = sweep,
				   .members = fuser->plan->sweeps.at + draft->first,
				   .member_count = draft->last - draft->first + 1,
				   .notes = draft->notes };
	*sweep = (struct sweep){ .nest = draft->nest, .fusion = fusion };
	find_outline(fuser->arena, draft->nest);
	name_counters(fuser, &draft->nest->top);
	each (access, accesses)
		add_access(&finisher, *access);
	for (int member = draft->first; member <= draft->last; member++)
		adopt_shapes(&finisher, member);
	if (!analyse(fuser->plan, sweep))
		return NULL;
	each (field, sweep->fields)
		if ((*field)->private_array)
			lay_out_scratch(fuser->pool, *field);
	sweep->safe = choose(draft->safe, sweep->safe, truth(fuser->pool, false));
	add_links(&finisher);
	return fusion;
}
