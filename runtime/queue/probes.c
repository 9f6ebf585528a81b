/* A maximum, or a sum of squares, only rises as points are added. So the cone of a small box often
   proves that a solver has not converged, and the rest of the grid stays in the queue. Nothing is
   guessed, so nothing is ever undone: if no probe within the budget decides, the queue runs.

   A probe stays in one place from step to step, so that each cone only adds a layer to the last. It
   moves when the queue is shallow, to the best of some trials, and grows when it falls short.  */
#include "frame.h"

#include <math.h>
#include <string.h>

enum {
	MOST_LEAVES = MOST_PLACES,
	/* The smallest probe's sides, but for that along the rows. */
	PROBE_SIDE = 2,
	/* A trial for each so many smallest probes in the grid, up to a limit. */
	PROBES_IN_TRIAL = 512,
	MOST_TRIALS = 32,
};

struct leaves {
	int count;
	struct stencil_future *at[MOST_LEAVES];
};

/* What is known of a future that is not exact. */
struct bound {
	/* A NaN if there is none. */
	double least;
	bool may_be_nan;
};

static bool can_probe(const struct stage *stage, const struct stencil_result *result)
{
	return result->trend != STENCIL_NO_TREND && !(stage->nest->ordered && has_effects(stage));
}

/* False if one of them cannot be probed. */
static bool collect(const struct queue *queue, struct stencil_future *future, struct leaves *leaves)
{
	if (!future || future->is_exact)
		return true;
	if (!future->args)
		return collect(queue, future->operands[0], leaves) &&
		       collect(queue, future->operands[1], leaves);
	if (leaves->count == MOST_LEAVES || !can_probe(stage_of(queue, future), future->result))
		return false;
	leaves->at[leaves->count++] = future;
	return true;
}

/* An operation keeps a bound if it rises with each operand that is not exact. */
static bool rises_with(const struct stencil_future *future, struct bound a, struct bound b)
{
	bool is_a_exact = future->operands[0]->is_exact, is_b_exact = future->operands[1]->is_exact;

	switch (future->operation) {
	case STENCIL_ADD:
	case STENCIL_CONVERT:
		return true;
	case STENCIL_SUBTRACT:
		return is_b_exact;
	case STENCIL_MULTIPLY:
		return a.least > 0 && b.least > 0;
	case STENCIL_DIVIDE:
		return is_b_exact && b.least > 0 && isfinite(b.least);
	case STENCIL_SQRT:
	case STENCIL_FABS:
		return a.least >= 0;
	case STENCIL_FMAX:
		return !a.may_be_nan && !b.may_be_nan && (is_a_exact || !isnan(a.least)) &&
		       (is_b_exact || !isnan(b.least));
	}
	return false;
}

static struct bound bound_of(const struct stencil_future *future, bool is_finite)
{
	if (!future->operands[0]) {
		int64_t trend =
			future->is_exact || is_finite ? STENCIL_RISES : future->result->trend;

		return (struct bound){ trend == STENCIL_RISES_IF_FINITE ? NAN : future->value,
				       trend != STENCIL_RISES };
	}

	struct bound a = bound_of(future->operands[0], is_finite),
		     b = bound_of(future->operands[1], is_finite);

	return (struct bound){ rises_with(future, a, b) ? operate(future, a.least, b.least) : NAN,
			       a.may_be_nan || b.may_be_nan };
}

static struct place *place_for(struct probes *probes, const struct stage *stage)
{
	struct place *place = probes->places;

	while (place->nest && place->nest != stage->nest &&
	       place + 1 < probes->places + MOST_PLACES)
		place++;
	if (place->nest != stage->nest) {
		*place = (struct place){ .nest = stage->nest };
		for (int d = 0; d < rank_of(stage); d++)
			place->centre[d] = stage->box.low[d] / 2 + stage->box.high[d] / 2;
	}
	return place;
}

static struct stencil_box box_at(const struct stage *stage, const int64_t *centre, int scale)
{
	struct stencil_box box = stage->box;

