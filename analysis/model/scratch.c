/* Array privatisation: finds rows that each iteration of the outermost loop fills before it reads
   them.

       for (i...) { for (j...) row[j] = f(u[i][j]);  for (j...) v[i][j] = row[j - 1] + row[j]; }

   Each thread then has its own, and the last iteration uses the program's, which so ends as it
   would have. A local or `private` array needs no such care, and goes to the innermost loop that
   fills it, so that tiles may cut all the loops around that.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* Whether STORE runs alike in every iteration of the outermost loop. */
static bool always_runs(const struct access *store)
{
	for (const struct stmt *stmt = store->stmt; stmt->parent->depth; stmt = stmt->parent->stmt)
		if (stmt->when->varies ||
		    (stmt->loop && (stmt->loop->first->varies || stmt->loop->end->varies)))
			return false;
	for (int d = 0; d < store->field->rank; d++)
		if (poly_expr(store->subscript[d])->varies & 2)
			return false;
	return true;
}

static isl_set *elements_of(struct sweep *sweep, struct access *access)
{
	return isl_map_range(isl_map_copy(relation_of(sweep->model, access)));
}

/* The elements that STORE surely writes in the first iteration of its loop. */
static isl_set *first_elements(struct sweep *sweep, struct access *store)
{
	struct stmt first = *store->stmt;

	first.when = binary(OP_EQUAL, widen(first.parent->counter), first.parent->first);

	const struct domain *domain = domain_of(sweep->model, &first);
	own(map) writes = isl_map_intersect_domain(isl_map_copy(relation_of(sweep->model, store)),
						   domain ? isl_set_copy(domain->set) : NULL);

	if (first.parent->depth == 2 && isl_map_is_single_valued(writes) == isl_bool_true)
		return isl_map_range(isl_map_copy(writes));
	return isl_set_empty(isl_space_range(isl_map_get_space(writes)));
}

/* The statement of the outermost loop's body that is or holds STMT. */
static const struct stmt *step_of(const struct stmt *stmt)
{
	return stmt->parent->depth > 1 ? loop_at(stmt->parent, 2)->stmt : stmt;
}

/* The elements that ACCESS may touch, but for those that an earlier iteration of its own loop has
   written, as in a recurrence.  */
static isl_set *elements_from_before_loop(struct sweep *sweep, struct access *access)
{
	const struct loop *loop = access->stmt->parent;
	own(map) exposed = isl_map_copy(relation_of(sweep->model, access));

	each (item, sweep->accesses) {
		struct access *store = *item;

		if (store->field != access->field || store->stmt->kind != STMT_STORE ||
		    store->stmt->parent != loop || loop->depth < 2 ||
		    !is_exact(sweep->model, store))
			continue;

		isl_map *earlier = isl_map_from_domain_and_range(
			isl_set_copy(sweep->model->universe), isl_set_copy(sweep->model->universe));
		int own_dim = loop->depth - 1;

		for (int d = 0; d < own_dim; d++)
			earlier = isl_map_equate(earlier, isl_dim_in, d, isl_dim_out, d);
		earlier = (loop->step > 0 ? isl_map_order_gt : isl_map_order_lt)(
			earlier, isl_dim_in, own_dim, isl_dim_out, own_dim);
		exposed = isl_map_subtract(
			exposed, isl_map_apply_range(
					 earlier, isl_map_copy(relation_of(sweep->model, store))));
	}
	return isl_map_range(isl_map_copy(exposed));
}

/* The sizes for which an iteration has not written, by the time of ACCESS, all that this may touch.
 */
static isl_set *sizes_with_gaps(struct sweep *sweep, struct access *access)
{
	own(set) missing = elements_from_before_loop(sweep, access);

	each (item, sweep->accesses) {
		struct access *store = *item;

		if (store->field == access->field && store->stmt->kind == STMT_STORE)
			missing = isl_set_subtract(missing,
						   step_of(store->stmt) != step_of(access->stmt) &&
								   is_exact(sweep->model, store)
							   ? elements_of(sweep, store)
							   : first_elements(sweep, store));
		if (store == access)
			break;
	}

	return isl_set_coalesce(isl_set_remove_divs(isl_set_params(isl_set_copy(missing))));
}

/* Whether ACCESS runs, with no GAPS, for some sizes that are all large. The gaps are then those of
   an empty row, or of two lengths that the program keeps equal.  */
static bool is_usually_filled(struct sweep *sweep, struct access *access, isl_set *gaps)
{
	enum { LARGE = 64 };
	own(set) filled =
		isl_set_subtract(isl_set_params(elements_of(sweep, access)), isl_set_copy(gaps));
	isl_size count = isl_set_dim(filled, isl_dim_param);

	for (int i = 0; i < count; i++)
		filled = isl_set_lower_bound_si(filled, isl_dim_param, (unsigned)i, LARGE);
	return isl_set_is_empty(filled) == isl_bool_false;
}

