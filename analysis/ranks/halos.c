/* `halo`: which fields have ghosts, and which nests wait for them.

       halo(u, v):   v[i][j] = u[i-1][j] + u[i][j+1];      waits for ghosts of u
		     if (rank == 0) v[1][j] = 0;           waits for none

   A nest under a condition may run on only some ranks, as a physical boundary or a source does. It
   takes part in exchanges only if it is a whole stencil, which all ranks must run alike.  */
#include "analysis/model/meaning.h"
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"

#include <string.h>

/* Whether the loops spell FIELD as NAME, or as a member of that object. */
static bool lies_in(const struct field *field, const struct path *name)
{
	size_t length = strlen(name->text);

	return !strncmp(field->name, name->text, length) && strchr(".-[", field->name[length]);
}

static bool mark_named(struct plan *plan, const struct path *name, bool *rotates)
{
	bool found = false;

	each (sweep, plan->sweeps)
		each (field, (*sweep)->fields)
			if (!(*field)->private_array &&
			    (is_called((*field)->meaning, name) || lies_in(*field, name))) {
				(*field)->has_ghosts = found = true;
				*rotates |= (*field)->meaning->varies != 0;
			}
	return found;
}

/* A pointer that changes in the region may be any of the named arrays. */
static bool mark_changing(struct plan *plan)
{
	bool found = false;

	each (sweep, plan->sweeps)
		each (field, (*sweep)->fields) {
			struct expr *root = root_of(poly_of((*field)->meaning));

			if (!(*field)->private_array && (!root || root->varies))
				(*field)->has_ghosts = found = true;
		}
	return found;
}

static bool mark_fields(struct plan *plan)
{
	bool rotates = false;

	each (name, plan->region->clauses.halos)
		if (!mark_named(plan, name, &rotates) && !mark_changing(plan)) {
			remark(plan->region->log, REMARK_ERROR, name->where,
			       "no loop of the region uses an array called '%s'; name it in 'halo' as the loops do",
			       name->text);
			return false;
		}
	if (rotates)
		mark_changing(plan);
	return true;
}

/* Whether the jump AT to LABEL passes over NEST, other than into or out of a loop. */
static bool skips(const struct plan *plan, int at, int label, const struct nest *nest)
{
	const struct flow *flow = plan->skeleton->flow;
	int target = plan->region->listing->labels.at[label];

	if (target < nest->end || target >= plan->region->end || flow->spans[at])
		return false;
	for (int begin = plan->region->begin; begin < at; begin++)
		if (flow->spans[begin] && flow->spans[begin]->end > at &&
		    flow->spans[begin]->end <= target)
			return false;
	return true;
}

static bool is_conditional(const struct plan *plan, const struct nest *nest)
{
	for (int at = plan->region->begin; at < nest->begin; at++) {
		const struct instr *instr = &plan->region->listing->instrs.at[at];

		if ((instr->kind == INSTR_JUMP || instr->kind == INSTR_BRANCH) &&
		    skips(plan, at, instr->label, nest))
			return true;
		if (instr->kind == INSTR_BRANCH && skips(plan, at, instr->other_label, nest))
			return true;
	}
	return false;
}

int moving_subscripts(const struct access *access)
{
	int count = 0;

	for (int d = 0; d < access->field->rank; d++)
		count += poly_varies_at(access->subscript[d], 0);
	return count;
}

/* The most subscripts that move in an access to a field with ghosts: of SWEEP, or else of any. */
static int span_of(const struct plan *plan, const struct sweep *only)
{
	int span = 0;

	each (sweep, plan->sweeps)
		each (access, (*sweep)->accesses)
			if ((!only || *sweep == only) && (*access)->field->has_ghosts &&
			    moving_subscripts(*access) > span)
				span = moving_subscripts(*access);
	return span;
}

static bool reads_neighbours(const struct sweep *sweep)
{
	const struct access *anchor = anchor_of(sweep, 0);

	each (access, sweep->accesses)
		for (int d = 0; d < (*access)->field->rank && (*access)->field->has_ghosts; d++)
			if (d >= anchor->field->rank ||
			    poly_expr((*access)->subscript[d]) != poly_expr(anchor->subscript[d]))
				return true;
	return false;
}

static bool is_steady(struct plan *plan, const struct sweep *sweep)
{
	struct survey survey = survey_sweep(plan, (struct sweep *)sweep);

	each (reach, survey.reaches)
		for (int d = 0; d < reach->field->rank && reach->field->has_ghosts; d++)
			if (meaning_of(plan->meanings, sweep->nest,
				       choose(reach->present, reach->low[d], reach->high[d]))
				    ->varies)
				return false;
	return !sweep->inspections.count;
}

/* Whether host code in the region may write to an array of numbers. */
static bool host_may_write(const struct region *region)
{
	each (fence, region->fences) {
		const struct instr *instr = &region->listing->instrs.at[fence->at];

		if (fence->fence == FENCE_OUTPUT)
			continue;
		if (instr->kind == INSTR_STORE
			    ? instr->address->op != OP_OBJECT &&
				      instr->value->type.kind != KIND_POINTER
			    : instr->kind != INSTR_LOAD && instr->kind != INSTR_RELEASE)
			return true;
	}
	return false;
}

static void untrack(struct plan *plan, const struct field *written)
{
	struct expr *root = written ? root_of(poly_of(written->meaning)) : NULL;

	each (sweep, plan->sweeps)
		each (field, (*sweep)->fields) {
			struct expr *other = root_of(poly_of((*field)->meaning));

			(*field)->is_untracked |=
				!root || !other || root == other || root->varies || other->varies;
		}
}

static void classify_nests(struct plan *plan)
{
	int span = span_of(plan, NULL);

	if (host_may_write(plan->region))
		untrack(plan, NULL);
	each (item, plan->sweeps) {
		struct sweep *sweep = *item;

		if (!is_conditional(plan, sweep->nest) ||
		    (span_of(plan, sweep) == span && reads_neighbours(sweep))) {
			sweep->ghosts = is_steady(plan, sweep) ? STENCIL_STEADY_GHOSTS
							       : STENCIL_CHANGING_GHOSTS;
			continue;
		}
		each (field, sweep->fields)
			if ((*field)->written && !(*field)->private_array)
				untrack(plan, *field);
	}
}

void derive_halos(struct plan *plan)
{
	if (!plan->region->clauses.halos.count || !plan->sweeps.count || !mark_fields(plan))
		return;
	classify_nests(plan);
	find_owned_box(plan);
}
