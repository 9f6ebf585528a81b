/* Time tiles on periodic grids. The plan's shifts hold only in the core, away from the points and
   elements that meet across a seam. So the stages' parts there run first, as a trapezoid whose
   edges close in by their lags and leads. The rim around it then runs stage by stage.  */
#include "boxes.h"

#include <stdlib.h>

enum {
	/* An axis is at least this many times as long as the rims at its ends. */
	RIMS_IN_AXIS = 8,
	/* Cells in the shortest row that is worth a rim. */
	LONG_ROW = 2500,
};

void narrow_core(struct stencil_frame *frame, const struct stencil_phase *phase,
		 const struct stencil_box *core)
{
	if (!phase->seam_axes)
		return;
	for (int d = 0; d < RANK && !frame->has_core; d++) {
		frame->core.low[d] = -STENCIL_FAR;
		frame->core.high[d] = STENCIL_FAR;
	}
	frame->has_core = true;
	for (int d = 0; d < phase->rank; d++)
		if (phase->seam_axes >> d & 1) {
			frame->core.low[d] = larger(frame->core.low[d], core->low[d]);
			frame->core.high[d] = smaller(frame->core.high[d], core->high[d]);
		}
}

/* The seams to keep away from. The other ones' axes stay uncut. */
static int64_t seams_to_skirt(const struct stencil_frame *frame, const struct stencil_phase *phase,
			      const struct stencil_box *hull)
{
	int64_t axes = 0;

	for (int d = 0; d < phase->rank; d++) {
		int64_t extent = hull->high[d] - hull->low[d],
			core = smaller(hull->high[d], frame->core.high[d]) -
			       larger(hull->low[d], frame->core.low[d]);
		int64_t least = d + 1 == phase->rank ? LONG_ROW : 4 * RIMS_IN_AXIS;

		if (settings.forced ? core > 0 : core >= least && core > extent / 2)
			axes |= INT64_C(1) << d;
	}
	return axes & phase->seam_axes;
}

/* Stages whose parts in the core run together, and their least shifts. */
struct trapezoid {
	struct batch batch;
	struct stencil_shift least;
};

/* As many stages as the depth, and the rims' share of the grid, allow. */
static struct trapezoid trapezoid_from(struct batch rest, int64_t axes, const struct tiling *tiling)
{
	struct trapezoid trapezoid = { .batch = { rest.first, rest.first } };
	struct stencil_shift *least = &trapezoid.least;

	for (int d = 0; d < RANK; d++)
		least->lag[d] = least->lead[d] = STENCIL_FAR;
	for (const struct stage *stage = rest.first;
	     stage < rest.end && stage - rest.first < tiling->depth; stage++) {
		for (int d = 0; d < RANK && stage > rest.first && !settings.forced; d++) {
			int64_t rims = lag_of(stage, d) - least->lag[d] + lead_of(stage, d) -
				       least->lead[d];

			if (axes >> d & 1 &&
			    rims * RIMS_IN_AXIS > tiling->hull.high[d] - tiling->hull.low[d])
				return trapezoid;
		}
		for (int d = 0; d < RANK; d++) {
			least->lag[d] = smaller(least->lag[d], lag_of(stage, d));
			least->lead[d] = smaller(least->lead[d], lead_of(stage, d));
		}
		trapezoid.batch.end++;
	}
	return trapezoid;
}

static struct stencil_box inside(const struct stencil_frame *frame,
				 const struct trapezoid *trapezoid, int64_t axes,
				 const struct stage *stage)
{
	struct stencil_box box = stage->box;

	for (int d = 0; d < RANK; d++)
		if (axes >> d & 1) {
			box.low[d] = larger(box.low[d], frame->core.low[d] + lead_of(stage, d) -
								trapezoid->least.lead[d]);
			box.high[d] = smaller(box.high[d], frame->core.high[d] - lag_of(stage, d) +
								   trapezoid->least.lag[d]);
		}
	return box;
}

void run_outside(struct stencil_frame *frame, const struct stage *stage,
		 const struct stencil_box *done)
{
	struct boxes rim = { .rank = stage->nest->phase->rank };
	struct stage side = *stage;

	add_box(&rim, &stage->box);
	remove_box(&rim, done);
	each_box (box, rim) {
		side.box = *box;
		run_on_cpu(frame, (struct batch){ &side, &side + 1 });
	}
	free_boxes(&rim);
}

static void run_trapezoid(struct stencil_frame *frame, const struct trapezoid *trapezoid,
			  int64_t axes)
{
	struct batch batch = trapezoid->batch;
	struct stage *parts = allocate(batch.end - batch.first, sizeof *parts), *end = parts;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		*end = *stage;
		end->box = inside(frame, trapezoid, axes, stage);
		end += !is_empty(&end->box, stage->nest->phase->rank);
	}
	frame->skirted = axes;
	if (end > parts)
		run_stages(frame, (struct batch){ parts, end });
	frame->skirted = 0;
	free(parts);
	for (const struct stage *stage = batch.first; stage < batch.end; stage++) {
		struct stencil_box done = inside(frame, trapezoid, axes, stage);

		run_outside(frame, stage, &done);
	}
}

static struct tiling tiling_in_core(struct stencil_frame *frame, struct batch batch)
{
	frame->skirted = batch.first->nest->phase->seam_axes;

	struct tiling tiling = choose_tiling(frame, batch, frame->threads);

	frame->skirted = 0;
	return tiling;
}

void run_with_seams(struct stencil_frame *frame, struct batch batch)
{
	const struct stencil_phase *phase = batch.first->nest->phase;
	struct tiling tiling = tiling_in_core(frame, batch);
	int64_t axes =
		tiling.spills || settings.forced ? seams_to_skirt(frame, phase, &tiling.hull) : 0;
	int64_t cuttable = phase->free_axes & (axes | ~phase->seam_axes),
		outer = phase->rank > 1 ? (INT64_C(1) << (phase->rank - 1)) - 1 : 1;

	if (!(cuttable & outer)) {
		for (const struct stage *stage = batch.first; stage < batch.end; stage++)
			run_stages(frame, (struct batch){ stage, stage + 1 });
		return;
	}
	if (!axes) {
		run_stages(frame, batch);
		return;
	}
	while (batch.first < batch.end) {
		struct trapezoid trapezoid = trapezoid_from(batch, axes, &tiling);

		run_trapezoid(frame, &trapezoid, axes);
		batch.first = trapezoid.batch.end;
		if (settings.report)
			frame->region->record->periodic_tiles++;
	}
}