/* If so, the nest is made to check the sizes that this needs. */
static bool is_scratch(struct sweep *sweep, const struct field *field)
{
	if (!field->written || !field->read || field->private_array || field->tables ||
	    field->members.count > 1)
		return false;
	each (access, sweep->accesses)
		if ((*access)->field == field &&
		    (!(*access)->stmt->parent->depth ||
		     ((*access)->stmt->kind == STMT_STORE && !always_runs(*access))))
			return false;

	struct pool *pool = field->base->pool;
	struct expr *safe = sweep->safe;

	each (item, sweep->accesses) {
		struct access *access = *item;

		if (access->field != field ||
		    (access->stmt->kind == STMT_STORE && is_exact(sweep->model, access)))
			continue;

		own(set) gaps = sizes_with_gaps(sweep, access);

		if (isl_set_is_subset(gaps, sweep->model->unsafe) == isl_bool_true)
			continue;

		struct expr *has_gaps =
			is_usually_filled(sweep, access, gaps) ? set_to_expr(pool, gaps) : NULL;

		if (!has_gaps)
			return false;
		safe = choose(has_gaps, truth(pool, false), safe);
	}
	sweep->safe = safe;
	return true;
}

/* From the iterations of LOOP to the elements that ACCESS may touch in each. */
static isl_map *elements_by(struct sweep *sweep, struct access *access, const struct loop *loop)
{
	return isl_map_project_out(isl_map_copy(relation_of(sweep->model, access)), isl_dim_in,
				   loop->depth, sweep->nest->depth - loop->depth);
}

/* Whether each iteration of LOOP, which holds all of FIELD's accesses, writes what it then reads.
 */
static bool is_filled_in(struct sweep *sweep, const struct field *field, const struct loop *loop)
{
	each (load, sweep->accesses) {
		if ((*load)->field != field || (*load)->stmt->kind != STMT_LOAD)
			continue;

		own(map) missing = elements_by(sweep, *load, loop);

		for (struct access **store = sweep->accesses.at; store < load; store++)
			if ((*store)->field == field && (*store)->stmt->kind == STMT_STORE &&
			    common_loop((*store)->stmt, (*load)->stmt) == loop &&
			    is_exact(sweep->model, *store))
				missing =
					isl_map_subtract(missing, elements_by(sweep, *store, loop));
		if (isl_map_is_empty(missing) != isl_bool_true)
			return false;
	}
	return true;
}

/* A local array that only this field mentions. */
static bool dies_with_nest(const struct plan *plan, const struct sweep *sweep,
			   const struct field *field)
{
	const struct expr *root = root_of(poly_of(field->base));
	const struct object *object = root && root->op == OP_OBJECT
					      ? &plan->region->listing->objects.at[root->value]
					      : NULL;

	each (other, sweep->fields)
		if (*other != field && root_of(poly_of((*other)->base)) == root)
			return false;
	each (read, sweep->nest->cell_reads)
		if (root_of(poly_of(read->cell->arg[0])) == root)
			return false;
	return field->private_array ||
	       (object && object->automatic && !sweep->nest->collective &&
		object->first >= sweep->nest->begin && object->last < sweep->nest->end);
}

/* Gives an array that nothing reads afterwards to the innermost loop that can own it. */
static void privatise_inward(struct plan *plan, struct sweep *sweep, struct field *field)
{
	struct loop *loop = NULL;

	if (!field->written || !field->read || field->tables || field->members.count > 1 ||
	    !dies_with_nest(plan, sweep, field))
		return;
	each (access, sweep->accesses)
		if ((*access)->field == field)
			loop = common_loop(loop ? loop->body.at[0] : (*access)->stmt,
					   (*access)->stmt);
	if (!loop || loop->depth <= (field->private_array ? field->private_array->depth : 0) ||
	    !has_inner_loop(loop) || !is_filled_in(sweep, field, loop))
		return;

	struct private_array *owner = make(plan->arena, struct private_array);

	*owner = (struct private_array){ root_of(poly_of(field->base)), loop->depth };
	field->private_array = owner;
}

bool find_scratch_rows(struct plan *plan, struct sweep *sweep)
{
	static const struct private_array for_each_iteration = { .depth = 1 };

	each (field, sweep->fields)
		privatise_inward(plan, sweep, *field);
	if (sweep->nest->depth < 2 || llabs(sweep->nest->outermost->step) != 1)
		return true;
	each (field, sweep->fields)
		if (is_scratch(sweep, *field)) {
			(*field)->private_array = &for_each_iteration;
			(*field)->outlives = true;
		}
	return true;
}
