/* OpenMP's data-sharing attributes. One thread submits a nest for its whole team, and any thread
   may run any point. So a value that each thread has to itself must be the same in all of them, and
   must not pass from one iteration to the next, or out of the nest.  */
#include "reader.h"

/* A private array larger than this is not compared between threads. */
enum { MAX_COMPARED_BYTES = 256 };

/* The parallel construct around the instruction AT, or -1 if that is in a caller. */
static int team_around(const struct listing *listing, int at)
{
	for (int open = at; open >= 0; open--) {
		const struct instr *instr = &listing->instrs.at[open];

		if (instr->kind == INSTR_OPEN && instr->construct == CONSTRUCT_PARALLEL &&
		    instr->partner > at)
			return open;
	}
	return -1;
}

bool share_team(const struct region *region, const struct nest *a, const struct nest *b)
{
	return team_around(region->listing, a->begin) == team_around(region->listing, b->begin);
}

/* Whether each thread that reaches the instruction AT has its own LEAF, a variable or an object. */
static bool is_private_at(const struct listing *listing, const struct expr *leaf, int at)
{
	int team = team_around(listing, at);

	if (leaf->op == OP_OBJECT && !listing->objects.at[leaf->value].automatic)
		return listing->objects.at[leaf->value].is_thread_local;
	if (team < 0 || (leaf->op == OP_VARIABLE && listing->variables.at[leaf->value].temporary &&
			 listing->variables.at[leaf->value].first > team))
		return true;
	for (int i = team; i < at; i++)
		if (listing->instrs.at[i].kind == INSTR_DECLARE &&
		    listing->instrs.at[i].result == leaf)
			return true;
	return false;
}

static bool is_private_place(const struct listing *listing, struct expr *place, int at)
{
	struct expr *leaf = place->op == OP_CELL ? root_of(poly_of(place->arg[0])) : place;

	return leaf && (leaf->op == OP_OBJECT || leaf == place) && is_private_at(listing, leaf, at);
}

void share_loop(struct reader *reader, struct frame *frame, const struct phi *counter)
{
	each (item, frame->phis)
		if (*item != counter && is_private_place(reader->region->listing,
							 (*item)->slot->place, frame->span.begin)) {
			/* A closed form would count the iterations of all threads. */
			(*item)->step = NULL;
			push(reader->arena, reader->private_phis, *item);
		}
}

static bool is_carried(const struct phi *phi)
{
	if (phi->again)
		each (carried, phi->again->parent->carried)
			if (*carried == phi->slot->carried)
				return true;
	return false;
}

static const struct expr *thread_local_in(const struct listing *listing, const struct expr *e)
{
	const struct expr *found = NULL;

	if (e && e->op == OP_OBJECT && listing->objects.at[e->value].is_thread_local)
		return e;
	for (int i = 0; e && i < MAX_OPERANDS && !found; i++)
		found = thread_local_in(listing, e->arg[i]);
	return found;
}

static bool is_joined(struct reader *reader, struct expr *place)
{
	const struct listing *listing = reader->region->listing;
	int begin = reader->nest->begin;

	each (phi, reader->private_phis)
		if ((*phi)->slot->place == place && is_carried(*phi))
			return listing->instrs.at[begin].construct == CONSTRUCT_FOR &&
			       is_joined_by_hand(reader, place, (*phi)->slot->carried,
						 team_around(listing, begin));
	return false;
}

bool check_sharing(struct reader *reader)
{
	const struct listing *listing = reader->region->listing;
	const struct nest *nest = reader->nest;
	const struct instr *first = &listing->instrs.at[nest->begin];

	each (phi, reader->private_phis)
		if (is_carried(*phi) && !is_joined(reader, (*phi)->slot->place))
			return refuse(&reader->refusal, REFUSE_THREAD_VALUE, nest->where,
				      (*phi)->slot->carried->name);
	if (first->kind == INSTR_OPEN && first->construct == CONSTRUCT_FOR)
		each (result, nest->live_outs)
			if (is_private_place(listing, result->place, nest->begin) &&
			    !is_joined(reader, result->place))
				return refuse(&reader->refusal, REFUSE_THREAD_VALUE, nest->where,
					      expr_text(result->place));
	for (int at = nest->begin, threaded_until = 0; at < nest->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];
		const struct expr *object = thread_local_in(listing, instr->address);

		if (instr->kind == INSTR_OPEN && instr->construct != CONSTRUCT_SIMD &&
		    instr->partner > threaded_until)
			threaded_until = instr->partner;
		object = object ? object : thread_local_in(listing, instr->value);
		if (object && at < threaded_until)
			return refuse(&reader->refusal, REFUSE_THREAD_VALUE, instr->where,
				      object->name);
	}
	return true;
}

static bool stores_to(struct arena *arena, const struct nest *nest, const struct expr *object)
{
	stmt_list statements = statements_in(arena, &nest->top);

	each (stmt, statements)
		if ((*stmt)->kind == STMT_STORE && root_of(poly_of((*stmt)->address)) == object)
			return true;
	return false;
}

enum sharing sharing_of(const struct region *region, const struct nest *nest,
			const struct expr *leaf)
{
	const struct listing *listing = region->listing;

	if (!nest->collective || !is_private_at(listing, leaf, nest->begin))
		return SHARED;
	if (leaf->op == OP_VARIABLE)
		return PRIVATE_VALUE;

	const struct object *object = &listing->objects.at[leaf->value];

	/* Scratch, which nothing else can fill or read. */
	if (object->first >= nest->begin && object->last < nest->end &&
	    stores_to(region->pool->arena, nest, leaf))
		return SHARED;
	return object->bytes && object->bytes <= MAX_COMPARED_BYTES &&
			       !stores_to(region->pool->arena, nest, leaf)
		       ? PRIVATE_CONTENTS
		       : PRIVATE_VALUE;
}
