/* Fusion by access, or inlining of a producer: the subscripts of a store and a load are solved for
   one nest's counters, and its body is copied to where the other stores or loads that element.

       for (i...) t[i] = f(u[i]);
       for (i...) v[i] = t[i] + t[i+1];     ->     for (i...) v[i] = f(u[i]) + f(u[i+1]);

   It crosses shifts, strides, transpositions and unequal ranges.  */
#include "solve.h"

/* The operations that a point may compute again, rather than pass a value through memory; or, in a
   time tile, through the cache.  */
enum {
	MEMORY_BUDGET = 40,
	CACHE_BUDGET = 6,
	DIVISION_COST = 8,
	CALL_COST = 100,
	MAX_ACCESSES = 400
};

/* The store to ACCESS's array among ACCESSES, if there is just one. */
static struct access *only_store(access_list accesses, const struct access *access)
{
	struct access *found = NULL;
	int count = 0;

	each (other, accesses)
		if ((*other)->field == access->field && is_store(*other) && !count++)
			found = *other;
	return count == 1 ? found : NULL;
}

static bool is_stored_by(access_list accesses, const struct access *access)
{
	each (other, accesses)
		if ((*other)->field == access->field && is_store(*other))
			return true;
	return false;
}

int64_t cost_of_value(struct expr *value)
{
	struct table seen = { 0 };
	expr_list nodes = { 0 };
	int64_t cost = 0;

	collect(value, &seen, &nodes);
	each (item, nodes) {
		const struct expr *node = *item;

		if (node->varies && node->arg[0])
			cost += node->op == OP_CALL			   ? CALL_COST
				: node->op == OP_DIV || node->op == OP_MOD ? DIVISION_COST
									   : 1;
	}
	return cost;
}

/* A temporary is written before it is read, and is not left as the last nest wrote it. */
static bool may_be_result(const struct array *array)
{
	return array->field.rotates || array->uses.at[0].reads ||
	       array->uses.at[array->uses.count - 1].writes;
}

static const char *check_producer(struct fuser *fuser, access_list produced, access_list consumed,
				  int last)
{
	each (item, produced) {
		const struct access *access = *item;
		const char *name = access->field->name;

		if (!is_store(access) && is_stored_by(produced, access))
			return arena_printf(fuser->arena,
					    "the producer reads '%s', which it writes", name);
		if (is_stored_by(consumed, access))
			return arena_printf(fuser->arena, "the consumer overwrites '%s'", name);
		if (is_store(access) && !is_dead_after(fuser, array_of(access), last))
			return arena_printf(
				fuser->arena,
				array_of(access)->temporary ? "'%s' is read again later"
				: may_be_result(array_of(access))
					? "'%s' outlives the region"
					: "'%s' outlives the region; 'temp' would free it",
				name);
		if (is_store(access) && !only_store(produced, access))
			return arena_printf(fuser->arena, "'%s' is written in several places",
					    name);
	}
	return NULL;
}

/* What a point of the consumer computes beyond the producer's one value for each point. */
static int64_t recomputation(access_list produced, access_list consumed)
{
	int64_t cost = 0, accesses = consumed.count;

	each (store, produced) {
		int64_t copies = 0, spare = 1;

		each (load, consumed)
			if (is_store(*store) && (*load)->field == (*store)->field) {
				copies++;
				spare &= (*load)->stmt->parent->depth <=
					 (*store)->stmt->parent->depth;
			}
		if (copies)
			cost += (copies - spare) * cost_of_value((*store)->stmt->value);
		accesses += copies * produced.count;
	}
	return accesses > MAX_ACCESSES ? INT32_MAX : cost;
}

/* Appends to INTO the loads that STORE's value needs for LOAD's element, and returns that value. */
static struct expr *recompute(struct fuser *fuser, access_list produced, const struct access *store,
			      const struct access *load, struct loop *into)
{
	struct solution solution;

	solve(store, load, &solution);

	struct copier copier = copier_for(fuser, store->stmt->parent, &solution);

	each (access, produced)
		if (!is_store(*access))
			copy_stmt(&copier, (*access)->stmt, into, load->stmt->when);
	return substitute(store->stmt->value, &copier.changes);
}

static void replace_loads(struct fuser *fuser, access_list produced, struct loop *loop,
			  struct table *changes)
{
	stmt_list body = loop->body;

	loop->body = (stmt_list){ 0 };
	each (item, body) {
		struct stmt *stmt = *item;
		const struct access *load =
			stmt->kind == STMT_LOAD ? table_get(&fuser->access_of, stmt) : NULL;
		const struct access *store = load ? only_store(produced, load) : NULL;

		change_stmt(fuser, stmt, changes);
		if (store)
			table_put(fuser->arena, changes, stmt->result,
				  recompute(fuser, produced, store, load, loop));
		else
			push(fuser->arena, loop->body, stmt);
		if (stmt->loop)
			replace_loads(fuser, produced, stmt->loop, changes);
	}
}

