/* Strip mining with scalar expansion, for columns on a CPU. One column at a time would use one
   element of each cache line, and no vectors.

       for (i...)                           for each strip of i:
	   for (k...)               ->          for (k...)
	       x = f(x, w[k][i]);                   for (i in the strip) x[i] = f(x[i], w[k][i]);
 */
#include "draft.h"

/* Long enough for the prefetchers; short enough that a strip's columns stay in the cache. */
enum { STRIP = 512 };

struct stripper {
	struct fuser *fuser;
	/* The loop across the columns, and the loop over strips that replaces it. */
	const struct loop *across;
	struct loop *strips;
	/* By temp, carried scalar or scratch field: its array with a place for each column. */
	struct table row_of;
	/* By temp: the first statement of the run that sets it. */
	struct table run_of;
	/* The temps that a later run uses. */
	struct table passed;
};

/* Whether memory runs along ACROSS, rather than along the loops inside it, which may move outside.
 */
static bool gains_from_strips(struct fuser *fuser, const struct loop *across)
{
	bool along = false;

	if (!is_parallel(fuser, across) || across->step != 1 || across->depth + 2 > MAX_LOOP_DEPTH)
		return false;
	each (stmt, across->body) {
		const struct loop *inner = (*stmt)->loop;
		access_list accesses = inner ? accesses_in(fuser, inner) : (access_list){ 0 };

		if (inner && (has_inner_loop(inner) || varies_at(inner->first, across->depth) ||
			      varies_at(inner->end, across->depth) ||
			      varies_at((*stmt)->when, across->depth)))
			return false;
		each (item, accesses) {
			const struct access *access = *item;
			const struct poly *last = access->subscript[access->field->rank - 1];

			if (access->field->private_array && access->field->rank == MAX_RANK)
				return false;
			if (access->field->private_array || !poly_varies_at(last, across->depth))
				continue;
			if (poly_varies_at(last, across->depth + 1) && access->field->rank > 1)
				return false;
			along |= !poly_varies_at(last, across->depth + 1);
		}
	}
	return along;
}

static struct loop *find_across(struct fuser *fuser, struct loop *loop)
{
	struct loop *inner = NULL;

	if (loop->depth && gains_from_strips(fuser, loop))
		return loop;
	each (stmt, loop->body) {
		if ((*stmt)->loop && inner)
			return NULL;
		inner = (*stmt)->loop ? (*stmt)->loop : inner;
	}
	return inner ? find_across(fuser, inner) : NULL;
}

static void collect_uses(struct fuser *fuser, const struct stmt *stmt, struct table *seen,
			 expr_list *nodes)
{
	const struct access *access = stmt->carried ? NULL : table_get(&fuser->access_of, stmt);

	collect_stmt(stmt, seen, nodes);
	for (int d = 0; access && d < access->field->rank; d++)
		collect(poly_expr(access->subscript[d]), seen, nodes);
}

/* A run is a stretch of statements between loops. False if a value that they pass has no array
 * type. */
static bool find_passed(struct stripper *stripper, const struct loop *loop)
{
	struct fuser *fuser = stripper->fuser;
	struct stmt *run = NULL;
	struct table seen = { 0 };
	bool storable = true;

	each (item, loop->body) {
		struct stmt *stmt = *item;
		expr_list nodes = { 0 };

		if (stmt->loop) {
			storable &= find_passed(stripper, stmt->loop);
			run = NULL;
			seen = (struct table){ 0 };
			continue;
		}
		run = run ? run : stmt;
		collect_uses(fuser, stmt, &seen, &nodes);
		each (node, nodes)
			if (table_get(&stripper->run_of, *node) &&
			    table_get(&stripper->run_of, *node) != run) {
				table_put(fuser->arena, &stripper->passed, *node, *node);
				storable &= (*node)->type.bits >= 8;
			}
		if (stmt->result)
			table_put(fuser->arena, &stripper->run_of, stmt->result, run);
		storable &= !stmt->carried || stmt->carried->type.bits >= 8;
	}
	return storable;
}

static struct field *row_for(struct stripper *stripper, const void *key, const char *name, int rank)
{
	struct array *row = table_get(&stripper->row_of, key);

	if (!row) {
		row = new_scratch(stripper->fuser, name ? name : "value", stripper->strips->depth,
				  rank);
		table_put(stripper->fuser->arena, &stripper->row_of, key, row);
	}
	return &row->field;
}

static const struct poly *column_in(const struct stripper *stripper, const struct loop *run)
{
	return poly_add(poly_of(run->counter), poly_of(stripper->strips->counter), -1);
}

