/* When to run ahead, and how far. */
#include "coherence/replicas.h"
#include "ahead.h"

#include <stdlib.h>
#include <string.h>

enum {
	/* The fewest steps between the host's looks that repay a replay. */
	SHORTEST_PERIOD = 6,
	/* Without vectors, a sweep is taken never to wait for memory. */
	SCALAR_COST = 1000,
	LEAST_PATIENCE = 2,
	MOST_PATIENCE = 1024,
};

static struct ahead *new_ahead(int64_t words)
{
	struct ahead *ahead = calloc(1, sizeof *ahead + (size_t)((MOST_STEPS + 3) * words) *
								sizeof(stencil_word));

	if (ahead) {
		ahead->seen[0].args = ahead->words;
		ahead->seen[1].args = ahead->words + words;
		ahead->strides = ahead->words + 2 * words;
		ahead->states = ahead->words + 3 * words;
		ahead->patience = LEAST_PATIENCE;
		ahead->word_count = words;
	}
	return ahead;
}

static void note_step(struct ahead *ahead, const struct request *request)
{
	const struct stage *sweep = request->batch.end - 1;
	stencil_word *args = ahead->seen[0].args;

	ahead->seen[0] = ahead->seen[1];
	ahead->seen[1] = *sweep;
	ahead->seen[1].args =
		memcpy(args, sweep->args, (size_t)sweep->nest->word_count * sizeof *args);
	ahead->epoch = request->epoch;
	for (int i = 0; i < sweep->nest->field_count; i++)
		ahead->strides[i] = request->views[i].stride[0];
	ahead->quiet++;
}

static void note_look(struct ahead *ahead)
{
	if (ahead->quiet)
		ahead->period = ahead->quiet;
	ahead->quiet = 0;
}

/* The bytes of a cell in all planes, if the request is a step that waits for memory; or zero. */
static int64_t spilt_bytes(const struct request *request)
{
	const struct stage *sweep = request->batch.end - 1;
	const struct stencil_nest *nest = sweep->nest;
	const struct tuning *tuning = &settings.tuning;
	int64_t bytes = 0, caches = request->context->cpu->crew.threads * settings.machine.l2.bytes;

	if (request->batch.end - request->batch.first > 2 || rank_of(sweep) != 2 ||
	    request->context->region->team)
		return 0;
	for (int i = 0; i < nest->field_count; i++)
		bytes += nest->fields[i].rank == 2 ? llabs(request->views[i].stride[1]) : 0;
	return nest->cost * (nest->lane_bytes ? 1 : SCALAR_COST) <=
				       tuning->speculated_cost * bytes &&
			       volume_of(&sweep->box, 2) * bytes >
				       caches * tuning->speculated_caches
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
	steps = min(steps, MOST_STEPS / relaxation->reach);
	return max(relaxation->copies || steps % 2 ? steps : steps - 1, 1);
}

/* RELAXATION counts its steps from the request's. */
static bool begin_pass(struct speculation *speculation, const struct request *request,
		       const struct relaxation *relaxation)
{
	struct ahead *ahead = speculation->ahead;
	struct pass pass = { .count = steps_to_guess(ahead, relaxation) };

	if (!speculation->is_ahead && pass.count == 1)
		return false;
	if (relaxation->copies)
		pass.source =
			speculation->is_ahead ? !ahead->pass.source : !speculation->is_exchanged;

	struct relaxation next = *relaxation;

	next.sweep = request->batch.end[-1];
	next.sweep.args = ahead->seen[0].args;
	next.odd_args = ahead->seen[1].args;
	if (!reserve_blocks(request->context->cpu, &next))
		return false;
	if (speculation->is_ahead)
		ahead->patience =
			max(ahead->patience / (ahead->pass.count > 1 ? 2 : 1), LEAST_PATIENCE);
	hold_signals(&request->context->cpu->signals);
	recall_operands(request->context, NULL);
	speculation->is_exchanged = false;
	speculation->is_ahead = true;
	ahead->relaxation = next;
	ahead->pass = pass;
	ahead->served = 0;
	run_pass(request->context->cpu, &next, pass, ahead->states);
	return true;
}

static void serve(struct ahead *ahead, struct stencil_record *record, const struct stage *sweep)
{
	sweep->nest->merge(sweep->args, ahead->states + ahead->served * sweep->nest->state_words);
	if (settings.report) {
		record->steps_ahead += ahead->served > 0;
		record->copies_saved += ahead->relaxation.copies;
	}
	ahead->served++;
}

static void catch_up(struct speculation *speculation, const struct context *context,
		     struct batch *batch)
{
	struct ahead *ahead = speculation->ahead;

	if (!ahead || !speculation->is_ahead)
		return;
	replay_served(ahead, context, batch);
	if (ahead->served < ahead->pass.count)
		ahead->patience = min(4 * ahead->patience, MOST_PATIENCE);
	note_look(ahead);
	speculation->is_ahead = false;
}

/* False, with nothing ahead, unless the request is a step that has been run with others. */
static bool run_ahead(struct speculation *speculation, const struct request *request)
{
	const struct stage *sweep = request->batch.end - 1;
	struct relaxation relaxation = { .cell_bytes = spilt_bytes(request) };
	struct batch none = { sweep, sweep };
	struct ahead *ahead = speculation->ahead;

	if (!relaxation.cell_bytes || !ahead || ahead->word_count < sweep->nest->word_count) {
		catch_up(speculation, request->context, &none);
		if (!relaxation.cell_bytes)
			return false;
		free(ahead);
		if (!(ahead = speculation->ahead = new_ahead(sweep->nest->word_count)))
			return false;
	}
	if (ahead->epoch != request->epoch)
		note_look(ahead);

	bool runs = follows_guess(speculation, request, &relaxation) &&
		    (!speculation->is_ahead || relaxation.copies == ahead->relaxation.copies) &&
		    ((speculation->is_ahead && ahead->served < ahead->pass.count) ||
		     begin_pass(speculation, request, &relaxation));

	if (!runs)
		catch_up(speculation, request->context, &none);
	note_step(ahead, request);
	if (runs)
		serve(ahead, request->context->region->record, sweep);
	return runs;
}

bool speculate(struct speculation *speculation, const struct request *request)
{
	if (!run_ahead(speculation, request) && !run_without_copy(speculation, request))
		return false;
	/* Either array may now differ from what the host has asked for. */
	for (int64_t i = 0; i < request->context->operand_count && is_speculating(speculation); i++)
		request->context->operands[i].written = true;
	return true;
}

void end_speculation(struct speculation *speculation, const struct context *context,
		     struct batch *batch)
{
	catch_up(speculation, context, batch);
	if (speculation->is_exchanged)
		undo_exchange(speculation, context, batch);
}
