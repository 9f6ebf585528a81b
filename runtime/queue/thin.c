/* Thin stages, such as borders and the loops that pack faces, run early where waiting would cost
   the others their tiles. A loop over two opposite faces has the whole grid as its box. So where a
   nest has a survey, each box that it reaches gets a cone of its own.  */
#include "exec/chart.h"
#include "frame.h"

/* After so many steps with no obstacle, only a step of another length is searched for one. */
enum { CLEAR_STEPS = 3 };

struct reaches {
	struct stencil_view *views;
	struct stencil_reach *at;
	/* None if they are not known. */
	int64_t count, elements;
};

/* REACHES has room for the views and the reaches of STAGE's nest. */
static void find_reaches(const struct stage *stage, struct reaches *reaches)
{
	const struct stencil_nest *nest = source_of(stage);
	struct trapezoid all = all_of_space();

	/* Verification gives the kernels other addresses. */
	if (!nest->survey || settings.verify)
		return;
	for (int64_t i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_PRIVATE ||
		    (nest->fields[i].tables && (stage->chart || stage->uses[i].buffer < 0)))
			return;
	nest->survey(stage->args, &all.base, reaches->views, reaches->at);
	reaches->count = nest->reach_count;
	for (const struct stencil_reach *reach = reaches->at; reach < reaches->at + reaches->count;
	     reach++)
		reaches->elements += volume_of(&reach->box, nest->fields[reach->field].rank);
}

/* A cone demands one box of each buffer, which holds all the fields that lie in it. */
static int64_t elements_in_extents(const struct stage *stage)
{
	int64_t elements = 0;

	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		struct stencil_box hull = stage->extents[i];
		int64_t rank = stage->nest->fields[i].rank;

		for (int64_t k = 0; k < i && stage->uses[i].buffer >= 0; k++)
			if (stage->uses[k].buffer == stage->uses[i].buffer)
				hull = hull_of(&hull, &stage->extents[k], rank);
		elements += volume_of(&hull, rank);
	}
	return elements;
}

/* A chart may give the stage other subscripts than the survey's, so bytes serve where they can. */
static bool run_reach(struct stencil_frame *frame, int64_t number, int64_t field_number,
		      const struct stencil_view *view, bool writes)
{
	const struct stage *stage = &frame->queue->stages[number];
	const struct stencil_field *field = &source_of(stage)->fields[field_number];

	if (field->tables)
		return run_cone_of_elements(frame, number, stage->uses[field_number].buffer,
					    &view->box, writes);

	struct strided bytes = bytes_of(field, view);

	return run_cone_before(frame, number, &bytes, writes);
}

static bool run_reaches(struct stencil_frame *frame, const struct stencil_nest *nest,
			const struct reaches *reaches, int64_t later_stages)
{
	for (const struct stencil_reach *reach = reaches->at; reach < reaches->at + reaches->count;
	     reach++) {
		struct stencil_view view = reaches->views[reach->field];

		view.box = reach->box;
		if (is_empty(&view.box, nest->fields[reach->field].rank))
			continue;

		if (!run_reach(frame, frame->queue->stage_count - later_stages - 1, reach->field,
			       &view, reach->flags & STENCIL_STORES))
			return false;
	}
	return true;
}

enum outcome { LEFT, FINISHED, TOO_COSTLY };

/* Finishes the stage that has so many LATER_STAGES, if it is thin; and scattered, if it
 * MUST_SCATTER. */
static enum outcome run_if_thin(struct stencil_frame *frame, int64_t later_stages,
				bool must_scatter)
{
	struct queue *queue = frame->queue;
	struct stage *stage = &queue->stages[queue->stage_count - later_stages - 1];
	const struct stencil_nest *nest = source_of(stage);
	struct stencil_view views[nest->field_count + 1];
	struct stencil_reach at[nest->reach_count + 1];
	struct reaches reaches = { views, at, 0, 0 };
	struct stencil_box points = stage->box;

	find_reaches(stage, &reaches);

	bool is_scattered = reaches.count && reaches.elements < elements_in_extents(stage) / THIN;

	if (!is_scattered &&
	    (must_scatter || work_of(stage) > queue->work / (queue->step + 1) / THIN))
		return LEFT;
	if (!may_run_cones(frame) ||
	    !(is_scattered ? run_reaches(frame, nest, &reaches, later_stages)
			   : run_cone_below(frame, stage - queue->stages, &points)))
		return TOO_COSTLY;
	stage = &queue->stages[queue->stage_count - later_stages - 1];
	run_points(frame, stage, &points, stage->args);
	drop_stage(queue, stage);
	return FINISHED;
}

bool run_obstacles(struct stencil_frame *frame)
{
	struct queue *queue = frame->queue;
	struct batch rest = batch_of(queue);

	if (frame->cones.pause || frame->cones.clear_length == queue->step_length ||
	    !may_gain_by_tiles(frame))
		return true;

	struct planner planner = planner_for(&queue->cpu);
	bool is_clear = queue->step >= CLEAR_STEPS && !frame->cones.spent;

	while (rest.first < rest.end &&
	       (rest.first = choose_group(rest, &planner).batch.end) < rest.end) {
		enum outcome outcome = run_if_thin(frame, rest.end - rest.first - 1, false);

		if (outcome == TOO_COSTLY)
			return false;
		if (outcome == FINISHED) {
			rest = batch_of(queue);
			is_clear = false;
		}
	}
	frame->cones.clear_length = is_clear ? queue->step_length : 0;
	return true;
}

static bool uses_span(const struct queue *queue, const struct stage *stage, struct span span)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++)
		if (stage->uses[i].buffer >= 0 &&
		    find_span(&queue->context.operands[stage->uses[i].buffer].buffer->data, span))
			return true;
	return false;
}

bool run_scattered(struct stencil_frame *frame, struct span span)
{
	struct queue *queue = frame->queue;

	for (int64_t later = queue->stage_count; later--;) {
		const struct stage *stage = &queue->stages[queue->stage_count - later - 1];

		if (source_of(stage)->may_scatter && uses_span(queue, stage, span) &&
		    run_if_thin(frame, later, true) == TOO_COSTLY)
			return false;
	}
	return true;
}

bool finish_if_thin(struct stencil_frame *frame, const struct stage *stage)
{
	const struct queue *queue = frame->queue;

	return run_if_thin(frame, queue->stages + queue->stage_count - stage - 1, false) ==
	       FINISHED;
}
