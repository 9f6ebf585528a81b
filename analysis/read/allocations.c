/* A row that an iteration allocates for itself is a private array, as a variable-length one is.

       for (i...) {                                 for (i...) {
	   double *c = malloc(n * sizeof *c);           double c[n];
	   solve(u[i], c);                      ->      solve(u[i], c);
	   free(c);                                 }
       }

   Its address may be used only to reach its elements, and only within that iteration.  */
#include "reader.h"

/* Each thread and lane gets its own. */
enum { MAX_ALLOCATED_BYTES = 16 << 20 };

static bool is_allocated(const struct reader *reader, const struct expr *root)
{
	each (array, reader->allocations)
		if (array->object == root)
			return true;
	return false;
}

/* The same in each pass, for the lessons' sake; but not for two runs of one call. */
static struct expr *object_for(struct reader *reader, struct expr *bytes)
{
	struct listing *listing = reader->region->listing;
	int64_t size = bytes->op == OP_INTEGER ? bytes->value : 0;
	struct expr *key =
		operation((struct expr){ .op = OP_ADD,
					 .type = index_type,
					 .arg = { number(reader->pool, reader->allocations.count),
						  number(reader->pool, size) } });
	struct expr *object = table_get2(&reader->lessons->allocated, reader->instr, key);

	if (!object) {
		object = leaf(reader->pool, OP_OBJECT, pointer_type, listing->objects.count, NULL);
		push(reader->arena, listing->objects,
		     (struct object){ object, size, .automatic = true, .first = reader->nest->begin,
				      .last = reader->nest->end - 1 });
		table_put(reader->arena, &reader->pool->names, object,
			  (void *)(reader->instr->result->name ? reader->instr->result->name
							       : "scratch"));
		table_put2(reader->arena, &reader->lessons->allocated, reader->instr, key, object);
	}
	return object;
}

/* In n ? malloc(n) : NULL, the choice would hide the array. So N is assumed not to be zero. */
static void assume_not_empty(struct reader *reader, struct expr *bytes)
{
	each (found, reader->switches) {
		bool is_negated = found->test->op == OP_SELECT;
		struct expr *test = is_negated ? negation(found->test) : found->test;

		if (test->op != OP_EQUAL || !is_constant(test->arg[1], 0) ||
		    !contains(bytes, test->arg[0]) ||
		    !implies(nest_condition(reader), negation(test)))
			continue;
		found->calls_if = !is_negated;
		table_put(reader->arena, &reader->lessons->switches, found->branch, found);
		reader->lessons->learned = true;
	}
}

static struct expr *allocate(struct reader *reader, struct expr *bytes)
{
	struct frame *frame = reader->frame;

	for (const struct frame *outer = frame; outer->outer; outer = outer->outer)
		if (outer->search)
			return NULL;
	if (!frame->loop->depth || uses_load(reader, bytes))
		return NULL;

	struct expr *object = object_for(reader, bytes), *size = widen(bytes);
	struct expr *fits = within(size, number(reader->pool, 0),
				   number(reader->pool, MAX_ALLOCATED_BYTES + 1));

	if (is_constant(fits, 0))
		return NULL;
	assume_not_empty(reader, bytes);
	assume(reader, frame->loop, local_condition(reader), fits);
	declare_object(reader, object);
	push(reader->arena, reader->allocations,
	     (struct allocation){ object, frame->loop, reader->instr });
	frame->effects++;
	reader->nest->allocates = true;
	return object;
}

bool read_heap_call(struct reader *reader, const struct instr *call, struct expr *operand)
{
	if (call->heap == HEAP_FREES)
		return is_constant(operand, 0) || is_allocated(reader, root_of(poly_of(operand)));

	struct expr *result = call->heap == HEAP_ALLOCATES
				      ? allocate(reader, operand)
				      : integer(reader->pool, call->result->type, 1);

	if (result)
		assign(reader, &reader->state, slot_for(reader, call->result), result);
	return result;
}

struct expr *without_common_base(const struct reader *reader, struct expr *e)
{
	if ((!is_comparison(e) && e->op != OP_SUB) || e->arg[0]->type.bits != 64 ||
	    e->arg[0]->type.kind == KIND_REAL)
		return e;

	struct expr *root = root_of(poly_of(e->arg[0]));

	if (!root)
		return e;
	/* As the end of a copy is, which may have had nothing to do. */
	if (root->op == OP_SELECT && e->op == OP_SUB && !root->varies &&
	    is_allocated(reader, root_of(poly_of(e->arg[1]))))
		return choose(root->arg[0],
			      without_common_base(reader, replace(e, root, root->arg[1])),
			      without_common_base(reader, replace(e, root, root->arg[2])));
	if (e->op == OP_EQUAL && is_constant(e->arg[1], 0) && is_allocated(reader, root))
		return truth(e->pool, false);

	const struct poly *gap = poly_add(poly_of(e->arg[0]), poly_of(e->arg[1]), -1);

	if (root != root_of(poly_of(e->arg[1])) || gap->fits.count)
		return e;
	if (e->op == OP_SUB)
		return convert(e->type, poly_expr(gap));
	return is_allocated(reader, root) ? binary(e->op, poly_expr(gap), number(e->pool, 0)) : e;
}

void end_allocations(struct reader *reader, struct frame *frame)
{
	each (array, reader->allocations)
		each (item, frame->phis) {
			struct phi *phi = *item;

			if (array->loop == frame->loop && contains(phi->next, array->object))
				phi->next = new_temp(reader->pool, phi->next->type, "unknown",
						     1U << frame->loop->depth);
		}
}

bool check_allocations(struct reader *reader)
{
	if (!reader->allocations.count)
		return true;

	stmt_list statements = statements_in(reader->arena, &reader->nest->top);
	struct table misused = { 0 };

	each (stmt, statements) {
		struct stmt rest = **stmt;

		/* A whole grid had better be one that all threads share. */
		if (rest.address && !spans_rows(rest.address))
			rest.address = NULL;
		collect_stmt(&rest, &misused, NULL);
	}
	each (live_out, reader->nest->live_outs)
		collect(live_out->value, &misused, NULL);
	each (array, reader->allocations)
		if (table_get(&misused, array->object))
			return refuse(&reader->refusal, array->call->reason, array->call->where,
				      culprit_of(array->call));
	return true;
}
