/* Map fusion. Neighbouring drafts merge until none can, and each merge works on the drafts as they
   stand, so a chain of nests costs linear time. Merges that leave one loop body come first, since
   joining only the outer loops would rule them out.  */
#include "analysis/passes.h"
#include "analysis/read/skeleton.h"
#include "draft.h"

/* A nest or a draft of several, and why it did not merge with the one before. */
struct slot {
	int first;
	struct draft *draft;
	const char *obstacle, *apart;
};

typedef LIST(struct slot) slot_list;

static const char *host_code_between(const struct fuser *fuser, int second)
{
	const struct region *region = fuser->plan->region;
	const struct nest *a = fuser->plan->sweeps.at[second - 1]->nest,
			  *b = fuser->plan->sweeps.at[second]->nest;

	for (int at = a->end; at < b->begin; at++) {
		const struct instr *instr = &region->listing->instrs.at[at];

		if (instr->fence >= FENCE_TOUCH && !instr->is_barrier)
			return "host code between them may touch memory";
		/* A helper ends in a label, even if it has no early return. */
		if (instr->kind == INSTR_LABEL
			    ? fuser->plan->skeleton->flow->last_jump[instr->label] >= 0
			    : instr->kind == INSTR_JUMP || instr->kind == INSTR_BRANCH)
			return "they do not always run together";
	}
	return a->time_loop == b->time_loop ? NULL : "they do not always run together";
}

static const char *check_pair(struct fuser *fuser, const struct draft *first,
			      const struct draft *second)
{
	const char *why = host_code_between(fuser, second->first);
	access_list later = accesses_in(fuser, &second->nest->top);

	if (why)
		return why;
	if (first->time_tiled != second->time_tiled)
		return "only one of them is time-tiled";
	each (access, later)
		if (array_of(*access)->temporary && is_unstored(first, array_of(*access)))
			return arena_printf(fuser->arena, "'%s' begins a new life",
					    (*access)->field->name);
	return NULL;
}

static bool feeds(struct fuser *fuser, const struct draft *first, const struct draft *second)
{
	access_list a = accesses_in(fuser, &first->nest->top),
		    b = accesses_in(fuser, &second->nest->top);

	each (store, a)
		each (load, b)
			if ((*store)->field == (*load)->field && is_store(*store) &&
			    !is_store(*load))
				return true;
	return false;
}

static const char *try_merges(struct fuser *fuser, struct draft *first, struct draft *second,
			      bool last_round)
{
	const struct options *options = fuser->plan->region->options;
	const char *by_domain = options->no_fuse_by_domain
					? "fusion by domain is disabled"
					: fuse_by_domain(fuser, first, second, false);

	if (!by_domain)
		return NULL;

	bool by_access = !options->no_fuse_by_access && feeds(fuser, first, second);
	const char *into_consumer = by_access ? fuse_into_consumer(fuser, first, second,
								   last_round && !fuser->for_device)
					      : by_domain;

	if (!into_consumer ||
	    (last_round && by_access && !fuse_into_producer(fuser, first, second)) ||
	    (last_round && !options->no_fuse_by_domain &&
	     !fuse_by_domain(fuser, first, second, true)))
		return NULL;
	return by_access ? arena_printf(fuser->arena, "%s, and %s", by_domain, into_consumer)
			 : by_domain;
}

static void absorb(struct fuser *fuser, struct draft *first, const struct draft *second)
{
	first->last = second->last;
	first->improved = true;
	require(first, second->safe);
	each (array, second->unstored)
		mark_unstored(fuser, first, *array);
	each (note, second->notes)
		push(fuser->arena, first->notes, *note);
	find_outline(fuser->arena, first->nest);
	forward_values(fuser, first);
	drop_unread_temporaries(fuser, first);
}

static bool merge(struct fuser *fuser, struct slot *first, struct slot *second, bool last_round)
{
	const struct slot *blocked = !first->draft ? first : !second->draft ? second : NULL;

	second->apart =
		blocked ? arena_printf(fuser->arena, "the nest at line %d %s",
				       line_of_member(fuser, blocked->first), blocked->obstacle)
			: check_pair(fuser, first->draft, second->draft);
	if (blocked || second->apart ||
	    (second->apart = try_merges(fuser, first->draft, second->draft, last_round)))
		return false;
	absorb(fuser, first->draft, second->draft);
	return true;
}

