/* Whether a loop is worth reading as a nest, and whether a nest is worth its dispatch. These
   guesses bear only on speed.  */
#include "skeleton.h"

#include "reader.h"

/* A loop around more loops than this is not tried as one nest. */
enum { MAX_INNER_LOOPS = 24 };
/* Those that fill and destroy a std::vector do not count. */
enum { LOOPS_OF_VECTOR = 2 };
/* A short loop inside a refused one may run for every cell, and would not repay its dispatch. */
enum { SHORT_LOOP = 32, SHORT_AMONG_CELLS = 1024 };

/* Vectors and tapes can keep a sum's order, and still gain. */
static bool sums_in_vectors(const struct region *region, const struct nest *nest,
			    const struct carried *scalar)
{
	return scalar->is_sum && scalar->type.kind == KIND_REAL && scalar->type.bytes <= 8 &&
	       !nest->keeps_exceptions && region->clauses.target != TARGET_ON_CSL &&
	       !region->clauses.distribute;
}

/* Under `halo` a serial reduction has one too: its ghosts. */
bool has_gain(const struct region *region, const struct nest *nest, struct refusal *refusal)
{
	stmt_list statements = statements_in(region->pool->arena, &nest->top);
	bool loads = false;

	each (stmt, statements) {
		if ((*stmt)->kind == STMT_STORE)
			return true;
		loads |= (*stmt)->kind == STMT_LOAD;
	}
	if (!nest->outermost || !loads || (nest->check && !nest->live_outs.count))
		return refuse(refusal, REFUSE_NO_SWEEP, nest->where, NULL);

	const struct carried *serial = serial_scalar_of(nest->outermost);

	return !serial || region->clauses.halos.count || sums_in_vectors(region, nest, serial) ||
	       refuse(refusal, serial->is_sum ? REFUSE_SUM : REFUSE_ORDER, nest->where,
		      serial->name);
}

bool calls_heap(const struct skeleton *skeleton, int begin, int end, enum heap_call kind)
{
	for (int at = begin; at < end; at++)
		if (instr_at(skeleton, at)->heap == kind)
			return true;
	return false;
}

bool may_be_nest(const struct skeleton *skeleton, const struct span *span)
{
	int loops = 0;

	for (int at = span->head + 1, skip_to = 0; at < span->end; at++) {
		const struct instr *instr = instr_at(skeleton, at);

		if (instr->kind == INSTR_OPEN && instr->construct != CONSTRUCT_SIMD)
			return false;
		loops -= instr->heap == HEAP_ALLOCATES ? LOOPS_OF_VECTOR : 0;
		if (at >= skip_to && skeleton->flow->spans[at]) {
			skip_to = skeleton->flow->spans[at]->end;
			loops++;
		}
	}
	return loops <= MAX_INNER_LOOPS;
}

/* A row that is only copied or filled is as fast as written. */
static bool computes(struct arena *arena, const struct nest *nest)
{
	stmt_list statements = statements_in(arena, &nest->top);

	each (stmt, statements)
		if ((*stmt)->kind == STMT_STORE && (*stmt)->value->varies &&
		    (*stmt)->value->op != OP_TEMP)
			return true;
	return false;
}

/* Whether the loop at SPAN lies in another, and stores to an array outside its inner loops. */
static bool visits_cells(const struct skeleton *skeleton, const struct span *span,
			 const struct span *outer)
{
	for (int at = span->head + 1; outer && at < span->end; at++)
		if (skeleton->flow->spans[at])
			at = skeleton->flow->spans[at]->end - 1;
		else if (instr_at(skeleton, at)->kind == INSTR_STORE &&
			 !instr_at(skeleton, at)->subject &&
			 instr_at(skeleton, at)->address->op != OP_OBJECT &&
			 instr_at(skeleton, at)->value->type.kind != KIND_POINTER)
			return true;
	return false;
}

bool keeps_inner_nests(struct skeleton *skeleton, const struct span *span, const struct span *outer,
		       int first, struct refusal refusal)
{
	struct region *region = skeleton->region;
	struct nest **nests = region->nests.at + first;
	int count = region->nests.count - first, deepest = 0;
	int least = visits_cells(skeleton, span, outer) ? SHORT_AMONG_CELLS : SHORT_LOOP;
	bool makes_rows = outer && calls_heap(skeleton, span->begin, span->end, HEAP_ALLOCATES) &&
			  !calls_heap(skeleton, span->begin, span->end, HEAP_FREES);
	bool is_sweep =
		refusal.reason && (makes_rows || moves_through_grids(skeleton, span, nests, count));

	for (int i = 0; i < count; i++) {
		const struct nest *nest = nests[i];

		if (nest->depth > deepest &&
		    (!refusal.reason || most_points(region->pool->arena, nest) > least) &&
		    (!is_sweep || nest->depth > 1 ||
		     (!nest->is_slice && stores_to_grid(region, nest) &&
		      computes(region->pool->arena, nest))))
			deepest = nest->depth;
	}
	for (int i = 0; i < count; i++)
		nests[i]->is_slice |= is_sweep;
	/* A loop around routines is skeleton, as a time loop is. */
	if (refusal.reason == REFUSE_HELPER && joins_after(region, span->begin))
		return deepest;
	if (deepest && ((is_sweep && deepest == 1) ||
			(refusal.reason >= REFUSE_BOUND && refusal.reason <= REFUSE_GATHER &&
			 (is_sweep || outer || refusal.reason != REFUSE_BASE)))) {
		push(region->pool->arena, region->host_loops, refusal);
		for (int i = 0; i < count; i++)
			nests[i]->is_slice |= outer && deepest == 1;
	}
	return deepest;
}
