/* Walks a region from the outside in. A loop that reads as one sweep is a nest. Any other is part
   of the skeleton, and the walk goes on inside it.

       for (t...) {                                skeleton: its counter picks no place in a grid
	   for (i...) for (j...) v[i][j] = ...;    a nest
	   swap(u, v);                             skeleton
	   save(u);                                skeleton, behind a fence
       }  */
#include "skeleton.h"

#include "reader.h"

enum { MAX_PREAMBLE = 32 };

struct attempt {
	int begin;
	struct nest *nest;
	struct refusal refusal;
};

struct place {
	int time_loop;
	/* The innermost host loop, or NULL. */
	const struct span *loop;
	/* Every thread of a team runs this code; or one of them does, if SERIAL. */
	bool team, serial;
};

static const struct variable *variable_set_by(const struct skeleton *skeleton,
					      const struct instr *instr)
{
	if (!instr->result || instr->result->op != OP_VARIABLE)
		return NULL;
	return &skeleton->region->listing->variables.at[instr->result->value];
}

static bool sets_temporary(const struct skeleton *skeleton, int at, int end)
{
	const struct instr *instr = instr_at(skeleton, at);

	return (instr->kind == INSTR_ASSIGN || instr->kind == INSTR_LOAD) &&
	       variable_set_by(skeleton, instr)->temporary &&
	       variable_set_by(skeleton, instr)->last < end;
}

/* Whether the instruction AT sets a scalar that is set again between BEGIN and END. */
static bool initialises(const struct skeleton *skeleton, int at, int begin, int end)
{
	const struct instr *instr = instr_at(skeleton, at);
	bool stores = instr->kind == INSTR_STORE && instr->address->op == OP_OBJECT;

	for (int i = begin; i < end && (stores || instr->kind == INSTR_ASSIGN); i++)
		if (stores ? instr_at(skeleton, i)->kind == INSTR_STORE &&
				     instr_at(skeleton, i)->address == instr->address
			   : instr_at(skeleton, i)->result == instr->result)
			return true;
	return false;
}

/* Moves BEGIN back, no further than FLOOR, over whole statements that prepare what follows. */
static int with_preamble(const struct skeleton *skeleton, int floor, int begin, int end)
{
	int sequence = instr_at(skeleton, begin)->sequence, first = begin;

	while (first > floor &&
	       instr_at(skeleton, first - 1)->site == instr_at(skeleton, begin)->site)
		first--;
	for (int at = first - 1; at >= floor && begin - at < MAX_PREAMBLE; at--) {
		if (instr_at(skeleton, at)->sequence != sequence ||
		    !(sets_temporary(skeleton, at, end) || initialises(skeleton, at, begin, end)))
			break;
		if (at == floor || instr_at(skeleton, at - 1)->site != instr_at(skeleton, at)->site)
			first = at;
	}
	return first;
}

static struct attempt *attempt_at(struct skeleton *skeleton, int begin, int end, bool may_be_time)
{
	struct region *region = skeleton->region;
	struct arena *arena = region->pool->arena;
	struct attempt *attempt = table_get(&skeleton->attempts, instr_at(skeleton, end - 1));

	if (attempt)
		return attempt;
	attempt = make(arena, struct attempt);
	attempt->begin = begin;
	table_put(arena, &skeleton->attempts, instr_at(skeleton, end - 1), attempt);
	if (instr_at(skeleton, begin)->sequence != instr_at(skeleton, end - 1)->sequence) {
		refuse(&attempt->refusal, REFUSE_TRIP_COUNT, instr_at(skeleton, end - 1)->where,
		       NULL);
		return attempt;
	}

	bool untiles = !region->placements.count &&
		       !table_get(&skeleton->keeps_blocks, instr_at(skeleton, end - 1));
	struct nest *nest =
		read_nest(region, skeleton->flow, begin, end, untiles, &attempt->refusal);

	if (nest && has_gain(region, nest, &attempt->refusal) &&
	    !(may_be_time && is_time_loop(arena, nest)))
		attempt->nest = nest;
	return attempt;
}

void reject_nest(struct skeleton *skeleton, const struct nest *nest, struct refusal refusal)
{
	struct arena *arena = skeleton->region->pool->arena;
	const struct instr *last = instr_at(skeleton, nest->end - 1);
	struct attempt *attempt = table_get(&skeleton->attempts, last);

	*attempt = (struct attempt){ attempt->begin, .refusal = refusal };
	if (!nest->is_untiled)
		return;
	table_put(arena, &skeleton->attempts, last, NULL);
	table_put(arena, &skeleton->keeps_blocks, last, attempt);
}

