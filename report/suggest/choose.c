/* Chooses among a file's candidates: the outermost, unless one inside it does better. Regions must
   not nest, and a helper with a region of its own cannot join its caller's.  */
#include "candidate.h"

typedef LIST(const struct candidate *) candidate_list;

static bool calls(const struct candidate *candidate, function_ref function)
{
	each (helper, candidate->statement.helpers)
		if (*helper == function)
			return true;
	return false;
}

static bool encloses(const struct candidate *outer, const struct candidate *inner)
{
	if (outer->function != inner->function)
		return calls(outer, inner->function);
	return outer != inner && outer->statement.begin <= inner->statement.begin &&
	       inner->statement.end <= outer->statement.end;
}

static bool includes(nest_set all, nest_set some)
{
	each (nest, some) {
		bool found = false;

		each (other, all)
			found |= *other == *nest;
		if (!found)
			return false;
	}
	return true;
}

static bool loses_nothing(const struct candidate *a, const struct candidate *b)
{
	return includes(a->accepted, b->gaining) && includes(a->time_tiled, b->time_tiled);
}

/* Warnings are a price worth paying only for time tiles that no inner candidate gets, or for one
   pragma in place of many.  */
static bool is_worthwhile(const struct search *search, const struct candidate *outer)
{
	enum { MANY_NESTS = 4 };
	nest_set tiled_inside = { 0 };
	bool has_quieter = false;
	int most_inside = 0;

	if (!(outer->gaining.count || outer->worker) || calls(outer, outer->function))
		return false;
	each (item, search->candidates) {
		const struct candidate *inner = *item;

		if (inner->statement.is_region &&
		    (encloses(inner, outer) || encloses(outer, inner)))
			return false;
		if (!inner->gaining.count || calls(inner, inner->function) ||
		    !encloses(outer, inner))
			continue;
		if (!loses_nothing(outer, inner))
			return false;
		most_inside =
			inner->gaining.count > most_inside ? inner->gaining.count : most_inside;
		if (inner->warnings >= outer->warnings)
			continue;
		has_quieter = true;
		each (nest, inner->time_tiled)
			push(search->arena, tiled_inside, *nest);
	}
	return !has_quieter || !includes(tiled_inside, outer->time_tiled) ||
	       outer->gaining.count >= most_inside + MANY_NESTS;
}

/* C++ compiles a template's loop once for each instance. */
static bool is_covered(candidate_list worthwhile, const struct candidate *const *candidate)
{
	each (other, worthwhile)
		if (encloses(*other, *candidate) ||
		    (other < candidate &&
		     (*other)->statement.where == (*candidate)->statement.where))
			return true;
	return false;
}

static void say(advice_list *advice, const struct candidate *about, source_loc where,
		const char *lead, const char *text)
{
	struct arena *arena = about->log.arena;

	push(arena, *advice,
	     (struct advice){ about->function, where, arena_printf(arena, "%s %s", lead, text),
			      false });
}

static void propose(advice_list *advice, const struct candidate *chosen, bool explains)
{
	const char *summary =
		chosen->gaining.count
			? chosen->summary
			: arena_printf(
				  chosen->log.arena,
				  "would suit what looks like a time loop, if '%s' sweeps grids; then build every file with -fplugin-arg-stencil-routines",
				  chosen->worker);

	say(advice, chosen, chosen->statement.where, "'#pragma stencil' here", summary);
	advice->at[advice->count - 1].proposes = true;
	/* With no nest of its own, it was appraised without the routines that it needs. */
	each (note, chosen->log.remarks)
		if (chosen->gaining.count && (explains || note->severity != REMARK_DECISION))
			say(advice, chosen, note->where, "with it:", note->text);
}

static void propose_block(advice_list *advice, const struct candidate *first)
{
	say(advice, first, first->statement.where,
	    arena_printf(first->log.arena, "the nests from here to line %d", first->last_line),
	    "would share tiles in a '{ }' block, with one pragma before it in place of theirs");
}

static bool is_told(const advice_list *advice, source_loc where)
{
	each (known, *advice)
		if (known->where == where)
			return true;
	return false;
}

/* Says why heavy loops are passed over; or, if it EXPLAINS, all that store to arrays. */
static void tell_refusals(const struct search *search, candidate_list worthwhile, bool explains,
			  advice_list *advice)
{
	each (item, search->candidates) {
		const struct candidate *passed = *item;
		bool is_moot = !explains && !passed->is_heavy;

		each (other, worthwhile)
			is_moot |= *other == *item || encloses(*other, *item);
		each (other, search->candidates)
			is_moot |= (*other)->statement.is_region && encloses(*other, passed);
		if (is_moot)
			continue;
		each (note, passed->log.remarks)
			if (passed->has_refusal && note->severity != REMARK_DECISION &&
			    !is_told(advice, note->where))
				say(advice, passed, note->where, "with a pragma:", note->text);
		if (passed->is_nest && passed->in_vain && !is_told(advice, passed->statement.where))
			say(advice, passed, passed->statement.where,
			    "a pragma here would gain nothing:", passed->in_vain);
	}
}

advice_list choose_pragmas(const struct search *search, bool explains)
{
	candidate_list worthwhile = { 0 };
	advice_list advice = { 0 };
	const struct candidate *run = NULL;

	each (candidate, search->candidates)
		if (is_worthwhile(search, *candidate))
			push(search->arena, worthwhile, *candidate);
	each (item, worthwhile) {
		if (is_covered(worthwhile, item))
			continue;
		propose(&advice, *item, explains);
		if ((*item)->run && (*item)->run != run)
			propose_block(&advice, run = (*item)->run);
	}
	tell_refusals(search, worthwhile, explains, &advice);
	return advice;
}
