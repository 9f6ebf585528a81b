#include "cones.h"
#include "coherence/replicas.h"
#include "frame.h"

#include <stdlib.h>

enum {
	/* In operations: to visit a stage, a done box, or an entry of a row table. */
	STAGE_COST = 600,
	BOX_COST = 40,
	TABLE_COST = 6,
	/* In the time of one operation. */
	COPIED_BYTES = 16,
	/* To begin a piece; and a row of one, for each outer axis, since its memory is seldom near.
	 */
	PIECE_COST = 3000,
	ROW_COST = 130,
	/* With fewer steps than this in the queue, cones have not repaid their cost. */
	LEAST_STEPS = 3,
	LONGEST_PAUSE = 64,
};

/* The answer takes a pass over the queue, so after the first steps it is seldom sought. */
bool may_gain_by_tiles(struct stencil_frame *frame)
{
	const struct queue *queue = frame->queue;
	struct cones *cones = &frame->cones;

	if (frame->region->target || frame->region->ranks || queue->keeps_exceptions ||
	    !queue->stage_count)
		return false;
	if (!cones->measured_work || queue->step < 2 || queue->work / 4 > cones->measured_work) {
		struct planner planner = planner_for(&queue->cpu);

		cones->outgrows_caches = outgrows_caches(batch_of(queue), &planner);
		cones->measured_work = queue->work;
	}
	return cones->outgrows_caches;
}

bool may_run_cones(struct stencil_frame *frame)
{
	struct cones *cones = &frame->cones;
	struct queue *queue = frame->queue;

	if (cones->pause || queue->keeps_exceptions)
		return false;
	/* Stages with holes cannot be fused, and these steps have done without cones so far. */
	if (queue->has_fusions && queue->step > 1 && !cones->spent)
		return false;
	if (!cones->may_run || cones->judged_step != queue->step + 1) {
		cones->judged_step = queue->step + 1;
		/* A step or two more than a tile holds cost less than running out of turn. */
		cones->may_run =
			may_gain_by_tiles(frame) && (frame->cadence.depth == LEAST_CADENCE ||
						     !holds_tile(queue, LEAST_STEPS - 1));
	}
	return cones->may_run;
}

static int64_t budget_of(const struct stencil_frame *frame)
{
	return capped_product(frame->queue->work, settings.tuning.cone_percent) / 100 +
	       settings.tuning.cone_allowance;
}

bool has_spare_budget(const struct stencil_frame *frame)
{
	return frame->cones.spent < budget_of(frame) / 4;
}

static bool charge(struct stencil_frame *frame, int64_t operations)
{
	if (operations > budget_of(frame) - frame->cones.spent)
		return false;
	frame->cones.spent += operations;
	return true;
}

/* The other threads wait meanwhile. */
static int64_t serial_cost(const struct stencil_frame *frame, int64_t operations)
{
	return capped_product(operations, frame->queue->cpu.crew.threads);
}

bool charge_cones(struct stencil_frame *frame, int64_t operations)
{
	return charge(frame, serial_cost(frame, operations));
}

static int64_t cost_of_points(const struct stencil_frame *frame, const struct stage *stage,
			      const struct stencil_box *points)
{
	struct boxes pieces = part_outside(points, &stage->done);
	struct stage piece = *stage;
	int64_t cost = serial_cost(frame, BOX_COST * stage->done.count);

	each_box (box, pieces) {
		piece.box = *box;

		int64_t work = work_of(&piece) +
			       volume_of(box, rank_of(stage) - 1) * ROW_COST * (rank_of(stage) - 1);

		cost += serial_cost(frame, PIECE_COST) +
			min(serial_cost(frame, work),
			    work + serial_cost(frame, 2 * settings.tuning.thread_work));
		cost = min(cost, STENCIL_FAR);
	}
	free_boxes(&pieces);
	return cost;
}

void run_points(struct stencil_frame *frame, struct stage *stage, const struct stencil_box *points,
		stencil_word *args)
{
	struct boxes pieces = part_outside(points, &stage->done);
	struct stage piece = *stage;

	piece.args = args;
	piece.done.count = 0;
	start_clock(&frame->profit);
	each_box (box, pieces) {
		piece.box = *box;
		run_once(&frame->queue->cpu, &piece);
	}
	stop_clock(&frame->profit, false);
	free_boxes(&pieces);
}

static bool is_finished(const struct stage *stage)
{
	int64_t points = 0;

	each_box (box, stage->done)
		points += volume_of(box, rank_of(stage));
	return points == volume_of(&stage->box, rank_of(stage));
}