	for (int d = 0; d < rank_of(stage); d++) {
		int64_t side = (d + 1 == rank_of(stage) ? settings.tuning.probe_row : PROBE_SIDE)
			       << scale;

		box.low[d] = max(min(centre[d] - side / 2, box.high[d] - side), box.low[d]);
		box.high[d] = min(box.low[d] + side, box.high[d]);
	}

	struct stencil_box rounded = box;

	round_out(stage, &rounded);
	/* A sum in source order has no parallel axis, but can run a slab. */
	if (stage->nest->ordered && stage->nest->runs_in_slabs && !stage->whole && !stage->chart) {
		rounded.low[0] = box.low[0];
		rounded.high[0] = box.high[0];
	}
	return rounded;
}

/* Terms that share a sign are known to be positive once they have raised the sum. */
static void raise_leaf(struct stencil_future *leaf, double value, double start)
{
	if ((leaf->result->trend != STENCIL_ADDS_UP || value > start) && !(value <= leaf->value))
		leaf->value = value;
}

/* Runs BOX of LEAF's stage, and sets *ALONE to the result of just those points. A stage whose order
   matters stores nothing, so its box can run again with the rest. False if that costs too much.  */
static bool probe(struct stencil_frame *frame, struct stencil_future *leaf, struct stencil_box box,
		  double *alone)
{
	struct queue *queue = frame->queue;

	if (!leaf->args || !run_cone_below(frame, stage_of(queue, leaf) - queue->stages, &box))
		return false;

	struct stage *stage = stage_of(queue, leaf);
	const struct stencil_nest *nest = stage->nest;
	stencil_word args[nest->word_count];

	memcpy(args, stage->args, sizeof args);
	if (!nest->ordered)
		memcpy(args, stage->args + nest->state_words,
		       (size_t)nest->state_words * sizeof *args);

	double start = result_from(stage, args, leaf->result);

	run_points(frame, stage, &box, args);
	*alone = result_from(stage, args, leaf->result);
	if (nest->ordered) {
		raise_leaf(leaf, *alone, start);
		return true;
	}
	nest->merge(stage->args, args);
	add_box(&stage->done, &box);
	if (leaf->result->trend != STENCIL_ADDS_UP || *alone > start || leaf->value > -INFINITY)
		raise_leaf(leaf, result_from(stage, stage->args, leaf->result), -INFINITY);
	return true;
}

/* From 0 up to BOUND, by SplitMix64's mixing of a counter. */
static int64_t draw(struct probes *probes, int64_t bound)
{
	uint64_t bits = ++probes->draws * UINT64_C(0x9e3779b97f4a7c15);

	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return (int64_t)((bits ^ bits >> 31) % (uint64_t)bound);
}

/* Anywhere in the box, or ever nearer to PLACE: a random search that also climbs. */
static void draw_centre(struct probes *probes, const struct stage *stage, const struct place *place,
			int64_t *centre)
{
	int nearness = draw(probes, 2) ? 0 : 1 + (int)draw(probes, 7);

	for (int d = 0; d < rank_of(stage); d++) {
		int64_t width = max((stage->box.high[d] - stage->box.low[d]) >> nearness, 1);

		centre[d] = draw(probes, width) +
			    (nearness ? place->centre[d] - width / 2 : stage->box.low[d]);
		centre[d] = min(max(centre[d], stage->box.low[d]), stage->box.high[d]);
	}
}

/* How much a probe's result tells. */
static double score_of(const struct stencil_result *result, double alone)
{
	return result->trend == STENCIL_LATCHES ? alone == (double)result->raised : alone;
}

static void move_place(struct stencil_frame *frame, struct stencil_future *leaf,
		       struct place *place)
{
	struct stage stage = *stage_of(frame->queue, leaf);
	struct stencil_box box = box_at(&stage, place->centre, 0);
	int64_t trials = min(volume_of(&stage.box, rank_of(&stage)) /
				     volume_of(&box, rank_of(&stage)) / PROBES_IN_TRIAL,
			     MOST_TRIALS),
		centre[RANK];
	double best = -INFINITY, alone;

