/* Tells a time loop from the outer loop of a sweep: its counter picks no place in the grids. */
#include "ir/poly.h"
#include "skeleton.h"

static bool is_cyclic(const struct expr *e)
{
	return (e->op == OP_MOD || e->op == OP_AND || e->op == OP_XOR) &&
	       e->arg[1]->op == OP_INTEGER && e->arg[1]->value < 8;
}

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
		else if (atom && atom->op == OP_SELECT && !atom->arg[1]->varies)
			depths |= (atom->varies & ~2U) | moving_depths(atom->arg[2], load_of);
		else if (atom && (atom->op == OP_TEMP || is_cyclic(atom)))
			depths |= atom->varies & ~2U;
		else if (atom)
			depths |= atom->varies;
	}
	return depths;
}

/* As in for (j = k % across * 16; ...), where k numbers the blocks of a plane. */
static bool starts_at_block(const struct loop *loop, struct expr *counter)
{
	each (term, index_poly(loop->first)->terms)
		if (term->varying && term->varying->op == OP_MOD && !is_cyclic(term->varying) &&
		    term->varying->arg[0] == counter && loop->end->varies)
			return true;
	return false;
}

bool is_time_loop(struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);
	struct table load_of = { 0 }, first_use = { 0 };
	enum stmt_kind telling = STMT_LOAD;
	int rank = -1, moved = 0, unmoved = 0, kept = 0;

	each (stmt, statements)
		if ((*stmt)->loop && starts_at_block((*stmt)->loop, nest->outermost->counter))
			return false;
		else if ((*stmt)->kind == STMT_LOAD)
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

static bool is_grid_store(const struct region *region, const struct stmt *stmt)
{
	enum { SMALL_ARRAY_BYTES = 4096 };
	struct expr *root = stmt->kind == STMT_STORE ? root_of(poly_of(stmt->address)) : NULL;
	const struct object *object =
		root && root->op == OP_OBJECT ? &region->listing->objects.at[root->value] : NULL;

	return stmt->kind == STMT_STORE && !(object && object->automatic && object->bytes &&
					     object->bytes <= SMALL_ARRAY_BYTES);
}

bool stores_to_grid(const struct region *region, const struct nest *nest)
{
	stmt_list statements = statements_in(region->pool->arena, &nest->top);

	each (stmt, statements)
		if (is_grid_store(region, *stmt))
			return true;
	return false;
}

bool moves(struct expr *e, struct table *moving)
{
	if (!e || is_cyclic(e))
		return false;

	struct expr *known = table_get(moving, e);

	if (!known && e->arg[0]) {
		known = truth(e->pool, moves(e->arg[0], moving) || moves(e->arg[1], moving) ||
					       moves(e->arg[2], moving));
		table_put(e->pool->arena, moving, e, known);
	}
	return known && known->value;
}

struct table moving_variables(const struct skeleton *skeleton, const struct span *span)
{
	const struct listing *listing = skeleton->region->listing;
	struct expr *yes = truth(listing->pool, true);
	struct table variables = { 0 };

	for (int at = span->head + 1; at < span->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (skeleton->flow->spans[at])
			at = skeleton->flow->spans[at]->end - 1;
		else if (instr->kind == INSTR_ASSIGN && instr->value->arg[0] == instr->result &&
			 (instr->value->op == OP_ADD || instr->value->op == OP_SUB) &&
			 instr->result->type.kind != KIND_REAL)
			table_put(listing->pool->arena, &variables, instr->result, yes);
	}
	for (int at = span->head + 1; at < span->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (instr->result && instr->result->type.kind != KIND_REAL &&
		    moves(instr->kind == INSTR_LOAD ? instr->address : instr->value, &variables))
			table_put(listing->pool->arena, &variables, instr->result, yes);
	}
	return variables;
}

bool moves_through_grids(const struct skeleton *skeleton, const struct span *span,
			 struct nest *const *nests, int count)
{
	const struct region *region = skeleton->region;
	struct table moving = count ? moving_variables(skeleton, span) : (struct table){ 0 };

	for (int i = 0; i < count; i++) {
		stmt_list statements = statements_in(region->pool->arena, &nests[i]->top);
		bool stores = stores_to_grid(region, nests[i]), follows = !nests[i]->outermost;

		each (stmt, statements) {
			bool is_moved = moves((*stmt)->address, &moving);

			if (is_moved && (*stmt)->result)
				table_put(region->pool->arena, &moving, (*stmt)->result,
					  truth(region->pool, true));
			follows |= is_moved && (!stores || is_grid_store(region, *stmt));
		}
		if (!follows)
			return false;
	}
	return true;
}

static const struct span *outer_of(const struct skeleton *skeleton, const struct span *loop, int at)
{
	const struct span *holder = skeleton->flow->holders[at];

	return holder && holder->begin >= skeleton->region->begin &&
			       (!loop || holder->end - holder->begin > loop->end - loop->begin)
		       ? holder
		       : loop;
}

/* It is the longest loop that has work outside its inner loops. One around it may only write
   output, and one within it may visit each rank's own neighbours.  */
int find_step_head(const struct skeleton *skeleton)
{
	const struct region *region = skeleton->region;
	const struct span *loop = NULL;
	bool may_pass = false;

	each (nest, region->nests)
		loop = outer_of(skeleton, loop, (*nest)->begin);
	each (fence, region->fences) {
		const struct instr *call = &region->listing->instrs.at[fence->at];

		may_pass |= fence->joins || call->callee == CALLS_MESSAGE;
		if (fence->joins && probably_sweeps(call))
			loop = outer_of(skeleton, loop, fence->at);
	}
	return loop && may_pass && !region->inner_team && !region->outer_team ? loop->head : 0;
}
