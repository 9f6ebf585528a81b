/* Turns sweeps into drafts. Values and arrays that mean the same in several nests become one input,
   and the runtime confirms that the nests were given equal words for it.  */
#include "analysis/model/meaning.h"
#include "analysis/passes.h"
#include "draft.h"

enum { MAX_ACCESSES = 256 };

struct drafter {
	struct copier copier;
	struct sweep *sweep;
	struct drafted *drafted;
	struct table seen;
};

static struct expr *new_input(struct fuser *fuser, struct type type, const char *name)
{
	return leaf(fuser->pool, OP_VARIABLE, type, -++fuser->input_count, name);
}

static struct array *array_for(struct fuser *fuser, const struct field *field)
{
	struct expr *kind = number(fuser->pool, kind_of(field));
	struct array *array = table_get2(&fuser->arrays, field->meaning, kind);

	if (!array) {
		array = make(fuser->arena, struct array);
		array->field = (struct field){ .name = field->name,
					       .base = new_input(fuser, pointer_type, field->name),
					       .rank = field->rank,
					       .tables = field->tables };
		array->temporary = array->field.temporary = field->temporary;
		table_put2(fuser->arena, &fuser->arrays, field->meaning, kind, array);
	}
	return array;
}

void survey_arrays(struct fuser *fuser)
{
	for (int i = 0; i < fuser->plan->sweeps.count; i++)
		each (field, fuser->plan->sweeps.at[i]->fields) {
			struct array *array = array_for(fuser, *field);

			table_put(fuser->arena, &fuser->members[i].array_of, *field, array);
			push(fuser->arena, array->uses,
			     (struct use){ i, (*field)->read, (*field)->written });
		}
}

/* Meanings do not follow real variables, so each nest keeps its own. */
static struct expr *input_for(struct drafter *drafter, struct expr *value)
{
	struct fuser *fuser = drafter->copier.fuser;
	struct nest *nest = drafter->sweep->nest;
	struct expr *meaning = value->type.kind == KIND_REAL
				       ? NULL
				       : meaning_of(fuser->plan->meanings, nest, value);
	struct expr *input = meaning ? table_get(&fuser->inputs, meaning) : NULL;

	if (!input)
		input = new_input(fuser, value->type, expr_text(value));
	if (meaning)
		table_put(fuser->arena, &fuser->inputs, meaning, input);
	return input;
}

static void find_inputs(struct drafter *drafter, struct expr *e, bool shapes)
{
	struct arena *arena = drafter->copier.fuser->arena;

	if (!e || table_get(&drafter->seen, e))
		return;
	table_put(arena, &drafter->seen, e, e);
	if (e->op != OP_VARIABLE && e->op != OP_OBJECT && e->op != OP_CELL) {
		for (int i = 0; i < MAX_OPERANDS; i++)
			find_inputs(drafter, e->arg[i], shapes);
		return;
	}

	struct expr *input = input_for(drafter, e);

	table_put(arena, &drafter->copier.changes, e, input);
	push(arena, drafter->drafted->links,
	     (struct fusion_link){
		     .value = e, .input = input, .flags = shapes ? STENCIL_SHAPES : 0 });
}

/* What decides which elements STMT touches. */
static void find_shape_inputs(struct drafter *drafter, const struct stmt *stmt, bool shapes)
{
	const struct access *access = table_get(&drafter->sweep->access_of, stmt);

	for (int d = 0; access && d < access->field->rank; d++) {
		find_inputs(drafter, poly_expr(access->subscript[d]), shapes);
		find_inputs(drafter, access->field->stride[d], shapes);
	}
	for (; stmt; stmt = stmt->parent->stmt) {
		find_inputs(drafter, stmt->when, shapes);
		if (stmt->loop) {
			find_inputs(drafter, stmt->loop->first, shapes);
			find_inputs(drafter, stmt->loop->end, shapes);
		}
	}
}

static void link_inputs(struct drafter *drafter)
{
	struct fuser *fuser = drafter->copier.fuser;
	struct sweep *sweep = drafter->sweep;
	stmt_list statements = statements_in(fuser->arena, &sweep->nest->top);

	each (access, sweep->accesses) {
		const struct array *array =
			table_get(&drafter->drafted->array_of, (*access)->field);

		if (array->temporary && is_store(*access))
			find_shape_inputs(drafter, (*access)->stmt, true);
	}
	each (item, statements) {
		const struct stmt *stmt = *item;

		if (stmt->loop || stmt->carried || table_get(&sweep->access_of, stmt)) {
			find_shape_inputs(drafter, stmt, false);
			find_inputs(drafter, stmt->value, false);
		}
		if (!stmt->loop)
			continue;
		table_put(fuser->arena, &fuser->counter_names, stmt->loop,
			  (void *)expr_text(stmt->loop->counter));
		if (facts_of(sweep, stmt->loop)->independent && !stmt->loop->carried.count)
			table_put(fuser->arena, &fuser->parallel, stmt->loop, stmt->loop);
	}
}

