/* Scalar replacement: keeps elements in scalars within an iteration, and removes the loads and
   stores that this spares.

       t[i] = f(u[i]);  v[i] = g(t[i]);     ->     x = f(u[i]);  t[i] = x;  v[i] = g(x);  */
#include "draft.h"

enum { WITHIN_ITERATION = MAX_LOOP_DEPTH + 1 };

/* The element of ACCESS holds VALUE, if WHEN holds. */
struct known {
	const struct access *access;
	struct expr *value, *when;
	/* The store that put it there, if nothing can have read that from memory since. */
	struct stmt *unread_store;
};

typedef LIST(struct known) known_list;

struct forwarder {
	struct fuser *fuser;
	struct table changes;
};

static struct known *find_known(known_list list, const struct access *access)
{
	each (known, list)
		if (same_subscripts(known->access, access))
			return known;
	return NULL;
}

/* ACCESS goes to memory, in any iteration of the loops from DEPTH inward. SPARED is not affected.
 */
static void disturb(known_list list, const struct access *access, int depth,
		    const struct known *spared)
{
	each (known, list) {
		if (known == spared || are_apart(known->access, access, depth))
			continue;
		known->unread_store = NULL;
		if (is_store(access))
			known->when = truth(known->when->pool, false);
	}
}

static void learn(struct forwarder *forwarder, known_list *list, struct known *old,
		  struct known fact)
{
	if (!old) {
		push(forwarder->fuser->arena, *list, fact);
		return;
	}
	if (!implies(old->when, fact.when)) {
		fact.value = choose(fact.when, fact.value, old->value);
		fact.when = either(fact.when, old->when);
	}
	*old = fact;
}

static void forward_access(struct forwarder *forwarder, known_list *list,
			   const struct access *access)
{
	struct fuser *fuser = forwarder->fuser;
	struct stmt *stmt = access->stmt;
	struct known *known = find_known(*list, access);

	if (stmt->kind == STMT_LOAD && known && implies(stmt->when, known->when)) {
		table_put(fuser->arena, &forwarder->changes, stmt->result, known->value);
		remove_stmt(fuser, stmt);
	} else if (stmt->kind == STMT_STORE) {
		if (known && known->unread_store && implies(known->unread_store->when, stmt->when))
			remove_stmt(fuser, known->unread_store);
		disturb(*list, access, WITHIN_ITERATION, known);
		learn(forwarder, list, known,
		      (struct known){ access, stmt->value, stmt->when, stmt });
	} else {
		disturb(*list, access, WITHIN_ITERATION, NULL);
		learn(forwarder, list, known,
		      (struct known){ access, stmt->result, stmt->when, NULL });
	}
}

static void forward_in(struct forwarder *forwarder, struct loop *loop, known_list outside)
{
	struct fuser *fuser = forwarder->fuser;
	known_list list = { 0 };

	each (known, outside)
		push(fuser->arena, list, *known)->unread_store = NULL;
	each (item, loop->body) {
		struct stmt *stmt = *item;
		const struct access *access = table_get(&fuser->access_of, stmt);

		change_stmt(fuser, stmt, &forwarder->changes);
		if (access)
			forward_access(forwarder, &list, access);
		if (!stmt->loop)
			continue;

		access_list inside = accesses_in(fuser, stmt->loop);

		each (inner, inside)
			disturb(list, *inner, stmt->loop->depth, NULL);
		forward_in(forwarder, stmt->loop, list);
	}
}

void forward_values(struct fuser *fuser, struct draft *draft)
{
	struct forwarder forwarder = { .fuser = fuser };

	forward_in(&forwarder, &draft->nest->top, (known_list){ 0 });
	tidy(fuser, &draft->nest->top);
}

void drop_unused_loads(struct fuser *fuser, struct draft *draft)
{
	stmt_list statements = statements_in(fuser->arena, &draft->nest->top);
	struct table used = { 0 };

	for (int i = statements.count; i--;) {
		const struct stmt *stmt = statements.at[i];
		const struct access *access =
			stmt->carried ? NULL : table_get(&fuser->access_of, stmt);

		if (stmt->result && !table_get(&used, stmt->result)) {
			remove_stmt(fuser, stmt);
			if (access)
				array_of(access)->hides_reads = true;
			continue;
		}
		collect_stmt(stmt, &used, NULL);
		for (int d = 0; access && d < access->field->rank; d++)
			collect(poly_expr(access->subscript[d]), &used, NULL);
	}
	tidy(fuser, &draft->nest->top);
}
