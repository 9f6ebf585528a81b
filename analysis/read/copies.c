/* Tells which copies of helpers could give way to a call of one routine. */
#include "skeleton.h"

#include <stdlib.h>

/* A constant up to this may be a radius, a stride or a colour. A larger one is taken for a size. */
enum { SMALL_CONSTANT = 32, MAX_LOOK_BACK = 32 };
/* So few nests with no time loop are copied, since only fusion gains there. */
enum { FEW_NESTS = 8 };

static bool mentions_any(const struct expr *e, const struct table *variables)
{
	return e && (table_get(variables, e) || mentions_any(e->arg[0], variables) ||
		     mentions_any(e->arg[1], variables) || mentions_any(e->arg[2], variables));
}

/* Whether the argument set AT is a small constant, or points into the middle of an array. */
static bool is_special(const struct listing *listing, int at, const struct table *special)
{
	const struct expr *value = listing->instrs.at[at].value;

	if (value->op == OP_INTEGER)
		return is_integer(value->type) && llabs(value->value) <= SMALL_CONSTANT;
	if (value->op != OP_VARIABLE)
		return value->type.kind == KIND_POINTER && value->op == OP_ADD;
	if (!listing->variables.at[value->value].temporary)
		return table_get(special, value);
	for (int before = at - 1; before >= 0 && at - before < MAX_LOOK_BACK; before--)
		if (listing->instrs.at[before].result == value)
			return listing->instrs.at[before].kind == INSTR_ASSIGN &&
			       is_special(listing, before, special);
	return false;
}

/* Whether E does more with one of the CONSTANTS than to add or subtract it. */
static bool scales_by(const struct expr *e, const struct table *constants)
{
	if (!e || table_get(constants, e))
		return e;
	for (int i = 0; i < MAX_OPERANDS; i++)
		if (!((e->op == OP_ADD || e->op == OP_SUB) && e->arg[i] &&
		      table_get(constants, e->arg[i]) && is_integer(e->type)) &&
		    scales_by(e->arg[i], constants))
			return true;
	return false;
}

/* Whether such an argument reaches a subscript or a loop's test. SPECIAL gains its parameter.
   With MEASURES, one that is only added to a subscript does not count: the runtime finds it.  */
static bool is_specialised(const struct listing *listing, const struct copy *copy,
			   struct table *special, bool measures)
{
	struct arena *arena = listing->pool->arena;
	struct table tainted = { 0 };
	bool in_test = false, in_address = false, scales = false;

	for (int at = copy->begin, params = 0; at < copy->end; at++) {
		const struct instr *instr = &listing->instrs.at[at];

		if (instr->kind == INSTR_ASSIGN && params++ < copy->param_count) {
			if (is_special(listing, at, special)) {
				table_put(arena, special, instr->result, instr->result);
				table_put(arena, &tainted, instr->result, instr->result);
			}
			continue;
		}
		scales |= scales_by(instr->value, special) || scales_by(instr->address, special);
		if (instr->kind == INSTR_ASSIGN && mentions_any(instr->value, &tainted)) {
			table_put(arena, &tainted, instr->result, instr->result);
		} else if (instr->kind == INSTR_BRANCH) {
			in_test |= listing->labels.at[instr->label] < at &&
				   mentions_any(instr->value, &tainted);
		} else if (!instr->struct_pointer) {
			in_address |= mentions_any(instr->address, &tainted);
		}
	}
	return in_test || (in_address && (scales || !measures));
}

void survey_copies(struct region *region)
{
	struct skeleton skeleton = { .region = region, .flow = find_flow(region->listing) };
	struct table special = { 0 };

	find_nests(&skeleton);

	bool measures = region->nests.count > FEW_NESTS &&
			region->clauses.target == TARGET_ON_CPU && !region->clauses.distribute;

	each (copy, region->listing->copies) {
		if (copy->begin < region->begin || copy->end > region->end)
			continue;
		copy->gains_by_place = is_specialised(region->listing, copy, &special, measures);
		each (fence, region->fences)
			copy->is_edited |= copy->begin < fence->at && fence->at < copy->end;
		each (nest, region->nests)
			if ((*nest)->outermost && copy->begin <= (*nest)->begin &&
			    (*nest)->end <= copy->end) {
				copy->holds_nest = copy->is_edited = true;
				copy->gains_by_place |=
					(*nest)->in_team || ((*nest)->time_loop < 0 &&
							     region->nests.count <= FEW_NESTS);
			}
	}
}
