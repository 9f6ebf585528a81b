/* Building, copying and comparing the statements of drafts. */
#include "draft.h"

static struct expr *counter_at(struct fuser *fuser, int depth)
{
	return leaf(fuser->pool, OP_COUNTER, index_type, depth, NULL);
}

struct stmt *add_stmt(struct fuser *fuser, struct loop *into, struct stmt stmt)
{
	struct stmt *added = make(fuser->arena, struct stmt);

	*added = stmt;
	added->parent = into;
	added->when = stmt.when ? stmt.when : truth(fuser->pool, true);
	return *push(fuser->arena, into->body, added);
}

struct access *attach(struct fuser *fuser, struct stmt *stmt, const struct access *model)
{
	struct access *access = make(fuser->arena, struct access);

	*access = *model;
	access->stmt = stmt;
	access->fits = poly_constant(fuser->pool, 0);
	access->relation = NULL;
	table_put(fuser->arena, &fuser->access_of, stmt, access);
	return access;
}

struct stmt *add_load(struct fuser *fuser, struct loop *into, const struct access *element)
{
	struct expr *result = new_temp(fuser->pool, element->member.type, NULL, 1U << into->depth);
	struct stmt *load = add_stmt(
		fuser, into, (struct stmt){ STMT_LOAD, element->stmt->where, .result = result });

	attach(fuser, load, element);
	return load;
}

void replace_counter(struct copier *copier, const struct loop *loop, struct expr *index)
{
	table_put(copier->fuser->arena, &copier->changes, loop->counter,
		  convert(loop->counter->type, index));
	table_put(copier->fuser->arena, &copier->changes, widen(loop->counter), index);
}

static struct carried *copy_carried(struct copier *copier, const struct carried *carried)
{
	struct carried *copy = table_get(&copier->changes, carried);

	if (!copy) {
		copy = make(copier->fuser->arena, struct carried);
		*copy = (struct carried){ .name = carried->name, .type = carried->type };
		table_put(copier->fuser->arena, &copier->changes, carried, copy);
	}
	return copy;
}

static struct expr *copy_bound(struct copier *copier, struct expr *bound)
{
	return simplify_index(substitute(poly_expr(index_poly(bound)), &copier->changes));
}

struct loop *add_loop(struct copier *copier, const struct loop *model, struct loop *into)
{
	struct fuser *fuser = copier->fuser;
	struct loop *loop = make(fuser->arena, struct loop);

	*loop = (struct loop){ .depth = into->depth + 1,
			       .counter = counter_at(fuser, into->depth + 1),
			       .first = copy_bound(copier, model->first),
			       .end = copy_bound(copier, model->end),
			       .step = model->step };
	loop->stmt =
		add_stmt(fuser, into,
			 (struct stmt){ STMT_LOOP, model->stmt->where, .loop = loop,
					.when = substitute(model->stmt->when, &copier->changes) });
	table_put(fuser->arena, &fuser->counter_names, loop,
		  table_get(&fuser->counter_names, model));
	table_put(fuser->arena, &fuser->parallel, loop, table_get(&fuser->parallel, model));
	return loop;
}

void change_stmt(struct fuser *fuser, struct stmt *stmt, struct table *changes)
{
	struct access *access = table_get(&fuser->access_of, stmt);

	if (!changes->count)
		return;
	stmt->when = substitute(stmt->when, changes);
	stmt->value = substitute(stmt->value, changes);
	for (int d = 0; access && d < access->field->rank; d++)
		access->subscript[d] =
			index_poly(substitute(poly_expr(access->subscript[d]), changes));
}

static struct stmt *copy_loop(struct copier *copier, const struct loop *model, struct loop *into)
{
	struct loop *loop = add_loop(copier, model, into);

	each (carried, model->carried)
		push(copier->fuser->arena, loop->carried, copy_carried(copier, *carried));
	replace_counter(copier, model, loop->counter);
	each (stmt, model->body)
		copy_stmt(copier, *stmt, loop, truth(copier->fuser->pool, true));
	return loop->stmt;
}

struct stmt *copy_stmt(struct copier *copier, const struct stmt *stmt, struct loop *into,
		       struct expr *when)
{
	struct fuser *fuser = copier->fuser;
	const struct access *access = table_get(copier->access_of, stmt);

	if (stmt->loop)
		return copy_loop(copier, stmt->loop, into);
	if (!access && !stmt->carried)
		return NULL;

	struct stmt *copy = add_stmt(fuser, into, *stmt);