struct refusal refusal_around(const struct skeleton *skeleton, int begin, int end)
{
	for (int at = end; at < skeleton->region->end; at++) {
		const struct attempt *attempt =
			table_get(&skeleton->attempts, instr_at(skeleton, at));

		if (attempt && attempt->begin <= begin)
			return attempt->refusal;
	}
	return (struct refusal){ 0 };
}

static void add_own_fence(struct skeleton *skeleton, int at, struct place place)
{
	struct region *region = skeleton->region;
	const struct instr *instr = instr_at(skeleton, at);
	bool together = place.team && !place.serial;

	/* Threads that share a queue see each other's nests without a flush. */
	if (!fence_of(skeleton, instr) || (instr->is_barrier && place.team))
		return;
	push(region->pool->arena, region->fences,
	     (struct host_fence){ at, fence_of(skeleton, instr),
				  .joins = may_join(instr) && admits_routines(region) &&
					   !(together && instr->callee == CALLS_REGION),
				  .together = together });
}

bool joins_after(const struct region *region, int begin)
{
	each (fence, region->fences)
		if (fence->joins && fence->at >= begin)
			return true;
	return false;
}

static void drop_fences_from(struct region *region, int begin)
{
	while (region->fences.count && region->fences.at[region->fences.count - 1].at >= begin)
		region->fences.count--;
}

static void accept(struct skeleton *skeleton, struct nest *nest, struct place place)
{
	struct region *region = skeleton->region;

	drop_fences_from(region, nest->begin);
	nest->time_loop = place.time_loop;
	nest->in_team = place.team;
	nest->is_slice = false;
	if (nest->check) {
		nest->check->threaded = nest->threaded;
		accept(skeleton, nest->check, place);
	}
	push(region->pool->arena, region->nests, nest);
}

/* A single loop that stores only characters is taken to build a string. */
static bool stores_to_array(const struct skeleton *skeleton, int begin, int end)
{
	for (int at = begin, loops = 0; at < end; at++) {
		const struct instr *instr = instr_at(skeleton, at);

		loops += skeleton->flow->spans[at] != NULL;
		if (instr->kind == INSTR_STORE && instr->address->op != OP_OBJECT &&
		    instr->value->type.kind != KIND_POINTER &&
		    (loops > 1 || instr->value->type.bytes > 1))
			return true;
		if (instr->stores)
			return true;
	}
	return false;
}

/* The user hears of a loop that looks like a sweep, and of any other only if nothing is left. */
static void note_refusal(struct skeleton *skeleton, struct refusal refusal, int begin, int end)
{
	struct region *region = skeleton->region;

	if (!refusal.reason)
		return;
	if (!stores_to_array(skeleton, begin, end)) {
		/* Such a loop may be the destructor's, which the user has not written. */
		if (!calls_heap(skeleton, begin, end, HEAP_FREES))
			push(region->pool->arena, region->host_loops, refusal);
		return;
	}
	if (refusal.reason == REFUSE_SWEEP_ELSEWHERE)
		refusal.reason = REFUSE_CALL;
	push(region->pool->arena, region->refusals, refusal);
}

static void walk(struct skeleton *skeleton, int begin, int end, struct place place);

static bool is_parallel_for(const struct skeleton *skeleton, int open);

/* Whether all that the loop repeats is one `omp parallel for`, as a vertical solver does. */
static bool repeats_parallel_for(const struct skeleton *skeleton, const struct span *span)
{
	int constructs = 0;

	for (int at = span->head + 1; at < span->end; at++) {
		const struct instr *instr = instr_at(skeleton, at);

		if (skeleton->flow->spans[at] ||
		    (instr->kind != INSTR_OPEN && instr->fence >= FENCE_FLUSH))
			return false;
		if (instr->kind != INSTR_OPEN)
			continue;
		if (instr->construct != CONSTRUCT_PARALLEL || !is_parallel_for(skeleton, at))
			return false;
		constructs++;
		at = instr->partner;
	}
	return constructs == 1;
}

static int first_free(const struct region *region, int begin)
{
	int end = region->nests.count ? region->nests.at[region->nests.count - 1]->end : 0;

	return end > begin ? end : begin;
}