/* Runs the cone of DEMANDS among the first COUNT stages, if the budget covers it and COST more. */
static bool run_cone(struct stencil_frame *frame, struct demand *demands, int64_t count,
		     int64_t cost)
{
	struct queue *queue = frame->queue;

	if (!reserve(&queue->needs, &queue->need_capacity, count, sizeof *queue->needs))
		return false;
	recall_operands(&queue->context, NULL);
	cost += serial_cost(frame, take_snapshots(queue, demands) / COPIED_BYTES);
	find_cone((struct batch){ queue->stages, queue->stages + count }, demands, queue->needs);
	cost += serial_cost(frame, STAGE_COST * count);
	for (int64_t i = 0; i < count; i++)
		if (!is_empty(&queue->needs[i], rank_of(&queue->stages[i])))
			cost = min(
				cost + cost_of_points(frame, &queue->stages[i], &queue->needs[i]),
				STENCIL_FAR);
	if (!charge(frame, cost))
		return false;
	hold_signals(&queue->cpu.signals);
	for (int64_t i = 0, dropped = 0; i < count; i++) {
		struct stage *stage = &queue->stages[i - dropped];

		if (is_empty(&queue->needs[i], rank_of(stage)))
			continue;
		run_points(frame, stage, &queue->needs[i], stage->args);
		add_box(&stage->done, &queue->needs[i]);
		if (is_finished(stage)) {
			drop_stage(queue, stage);
			dropped++;
		}
	}
	if (settings.report)
		frame->region->record->cones++;
	return true;
}

static struct demand *no_demands(struct queue *queue)
{
	int64_t count = queue->context.operand_count;

	if (!reserve(&queue->demands, &queue->demand_capacity, count + 1, sizeof *queue->demands))
		return NULL;
	for (int64_t i = 0; i < count; i++)
		queue->demands[i] = (struct demand){ 0 };
	return queue->demands;
}

bool run_cone_before(struct stencil_frame *frame, int64_t count, const struct strided *bytes,
		     bool writes)
{
	struct queue *queue = frame->queue;
	struct demand *demands = no_demands(queue);
	struct span around = span_around(bytes);
	int64_t cost = 0;

	for (int64_t i = 0; demands && i < queue->context.operand_count; i++) {
		const struct buffer *buffer = queue->context.operands[i].buffer;

		if (writes && find_span(&buffer->table_spans, around))
			return false;
		if (!find_span(&buffer->data, around))
			continue;

		struct stencil_box box = box_around(buffer, bytes);

		add_demand(&demands[i], buffer->rank, &box, writes);
		cost += TABLE_COST * buffer->rows.count;
	}
	return demands && run_cone(frame, demands, count, serial_cost(frame, cost));
}

bool run_cone_of_elements(struct stencil_frame *frame, int64_t count, int32_t buffer,
			  const struct stencil_box *box, bool writes)
{
	struct queue *queue = frame->queue;
	struct demand *demands = no_demands(queue);

	if (demands)
		add_demand(&demands[buffer], queue->context.operands[buffer].buffer->rank, box,
			   writes);
	return demands && run_cone(frame, demands, count, 0);
}

bool run_cone_of_bytes(struct stencil_frame *frame, const struct strided *bytes, bool writes)
{
	return may_run_cones(frame) && run_scattered(frame, span_around(bytes)) &&
	       run_cone_before(frame, frame->queue->stage_count, bytes, writes);
}

bool run_cone_below(struct stencil_frame *frame, int64_t number, const struct stencil_box *points)
{
	const struct stage *stage = &frame->queue->stages[number];
	struct demand *demands = no_demands(frame->queue);

	if (demands)
		demand_points(demands, stage, points);
	return demands && run_cone(frame, demands, number, cost_of_points(frame, stage, points));
}

void close_cones(struct stencil_frame *frame)
{
	struct cones *cones = &frame->cones;
	struct batch rest = batch_of(frame->queue);

	if (cones->pause) {
		cones->pause--;
	} else if (cones->spent && rest.first < rest.end) {
		struct planner planner = planner_for(&frame->queue->cpu);
		bool has_repaid =
			steps_in(first_repeating_group(rest, &planner).batch) >= LEAST_STEPS;

		cones->pause = has_repaid ? 0 : cones->penalty;
		cones->penalty = has_repaid ? 0 : min(2 * cones->penalty + 1, LONGEST_PAUSE);
	}
	cones->spent = cones->judged_step = cones->measured_work = cones->clear_length = 0;
}
