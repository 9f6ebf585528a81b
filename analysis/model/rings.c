/* Bounds the carried scalars that serve as subscripts: by the size of their array where that is
   known, and by induction for the index of a ring buffer.

       ring[head] = x;                            ring[min(max(head, 0), size - 1)] = x;
       if (++head == size) head = 0;      ->      if (++head == size) head = 0;

   Every value that it is given lies from 0 to before SIZE. So the clamp changes no
   address, and shows the model the range. Kernels leave it out.  */
#include "analysis/passes.h"

#include <stdlib.h>

enum { MAX_VISITS = 2000 };

struct ring {
	stmt_list statements;
	struct expr *size;
	/* The scalars that are taken to stay in the ring; and the settings that start them. */
	carried_list members;
	LIST(struct stmt) assumptions;
	int visits;
};

static struct carried *scalar_of(const struct ring *ring, const struct expr *e)
{
	each (stmt, ring->statements)
		if ((*stmt)->result == e)
			return (*stmt)->carried;
	return NULL;
}

static bool is_member(const struct ring *ring, const struct carried *carried)
{
	each (member, ring->members)
		if (*member == carried)
			return true;
	return false;
}

static bool has_size(struct ring *ring, const struct poly *size)
{
	if (poly_varies_at(size, 0) || size->fits.count)
		return false;
	ring->size = ring->size ? ring->size : poly_expr(size);
	return ring->size == poly_expr(size);
}

/* X, if E is X + 1. */
static struct expr *stepped_from(struct expr *e)
{
	return e->op == OP_ADD && is_constant(e->arg[1], 1) ? e->arg[0] : NULL;
}

/* X, if E is X + 1 but 0 where that reaches the ring's size. */
static struct expr *wrapped_from(struct ring *ring, struct expr *e)
{
	if (e->op == OP_MOD && has_size(ring, poly_of(e->arg[1])))
		return stepped_from(e->arg[0]);
	if (e->op != OP_SELECT || !is_comparison(e->arg[0]) || !is_integer(e->arg[0]->arg[0]->type))
		return NULL;

	struct expr *test = e->arg[0];
	bool resets_if_true = is_constant(e->arg[1], 0);
	struct expr *next = e->arg[resets_if_true ? 2 : 1], *old = stepped_from(next);
	bool counts_first = old && contains(test->arg[0], old);

	if (!old || !is_constant(e->arg[resets_if_true ? 1 : 2], 0) ||
	    resets_if_true != (test->op == OP_EQUAL || !counts_first))
		return NULL;

	/* The test compares NEXT with this. */
	const struct poly *limit = poly_add(
		poly_add(poly_of(test->arg[counts_first]), poly_of(test->arg[!counts_first]), -1),
		poly_of(next), 1);

	return has_size(ring, poly_offset(limit, test->op == (counts_first ? OP_AT_MOST : OP_LESS)))
		       ? old
		       : NULL;
}

static bool stays_inside(struct ring *ring, struct expr *e, const struct stmt *setting)
{
	struct arena *arena = e->pool->arena;
	struct carried *carried = e->op == OP_TEMP ? scalar_of(ring, e) : NULL;

	if (++ring->visits > MAX_VISITS || !is_integer(e->type) || e->type.bits < 32)
		return false;
	if (!e->varies) {
		push(arena, ring->assumptions,
		     (struct stmt){ STMT_ASSUME, setting->where, setting->parent, setting->when,
				    .value = e });
		return true;
	}
	if (carried && !is_member(ring, carried))
		push(arena, ring->members, carried);
	if (e->op == OP_TEMP)
		return carried;

	struct expr *old = wrapped_from(ring, e);

	if (old)
		return stays_inside(ring, old, setting);
	return e->op == OP_SELECT && stays_inside(ring, e->arg[1], setting) &&
	       stays_inside(ring, e->arg[2], setting);
}

static bool find_ring(struct ring *ring)
{
	for (int i = 0; i < ring->members.count; i++)
		each (stmt, ring->statements)
			if ((*stmt)->kind == STMT_SET && (*stmt)->carried == ring->members.at[i] &&
			    !stays_inside(ring, (*stmt)->value, *stmt))
				return false;
	return ring->size;
}

/* The invariant value that GET gives in its loop's first iteration, or NULL. */
static struct expr *first_value(const struct stmt *get)
{
	const struct loop *loop = get->parent;
	struct expr *value = NULL;

	each (stmt, loop->body) {
		if (*stmt == get)
			break;
		if ((*stmt)->kind != STMT_GET)
			return NULL;
	}
	for (struct stmt **stmt = loop->stmt->parent->body.at; *stmt != loop->stmt; stmt++)
		if ((*stmt)->loop ||
		    ((*stmt)->kind == STMT_SET && (*stmt)->carried == get->carried))
			value = (*stmt)->value;
	return value && !value->varies ? value : NULL;
}

/* That SIZE is positive. It is said of the counter, since the model does not look into invariant
   conditions.  */
static void assume_room(struct loop *loop, struct expr *size)
{
	struct stmt *stmt = make(size->pool->arena, struct stmt);
	struct expr *counter = widen(loop->counter);

	*stmt = (struct stmt){ STMT_ASSUME, loop->stmt->where, loop, truth(size->pool, true),
			       .value = binary(OP_LESS, counter, plus(counter, size)) };
	push(size->pool->arena, loop->body, stmt);
}