	copy->address = NULL;
	if (stmt->carried) {
		copy->carried = copy_carried(copier, stmt->carried);
	} else {
		struct field *field = table_get(&copier->changes, access->field);

		attach(fuser, copy, access)->field = field ? field : access->field;
	}
	change_stmt(fuser, copy, &copier->changes);
	copy->when = both(when, copy->when);
	if (stmt->result) {
		copy->result = new_temp(fuser->pool, stmt->result->type, stmt->result->name,
					1U << into->depth);
		table_put(fuser->arena, &copier->changes, stmt->result, copy->result);
	}
	return copy;
}

void remove_stmt(struct fuser *fuser, const struct stmt *stmt)
{
	table_put(fuser->arena, &fuser->removed, stmt, (void *)stmt);
}

void tidy(struct fuser *fuser, struct loop *loop)
{
	int kept = 0;

	each (item, loop->body) {
		struct stmt *stmt = *item;

		if (stmt->loop)
			tidy(fuser, stmt->loop);
		if (stmt->loop ? stmt->loop->body.count || !loop->depth
			       : !table_get(&fuser->removed, stmt))
			loop->body.at[kept++] = stmt;
	}
	loop->body.count = kept;
}

void find_outline(struct arena *arena, struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);

	nest->depth = 0;
	each (item, statements) {
		struct loop *loop = (*item)->loop;

		if (loop && loop->depth == 1)
			nest->outermost = loop;
		if (loop && loop->depth > nest->depth)
			nest->depth = loop->depth;
	}
}

access_list accesses_in(struct fuser *fuser, const struct loop *loop)
{
	stmt_list statements = statements_in(fuser->arena, loop);
	access_list accesses = { 0 };

	each (stmt, statements)
		if ((*stmt)->kind == STMT_LOAD || (*stmt)->kind == STMT_STORE)
			push(fuser->arena, accesses, table_get(&fuser->access_of, *stmt));
	return accesses;
}

bool is_parallel(const struct fuser *fuser, const struct loop *loop)
{
	return table_get(&fuser->parallel, loop);
}

struct loop *perfect_core(const struct draft *draft)
{
	for (struct loop *loop = &draft->nest->top;;) {
		struct loop *inner = NULL;
		bool stores = false;

		each (item, loop->body) {
			const struct stmt *stmt = *item;

			if (inner || stmt->carried || (stmt->loop && !is_constant(stmt->when, 1)))
				return NULL;
			stores |= stmt->kind == STMT_STORE;
			inner = stmt->loop;
		}
		if (!inner)
			return loop;
		if (stores)
			return NULL;
		loop = inner;
	}
}

static const struct poly *gap_at(const struct access *a, const struct access *b, int d)
{
	return poly_add(a->subscript[d], b->subscript[d], -1);
}

bool same_subscripts(const struct access *a, const struct access *b)
{
	bool same = a->field == b->field && a->member.offset == b->member.offset &&
		    same_type(a->member.type, b->member.type);

	for (int d = 0; same && d < a->field->rank; d++)
		same = !gap_at(a, b, d)->terms.count;
	return same;
}

bool are_apart(const struct access *a, const struct access *b, int depth)
{
	if (a->field != b->field || a->member.offset >= b->member.offset + b->member.type.bytes ||
	    b->member.offset >= a->member.offset + a->member.type.bytes)
		return true;
	for (int d = 0; d < a->field->rank; d++) {
		const struct poly *gap = gap_at(a, b, d);

		if (poly_is_constant(gap) && constant_term(gap) &&
		    !poly_varies_at(a->subscript[d], depth))
			return true;
	}
	return false;
}

int shared_axis(const struct access *a, const struct access *b, int depth)
{
	for (int d = 0; d < a->field->rank; d++) {
		int counters = 0, others = 0;

		each (term, a->subscript[d]->terms)
			if (term->varying && term->varying->op == OP_COUNTER &&
			    term->varying->value == depth && !term->degree)
				counters++;
			else if (term->varying && varies_at(term->varying, depth))
				others++;
		if (counters && !others && !gap_at(a, b, d)->terms.count)
			return d;
	}
	return -1;
}

/* A plain selection, as in guards.c. */
void require(struct draft *draft, struct expr *condition)
{
	if (condition != draft->safe)
		draft->safe = choose(condition, draft->safe, truth(condition->pool, false));
}

int line_of_member(const struct fuser *fuser, int member)
{
	return fuser->plan->region->listing->line_of(fuser->plan->sweeps.at[member]->nest->where);
}

void add_note(struct fuser *fuser, struct draft *draft, int member, const char *text)
{
	push(fuser->arena, draft->notes,
	     (struct note){ fuser->plan->sweeps.at[member]->nest->where, text });
}
