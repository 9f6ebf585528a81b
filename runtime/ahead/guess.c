/* When to run ahead, and how far; and how to put the arrays right when the host does anything but
   ask for the next step. Steps are guessed to repeat the last two.  */
#include "../copy_back.h"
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

struct ahead {
	/* The last two steps, the earlier of which is the guess at the next. */
	struct stage seen[2];
	/* At the last step: the frame's era, and the stride of each field's rows. */
	int64_t era, *strides;
	/* The steps since the host last looked, and between its last two looks. */
	int64_t quiet, period;
	/* The quiet steps that must pass before a guess with no period to go by. */
	int64_t patience;

	/* While the frame is ahead: the latest pass, of which the host has had SERVED steps. */
	struct relaxation relaxation;
	struct pass pass;
	int64_t served;
	stencil_word *states;
	stencil_word words[];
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

static bool is_same_sweep(const struct stage *a, const struct stage *b)
{
	return a->nest == b->nest && is_same_box(&a->box, &b->box, 2);
}

/* The accumulators' first values do not matter to a kernel. */
static bool repeats(const struct stage *sweep, const struct stage *earlier)
{
	int64_t skipped = sweep->nest->state_words;

	return is_same_sweep(sweep, earlier) &&
	       !memcmp(sweep->args + skipped, earlier->args + skipped,
		       (size_t)(sweep->nest->kernel_words - skipped) * sizeof *sweep->args);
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

static bool has_plain_rows(const struct buffer *array)
{
	return array->tables ? array->view.stride[0] == sizeof(char *) : array->view.stride[0] > 0;
}

/* Whether SWEEP, which was just bound, can relax its field READ into its field FILLED. */
static bool describe(const struct stencil_frame *frame, const struct stage *sweep, int read,
		     int filled, struct relaxation *relaxation)
{
	const struct stencil_nest *nest = sweep->nest;
	struct buffer *arrays = relaxation->arrays;

	if (read < 0 || filled < 0 || !only_fills(nest, filled) ||
	    !(nest->fields[read].flags & (STENCIL_READS_CROSS | STENCIL_READS_SQUARE)))
		return false;
	relaxation->fields[0] = read;
	relaxation->fields[1] = filled;
	relaxation->reach = nest->fields[read].reach;
	for (int i = 0; i < 2; i++)
		arrays[i] = buffer_for(&nest->fields[relaxation->fields[i]],
				       &frame->binding->views[relaxation->fields[i]]);
	for (int d = 0; d < 2; d++)
		if (arrays[0].view.stride[d] != arrays[1].view.stride[d] ||
		    sweep->box.high[d] - sweep->box.low[d] <= 2 * relaxation->reach)
			return false;
	return relaxation->reach > 0 && relaxation->reach <= MOST_STEPS / 3 &&
	       arrays[0].tables == arrays[1].tables && has_plain_rows(&arrays[0]) &&
	       arrays[0].element_bytes == arrays[1].element_bytes &&
	       (arrays[0].tables || rows_fit(&arrays[0]));
}

static bool describe_swap(const struct stencil_frame *frame, const struct stage *sweep,
			  struct relaxation *relaxation)
{
	const struct stage *last = &frame->ahead->seen[1];
	int filled = field_with(sweep->nest, STENCIL_FILLED);

	if (filled < 0 || frame->exchanged.to)
		return false;

	int read = field_at(sweep, *base_in(last, filled));

	return describe(frame, sweep, read, filled, relaxation) &&
	       field_at(last, *base_in(sweep, filled)) == read;
}

static bool describe_copy(struct stencil_frame *frame, struct batch batch,
			  struct relaxation *relaxation)
{
	const struct stage *sweep = batch.first + 1, *last = &frame->ahead->seen[1];
	struct copy_back copy;

	if (!read_copy(frame, batch.first, &copy) ||
	    !is_same_box(&sweep->box, &copy.stage.box, 2) ||
	    (frame->exchanged.to && !is_owed(frame, &copy)))
		return false;

	stencil_word from = (stencil_word)copy.from->view.base,
		     to = (stencil_word)copy.to->view.base;

	return describe(frame, sweep, field_at(sweep, to), field_at(sweep, from), relaxation) &&
	       field_at(last, to) == relaxation->fields[0] &&
	       field_at(last, from) == relaxation->fields[1] &&
	       copy.to->tables == relaxation->arrays[0].tables &&
	       copy.to->view.stride[0] == relaxation->arrays[0].view.stride[0] &&
	       copy.to->view.stride[1] == relaxation->arrays[0].view.stride[1];
}

/* The odd steps will run with the last one's arguments, and so touch what it did. That memory must
   still be there, and on record, so that the host cannot change it unnoticed.  */
static bool may_repeat_last(const struct stencil_frame *frame, const struct stage *sweep,
			    const struct relaxation *relaxation)
{
	const struct ahead *ahead = frame->ahead;

	for (int i = 0; i < sweep->nest->field_count; i++)
		if (i == relaxation->fields[0] || i == relaxation->fields[1]
			    ? ahead->strides[i] != frame->binding->views[i].stride[0]
			    : *base_in(sweep, i) != *base_in(&ahead->seen[1], i))
			return false;
	return ahead->era == frame->era || repeats(sweep, &ahead->seen[1]);
}

/* Whether BATCH is the step that was guessed, of a sweep that can run ahead. */
static bool follows_guess(struct stencil_frame *frame, struct batch batch,
			  struct relaxation *relaxation)
{
	const struct stage *sweep = batch.end - 1, *seen = frame->ahead->seen;

	relaxation->copies = batch.first < sweep;
	return repeats(sweep, &seen[0]) && is_same_sweep(sweep, &seen[1]) &&
	       (relaxation->copies ? describe_copy(frame, batch, relaxation)
				   : describe_swap(frame, sweep, relaxation)) &&
	       may_repeat_last(frame, sweep, relaxation);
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

static void replay(struct stencil_frame *frame, int source, int64_t first, int64_t count)
{
	run_pass(frame, &frame->ahead->relaxation, (struct pass){ source, first, count }, NULL);
}

/* Each pass has an odd number of steps, so that it ends in the array that the host would use. */
static void replay_swaps(struct stencil_frame *frame, int64_t served)
{
	int64_t first = served > 1 ? served % 2 : 0;

	if (first)
		replay(frame, 0, 0, 1);
	if (served > 1)
		replay(frame, (int)first, first, served - 1 - first);
	replay(frame, (int)((served - 1) % 2), served - 1, 1);
}

static void replay_copies(struct stencil_frame *frame, int source, int64_t served)
{
	if (source || served > 1)
		replay(frame, source, 0, served - 1);
	if (!source && served > 1)
		replay(frame, 1, 0, 0);
	replay(frame, 0, served - 1, 1);
}

static bool is_next_copy(struct stencil_frame *frame, const struct batch *batch)
{
	const struct relaxation *relaxation = &frame->ahead->relaxation;
	struct copy_back copy;

	return relaxation->copies && batch->first < batch->end &&
	       read_copy(frame, batch->first, &copy) && copy.to->rank == 2 &&
	       copy.to->view.base == relaxation->arrays[0].view.base &&
	       copy.from->view.base == relaxation->arrays[1].view.base &&
	       copy.to->tables == relaxation->arrays[0].tables &&
	       !memcmp(copy.to->view.stride, relaxation->arrays[0].view.stride,
		       2 * sizeof(int64_t)) &&
	       is_same_box(&copy.stage.box, &relaxation->sweep.box, 2);
}

void catch_up(struct stencil_frame *frame, struct batch *batch)
{
	struct ahead *ahead = frame->ahead;

	if (!frame->is_ahead)
		return;

	struct pass pass = ahead->pass;

	if (is_next_copy(frame, batch)) {
		if (ahead->served < pass.count)
			replay(frame, pass.source, 0, ahead->served);
		replay(frame, !pass.source, 0, 0);
		batch->first++;
	} else if (pass.count > 1 || pass.source) {
		if (ahead->relaxation.copies)
			replay_copies(frame, pass.source, ahead->served);
		else
			replay_swaps(frame, ahead->served);
	}
	if (ahead->served < pass.count)
		ahead->patience = smaller(4 * ahead->patience, MOST_PATIENCE);
	note_look(ahead);
	frame->is_ahead = false;
}