/* Makes STMT, a load or a store, touch this column's place in the row of the scalar KEY. */
static void use_row(struct stripper *stripper, struct stmt *stmt, const void *key, const char *name)
{
	struct access place = { .field = row_for(stripper, key, name, 1),
				.subscript = { column_in(stripper, stmt->parent) },
				.member.type = (stmt->result ? stmt->result : stmt->value)->type };

	stmt->kind = stmt->result ? STMT_LOAD : STMT_STORE;
	stmt->carried = NULL;
	attach(stripper->fuser, stmt, &place);
}

static void load_passed(struct stripper *stripper, struct copier *copier, const struct stmt *stmt,
			struct loop *run, struct table *seen)
{
	struct fuser *fuser = stripper->fuser;
	expr_list nodes = { 0 };

	collect_uses(fuser, stmt, seen, &nodes);
	each (node, nodes) {
		if (!table_get(&stripper->passed, *node) || table_get(&copier->changes, *node))
			continue;

		struct expr *value =
			new_temp(fuser->pool, (*node)->type, (*node)->name, 1U << run->depth);

		use_row(stripper,
			add_stmt(fuser, run,
				 (struct stmt){ STMT_LOAD, stmt->where, .result = value }),
			*node, (*node)->name);
		table_put(fuser->arena, &copier->changes, *node, value);
	}
}

static void copy_into_run(struct stripper *stripper, struct copier *copier, const struct stmt *stmt,
			  struct loop *run)
{
	struct fuser *fuser = stripper->fuser;
	struct stmt *copy = copy_stmt(copier, stmt, run, truth(fuser->pool, true));
	struct access *access = table_get(&fuser->access_of, copy);

	if (stmt->carried) {
		use_row(stripper, copy, stmt->carried, stmt->carried->name);
	} else if (access->field->private_array &&
		   access->field->private_array->depth == stripper->across->depth) {
		access->subscript[access->field->rank] = column_in(stripper, run);
		access->field = row_for(stripper, access->field, access->field->name,
					access->field->rank + 1);
	}
	if (stmt->result && table_get(&stripper->passed, stmt->result))
		use_row(stripper,
			add_stmt(fuser, run,
				 (struct stmt){ STMT_STORE, stmt->where, .value = copy->result }),
			stmt->result, stmt->result->name);
}

static struct loop *open_run(struct stripper *stripper, struct copier *copier, struct loop *into)
{
	struct fuser *fuser = stripper->fuser;

	*copier = (struct copier){ fuser, &fuser->access_of, { 0 } };

	struct loop *run = add_loop(copier, stripper->across, into);

	run->stmt->when = truth(fuser->pool, true);
	run->first = stripper->strips->counter;
	run->end = binary(OP_MIN, offset_by(run->first, STRIP), run->end);
	replace_counter(copier, stripper->across, run->counter);
	return run;
}

static void distribute(struct stripper *stripper, const struct loop *from, struct loop *into)
{
	struct fuser *fuser = stripper->fuser;
	struct copier copier, unchanged = { fuser, &fuser->access_of, { 0 } };
	struct table seen = { 0 };
	struct loop *run = NULL;

	each (item, from->body) {
		const struct stmt *stmt = *item;

		if (stmt->loop) {
			distribute(stripper, stmt->loop, add_loop(&unchanged, stmt->loop, into));
			run = NULL;
			continue;
		}
		if (!run) {
			run = open_run(stripper, &copier, into);
			seen = (struct table){ 0 };
		}
		load_passed(stripper, &copier, stmt, run, &seen);
		copy_into_run(stripper, &copier, stmt, run);
	}
}

bool needs_strips(struct fuser *fuser, const struct draft *draft)
{
	return !draft->time_tiled && find_across(fuser, &draft->nest->top);
}

void cut_into_strips(struct fuser *fuser, struct draft *draft)
{
	struct loop *loop = find_across(fuser, &draft->nest->top);
	struct loop *across = make(fuser->arena, struct loop);
	struct stripper stripper = { .fuser = fuser, .across = across, .strips = loop };
	const char *name = table_get(&fuser->counter_names, loop);

	if (!find_passed(&stripper, loop))
		return;
	*across = *loop;
	table_put(fuser->arena, &fuser->counter_names, across, (void *)name);
	table_put(fuser->arena, &fuser->counter_names, loop, "strip");
	loop->body = (stmt_list){ 0 };
	loop->step = STRIP;
	distribute(&stripper, across, loop);
	draft->improved |= !draft->sunk;
	add_note(fuser, draft, draft->first,
		 arena_printf(fuser->arena, "columns run in vectors, in strips of %d along '%s'",
			      STRIP, name));
}
