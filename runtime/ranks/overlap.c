/* Runs the points of a nest that need no ghosts while those are on their way. */
#include "halo.h"

#include <stdlib.h>

/* With fewer points, cutting them up costs more than the wait. */
enum { LEAST_POINTS = 1 << 12 };

static bool needs_ghosts(const struct halo *halo, const struct stage *stage,
			 const struct stencil_box *tile)
{
	struct task survey = survey_stage(stage, tile);
	bool needs = false;

	each_reach (reach, &survey)
		needs |= is_awaited(&halo->exchange, survey.views[reach->field].base, &reach->box);
	free_task(&survey);
	return needs;
}

/* Takes a rim off as few sides as it can. Empty if the rest still needs ghosts. */
static struct stencil_box interior_of(const struct halo *halo, const struct stage *stage)
{
	const struct stencil_phase *phase = stage->nest->phase;
	struct stencil_box interior = stage->box;

	for (int d = 0; d < phase->rank; d++)
		if (phase->free_axes >> d & 1) {
			interior.low[d] += halo->depth;
			interior.high[d] -= halo->depth;
		}
	if (volume_of(&interior, phase->rank) < LEAST_POINTS ||
	    needs_ghosts(halo, stage, &interior))
		return (struct stencil_box){ 0 };
	for (int side = 0; side < 2 * phase->rank; side++) {
		struct stencil_box wider = interior;

		(side % 2 ? wider.high : wider.low)[side / 2] =
			(side % 2 ? stage->box.high : stage->box.low)[side / 2];
		if (!needs_ghosts(halo, stage, &wider))
			interior = wider;
	}
	return interior;
}

void overlap_ghosts(struct stencil_frame *frame)
{
	if (!frame->halo || !frame->halo->exchange.rounds)
		return;

	struct stage stage = frame->stages[0];
	struct boxes rim = { .rank = frame->latest->phase->rank };
	bool may_cut = frame->stage_count == 1 && !frame->whole && !frame->latest->ordered;

	if (may_cut) {
		add_box(&rim, &stage.box);
		stage.box = interior_of(frame->halo, &stage);
	}
	if (!may_cut || is_empty(&stage.box, rim.rank)) {
		free_boxes(&rim);
		await_ghosts(frame);
		return;
	}
	run_on_cpu(frame, (struct batch){ &stage, &stage + 1 });
	await_ghosts(frame);
	remove_box(&rim, &stage.box);
	each_box (side, rim) {
		stage.box = *side;
		run_on_cpu(frame, (struct batch){ &stage, &stage + 1 });
	}
	free_boxes(&rim);
	frame->region->record->overlaps++;
	frame->stage_count = 0;
	/* Its queue is empty now, but still on record. */
	flush_queue(frame);
}