	place->is_current = true;
	place->scale = 0;
	memcpy(centre, place->centre, sizeof centre);
	for (int64_t i = 0;
	     i < trials + 2 && (!i || has_spare_budget(frame)) && probe(frame, leaf, box, &alone);
	     i++) {
		if (score_of(leaf->result, alone) > best) {
			best = score_of(leaf->result, alone);
			memcpy(place->centre, centre, sizeof centre);
		}
		draw_centre(&frame->probes, &stage, place, centre);
		box = box_at(&stage, centre, 0);
	}
}

/* Probes LEAF at its place, which first GROWS. False if that can tell no more. */
static bool probe_place(struct stencil_frame *frame, struct stencil_future *leaf, bool grows)
{
	/* The cone of another leaf may have finished it. */
	if (leaf->is_exact)
		return true;

	struct place *place = place_for(&frame->probes, stage_of(frame->queue, leaf));
	double alone;

	if (!place->is_current)
		move_place(frame, leaf, place);

	const struct stage *stage = stage_of(frame->queue, leaf);
	struct stencil_box last = box_at(stage, place->centre, place->scale);

	if (grows && encloses(&last, &stage->box, rank_of(stage)))
		return false;
	place->scale += grows;
	return probe(frame, leaf, box_at(stage, place->centre, place->scale), &alone);
}

static void count_probe(const struct stencil_frame *frame)
{
	if (settings.report)
		frame->region->record->probed_tests++;
}

bool exceeds(struct stencil_frame *frame, struct stencil_future *future, double limit,
	     bool minds_nan)
{
	struct leaves leaves = { 0 };

	if (isnan(limit) || !collect(frame->queue, future, &leaves) || !may_run_cones(frame))
		return false;
	for (int i = 0; i < leaves.count; i++)
		if (leaves.at[i]->result->trend == STENCIL_LATCHES)
			return false;

	for (bool grows = false;; grows = true) {
		bool is_exact = true;

		for (int i = 0; i < leaves.count; i++) {
			if (!probe_place(frame, leaves.at[i], grows))
				return false;
			is_exact &= leaves.at[i]->is_exact;
		}
		if (is_exact)
			return false;
		if (!(bound_of(future, true).least > limit))
			continue;

		struct bound wary = bound_of(future, false);

		if ((!(wary.least > limit) || (minds_nan && wary.may_be_nan)) &&
		    !stays_finite(frame))
			return false;
		future->value = bound_of(future, true).least;
		count_probe(frame);
		return true;
	}
}

bool probe_flag(struct stencil_frame *frame, struct stencil_future *future)
{
	struct queue *queue = frame->queue;

	if (!future->args || future->result->trend != STENCIL_LATCHES ||
	    stage_of(queue, future)->nest->ordered || !may_run_cones(frame))
		return false;
	for (bool grows = false; probe_place(frame, future, grows); grows = true) {
		const struct stage *stage = stage_of(queue, future);

		if (result_from(stage, stage->args, future->result) !=
		    (double)future->result->raised)
			continue;
		count_probe(frame);
		fix_leaf(queue, future, (double)future->result->raised);
		return true;
	}
	return false;
}

void verify_probes(struct stencil_frame *frame, const struct stage *stage)
{
	const struct stencil_nest *nest = stage->nest;
	const struct stencil_result *result = nest->results;

	while (result < nest->results + nest->result_count &&
	       (result->trend == STENCIL_LATCHES || result->trend == STENCIL_RISES_IF_FINITE ||
		!can_probe(stage, result)))
		result++;
	if (result == nest->results + nest->result_count || !nest->defers_results ||
	    is_empty(&stage->box, rank_of(stage)) || !may_run_cones(frame))
		return;

	struct stencil_future *leaf = new_leaf(frame->queue, stage, result);

	if (!leaf)
		return;
	probe_place(frame, leaf, false);

	double least = leaf->value;

	flush_queue(frame);
	if (leaf->value < least && !result->approximate)
		quit("%s:%lld: verification failed: %s is %.17g, but a probe made it at least %.17g",
		     frame->region->file, (long long)frame->region->line, result->name, leaf->value,
		     least);
	release_future(frame->queue, leaf);
}

void close_probes(struct probes *probes)
{
	for (int i = 0; i < MOST_PLACES && probes->places[i].nest; i++)
		probes->places[i].is_current = false;
}
