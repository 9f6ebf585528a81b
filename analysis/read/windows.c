/* A loop over a window that the walls cut short runs over the whole window, and tests for the
   walls. All points then have the same iterations, and can share a vector.

       for (j = max(y - r, 0); j < min(y + r, m); j++)    ->    for (j = y - r; j < y + r; j++)
	   sum += u[j];                                             if (0 <= j && j < m)
									sum += u[j];  */
#include "reader.h"

/* A window may be this much longer than twice the grid. */
enum { SPARE_CELLS = 64 };

/* A bound chooses between an EDGE that moves and one that is nearer, which may be a WALL that does
   not move.  */
struct side {
	const struct poly *edge, *wall;
};

/* Whether EDGE follows a counter cell by cell, or on a coarser level. One of a block does not. */
static bool slides(const struct reader *reader, const struct poly *edge)
{
	each (term, edge->terms)
		if (term->varying && (term->degree || !table_get(&reader->phi_of, term->varying) ||
				      term->coefficient < 1 || term->coefficient > 2))
			return false;
	return poly_varies_at(edge, 0);
}

/* SIGN is 1 for the upper bound, and -1 for the lower. */
static struct side side_of(const struct reader *reader, struct expr *bound, int sign)
{
	const struct poly *whole = poly_of(bound);
	struct side side = { 0 };

	each (term, whole->terms) {
		struct expr *atom = term->varying;

		if (!atom || (atom->op != OP_SELECT && atom->op != OP_MIN && atom->op != OP_MAX))
			continue;

		/* As in i ? -1 : 0, where the loop counts from the point. */
		bool is_relative = whole->terms.count <= 1 + (constant_term(whole) != 0) &&
				   atom->op == OP_SELECT && atom->arg[1]->op == OP_INTEGER &&
				   atom->arg[2]->op == OP_INTEGER;

		for (int i = 0; i < 2; i++) {
			const struct poly *arm = poly_of(poly_expr(poly_of(replace(
				poly_expr(whole), atom, atom->arg[(atom->op == OP_SELECT) + i]))));

			if (!is_relative && !poly_varies_at(arm, 0))
				side.wall = arm;
			else if (!is_relative && !slides(reader, arm))
				return (struct side){ 0 };
			else if (!side.edge ||
				 sign * constant_term(poly_add(arm, side.edge, -1)) > 0)
				side.edge = arm;
		}
	}
	return side;
}

/* Whether the iterations that are added could do nothing, with only conditions changed. */
static bool can_idle(const struct reader *reader, const struct frame *frame)
{
	stmt_list statements = statements_in(reader->arena, frame->loop);
	struct type type = frame->loop->counter->type;

	each (stmt, statements)
		if ((*stmt)->kind == STMT_STORE)
			return false;
	each (phi, frame->phis)
		if ((*phi)->form && !(*phi)->step && (*phi)->next != (*phi)->symbol)
			return false;
	return !frame->search && !frame->is_shared &&
	       type.bits >= (type.kind == KIND_SIGNED ? 32 : 64);
}

/* Assumes that BOUND is no further out than the edge. Returns what to test in its place. */
static struct expr *limit_of(struct reader *reader, struct frame *frame, struct side side,
			     struct expr *bound, enum op nearer)
{
	struct expr *limit = side.wall ? poly_expr(side.wall) : bound;

	assume(reader, frame->outer->loop, frame->when,
	       binary(OP_EQUAL, bound, binary(nearer, poly_expr(side.edge), limit)));
	return limit;
}

void widen_window(struct reader *reader, struct frame *frame)
{
	struct loop *loop = frame->loop;
	struct side low = side_of(reader, loop->first, -1), high = side_of(reader, loop->end, 1);

	if (loop->step != 1 || !low.edge || !high.edge || uses_load(reader, loop->first) ||
	    uses_load(reader, loop->end) || !can_idle(reader, frame))
		return;

	const struct poly *length = poly_add(high.edge, low.edge, -1);

	if (!poly_is_constant(length) || constant_term(length) > SPARE_CELLS) {
		if (poly_varies_at(length, 0) || !low.wall || !high.wall)
			return;

		const struct poly *grid = poly_add(high.wall, low.wall, -1);

		assume(reader, frame->outer->loop, frame->when,
		       binary(OP_AT_MOST, poly_expr(length),
			      poly_expr(poly_offset(poly_scale(grid, 2), SPARE_CELLS))));
	}

	struct expr *first = limit_of(reader, frame, low, loop->first, OP_MAX);
	struct expr *end = limit_of(reader, frame, high, loop->end, OP_MIN);
	struct expr *inside = within(widen(loop->counter), first, end);

	each (stmt, loop->body)
		if (!(*stmt)->carried)
			(*stmt)->when = both(inside, (*stmt)->when);
	each (phi, frame->phis)
		if (!(*phi)->step)
			(*phi)->next = choose(inside, (*phi)->next, (*phi)->symbol);
	loop->first = poly_expr(low.edge);
	loop->end = poly_expr(high.edge);
}
