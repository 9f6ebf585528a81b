/* Runs a queue that has exchanges in it. The points that depend on no awaited ghost form a
   trapezoid in time, which runs first, in ordinary time tiles, while the first exchange is on its
   way. The rim around it then runs stage by stage, between the exchanges. So one layer of ghosts is
   enough.  */
#include "halo.h"

#include <stdlib.h>
#include <string.h>

/* With fewer points in a stage, cutting it up costs more than it gains. */
enum { LEAST_POINTS = 1 << 15 };

struct runner {
	struct stencil_frame *frame;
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

static struct stencil_box interior_of(const struct halo *halo, struct batch batch,
				      const struct stage *stage)
{
	const struct stencil_group *group = halo->exchange.group;
	struct stencil_box box = stage->box;

	for (int d = 0; d < group->axes && d < stage->nest->phase->rank; d++) {
		int64_t lag = STENCIL_FAR, lead = STENCIL_FAR;

		/* Shifts only grow from step to step. */
		for (const struct stage *other = batch.first;
		     other < batch.end && other->step <= batch.first->step + 1; other++) {
			lag = smaller(lag, lag_of(other, d));
			lead = smaller(lead, lead_of(other, d));
		}
		if (!(stage->nest->phase->free_axes >> d & 1))
			continue;
		if (has_neighbour(group, d, BELOW))
			box.low[d] = larger(box.low[d], halo->owned.low[d] + halo->depth +
								lead_of(stage, d) - lead);
		if (has_neighbour(group, d, ABOVE))
			box.high[d] = smaller(box.high[d], halo->owned.high[d] - halo->depth -
								   lag_of(stage, d) + lag);
	}
	return box;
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
		points = larger(points, volume_of(&stage->box, stage->nest->phase->rank));
	return points;
}

/* Whether it has run the interiors of BATCH, whose stages share tiles. */
static bool run_interiors(struct runner *runner, struct batch batch)
{
	const struct stencil_nest *last = batch.end[-1].nest;
	int64_t rank = last->phase->rank;

	if (most_points(batch) < LEAST_POINTS || runner->frame->whole || last->ordered)
		return false;

	struct stage *interiors = allocate(batch.end - batch.first, sizeof *interiors),
		     *end = interiors;
	bool may_run = true;

	list_awaited(runner, batch.end);
	for (const struct stage *stage = batch.first; stage < batch.end && may_run; stage++) {
		*end = *stage;
		end->box = interior_of(runner->halo, batch, stage);
		if (!is_empty(&end->box, rank))
			may_run = !is_in_the_way(runner->halo, end++);
	}
	if (may_run) {
		if (is_due(runner, batch.first))
			begin_next(runner);
		run_on_cpu(runner->frame, (struct batch){ interiors, end });
		runner->halo->region->record->overlaps++;
	}
	free(interiors);
	return may_run;
}

static void run_rim(const struct runner *runner, struct batch batch, const struct stage *stage)
{
	struct stencil_box interior = interior_of(runner->halo, batch, stage);

	run_outside(runner->frame, stage, &interior);
}

static void run_phase(struct runner *runner, struct batch batch)
{
	bool has_run_interiors = is_due(runner, batch.end - 1) && run_interiors(runner, batch);

	for (const struct stage *stage = batch.first, *end; stage < batch.end; stage = end) {
		exchange_before(runner, stage);
		for (end = stage + 1;
		     !has_run_interiors && end < batch.end && !is_due(runner, end);)
			end++;
		if (has_run_interiors)
			run_rim(runner, batch, stage);
		else
			run_on_cpu(runner->frame, (struct batch){ stage, end });
	}
}

void run_with_ghosts(struct stencil_frame *frame, struct batch all, const struct device *device)
{
	struct halo *halo = frame->halo;
	struct runner runner = { frame, halo, all.first, halo->moves };

	if (device) {
		exchange_before(&runner, all.first);
		run_here(frame, all, device);
	}
	for (struct batch batch = { all.first, all.first }; !device && batch.end < all.end;) {
		batch.first = batch.end++;
		while (batch.end < all.end && share_tiles(batch.first, batch.end))
			batch.end++;
		run_phase(&runner, batch);
	}
	exchange_before(&runner, all.end);
	finish_sends(&halo->exchange);
	halo->region->record->bytes_sent += halo->exchange.bytes_sent;
	halo->exchange.bytes_sent = halo->move_count = halo->depth = 0;
}
