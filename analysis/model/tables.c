/* Neighbour tables, which hold i - 1 or i + 1 except at the walls. Bind inspects them each time.

       v[i][j] = u[north[i]][j] + u[i][east[j]];

   Their subscripts are taken to be near the point, and any that is not joins the seam. Where EAST
   is j + d for one d in all but the row's ends, the kernel uses that, and needs no gather.  */
#include "model.h"
#include "analysis/passes.h"

#include <stdlib.h>

/* How far a near neighbour may be; and so how many entries at each end may be irregular. */
enum { RADIUS = 2 };
/* Beyond any subscript, but within the range that an inspection may find. */
#define NOWHERE (INT64_C(1) << 55)

/* A subscript that is an entry of a table, plus a constant. */
struct lookup {
	struct access *load;
	struct expr *entry;
	/* The only loop that moves through the table. */
	struct loop *loop;
};

static struct loop *only_loop_of(const struct access *load)
{
	unsigned loops = 0;

	for (int d = 0; d < load->field->rank; d++) {
		each (term, load->subscript[d]->terms)
			if (term->varying && term->varying->op != OP_COUNTER)
				return NULL;
		loops |= poly_expr(load->subscript[d])->varies;
	}
	return loops && !(loops & (loops - 1)) ? loop_at(load->stmt->parent, __builtin_ctz(loops))
					       : NULL;
}

static bool find_lookup(const struct sweep *sweep, const struct poly *subscript,
			struct lookup *lookup)
{
	const struct term *term = subscript->terms.at;

	if (poly_offset(subscript, -constant_term(subscript))->terms.count != 1 || !term->varying ||
	    term->degree || term->coefficient != 1 || term->varying->op != OP_TEMP)
		return false;
	/* Bytes are materials rather than subscripts, and may be as many as the nest's points. */
	if (term->varying->type.bits <= 8)
		return false;
	each (load, sweep->accesses)
		if ((*load)->stmt->result == term->varying && !(*load)->field->written &&
		    !(*load)->field->private_array) {
			*lookup =
				(struct lookup){ *load, widen(term->varying), only_loop_of(*load) };
			return lookup->loop;
		}
	return false;
}

static void hoist(struct plan *plan, struct stmt *load)
{
	struct loop *inner = load->parent, *outer = inner->stmt->parent;
	stmt_list inside = inner->body, outside = outer->body;
	struct table changes = { 0 };
	struct expr *result = new_temp(plan->pool, load->result->type, NULL, 1U << outer->depth);

	inner->body = outer->body = (stmt_list){ 0 };
	each (stmt, inside)
		if (*stmt != load)
			push(plan->arena, inner->body, *stmt);
	each (stmt, outside) {
		if (*stmt == inner->stmt)
			push(plan->arena, outer->body, load);
		push(plan->arena, outer->body, *stmt);
	}
	table_put(plan->arena, &changes, load->result, result);
	substitute_in(inner, &changes);
	load->result = result;
	load->parent = outer;
	load->when = both(inner->stmt->when, inner->step > 0
						     ? binary(OP_LESS, inner->first, inner->end)
						     : binary(OP_LESS, inner->end, inner->first));
}

bool hoist_table_loads(struct plan *plan, struct sweep *sweep)
{
	struct table moved = { 0 };
	struct lookup lookup;

	each (access, sweep->accesses)
		for (int d = 0; d < (*access)->field->rank; d++) {
			if (!find_lookup(sweep, (*access)->subscript[d], &lookup))
				continue;

			struct stmt *load = lookup.load->stmt;

			if (load->parent != lookup.loop && !load->when->varies &&
			    !varies_at(load->address, load->parent->depth) &&
			    !table_get(&moved, load)) {
				struct expr *when = load->when;

				table_put(plan->arena, &moved, load, load);
				hoist(plan, load);
				load->when = both(when, load->when);
				sweep->is_stale = true;
			}
		}
	return true;
}

static struct expr *distance_of(struct lookup lookup)
{
	return minus(lookup.entry, widen(lookup.loop->counter));
}

static struct expr *regular_form(struct sweep *sweep, struct lookup lookup)
{
	const struct loop *loop = lookup.loop;
	struct stmt *load = lookup.load->stmt,
		    *middle = make(sweep->model->plan->arena, struct stmt);

	if (load->parent != loop || has_inner_loop(loop) || loop->step != 1 ||
	    !is_constant(load->when, 1) || loop->first->varies || loop->end->varies)
		return NULL;

	struct expr *counter = widen(loop->counter), *first = offset_by(loop->first, RADIUS),
		    *end = offset_by(loop->end, -RADIUS);

	*middle = (struct stmt){ .parent = load->parent, .when = within(counter, first, end) };

	const struct inspection *found = inspect(sweep, distance_of(lookup), middle);

	if (!found)
		return NULL;
	end = choose(binary(OP_EQUAL, found->low, found->high), end, first);
	return choose(within(counter, first, end), plus(counter, found->low), lookup.entry);
}

bool find_regular_tables(struct plan *plan, struct sweep *sweep)
{
	struct lookup lookup;

	each (item, sweep->accesses) {
		struct access *access = *item;
		int d = access->field->rank - 1;
		struct expr *regular =
			plan->region->clauses.target == TARGET_ON_CPU && !access->field->written &&
					find_lookup(sweep, access->subscript[d], &lookup)
				? regular_form(sweep, lookup)
				: NULL;

		if (regular)
			access->regular[d] =
				offset_by(regular, constant_term(access->subscript[d]));
	}
	return true;
}

bool split_table_at_seam(struct sweep *sweep, int axis, const struct poly *coordinate,
			 const struct poly *offset, struct offsets *near)
{
	struct pool *pool = offset->pool;
	const struct poly *subscript = poly_add(offset, coordinate, 1);
	struct lookup lookup;

	if (!may_have_seams(sweep->model->plan->region) || !(sweep->free_axes >> axis & 1) ||
	    !find_lookup(sweep, subscript, &lookup) || lookup.loop != sweep->axis[axis].loop)
		return false;

	const struct poly *shift = poly_add(coordinate, poly_of(lookup.loop->counter), -1);
	int64_t centre = constant_term(subscript) - constant_term(shift);
	struct expr *point = poly_expr(coordinate), *element = poly_expr(subscript);
	struct expr *is_near =
		within(distance_of(lookup), number(pool, -RADIUS), number(pool, RADIUS + 1));
	struct expr *lesser =
		choose(is_near, number(pool, -NOWHERE), binary(OP_MIN, point, element));
	struct expr *greater =
		choose(is_near, number(pool, NOWHERE), binary(OP_MAX, point, element));
	const struct inspection *found = poly_is_constant(shift) && llabs(centre) <= RADIUS
						 ? inspect(sweep, lesser, lookup.load->stmt)
						 : NULL;
	struct expr *below = found ? found->high : NULL;

	if (!below || !(found = inspect(sweep, greater, lookup.load->stmt)))
		return false;
	widen_seam(&sweep->seam[axis], below, found->low);
	*near = (struct offsets){ centre - RADIUS, centre + RADIUS, true };
	return true;
}
