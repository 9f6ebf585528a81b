/* A nest's error checks run before it (analysis/read/checks.c). So they must depend only on what
   memory holds on entry: no flow dependence may end at a load that they use.

       v[i] = f(u[i - 1]);  assert(v[i] >= 0);      accepted
       u[i] = f(u[i - 1]);  assert(u[i] >= 0);      refused  */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

static void need(const struct stmt *stmt, struct table *needed)
{
	for (; stmt; stmt = stmt->parent->stmt)
		collect_stmt(stmt, needed, NULL);
}

static const void *product_of(const struct sweep *sweep, const struct stmt *stmt)
{
	const struct access *access = table_get(&sweep->access_of, stmt);

	if (stmt->result)
		return stmt->result;
	return access ? (const void *)access->field : stmt->carried;
}

bool check_hoisting(struct plan *plan, struct sweep *sweep)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table needed = { 0 };
	source_loc where = 0;

	each (stmt, statements)
		if (checks_data(*stmt)) {
			where = (*stmt)->where;
			need(*stmt, &needed);
		}
	for (size_t known = 0; known != needed.count;) {
		known = needed.count;
		each (item, statements) {
			struct stmt *stmt = *item;
			struct access *access = table_get(&sweep->access_of, stmt);

			if (!product_of(sweep, stmt) ||
			    !table_get(&needed, product_of(sweep, stmt)))
				continue;
			need(stmt, &needed);
			if (stmt->carried)
				table_put(plan->arena, &needed, stmt->carried, stmt);
			else if (access && access->field->private_array && !access->field->outlives)
				table_put(plan->arena, &needed, access->field, stmt);
			else if (access && is_fed_in(sweep, access, NULL))
				return refuse(&sweep->refusal, REFUSE_CHECK, where,
					      access->field->name);
		}
	}
	return true;
}