static void walk_loop(struct skeleton *skeleton, int floor, const struct span *span,
		      struct place place)
{
	struct region *region = skeleton->region;
	int nests = region->nests.count, refusals = region->refusals.count,
	    host_loops = region->host_loops.count;
	const struct instr *entrance = side_entrance(skeleton->flow, span->begin, span->end);
	bool threaded = !place.team && repeats_parallel_for(skeleton, span);
	struct refusal refusal = { 0 };

	if (entrance) {
		refuse(&refusal, REFUSE_JUMP_IN, entrance->where, NULL);
	} else if (threaded || ((!place.team || place.serial) && may_be_nest(skeleton, span))) {
		int begin =
			with_preamble(skeleton, first_free(region, floor), span->begin, span->end);
		/* The label that it leaves by belongs to it, so that the host can act after it. */
		bool has_exit = span->end < skeleton->region->end &&
				instr_at(skeleton, span->end)->kind == INSTR_LABEL &&
				!side_entrance(skeleton->flow, span->begin, span->end + 1);
		const struct attempt *attempt =
			attempt_at(skeleton, begin, span->end + has_exit, true);

		if (attempt->nest) {
			attempt->nest->threaded = threaded;
			accept(skeleton, attempt->nest, place);
			return;
		}
		if (!threaded)
			refusal = attempt->refusal;
	}

	const struct span *outer = place.loop;

	if (place.time_loop < 0)
		place.time_loop = span->begin;
	place.loop = span;
	/* The loops that stand for one call have no statements to dispatch apart. */
	if (instr_at(skeleton, span->begin)->site != instr_at(skeleton, span->end - 1)->site)
		walk(skeleton, span->head + 1, span->end, place);
	if (keeps_inner_nests(skeleton, span, outer, nests, refusal) ||
	    (!entrance && loop_joins_calls(skeleton, span, outer)))
		return;
	region->nests.count = nests;
	if (refusal.reason == REFUSE_ORDER || refusal.reason == REFUSE_SUM)
		region->host_loops.count = host_loops;
	if (region->refusals.count == refusals &&
	    (region->host_loops.count == host_loops ||
	     stores_to_array(skeleton, span->begin, span->end)))
		note_refusal(skeleton, refusal, span->begin, span->end);
	drop_fences_from(region, span->begin);
	fence_host_loop(skeleton, span,
			entrance || (refusal.reason == REFUSE_POINTER_STORE &&
				     !has_loop_inside(skeleton->flow, span)));
}

/* Whether the parallel construct at OPEN does nothing but run one `omp for`. */
static bool is_parallel_for(const struct skeleton *skeleton, int open)
{
	int close = instr_at(skeleton, open)->partner, loops = 0;

	for (int at = open + 1; at < close; at++) {
		const struct instr *instr = instr_at(skeleton, at);
		const struct variable *variable = variable_set_by(skeleton, instr);

		if (instr->kind == INSTR_OPEN && instr->construct == CONSTRUCT_FOR) {
			loops++;
			at = instr->partner;
		} else if (instr->serves_reduction) {
			continue;
		} else if (instr->kind == INSTR_ASSIGN || instr->kind == INSTR_LOAD) {
			if (!variable->temporary &&
			    (variable->first < open || variable->last > close))
				return false;
		} else if (instr->kind != INSTR_DECLARE && instr->kind != INSTR_RELEASE) {
			return false;
		}
	}
	return loops == 1;
}

static bool try_construct(struct skeleton *skeleton, int open, struct place place)
{
	const struct instr *instr = instr_at(skeleton, open);
	const struct attempt *attempt = attempt_at(skeleton, open, instr->partner + 1, false);

	/* Only one thread of a team would hear of a failed check. */
	if (attempt->nest && attempt->nest->check && instr->construct == CONSTRUCT_FOR)
		reject_nest(
			skeleton, attempt->nest,
			(struct refusal){ REFUSE_OPENMP, instr->where,
					  "for' with an error check, apart from its 'parallel" });
	if (!attempt->nest) {
		note_refusal(skeleton, attempt->refusal, open, instr->partner);
		return false;
	}
	attempt->nest->threaded = instr->construct != CONSTRUCT_SIMD;
	attempt->nest->collective = instr->construct == CONSTRUCT_FOR;
	accept(skeleton, attempt->nest, place);
	return true;
}

