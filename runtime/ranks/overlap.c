/* Runs a queue that has exchanges in it. The points that depend on no awaited ghost form a
   trapezoid in time, which runs first, in ordinary time tiles, while the first exchange is on its
   way. The boundary shell around it then runs stage by stage, between the exchanges. So one layer
   of ghosts is enough.  */
#include "halo.h"

#include <stdlib.h>
#include <string.h>

/* With fewer points in a stage, cutting it up costs more than it gains. */
enum { LEAST_POINTS = 1 << 15 };

struct runner {
	struct context *context;
	struct halo *halo;
	/* The queue's first stage, from which the moves' positions count. */
	const struct stage *origin;
	/* The first move that has not begun. */
	const struct queued_move *next;
};

static bool is_due(const struct runner *runner, const struct stage *stage)
{
	return runner->next < runner->halo->moves + runner->halo->move_count &&
	       runner->origin + runner->next->position <= stage;
}

static void begin_next(struct runner *runner)
{
	struct halo *halo = runner->halo;

	for (int64_t serial = runner->next->serial;
	     runner->next < halo->moves + halo->move_count && runner->next->serial == serial;)
		add_move(&halo->exchange, &runner->next++->move);
	begin_exchange(&halo->exchange);
}

static void end_current(struct halo *halo)
{
	if (!end_exchange(&halo->exchange))
		quit("%s:%lld: rank %d's block does not fit its neighbours'; the cells that they write must have faces of equal size",
		     halo->region->file, (long long)halo->region->line, halo->exchange.group->rank);
}

static void exchange_before(struct runner *runner, const struct stage *stage)
{
	end_current(runner->halo);
	while (is_due(runner, stage)) {
		begin_next(runner);
		end_current(runner->halo);
	}
}

/* The block, less the cells that read ghosts or are sent. */
static struct trapezoid interior_of(const struct halo *halo, const struct group *stages)
{
	const struct stencil_group *group = halo->exchange.group;
	struct trapezoid interior = all_of_space();

	for (int d = 0; d < group->axes && d < stages->rank; d++) {
		if (has_axis(stages->axes, d) && has_neighbour(group, d, BELOW))
			interior.base.low[d] = halo->owned.low[d] + halo->depth;
		if (has_axis(stages->axes, d) && has_neighbour(group, d, ABOVE))
			interior.base.high[d] = halo->owned.high[d] - halo->depth;
	}
	return interior;
}

static bool is_same_move(const struct move *a, const struct move *b)
{
	return a->way == b->way && a->buffer.view.base == b->buffer.view.base &&
	       a->buffer.rank == b->buffer.rank && !memcmp(&a->box, &b->box, sizeof a->box);
}

/* Lists the moves that are due before END in the halo's AWAITED. Most steps repeat an earlier
 * one's. */
static void list_awaited(const struct runner *runner, const struct stage *end)
{
	struct halo *halo = runner->halo;

	halo->awaited_count = 0;
	for (const struct queued_move *queued = runner->next;
	     queued < halo->moves + halo->move_count && runner->origin + queued->position < end;
	     queued++) {
		int64_t i = 0;

		while (i < halo->awaited_count && !is_same_move(halo->awaited[i], &queued->move))
			i++;
		if (i == halo->awaited_count)
			halo->awaited[halo->awaited_count++] = &queued->move;
	}
}

/* Whether running INTERIOR early would use a ghost, or change a cell that is still to be sent. */
static bool is_in_the_way(const struct halo *halo, const struct stage *interior)
{
	struct task survey = survey_stage(interior, &interior->box);
	bool meets = false;

	for (int64_t i = 0; i < halo->awaited_count; i++) {
		const struct move *move = halo->awaited[i];

		each_reach (reach, &survey)
			meets |= (move->way != SENDS || reach->flags & STENCIL_STORES) &&
				 survey.views[reach->field].base == move->buffer.view.base &&
				 boxes_meet(&reach->box, &move->box, move->buffer.rank);
	}
	free_task(&survey);
	return meets;
}

static int64_t most_points(struct batch batch)
{
	int64_t points = 0;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		points = max(points, volume_of(&stage->box, stage->nest->phase->rank));
	return points;
}

/* Each stage's part of the interior, which the caller frees; or null if they cannot run early. */
static struct stage *find_interiors(const struct runner *runner, const struct group *group)
{
	struct batch batch = group->batch;
	int64_t count = batch.end - batch.first;

	if (most_points(batch) < LEAST_POINTS || !group->axes || group->periodic_axes ||
	    batch.end[-1].nest->ordered)
		return NULL;

	struct trapezoid interior = interior_of(runner->halo, group);
	struct stage *parts = allocate(count, sizeof *parts);
	struct shift *shifts = allocate(count, sizeof *shifts);
	bool may_run = true;

	find_shifts(batch, group->axes, shifts);
	list_awaited(runner, batch.end);
	for (int64_t i = 0; i < count && may_run; i++) {
		parts[i] = batch.first[i];
		parts[i].box = slice_of(&interior, &batch.first[i], &shifts[i]);
		may_run = is_empty(&parts[i].box, group->rank) ||
			  !is_in_the_way(runner->halo, &parts[i]);
	}
	free(shifts);
	if (may_run)
		return parts;
	free(parts);
	return NULL;
}

static void run_overlapped(struct runner *runner, struct batch batch, const struct stage *interiors)
{
	struct stage *parts = allocate(batch.end - batch.first, sizeof *parts), *end = parts;

	for (int64_t i = 0; i < batch.end - batch.first; i++)
		if (!is_empty(&interiors[i].box, rank_of(batch.first)))
			*end++ = interiors[i];
	if (is_due(runner, batch.first))
		begin_next(runner);
	run_on_cpu(runner->context, (struct batch){ parts, end });
	free(parts);
	runner->halo->region->record->overlaps++;
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		exchange_before(runner, stage);
		run_outside(runner->context, stage, &interiors[stage - batch.first].box);
	}
}

static void run_between_exchanges(struct runner *runner, struct batch batch)
{
	for (const struct stage *stage = batch.first, *end; stage < batch.end; stage = end) {
		exchange_before(runner, stage);
		for (end = stage + 1; end < batch.end && !is_due(runner, end);)
			end++;
		run_on_cpu(runner->context, (struct batch){ stage, end });
	}
}

static void run_groups(struct runner *runner, struct batch rest)
{
	while (rest.first < rest.end) {
		struct group group = next_group(rest, 0, &settings.tuning);
		struct stage *interiors =
			is_due(runner, group.batch.end - 1) ? find_interiors(runner, &group) : NULL;

		if (interiors)
			run_overlapped(runner, group.batch, interiors);
		else
			run_between_exchanges(runner, group.batch);
		free(interiors);
		rest.first = group.batch.end;
	}
}

void run_with_ghosts(struct halo *halo, struct context *context, struct batch batch,
		     const struct device *device)
{
	struct runner runner = { context, halo, batch.first, halo->moves };

	if (device) {
		exchange_before(&runner, batch.first);
		run_here(context, batch, device);
	} else if (most_points(batch) < LEAST_POINTS) {
		run_between_exchanges(&runner, batch);
	} else {
		run_groups(&runner, batch);
	}
	exchange_before(&runner, batch.end);
	finish_sends(&halo->exchange);
	halo->region->record->bytes_sent += halo->exchange.bytes_sent;
	halo->exchange.bytes_sent = halo->move_count = halo->depth = 0;
}