static void retire_producer(struct fuser *fuser, struct draft *first, const struct draft *second,
			    access_list produced, const char *how)
{
	each (item, produced) {
		struct array *array = array_of(*item);

		each (use, array->uses)
			array->hides_reads |=
				!is_store(*item) && use->writes && use->sweep > first->last;
		if (!is_store(*item))
			continue;
		mark_unstored(fuser, first, array);
		add_note(
			fuser, first, first->last,
			arena_printf(
				fuser->arena,
				"fused by access into its consumer at line %d: '%s' is %s, not stored",
				line_of_member(fuser, second->last), array->field.name, how));
	}
}

const char *fuse_into_consumer(struct fuser *fuser, struct draft *first, struct draft *second,
			       bool in_blocks)
{
	access_list produced = accesses_in(fuser, &first->nest->top),
		    consumed = accesses_in(fuser, &second->nest->top);
	const char *why = perfect_core(first)
				  ? check_producer(fuser, produced, consumed, second->last)
				  : "the producer is not a perfect nest";

	if (why)
		return why;

	int64_t cost = recomputation(produced, consumed);
	struct model *probe = open_probe(fuser, second);
	struct draft assumed = { .safe = first->safe };
	struct table changes = { 0 };

	each (load, consumed) {
		const struct access *store = only_store(produced, *load);

		if (store && (why = cover(fuser, probe, store, *load, &assumed)))
			return why;
	}

	const char *how =
		cost ? arena_printf(fuser->arena, "recomputed at %ld more operations a point",
				    (long)cost)
		     : "a scalar";

	if (cost <= (first->time_tiled ? CACHE_BUDGET : MEMORY_BUDGET))
		replace_loads(fuser, produced, &second->nest->top, &changes);
	else if (!in_blocks || first->time_tiled ||
		 !(how = pass_through_blocks(fuser, second, produced)))
		return "recomputing the producer would cost more than storing it";
	retire_producer(fuser, first, second, produced, how);
	second->nest->where = first->nest->where;
	first->nest = second->nest;
	first->safe = assumed.safe;
	return NULL;
}

/* The consumer's one load of what the producer writes, if nothing else links the two. */
static const char *find_link(struct fuser *fuser, access_list produced, access_list consumed,
			     struct access **link)
{
	each (access, consumed)
		each (other, produced) {
			if ((*other)->field != (*access)->field ||
			    !(is_store(*other) || is_store(*access)))
				continue;
			if (is_store(*access))
				return arena_printf(fuser->arena, "the consumer overwrites '%s'",
						    (*access)->field->name);
			if ((*link && *link != *access) || !only_store(produced, *access))
				return "the consumer needs several points of the producer";
			*link = *access;
		}
	return *link ? NULL : "nothing flows between them";
}

static void insert_consumer(struct fuser *fuser, struct draft *first, const struct access *store,
			    struct copier *copier, const struct loop *core, access_list consumed)
{
	struct model *probe = open_probe(fuser, first);
	struct loop *loop = store->stmt->parent;
	expr_list conditions = bounds_at(copier, core);
	struct expr *guard = truth(fuser->pool, true);

	each (condition, conditions) {
		const struct expr *holds = holds_throughout(probe, store->stmt, *condition);

		if (!holds || !is_constant(holds, 1))
			guard = both(guard, *condition);
	}
	/* The element is written once, so the end of the body sees what the store left. */
	each (access, consumed)
		copy_stmt(copier, (*access)->stmt, loop, guard);
}

const char *fuse_into_producer(struct fuser *fuser, struct draft *first, struct draft *second)
{
	access_list produced = accesses_in(fuser, &first->nest->top),
		    consumed = accesses_in(fuser, &second->nest->top);
	const struct loop *core = perfect_core(second);
	struct access *load = NULL;
	const char *why = find_link(fuser, produced, consumed, &load);

	if (why || !load)
		return why;
	for (const struct loop *loop = core; loop && loop->depth; loop = loop->stmt->parent)
		if (!is_parallel(fuser, loop))
			core = NULL;
	if (!core || load->stmt->parent != core)
		return "the consumer is not a perfect, parallel nest";
	if (!is_unconditional(load->stmt))
		return "the consumer has points that do not need the producer";
	if (!is_parallel(fuser, first->nest->outermost))
		return "a parallel loop would become sequential";
	if (produced.count + consumed.count > MAX_ACCESSES)
		return "one loop would touch too many arrays";

	const struct access *store = only_store(produced, load);
	struct draft assumed = { .safe = first->safe };
	struct solution solution;

	if ((why = cover(fuser, open_probe(fuser, second), store, load, &assumed)))
		return why;
	if (!solve(load, store, &solution))
		return "several points of the consumer need one of the producer";

	struct copier copier = copier_for(fuser, core, &solution);

	insert_consumer(fuser, first, store, &copier, core, consumed);
	first->safe = assumed.safe;
	add_note(fuser, first, second->first,
		 arena_printf(fuser->arena,
			      "fused by access into its producer at line %d, where '%s' is written",
			      line_of_member(fuser, first->first), load->field->name));
	return NULL;
}