static void link_fields(struct drafter *drafter)
{
	struct fuser *fuser = drafter->copier.fuser;

	each (item, drafter->sweep->fields) {
		struct field *field = *item;
		struct array *array = table_get(&drafter->drafted->array_of, field);
		struct expr **strides = make_many(fuser->arena, struct expr *, MAX_RANK);

		for (int d = 0; d < field->rank; d++)
			strides[d] = simplify_index(
				substitute(field->stride[d], &drafter->copier.changes));
		table_put(fuser->arena, &drafter->drafted->strides_of, field, strides);
		table_put(fuser->arena, &drafter->copier.changes, field, &array->field);
		push(fuser->arena, drafter->drafted->links,
		     (struct fusion_link){ .field = field, .input = array->field.base });
	}
}

/* The one loop that must keep its order, if it is not innermost but may become so. */
static const struct loop *loop_to_sink(const struct sweep *sweep)
{
	const struct loop *sequential = NULL;

	for (int d = 0; d < sweep->band_depth; d++) {
		if (facts_of(sweep, sweep->band[d])->parallel)
			continue;
		if (sequential)
			return NULL;
		sequential = sweep->band[d];
	}
	return sequential && sequential->depth < sweep->band_depth && may_interchange(sweep)
		       ? sequential
		       : NULL;
}

/* With SUNK innermost, each column is a thread's own from its first level to its last. */
static void copy_as_columns(struct drafter *drafter, const struct loop *sunk, struct loop *into)
{
	struct fuser *fuser = drafter->copier.fuser;
	const struct sweep *sweep = drafter->sweep;
	stmt_list statements = statements_in(fuser->arena, sweep->nest->outermost);

	for (int d = 0; d <= sweep->band_depth; d++) {
		const struct loop *model = d < sweep->band_depth ? sweep->band[d] : sunk;

		if (model == sunk && d < sweep->band_depth)
			continue;
		into = add_loop(&drafter->copier, model, into);
		replace_counter(&drafter->copier, model, into->counter);
		table_put(fuser->arena, &fuser->parallel, into, model == sunk ? NULL : into);
	}
	each (stmt, statements)
		if (!(*stmt)->loop)
			copy_stmt(&drafter->copier, *stmt, into, truth(fuser->pool, true));
}

static const char *obstacle(const struct sweep *sweep, const struct drafted *drafted)
{
	if (!sweep->nest->outermost)
		return "is a single store";
	if (sweep->nest->outermost->carried.count)
		return "carries a scalar through all its points";
	if (sweep->ranks[0])
		return "has a process grid of its own";
	if (sweep->inspections.count)
		return "has computed subscripts";
	if (sweep->accesses.count > MAX_ACCESSES)
		return "is too large";
	each (field, sweep->fields) {
		if ((*field)->private_array)
			return "has a private array";
		for (struct field *const *other = sweep->fields.at; other < field; other++)
			if (table_get(&drafted->array_of, *other) ==
			    table_get(&drafted->array_of, *field))
				return "has two names for one array";
	}
	return NULL;
}

/* A device can do so only if it may cut every axis. */
static bool is_time_tiled(const struct fuser *fuser, const struct phase *phase)
{
	return phase->repeats && (!fuser->for_device || phase->free_axes + 1 == 1U << phase->rank);
}

struct draft *draft_sweep(struct fuser *fuser, int number, const char **why)
{
	struct sweep *sweep = fuser->plan->sweeps.at[number];
	struct drafter drafter = {
		{ fuser, &sweep->access_of, { 0 } }, sweep, &fuser->members[number], { 0 }
	};

	*why = obstacle(sweep, drafter.drafted);
	if (*why)
		return NULL;

	struct draft *draft = make(fuser->arena, struct draft);
	struct nest *nest = make(fuser->arena, struct nest);

	*nest = (struct nest){ .where = sweep->nest->where, .time_loop = sweep->nest->time_loop };
	*draft = (struct draft){ nest, number, number, truth(fuser->pool, true),
				 .time_tiled = is_time_tiled(fuser, sweep->phase) };
	link_inputs(&drafter);
	link_fields(&drafter);

	const struct loop *sunk = draft->time_tiled ? NULL : loop_to_sink(sweep);

	draft->sunk = sunk;
	each (stmt, sweep->nest->top.body)
		if ((*stmt)->loop && sunk)
			copy_as_columns(&drafter, sunk, &nest->top);
		else
			copy_stmt(&drafter.copier, *stmt, &nest->top, truth(fuser->pool, true));
	find_outline(fuser->arena, nest);
	forward_values(fuser, draft);
	return draft;
}
