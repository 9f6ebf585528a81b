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
	return includes(a->gaining, b->gaining) && includes(a->time_tiled, b->time_tiled);
}

/* Warnings are a price worth paying only for time tiles that no inner candidate gets. */
static bool is_worthwhile(const struct search *search, const struct candidate *outer)
{
	nest_set tiled_inside = { 0 };
	bool has_quieter = false;

	if (!outer->gaining.count || calls(outer, outer->function))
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
		if (inner->warnings >= outer->warnings)
			continue;
		has_quieter = true;
		each (nest, inner->time_tiled)
			push(search->arena, tiled_inside, *nest);
	}
	return !has_quieter || !includes(tiled_inside, outer->time_tiled);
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
	say(advice, chosen, chosen->statement.where, "'#pragma stencil' here", chosen->summary);
	advice->at[advice->count - 1].proposes = true;
	each (note, chosen->log.remarks)
		if (explains || note->severity != REMARK_DECISION)
			say(advice, chosen, note->where, "with it:", note->text);
}

static void propose_block(advice_list *advice, const struct candidate *first)
{
	say(advice, first, first->statement.where,
	    arena_printf(first->log.arena, "the nests from here to line %d", first->last_line),
	    "would share tiles in a '{ }' block, with one pragma before it in place of theirs");
}

/* A refusal is told for the innermost statement that meets it, and so only once. */
static void tell_refusals(const struct search *search, candidate_list worthwhile,
			  advice_list *advice)
{
	each (item, search->candidates) {
		bool is_moot = false;

		each (other, worthwhile)
			is_moot |= *other == *item || encloses(*other, *item);
		each (other, search->candidates)
			is_moot |= encloses(*item, *other) && (*other)->has_refusal;
		each (note, (*item)->log.remarks)
			if (!is_moot && (*item)->has_refusal && note->severity != REMARK_DECISION)
				say(advice, *item, note->where, "with a pragma:", note->text);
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
	if (explains)
		tell_refusals(search, worthwhile, &advice);
	return advice;
}
