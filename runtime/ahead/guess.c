/* When to run ahead, and how far. */
#include "../replicas.h"
#include "ahead.h"

#include <stdlib.h>
#include <string.h>

enum {
	/* The fields are at least this many times the threads' second-level caches. */
	LEAST_SPILL = 4,
	/* A sweep with more operations for each byte of a cell does not wait for memory. */
	MOST_COST = 2,
	/* The fewest steps between the host's looks that repay a replay. */
	SHORTEST_PERIOD = 6,
	LEAST_PATIENCE = 2,
	MOST_PATIENCE = 1024,
};

static struct ahead *ahead_of(struct stencil_frame *frame)
{
	int64_t words = frame->stage_words;

	if (frame->ahead)
		return frame->ahead;
	frame->ahead = calloc(1, sizeof(struct ahead) +
					 (size_t)((MOST_STEPS + 3) * words) * sizeof(stencil_word));
	if (frame->ahead) {
		frame->ahead->seen[0].args = frame->ahead->words;
		frame->ahead->seen[1].args = frame->ahead->words + words;
		frame->ahead->strides = frame->ahead->words + 2 * words;
		frame->ahead->states = frame->ahead->words + 3 * words;
		frame->ahead->patience = LEAST_PATIENCE;
	}
	return frame->ahead;
}

static void note_step(struct stencil_frame *frame, const struct stage *sweep)
{
	struct ahead *ahead = frame->ahead;
	stencil_word *args = ahead->seen[0].args;

	ahead->seen[0] = ahead->seen[1];
	ahead->seen[1] = *sweep;
	ahead->seen[1].args =
		memcpy(args, sweep->args, (size_t)sweep->nest->word_count * sizeof *args);
	ahead->era = frame->era;
	for (int i = 0; i < sweep->nest->field_count; i++)
		ahead->strides[i] = frame->binding->views[i].stride[0];
	ahead->quiet++;
}

static void note_look(struct ahead *ahead)
{
	if (ahead->quiet)
		ahead->period = ahead->quiet;
	ahead->quiet = 0;
}

/* The bytes of a cell in all planes, if the sweep just bound waits for memory; or else zero. */
static int64_t spilt_bytes(const struct stencil_frame *frame, const struct stage *sweep)
{
	const struct stencil_nest *nest = sweep->nest;
	int64_t bytes = 0;

	for (int i = 0; i < nest->field_count; i++)
		bytes += nest->fields[i].rank == 2 ? llabs(frame->binding->views[i].stride[1]) : 0;
	return settings.forced ||
			       (nest->lane_bytes && nest->cost <= MOST_COST * bytes &&
				volume_of(&sweep->box, 2) > frame->threads * settings.l2_bytes *
								    LEAST_SPILL / larger(bytes, 1))
		       ? bytes
		       : 0;
}

static int64_t steps_to_guess(const struct ahead *ahead, const struct relaxation *relaxation)
{
	int64_t steps = 1;

	/* Swapped arrays are both right only after a single step, so a period ends with one. */
	if (ahead->period >= SHORTEST_PERIOD && ahead->quiet < ahead->period)
		steps = ahead->period - ahead->quiet - !relaxation->copies;
	else if (ahead->quiet >= ahead->patience)
		steps = ahead->quiet + 1;
	steps = smaller(steps, MOST_STEPS / relaxation->reach);
	return larger(relaxation->copies || steps % 2 ? steps : steps - 1, 1);
}

/* RELAXATION counts its steps from SWEEP. */
static bool begin_pass(struct stencil_frame *frame, const struct stage *sweep,
		       const struct relaxation *relaxation)
{
	struct ahead *ahead = frame->ahead;
	struct pass pass = { .count = steps_to_guess(ahead, relaxation) };

	if (!frame->is_ahead && pass.count == 1)
		return false;
	if (relaxation->copies)
		pass.source = frame->is_ahead ? !ahead->pass.source : !frame->exchanged.to;

	struct relaxation next = *relaxation;

	next.sweep = *sweep;
	next.sweep.args = ahead->seen[0].args;
	next.odd_args = ahead->seen[1].args;
	if (!reserve_blocks(frame, &next))
		return false;
	if (!frame->is_ahead)
		frame->ahead_since = frame->submissions;
	else
		ahead->patience =
			larger(ahead->patience / (ahead->pass.count > 1 ? 2 : 1), LEAST_PATIENCE);
	recall_buffers(frame, NULL);
	frame->exchanged = (struct copy_back){ 0 };
	frame->is_ahead = true;
	ahead->relaxation = next;
	ahead->pass = pass;
	ahead->served = 0;
	run_pass(frame, &next, pass, ahead->states);
	return true;
}

static void serve(struct stencil_frame *frame, const struct stage *sweep)
{
	struct ahead *ahead = frame->ahead;

	sweep->nest->merge(sweep->args, ahead->states + ahead->served * sweep->nest->state_words);
	if (settings.report) {
		frame->region->record->steps_ahead += ahead->served > 0;
		frame->region->record->copies_saved += ahead->relaxation.copies;
	}
	ahead->served++;
}

static bool may_run_ahead(const struct stencil_frame *frame, struct batch batch)
{
	const struct stencil_region *region = frame->region;

	return batch.first < batch.end && batch.end - batch.first <= 2 &&
	       batch.end[-1].nest == frame->latest && frame->latest->phase->rank == 2 &&
	       !frame->whole && !settings.verify && !region->target && !region->ranks &&
	       !region->team;
}

bool run_ahead(struct stencil_frame *frame, struct batch batch)
{
	struct batch none = { batch.first, batch.first };
	int64_t cell_bytes = may_run_ahead(frame, batch) ? spilt_bytes(frame, batch.end - 1) : 0;

	if (!cell_bytes || !ahead_of(frame)) {
		catch_up(frame, &none);
		return false;
	}

	const struct stage *sweep = batch.end - 1;
	struct ahead *ahead = frame->ahead;
	struct relaxation relaxation = { .cell_bytes = cell_bytes };

	if (ahead->era != frame->era)
		note_look(ahead);

	bool runs = follows_guess(frame, batch, &relaxation) &&
		    (!frame->is_ahead || relaxation.copies == ahead->relaxation.copies) &&
		    ((frame->is_ahead && ahead->served < ahead->pass.count) ||
		     begin_pass(frame, sweep, &relaxation));

	if (!runs)
		catch_up(frame, &none);
	note_step(frame, sweep);
	if (runs)
		serve(frame, sweep);
	return runs;
}

void catch_up(struct stencil_frame *frame, struct batch *batch)
{
	struct ahead *ahead = frame->ahead;

	if (!frame->is_ahead)
		return;
	replay_served(frame, batch);
	if (ahead->served < ahead->pass.count)
		ahead->patience = smaller(4 * ahead->patience, MOST_PATIENCE);
	note_look(ahead);
	frame->is_ahead = false;
}