/* A store also shows where it begins, so that a ring that is filled anew can be privatised. */
static void clamp_addresses(struct nest *nest, const struct ring *ring)
{
	struct pool *pool = ring->size->pool;
	struct table in_loads = { 0 }, in_stores = { 0 };

	each (item, ring->statements) {
		struct stmt *stmt = *item;
		struct expr *index = stmt->result;

		stmt->address = substitute(stmt->address,
					   stmt->kind == STMT_STORE ? &in_stores : &in_loads);
		if (stmt->kind != STMT_GET || !stmt->parent->depth ||
		    !is_member(ring, stmt->carried))
			continue;

		struct expr *first = first_value(stmt);
		struct expr *clamped =
			binary(OP_MIN, binary(OP_MAX, index, zero(pool, index->type)),
			       convert(index->type, offset_by(ring->size, -1)));

		assume_room(stmt->parent, ring->size);
		push(pool->arena, nest->idle_clamps, (struct idle_clamp){ clamped, index });
		table_put(pool->arena, &in_loads, index, clamped);
		table_put(pool->arena, &in_stores, index,
			  first ? choose(binary(OP_EQUAL, widen(stmt->parent->counter),
						stmt->parent->first),
					 first, clamped)
				: clamped);
	}
	each (assumption, ring->assumptions) {
		struct stmt *stmt = make(pool->arena, struct stmt);

		*stmt = *assumption;
		stmt->value = within(widen(stmt->value), number(pool, 0), ring->size);
		push(pool->arena, stmt->parent->body, stmt);
	}
	each (member, ring->members)
		(*member)->is_clamped = true;
}

/* An index into an array of known size stays inside it, or the program would be invalid. */
static void clamp_to_object(struct plan *plan, struct stmt *stmt, const struct table *carried)
{
	const struct poly *address = poly_of(stmt->address);
	struct expr *root = root_of(address), *index = NULL;
	int64_t bytes = root && root->op == OP_OBJECT
				? plan->region->listing->objects.at[root->value].bytes
				: 0;
	int64_t stride = 0, offset = constant_term(address);

	each (term, address->terms)
		if (term->varying && !term->degree && !index) {
			index = term->varying;
			stride = term->coefficient;
		} else if (term->varying || (term->degree && lone_atom(term) != root)) {
			return;
		}
	if (!bytes || stride <= 0 || !table_get(carried, index) ||
	    index->type.kind != KIND_SIGNED || index->type.bits < 32 || bytes > INT32_MAX ||
	    llabs(offset) > bytes)
		return;

	int64_t least = offset >= 0 ? -(offset / stride) : (stride - 1 - offset) / stride;

	stmt->address = replace(
		stmt->address, index,
		binary(OP_MIN, binary(OP_MAX, index, integer(plan->pool, index->type, least)),
		       integer(plan->pool, index->type, (bytes - 1 - offset) / stride)));
}

/* The results of the statements of these KINDS, as bits, and the nodes of addresses that use them.
 */
static struct table results_in_addresses(struct plan *plan, stmt_list statements, unsigned kinds)
{
	struct table results = { 0 }, seen = { 0 };
	expr_list nodes = { 0 };

	each (stmt, statements) {
		collect((*stmt)->address, &seen, &nodes);
		if (kinds >> (*stmt)->kind & 1)
			table_put(plan->arena, &results, (*stmt)->result, *stmt);
	}
	each (node, nodes)
		for (int i = 0; i < MAX_OPERANDS && (*node)->op != OP_MIN; i++)
			if ((*node)->arg[i] && table_get(&results, (*node)->arg[i]))
				table_put(plan->arena, &results, *node, *node);
	return results;
}

static bool loads_from_small_table(const struct plan *plan, const struct stmt *stmt)
{
	enum { SMALL_TABLE_BYTES = 1024 };
	const struct listing *listing = plan->region->listing;
	struct expr *root = root_of(poly_of(stmt->address));

	return stmt->kind == STMT_LOAD && root && root->op == OP_OBJECT &&
	       listing->objects.at[root->value].bytes <= SMALL_TABLE_BYTES &&
	       listing->read_constant(listing->context, (int)root->value, 0, stmt->result->type);
}

/* A small constant table is cheaper to clamp than to inspect, wherever its index comes from. */
static void clamp_to_objects(struct plan *plan, stmt_list statements)
{
	struct table carried = results_in_addresses(plan, statements, 1U << STMT_GET);
	struct table computed =
		results_in_addresses(plan, statements, 1U << STMT_GET | 1U << STMT_LOAD);

	each (stmt, statements)
		if ((*stmt)->address)
			clamp_to_object(plan, *stmt,
					loads_from_small_table(plan, *stmt) ? &computed : &carried);
}

bool bound_rings(struct plan *plan, struct sweep *sweep)
{
	stmt_list statements = statements_in(plan->arena, &sweep->nest->top);
	struct table in_addresses = { 0 };

	each (stmt, statements)
		collect((*stmt)->address, &in_addresses, NULL);
	for (int i = statements.count; i--;) {
		const struct stmt *get = statements.at[i];
		struct ring ring = { .statements = statements };

		if (get->kind != STMT_GET || get->carried->is_clamped ||
		    !table_get(&in_addresses, get->result))
			continue;
		push(plan->arena, ring.members, get->carried);
		if (find_ring(&ring))
			clamp_addresses(sweep->nest, &ring);
	}
	clamp_to_objects(plan, statements);
	return true;
}