static void merge_all(struct fuser *fuser, slot_list *slots, bool last_round)
{
	int kept = 0;

	each (slot, *slots) {
		slots->at[kept++] = *slot;
		while (kept > 1 &&
		       merge(fuser, &slots->at[kept - 2], &slots->at[kept - 1], last_round))
			kept--;
	}
	slots->count = kept;
}

static void complete(struct fuser *fuser, struct draft *draft)
{
	struct plan *plan = fuser->plan;
	const struct options *options = plan->region->options;

	if (!options->no_kcache) {
		cache_levels(fuser, draft);
		demote_temporaries(fuser, draft);
	}
	drop_unused_loads(fuser, draft);
	explain_kcaches(fuser, draft);
	if (!fuser->for_device && needs_strips(fuser, draft))
		cut_into_strips(fuser, draft);
	if (!draft->improved || (options->no_fuse && options->no_kcache))
		return;

	struct fusion *fusion = finish_draft(fuser, draft);

	if (fusion && fuser->for_device)
		place_device_fusion(plan, fusion);
	if (fuser->for_device)
		return;
	if (fusion && place_fusion(plan, fusion))
		return;
	if (draft->last > draft->first)
		push(plan->arena, plan->notes,
		     (struct note){
			     draft->nest->where,
			     fusion ? "not merged with the nests after it: one nest would lose their time tiles"
				    : "not merged with the nests after it: one nest would store nothing, or pass a limit" });
}

static bool is_freed(const struct fuser *fuser, slot_list slots, const struct array *array)
{
	each (slot, slots)
		if (slot->draft && fuser->plan->sweeps.at[slot->first]->fusion &&
		    is_unstored(slot->draft, array))
			return true;
	return false;
}

static void note_stored_temporaries(struct fuser *fuser, slot_list slots)
{
	struct plan *plan = fuser->plan;
	struct table told = { 0 };

	for (int i = 0; i < plan->sweeps.count; i++)
		each (field, plan->sweeps.at[i]->fields) {
			struct array *array = table_get(&fuser->members[i].array_of, *field);

			if (!array->temporary || !(*field)->written || table_get(&told, array))
				continue;
			table_put(plan->arena, &told, array, array);
			if (!is_freed(fuser, slots, array))
				push(plan->arena, plan->notes,
				     (struct note){
					     plan->sweeps.at[i]->nest->where,
					     arena_printf(
						     plan->arena,
						     "'%s' is stored in full, in spite of 'temp'",
						     array->field.name) });
		}
}

static void fuse_for(struct plan *plan, bool for_device)
{
	struct fuser fuser = { plan,
			       plan->pool,
			       plan->arena,
			       for_device,
			       make_many(plan->arena, struct drafted, plan->sweeps.count),
			       .input_count = 0 };
	slot_list slots = { 0 };

	/* Merged nests recompute some points, and drop others. */
	each (nest, plan->region->nests)
		if ((*nest)->keeps_exceptions)
			return;
	survey_arrays(&fuser);
	for (int i = 0; i < plan->sweeps.count; i++) {
		struct slot *slot = push(plan->arena, slots, (struct slot){ .first = i });

		slot->draft = draft_sweep(&fuser, i, &slot->obstacle);
	}
	if (!plan->region->options->no_fuse) {
		merge_all(&fuser, &slots, false);
		merge_all(&fuser, &slots, true);
	}
	if (for_device) {
		/* A GPU's time tiles pass values on in registers as it is. A wafer has none. */
		bool is_wafer = plan->region->clauses.target == TARGET_ON_CSL;

		each (slot, slots)
			if (slot->draft && (is_wafer || !slot->draft->time_tiled))
				complete(&fuser, slot->draft);
		return;
	}
	each (slot, slots) {
		if (slot->apart)
			push(plan->arena, plan->notes,
			     (struct note){ plan->sweeps.at[slot->first]->nest->where,
					    arena_printf(plan->arena,
							 "not merged with the nest at line %d: %s",
							 line_of_member(&fuser, slot[-1].first),
							 slot->apart) });
		if (slot->draft)
			complete(&fuser, slot->draft);
	}
	note_stored_temporaries(&fuser, slots);
}

void fuse_sweeps(struct plan *plan)
{
	fuse_for(plan, false);
	if (plan->region->clauses.target != TARGET_ON_CPU)
		fuse_for(plan, true);
}