static bool try_team(struct skeleton *skeleton, int open, struct place place)
{
	struct region *region = skeleton->region;
	int nests = region->nests.count;

	place.team = true;
	walk(skeleton, open + 1, instr_at(skeleton, open)->partner, place);

	bool is_used = region->nests.count > nests || joins_after(region, open);

	region->inner_team |= is_used;
	return is_used;
}

/* Whether the construct at OPEN has been dealt with. If not, it stays whole. */
static bool walk_construct(struct skeleton *skeleton, int open, struct place place)
{
	const struct instr *instr = instr_at(skeleton, open);

	switch (instr->construct) {
	case CONSTRUCT_PARALLEL:
		if (place.team)
			return false;
		return is_parallel_for(skeleton, open) ? try_construct(skeleton, open, place)
						       : try_team(skeleton, open, place);
	case CONSTRUCT_FOR:
		return place.team && !place.serial && try_construct(skeleton, open, place);
	case CONSTRUCT_SIMD:
		return (!place.team || place.serial) && try_construct(skeleton, open, place);
	case CONSTRUCT_SERIAL:
		place.serial = true;
		if (place.team)
			walk(skeleton, open + 1, instr->partner, place);
		return place.team;
	case CONSTRUCT_REGION:
		return true;
	default:
		note_refusal(skeleton,
			     (struct refusal){ instr->reason, instr->where, culprit_of(instr) },
			     open, instr->partner);
		return false;
	}
}

/* A store to one cell of a grid, such as a point source, can share the tiles of the sweeps. */
static bool try_point(struct skeleton *skeleton, int floor, int at, struct place place)
{
	const struct instr *instr = instr_at(skeleton, at);

	if (place.time_loop < 0 || (place.team && !place.serial) || instr->kind != INSTR_STORE ||
	    instr->value->type.kind == KIND_POINTER || instr[1].site == instr->site ||
	    instr[-1].site == instr->site)
		return false;

	int begin = at;

	while (begin > first_free(skeleton->region, floor) &&
	       sets_temporary(skeleton, begin - 1, at + 1) &&
	       instr_at(skeleton, begin - 1)->sequence == instr->sequence)
		begin--;
	while (begin < at && instr_at(skeleton, begin - 1)->site == instr_at(skeleton, begin)->site)
		begin++;

	const struct attempt *attempt = attempt_at(skeleton, begin, at + 1, false);

	if (attempt->nest)
		accept(skeleton, attempt->nest, place);
	return attempt->nest;
}

static void walk(struct skeleton *skeleton, int begin, int end, struct place place)
{
	for (int at = begin; at < end; at++) {
		const struct instr *instr = instr_at(skeleton, at);
		const struct span *span = skeleton->flow->spans[at];

		if (span && span->end <= end) {
			walk_loop(skeleton, begin, span, place);
			at = span->end - 1;
		} else if (instr->kind == INSTR_OPEN) {
			if (!walk_construct(skeleton, at, place)) {
				drop_fences_from(skeleton->region, at);
				add_fence(skeleton, at,
					  instr->construct == CONSTRUCT_FOR ? FENCE_FLUSH_TOGETHER
									    : FENCE_FLUSH);
			}
			at = instr->partner;
		} else if (!try_point(skeleton, begin, at, place)) {
			add_own_fence(skeleton, at, place);
		}
	}
}

static bool has_orphaned_for(const struct skeleton *skeleton)
{
	for (int at = skeleton->region->begin; at < skeleton->region->end; at++) {
		const struct instr *instr = instr_at(skeleton, at);

		if (instr->kind == INSTR_OPEN && instr->construct == CONSTRUCT_FOR)
			return true;
		if (instr->kind == INSTR_OPEN)
			at = instr->partner;
	}
	return false;
}

void find_nests(struct skeleton *skeleton)
{
	struct region *region = skeleton->region;
	const struct instr *entrance = side_entrance(skeleton->flow, region->begin, region->end);

	region->nests.count = region->fences.count = region->refusals.count =
		region->host_loops.count = 0;
	region->inner_team = false;
	region->outer_team = has_orphaned_for(skeleton);
	skeleton->first_refusal = (struct refusal){ 0 };
	if (entrance)
		refuse(&skeleton->first_refusal, REFUSE_JUMP_IN, entrance->where, NULL);
	else
		walk(skeleton, region->begin, region->end,
		     (struct place){ .time_loop = region->clauses.is_routine ? region->begin : -1,
				     .team = region->outer_team });
}
