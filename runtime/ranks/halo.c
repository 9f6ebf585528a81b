/* When ghosts are exchanged. Every rank must decide alike with no word from the others, so it goes
   only by the order of the nests, and by what the ranks have agreed that each of them reads.  */
#include "halo.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_MESSAGE = 1 << 28 };
/* How far the shell that waits for ghosts may grow while the rest runs ahead. */
enum { PLANE_SHELL = 48, SPACE_SHELL = 24 };

static _Thread_local intptr_t next_communicator;

void stencil_use_communicator(intptr_t communicator)
{
	next_communicator = communicator;
}

static void forget_agreements(struct halo *halo)
{
	for (int64_t i = 0; i < halo->region->nest_count; i++) {
		free(halo->agreements[i]);
		halo->agreements[i] = NULL;
	}
}

void free_halo(struct halo *halo)
{
	if (!halo)
		return;
	forget_agreements(halo);
	free_exchange(&halo->exchange);
	free(halo->agreements);
	free(halo->moves);
	free(halo->awaited);
	free(halo->fresh);
	free(halo);
}

struct halo *open_halo(struct halo *old, const struct stencil_region *region,
		       const stencil_word *args, struct halo_queue queue)
{
	const char *why = NULL;
	struct stencil_group *group = transport->join(next_communicator, &why);
	struct halo *halo = old ? old : allocate(1, sizeof *halo);

	if (!group)
		quit("%s:%lld: 'halo' %s", region->file, (long long)region->line, why);
	if (!old) {
		halo->region = region;
		halo->agreements = allocate(region->nest_count, sizeof(struct agreement *));
		halo->exchange.message_limit = LARGEST_MESSAGE;
		halo->exchange.may_linger = true;
	}
	forget_agreements(halo);
	halo->queue = queue;
	halo->fresh_count = halo->layers = 0;
	halo->exchange.group = group;
	region->measure_block(args, &halo->owned);
	settle_on_node(group);
	region->record->ranks = group->size;
	for (int d = 0; d < group->axes; d++)
		region->record->grid[d] = group->ranks[d];
	return halo;
}

static bool reads_ghosts(const struct stencil_field *field)
{
	return field->flags & STENCIL_HALO && field->flags & STENCIL_READ;
}

/* Those of a struct ghosts that mean anything in GROUP. */
static size_t ghost_words(const struct stencil_group *group)
{
	return offsetof(struct ghosts, is_read) / sizeof(int64_t) + (size_t)direction_count(group);
}

static void check_agreement(const struct halo *halo, const struct task *survey, int64_t field,
			    const struct ghosts *agreed)
{
	const struct stencil_nest *nest = survey->stage->nest;
	struct ghosts mine = ghosts_read(halo, survey, field);

	for (int direction = 0; direction < direction_count(halo->exchange.group); direction++)
		if (mine.is_read[direction] &&
		    !includes(halo->exchange.group, agreed, &mine, direction))
			quit("%s:%lld: the loop at line %lld reads more ghosts of '%s' than it did at first; keep its bounds in local variables",
			     halo->region->file, (long long)halo->region->line,
			     (long long)nest->line, nest->fields[field].name);
}

/* The queue runs first, since a neighbour may be waiting in one of its exchanges. */
static void reach_agreement(struct halo *halo, const struct task *survey, int64_t field,
			    struct ghosts *agreed)
{
	struct stencil_group *group = halo->exchange.group;
	struct buffer buffer =
		buffer_for(&survey->stage->nest->fields[field], &survey->views[field]);

	if (halo->move_count)
		halo->queue.flush(halo->queue.frame);
	if (!is_empty(&buffer.view.box, buffer.rank) && !rows_fit(&buffer))
		quit("%s:%lld: the subscripts of '%s' at line %lld leave their rows, so its ghosts cannot be told",
		     halo->region->file, (long long)halo->region->line, buffer.name,
		     (long long)survey->stage->nest->line);
	*agreed = ghosts_read(halo, survey, field);
	transport->maximum(group, (int64_t *)agreed, (int)ghost_words(group));
}

