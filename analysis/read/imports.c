/* Which calls of other files are worth importing, and which imports have been of no use. A nest
   must hold an import whole, since the host has no statements for its instructions.  */
#include "skeleton.h"

static bool holds(const struct nest *nest, int begin, int end)
{
	return nest->begin <= begin && end <= nest->end;
}

static const struct nest *nest_around(const struct region *region, int begin, int end)
{
	each (nest, region->nests)
		if (holds(*nest, begin, end))
			return *nest;
	return NULL;
}

offer_list offers_in(const struct region *region, const struct nest *nest)
{
	offer_list offers = { 0 };
	struct table seen = { 0 };

	each (import, region->listing->imports)
		each (offer, import->offers)
			if (holds(nest, import->begin, import->end) && !table_get(&seen, *offer)) {
				table_put(region->pool->arena, &seen, *offer, import);
				push(region->pool->arena, offers, *offer);
			}
	return offers;
}

/* A loop around sweeps or routines has its gain already, unless those may be for single cells. A
   guess may miss, and so is not worth even the gain of rows.  */
static bool may_become_nest(const struct region *region, const struct span *loop, bool is_guess)
{
	bool has_nests = false, joins = false, may_serve_cells = false;

	each (nest, region->nests)
		has_nests |= loop->begin <= (*nest)->begin && (*nest)->end <= loop->end;
	each (fence, region->fences) {
		may_serve_cells |= fence->has_calls && fence->at == loop->head;
		joins |= fence->joins && loop->begin <= fence->at && fence->at < loop->end;
	}
	return may_serve_cells ? !(is_guess && has_nests) : !has_nests && !joins;
}

static bool blocks_nest(const struct skeleton *skeleton, int at)
{
	const struct region *region = skeleton->region;
	const struct span *loop = skeleton->flow->holders[at];

	return loop && loop->begin >= region->begin && !nest_around(region, at, at + 1) &&
	       may_become_nest(region, loop, instr_at(skeleton, at)->has_guesses);
}

void review_imports(struct skeleton *skeleton)
{
	struct region *region = skeleton->region;

	each (import, region->listing->imports)
		if (region->begin <= import->begin && import->end <= region->end &&
		    !nest_around(region, import->begin, import->end)) {
			import->is_stray = true;
			import->refusal = refusal_around(skeleton, import->begin, import->end);
		}
	/* Clauses find arrays by their names, which another file may give to others. */
	if (!admits_routines(region) || region->clauses.temporaries.count)
		return;
	for (int at = region->begin; at < region->end; at++)
		if ((instr_at(skeleton, at)->linkage || instr_at(skeleton, at)->has_guesses) &&
		    blocks_nest(skeleton, at))
			push(region->pool->arena, region->blocking_calls, at);
}
