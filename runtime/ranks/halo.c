/* When ghosts are exchanged. Every rank must decide alike with no word from the others, so it goes
   only by the order of the nests, and by what the ranks have agreed that each of them reads.  */
#include "halo.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_MESSAGE = 1 << 28 };

static _Thread_local intptr_t next_communicator;

void stencil_use_communicator(intptr_t communicator)
{
	next_communicator = communicator;
}

static void forget_agreements(struct halo *halo)
{
	for (int64_t i = 0; i < halo->region->nest_count; i++) {
		free(halo->agreed[i]);
		halo->agreed[i] = NULL;
	}
}

void free_halo(struct halo *halo)
{
	if (!halo)
		return;
	forget_agreements(halo);
	free_exchange(&halo->exchange);
	free(halo->agreed);
	free(halo->fresh);
	free(halo);
}

static void open_halo(struct stencil_frame *frame, const stencil_word *args)
{
	const struct stencil_region *region = frame->region;
	const char *why = NULL;
	struct stencil_group *group = transport->join(next_communicator, &why);

	if (!group)
		quit("%s:%lld: 'halo' %s", region->file, (long long)region->line, why);
	if (!frame->halo) {
		frame->halo = allocate(1, sizeof *frame->halo);
		frame->halo->region = region;
		frame->halo->agreed = allocate(region->nest_count, sizeof(struct ghosts *));
		frame->halo->exchange.message_limit = LARGEST_MESSAGE;
	}
	forget_agreements(frame->halo);
	frame->halo->fresh_count = 0;
	frame->halo->exchange.group = group;
	region->measure_block(args, &frame->halo->owned);
	settle_on_node(group);
	limit_threads(frame);
	region->record->ranks = group->size;
	for (int d = 0; d < group->axes; d++)
		region->record->grid[d] = group->ranks[d];
}

void stencil_own_block(struct stencil_frame *frame, const stencil_word *args)
{
	if (!frame)
		quit("a 'halo' region ran before its file's constructors, or with no memory left");
	if (frame->region->team != STENCIL_OUTER_TEAM) {
		open_halo(frame, args);
		return;
	}
#pragma omp master
	open_halo(frame, args);
#pragma omp barrier
}

static const struct ghosts *agree(struct halo *halo, const struct task *survey, int64_t field,
				  bool is_first)
{
	const struct stencil_nest *nest = survey->stage->nest;
	struct stencil_group *group = halo->exchange.group;
	struct ghosts mine = ghosts_read(halo, survey, field),
		      *agreed = &halo->agreed[nest - halo->region->nests][field];

	if (is_first || nest->ghosts == STENCIL_CHANGING_GHOSTS) {
		*agreed = mine;
		transport->maximum(group, &agreed->extent[0][0],
				   (int)(offsetof(struct ghosts, is_read) / 8) +
					   direction_count(group));
	}
	for (int direction = 0; direction < direction_count(group); direction++)
		if (mine.is_read[direction] && !includes(group, agreed, &mine, direction))
			quit("%s:%lld: the loop at line %lld reads more ghosts of '%s' than it did at first; keep its bounds in local variables",
			     halo->region->file, (long long)halo->region->line,
			     (long long)nest->line, nest->fields[field].name);
	return agreed;
}

static bool is_fresh(const struct halo *halo, const char *base, const struct ghosts *ghosts,
		     int direction)
{
	for (int64_t i = 0; i < halo->fresh_count; i++)
		if (halo->fresh[i].base == base &&
		    includes(halo->exchange.group, &halo->fresh[i].ghosts, ghosts, direction))
			return true;
	return false;
}

static void refresh_field(struct halo *halo, const struct stencil_field *field,
			  const struct stencil_view *view, const struct ghosts *ghosts)
{
	struct buffer buffer = buffer_for(field, view);
	bool was_stale = false;

	for (int direction = 0; direction < direction_count(halo->exchange.group); direction++)
		if (ghosts->is_read[direction] && !is_fresh(halo, view->base, ghosts, direction)) {
			add_ghost_moves(halo, &buffer, ghosts, direction);
			was_stale = true;
		}
	if (was_stale && !(field->flags & STENCIL_UNTRACKED)) {
		halo->fresh = reallocate(halo->fresh, halo->fresh_count + 1, sizeof *halo->fresh);
		halo->fresh[halo->fresh_count++] =
			(struct fresh){ view->base, view->root, *ghosts };
	}
}

static void outdate(struct halo *halo, const struct stencil_view *written)
{
	for (int64_t i = halo->fresh_count; i--;)
		if (halo->fresh[i].base == written->base || halo->fresh[i].root == written->root)
			halo->fresh[i] = halo->fresh[--halo->fresh_count];
}

static void plan_exchange(struct stencil_frame *frame, const struct stencil_nest *nest,
			  const stencil_word *args)
{
	struct halo *halo = frame->halo;
	struct ghosts **agreed = &halo->agreed[nest - halo->region->nests];
	struct stage stage = { .nest = nest,
			       .args = (stencil_word *)args,
			       .box = frame->binding->box };
	struct task survey = survey_stage(&stage, &stage.box);
	bool is_first = !*agreed;

	if (is_first)
		*agreed = allocate(nest->field_count, sizeof **agreed);
	halo->depth = 0;
	/* Only bind knows their roots. */
	memcpy(survey.views, frame->binding->views,
	       (size_t)nest->field_count * sizeof *survey.views);
	for (int64_t i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_HALO && nest->fields[i].flags & STENCIL_READ)
			refresh_field(halo, &nest->fields[i], &frame->binding->views[i],
				      agree(halo, &survey, i, is_first));
	free_task(&survey);
}

void refresh_ghosts(struct stencil_frame *frame, const struct stencil_nest *nest,
		    const stencil_word *args)
{
	struct halo *halo = frame->halo;

	if (nest->ghosts == STENCIL_NO_GHOSTS)
		return;
	plan_exchange(frame, nest, args);
	for (int64_t i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_WRITTEN)
			outdate(halo, &frame->binding->views[i]);
	if (!halo->exchange.rounds)
		return;
	if (frame->latest)
		flush_queue(frame);
	begin_exchange(&halo->exchange);
	/* Verification copies the fields at once. */
	if (settings.verify || frame->region->target || halo->exchange.rounds > 1)
		await_ghosts(frame);
}

void await_ghosts(struct stencil_frame *frame)
{
	struct halo *halo = frame->halo;

	if (!halo || !halo->exchange.rounds)
		return;
	if (!end_exchange(&halo->exchange))
		quit("%s:%lld: rank %d's block does not fit its neighbours'; the cells that they write must have faces of equal size",
		     halo->region->file, (long long)halo->region->line, halo->exchange.group->rank);
	halo->region->record->bytes_sent += halo->exchange.bytes_sent;
	halo->exchange.bytes_sent = 0;
}
