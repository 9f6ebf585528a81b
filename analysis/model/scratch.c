/* Array privatisation: finds rows that each iteration of the outermost loop fills before it reads
   them.

       for (i...) { for (j...) row[j] = f(u[i][j]);  for (j...) v[i][j] = row[j - 1] + row[j]; }

   Each thread then has its own, and the last iteration uses the program's, which so ends as it
   would have.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* Whether STORE runs alike in every iteration of the outermost loop. */
static bool always_runs(const struct access *store)
{
	for (const struct stmt *stmt = store->stmt; stmt->parent->depth; stmt = stmt->parent->stmt)
		if (!is_constant(stmt->when, 1) ||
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

/* Whether each iteration has written, by the time of ACCESS, all that this may touch. */
static bool is_filled_first(struct sweep *sweep, struct access *access)
{
	own(set) missing = elements_of(sweep, access);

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

	own(set) sizes = isl_set_params(isl_set_copy(missing));

	return isl_set_is_subset(sizes, sweep->model->unsafe) == isl_bool_true;
}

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
	each (access, sweep->accesses)
		if ((*access)->field == field &&
		    ((*access)->stmt->kind == STMT_LOAD || !is_exact(sweep->model, *access)) &&
		    !is_filled_first(sweep, *access))
			return false;
	return true;
}

bool find_scratch_rows(struct plan *plan, struct sweep *sweep)
{
	static const struct private_array for_each_iteration = { .depth = 1 };

	(void)plan;
	if (sweep->nest->depth < 2 || llabs(sweep->nest->outermost->step) != 1)
		return true;
	each (field, sweep->fields)
		if (is_scratch(sweep, *field)) {
			(*field)->private_array = &for_each_iteration;
			(*field)->outlives = true;
		}
	return true;
}
