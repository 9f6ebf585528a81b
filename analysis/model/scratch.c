/* Finds rows that each iteration of a nest's outermost loop fills before it reads them. Each thread
   then has its own, and the last iteration uses the program's, which so ends as it would have.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* Whether STORE writes the same elements in every iteration of the outermost loop. */
static bool always_fills(const struct access *store)
{
	for (const struct stmt *stmt = store->stmt; stmt->parent->depth; stmt = stmt->parent->stmt)
		if (!is_constant(stmt->when, 1) ||
		    (stmt->loop && (stmt->loop->first->varies || stmt->loop->end->varies)))
			return false;
	for (int d = 0; d < store->field->rank; d++)
		each (term, store->subscript[d]->terms)
			if (term->varying &&
			    (term->varying->op != OP_COUNTER || term->varying->value == 1))
				return false;
	return true;
}

/* The statement of the outermost loop's body that is or holds STMT. */
static const struct stmt *step_of(const struct stmt *stmt)
{
	return stmt->parent->depth > 1 ? loop_at(stmt->parent, 2)->stmt : stmt;
}

static bool is_filled_first(struct sweep *sweep, struct access *load)
{
	own(set) missing = isl_map_range(isl_map_copy(relation_of(sweep->model, load)));

	each (item, sweep->accesses) {
		struct access *store = *item;

		if (step_of(store->stmt) == step_of(load->stmt))
			break;
		if (store->field == load->field && store->stmt->kind == STMT_STORE)
			missing = isl_set_subtract(
				missing,
				isl_map_range(isl_map_copy(relation_of(sweep->model, store))));
	}
	return isl_set_is_empty(missing) == isl_bool_true;
}

static bool is_scratch(struct sweep *sweep, const struct field *field)
{
	if (!field->written || !field->read || field->private_array || field->tables ||
	    field->members.count > 1)
		return false;
	each (access, sweep->accesses)
		if ((*access)->field == field &&
		    (!(*access)->stmt->parent->depth ||
		     ((*access)->stmt->kind == STMT_STORE && !always_fills(*access))))
			return false;
	each (access, sweep->accesses)
		if ((*access)->field == field && (*access)->stmt->kind == STMT_LOAD &&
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
