/* Folds a row's partial result into the total that it joins, which then runs in vectors.

       row = 0;                                   most = max(most, 0);
       for (j...) row = max(row, x);      ->      for (j...) most = max(most, x);
       most = max(most, row);  */
#include "reader.h"

#include <string.h>

/* The statements around the inner loop, in the body of the outer. */
struct partial {
	struct stmt *old_total, *start, *end, *new_total;
};

static struct expr *merged(struct expr *merge, struct expr *mine, struct expr *later)
{
	struct pool *pool = merge->pool;
	struct table holes = { 0 };

	table_put(pool->arena, &holes, merge_hole(pool, PART_MINE, mine->type), mine);
	table_put(pool->arena, &holes, merge_hole(pool, PART_LATER, mine->type), later);
	return substitute(merge, &holes);
}

/* Neither a NaN nor -0, which would make the order matter. */
static bool is_plain_number(const struct expr *e)
{
	return e->op == OP_REAL
		       ? strcmp(e->name, "QNaN") != 0 && strncmp(e->name, "-0x0.0p", 7) != 0
		       : e->type.kind != KIND_REAL && !e->varies;
}

/* False unless each of the two scalars is fetched once and set once, outside the loop INNER. */
static bool find_partial(struct arena *arena, const struct loop *inner, const struct carried *row,
			 const struct carried *total, struct partial *partial)
{
	const struct loop *outer = inner->stmt->parent;
	stmt_list statements = statements_in(arena, outer);
	struct table used = { 0 };

	each (item, statements) {
		struct stmt *stmt = *item, **role = NULL;
		bool gets = stmt->kind == STMT_GET;

		if (stmt->carried == total)
			role = gets ? &partial->old_total : &partial->new_total;
		else if (stmt->carried == row && loop_at(stmt->parent, inner->depth) != inner)
			role = gets ? &partial->end : &partial->start;
		if (!role)
			collect_stmt(stmt, &used, NULL);
		else if (*role || stmt->parent != outer || !is_constant(stmt->when, 1))
			return false;
		else
			*role = stmt;
	}
	return partial->old_total && partial->new_total && partial->start && partial->end &&
	       is_plain_number(partial->start->value) && !table_get(&used, partial->end->result) &&
	       !table_get(&used, partial->old_total->result);
}

static void rename_scalar(struct loop *loop, const struct partial *partial, struct carried *row,
			  struct carried *total)
{
	int kept = 0;

	each (carried, loop->carried)
		*carried = *carried == row ? total : *carried;
	each (item, loop->body) {
		struct stmt *stmt = *item;

		stmt->carried = stmt->carried == row ? total : stmt->carried;
		if (stmt->loop)
			rename_scalar(stmt->loop, partial, row, total);
		if (stmt != partial->end && stmt != partial->new_total)
			loop->body.at[kept++] = stmt;
	}
	loop->body.count = kept;
}

static bool fold(struct region *region, struct loop *inner, struct carried *row,
		 struct carried *total)
{
	struct partial partial = { 0 };

	if (row == total || !same_type(row->type, total->type) ||
	    !find_partial(region->pool->arena, inner, row, total, &partial))
		return false;

	struct expr *merge = exact_merge_in(region, row, inner), *old = partial.old_total->result;

	if (!merge || partial.new_total->value != merged(merge, old, partial.end->result))
		return false;
	partial.start->value = merged(merge, old, partial.start->value);
	rename_scalar(inner->stmt->parent, &partial, row, total);
	return true;
}

/* False once something is folded, which changes the lists. */
static bool has_no_partial(struct region *region, struct loop *loop)
{
	each (stmt, loop->body)
		for (int i = 0; (*stmt)->loop && i < (*stmt)->loop->carried.count; i++)
			each (total, loop->carried)
				if (fold(region, (*stmt)->loop, (*stmt)->loop->carried.at[i],
					 *total))
					return false;
	return true;
}

void fold_partial_results(struct region *region, struct loop *loop)
{
	each (stmt, loop->body)
		if ((*stmt)->loop)
			fold_partial_results(region, (*stmt)->loop);
	while (!has_no_partial(region, loop))
		continue;
}
