/* Runs a batch on the wafer. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

/* Beyond this many stages, the fields come home rather than the journal grow. */
enum { LONGEST_JOURNAL = 1 << 16, MOST_STATES = 64 };

static const char *open_csl(void)
{
	find_sdk();
	if (wafer.is_broken)
		return wafer.error;
	return sdk.dump_folder ? NULL : sdk.missing;
}

void report_failure(struct stencil_record *record)
{
	static const struct stencil_record *told;
	long long line = record->line;

	if (settings.demanded)
		quit("%s:%lld: STENCIL_TARGET=csl, but %s", record->file, line, wafer.error);
	if (told != record)
		fprintf(stderr, "stencil: %s:%lld: the CPU takes over: %s\n", record->file, line,
			wafer.error);
	told = record;
	note_passed_over(record, wafer.error);
}

/* Why STAGE cannot run on the wafer; or null, and then the caller frees *VALUES. */
static const char *pack_stage(const struct stage *stage, int32_t **values)
{
	const struct stencil_csl_nest *kernel = stage->nest->on_device;

	if (!kernel)
		return "a loop has no version for the wafer";
	*values = allocate(STENCIL_CSL_RANGES + 2 * kernel->pass_count + kernel->scalar_count,
			   sizeof **values);
	kernel->pack(stage->args, &stage->box, *values);

	const char *why = !(*values)[STENCIL_CSL_FITS] ? "a loop bound is too large for the wafer"
			  : !(*values)[STENCIL_CSL_ORDERED]
				  ? "the grid is so thin that its borders meet"
				  : NULL;

	if (why)
		free(*values);
	return why;
}

static void note_stores(const struct task *task)
{
	each_reach (reach, task)
		if (reach->flags & STENCIL_STORES && block_of(task, reach->field))
			add_box(&block_of(task, reach->field)->dirty, &reach->box);
}

static size_t bytes_of_total(const struct task *task, int64_t word)
{
	return csl_nest_of(task)->flag_words >> word & 1 ? 1 : sizeof(uint32_t);
}

/* For a dump the CPU runs the job too. With no SDK, its totals are the only ones. */
static void rehearse(const struct task *last, uint32_t *totals)
{
	int64_t count = last->stage->nest->state_words;
	stencil_word state[MOST_STATES];
	uint32_t expected[MOST_STATES] = { 0 };

	replay_journal(state);
	for (int64_t i = 0; i < count; i++)
		if (bytes_of_total(last, i) == 1)
			expected[i] = *(const uint8_t *)&state[i];
		else
			memcpy(&expected[i], &state[i], sizeof *expected);
	if (count)
		expect_cells(1, 1, 0, count, expected);
	if (sdk.missing)
		memcpy(totals, expected, sizeof expected);
}

static void merge_totals(const struct task *task, const uint32_t *totals)
{
	const struct stage *stage = task->stage;
	stencil_word state[MOST_STATES] = { 0 };

	for (int64_t i = 0; i < stage->nest->state_words; i++)
		if (bytes_of_total(task, i) == 1)
			*(uint8_t *)&state[i] = (uint8_t)totals[i];
		else
			memcpy(&state[i], &totals[i], sizeof *totals);
	stage->nest->merge(stage->args, state);
}

/* On false, the host's arrays are as they would be before JOB. */
static bool carry_out(const struct context *context, const struct job *job)
{
	const struct task *last = &job->tasks[job->count - 1];
	int64_t states = last->stage->nest->state_words;
	uint32_t totals[MOST_STATES];

	if ((journal_length() > LONGEST_JOURNAL && !bring_home()) || !place_job(job))
		return false;
	if (!run_job(job) || (states && !get_cells(1, 1, 0, states, totals))) {
		abandon_wafer();
		return false;
	}
	context->region->record->bytes_from_device += states * (int64_t)sizeof *totals;
	for (const struct task *task = job->tasks; task <= last; task++) {
		note_stores(task);
		add_to_journal(context, task->stage);
	}
	if (sdk.dump_folder)
		rehearse(last, totals);
	if (states)
		merge_totals(last, totals);
	return true;
}

static const char *run_offload(struct context *context, struct batch *batch, struct job *job,
			       bool *failed)
{
	struct offload offload;
	const char *why = NULL;

	if (!open_offload(&offload, context,
			  (struct batch){ batch->first, batch->first + job->count },
			  &block_space)) {
		why = "the rows of an array cannot be listed for the wafer";
	} else if (wafer.is_broken) {
		why = wafer.error;
	} else if (job->tasks = offload.tasks, !(job->count = agreeing_tasks(job))) {
		why = "a loop lays one array on the wafer in two ways";
	} else if ((*failed = !carry_out(context, job))) {
		report_failure(context->region->record);
		why = wafer.error;
	} else {
		batch->first += job->count;
	}
	close_offload(&offload);
	return why;
}

static const char *run_csl(struct context *context, struct batch *batch, bool *failed)
{
	struct job job = { batch->first->region, NULL,
			   allocate(batch->end - batch->first, sizeof(int32_t *)), 0 };
	const char *why = NULL;
	int64_t packed = 0;

	for (const struct stage *stage = batch->first;
	     stage < batch->end && !(packed && stage[-1].nest->state_words) &&
	     !(why = pack_stage(stage, &job.values[packed]));
	     stage++)
		packed++;
	if ((job.count = packed))
		why = run_offload(context, batch, &job, failed);
	while (packed)
		free(job.values[--packed]);
	free(job.values);
	/* The job only went into the dump, and it was the CPU that ran it. */
	if (!why && sdk.missing) {
		if (settings.demanded)
			bring_home();
		why = sdk.missing;
		*failed = true;
	}
	return why;
}

const struct device csl_device = { &block_space, open_csl, NULL, run_csl };