static const struct agreement *agree(struct halo *halo, const struct stencil_nest *nest,
				     const stencil_word *args,
				     const struct stencil_binding *binding)
{
	struct agreement **slot = &halo->agreements[nest - halo->region->nests];
	struct stage stage = { .nest = nest, .args = (stencil_word *)args, .box = binding->box };
	bool is_new = !*slot || nest->ghosts == STENCIL_CHANGING_GHOSTS;

	if (!is_new && encloses(&(*slot)->box, &stage.box, nest->phase->rank))
		return *slot;
	if (!*slot)
		*slot = allocate(1,
				 sizeof **slot + (size_t)nest->field_count * sizeof(struct ghosts));
	(*slot)->box = stage.box;

	struct task survey = survey_stage(&stage, &stage.box);

	/* Only bind knows their roots. */
	memcpy(survey.views, binding->views, (size_t)nest->field_count * sizeof *survey.views);
	for (int64_t i = 0; i < nest->field_count; i++)
		if (reads_ghosts(&nest->fields[i]) && is_new)
			reach_agreement(halo, &survey, i, &(*slot)->ghosts[i]);
		else if (reads_ghosts(&nest->fields[i]))
			check_agreement(halo, &survey, i, &(*slot)->ghosts[i]);
	free_task(&survey);
	return *slot;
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

static void note_fresh(struct halo *halo, const char *base, const char *root,
		       const struct ghosts *ghosts)
{
	if (halo->fresh_count == halo->fresh_capacity)
		halo->fresh = reallocate(halo->fresh, ++halo->fresh_capacity, sizeof *halo->fresh);

	struct fresh *fresh = &halo->fresh[halo->fresh_count++];

	fresh->base = base;
	fresh->root = root;
	memmove(&fresh->ghosts, ghosts, ghost_words(halo->exchange.group) * sizeof(int64_t));
}

static void refresh_field(struct halo *halo, const struct stencil_field *field,
			  const struct stencil_view *view, const struct ghosts *ghosts)
{
	if (!reads_ghosts(field))
		return;

	struct buffer buffer = buffer_for(field, view);
	bool was_stale = false;

	for (int direction = 0; direction < direction_count(halo->exchange.group); direction++)
		if (ghosts->is_read[direction] && !is_fresh(halo, view->base, ghosts, direction)) {
			add_ghost_moves(halo, &buffer, ghosts, direction);
			was_stale = true;
		}
	if (was_stale && !(field->flags & STENCIL_UNTRACKED))
		note_fresh(halo, view->base, view->root, ghosts);
}

static void outdate(struct halo *halo, const struct stencil_view *written)
{
	const struct fresh *end = halo->fresh + halo->fresh_count;

	halo->fresh_count = 0;
	for (const struct fresh *fresh = halo->fresh; fresh < end; fresh++)
		if (fresh->base != written->base && fresh->root != written->root)
			note_fresh(halo, fresh->base, fresh->root, &fresh->ghosts);
}

/* How deep the stale ghosts are that NEST reads; the same on all ranks. */
static int64_t stale_layers(const struct halo *halo, const struct stencil_nest *nest,
			    const struct stencil_binding *binding,
			    const struct agreement *agreement)
{
	const struct stencil_group *group = halo->exchange.group;
	int64_t layers = 0;

	for (int64_t i = 0; i < nest->field_count; i++)
		for (int direction = 0; direction < direction_count(group); direction++) {
			const struct ghosts *ghosts = &agreement->ghosts[i];

			if (!ghosts->is_read[direction] ||
			    is_fresh(halo, binding->views[i].base, ghosts, direction))
				continue;
			for (int d = 0; d < group->axes; d++)
				layers = max(layers, max(ghosts->extent[d][BELOW],
							 ghosts->extent[d][ABOVE]));
		}
	return layers;
}

/* All ranks run their queues at the same exchanges, or each would wait for the other's interior. */
static bool may_wait(const struct halo *halo, const struct stencil_nest *nest)
{
	return halo->layers <=
	       min(nest->phase->rank > 2 ? SPACE_SHELL : PLANE_SHELL, halo->queue.room);
}

void refresh_ghosts(struct halo *halo, const struct stencil_nest *nest, const stencil_word *args,
		    const struct stencil_binding *binding)
{
	if (nest->ghosts == STENCIL_NO_GHOSTS)
		return;

	const struct agreement *agreement = agree(halo, nest, args, binding);
	int64_t layers = stale_layers(halo, nest, binding, agreement);

	halo->layers += layers;
	if (layers && !may_wait(halo, nest)) {
		halo->queue.flush(halo->queue.frame);
		halo->layers = layers;
	}

	int64_t first = halo->move_count;

	for (int64_t i = 0; i < nest->field_count && layers; i++)
		refresh_field(halo, &nest->fields[i], &binding->views[i], &agreement->ghosts[i]);
	for (halo->serial++; first < halo->move_count; first++) {
		halo->moves[first].position = *halo->queue.stage_count;
		halo->moves[first].serial = halo->serial;
	}
	for (int64_t i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_WRITTEN)
			outdate(halo, &binding->views[i]);
	/* Verification copies the fields at once. */
	if (settings.verify && halo->move_count)
		halo->queue.flush(halo->queue.frame);
}
