/* Tells a time loop from the outer loop of a sweep: its counter picks no place in the grids. */
#include "ir/poly.h"
#include "skeleton.h"

/* The depths whose counters move ADDRESS. Of the outermost, cyclic uses such as t % 2 are left out.
 */
static unsigned moving_depths(struct expr *address, const struct table *load_of)
{
	unsigned depths = 0;

	each (term, poly_of(address)->terms) {
		struct expr *atom = term->varying;
		const struct stmt *load = atom ? table_get(load_of, atom) : NULL;

		if (load)
			depths |= moving_depths(load->address, load_of);
		else if (atom &&
			 (atom->op == OP_TEMP ||
			  ((atom->op == OP_MOD || atom->op == OP_AND || atom->op == OP_XOR) &&
			   atom->arg[1]->op == OP_INTEGER && atom->arg[1]->value < 8)))
			depths |= atom->varies & ~2U;
		else if (atom)
			depths |= atom->varies;
	}
	return depths;
}

bool is_time_loop(struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);
	struct table load_of = { 0 }, first_use = { 0 };
	enum stmt_kind telling = STMT_LOAD;
	int rank = -1, moved = 0, unmoved = 0, kept = 0;

	each (stmt, statements)
		if ((*stmt)->kind == STMT_LOAD)
			table_put(arena, &load_of, (*stmt)->result, *stmt);
		else if ((*stmt)->kind == STMT_STORE)
			telling = STMT_STORE;
	each (item, statements) {
		const struct stmt *stmt = *item;
		struct expr *root = stmt->address ? root_of(poly_of(stmt->address)) : NULL;

		if (root && !table_get(&first_use, root))
			table_put(arena, &first_use, root, *item);
		if (stmt->kind != telling || find_private(nest, root))
			continue;

		const struct stmt *first = root ? table_get(&first_use, root) : stmt;
		unsigned depths = moving_depths(stmt->address, &load_of);
		int inner = __builtin_popcount(depths >> 2);

		if (inner > rank) {
			rank = inner;
			moved = unmoved = kept = 0;
		}
		moved += inner == rank && depths & 2;
		unmoved += inner == rank && !(depths & 2);
		kept += inner == rank && !(depths & 2) && first->kind != stmt->kind &&
			first->parent != stmt->parent;
	}
	/* An unmoved row beside a moved one is scratch, unless an earlier loop reads it. Then, like
	   an unmoved plane, it is the grid, and the moved one its history.  */
	return nest->depth > 1 && rank > 0 && unmoved && (!moved || kept || rank > 1);
}
