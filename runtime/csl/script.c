/* Writes a job's passes as scripts, in the form that stencil_csl.h gives, and runs them. */
#include "csl.h"

#include <stdlib.h>
#include <string.h>

/* The words before the first record and after the last; and those that hold some dozen passes. */
enum { OPENING = 2, CLOSING = 1, AMPLE_SCRIPT = 384, GRID_WORDS = 3 };

static int64_t record_words(const struct stencil_nest *nest, int64_t pass)
{
	const struct stencil_csl_nest *kernel = nest->on_device;

	return STENCIL_CSL_HEADING + kernel->scalar_count +
	       GRID_WORDS * (nest->field_count + kernel->passes[pass].accumulators);
}

int64_t script_words_for(const struct job *job)
{
	int64_t words = AMPLE_SCRIPT;

	for (const struct task *task = job->tasks; task < job->tasks + job->count; task++)
		for (int64_t pass = 0; pass < csl_nest_of(task)->pass_count; pass++)
			words = max(words,
				    OPENING + record_words(task->stage->nest, pass) + CLOSING);
	return words;
}

static int32_t *write_grid(int32_t *at, int64_t start, int64_t depth, int64_t low)
{
	*at++ = (int32_t)start;
	*at++ = (int32_t)depth;
	*at++ = depth ? (int32_t)low : 0;
	return at;
}

static int32_t *write_fields(int32_t *at, const struct task *task, int64_t private_start)
{
	for (int64_t field = 0; field < task->stage->nest->field_count; field++) {
		const struct block *block = block_of(task, field);
		const struct stencil_box *box = block ? &block->box : &task->views[field].box;
		int64_t d = csl_nest_of(task)->seats[field].subscript[AXIS_Z];
		int64_t depth = field_depth(task, field);

		at = write_grid(at, block ? block->start : private_start, depth,
				d < 0 ? 0 : box->low[d]);
		private_start += block ? 0 : depth;
	}
	return at;
}

static void describe_record(const struct task *task, const struct budget *budget)
{
	add_to_job(
		"# line %d: chunks=%d chunk=%d halo_columns=%d halo_words=%d accumulator_words=%d strip=%d buffer_words=%d\n",
		(int)task->stage->nest->line, (int)budget->chunks, (int)budget->chunk,
		(int)budget->halo_columns, (int)(budget->end - budget->halo_start),
		(int)(budget->buffer_start - budget->accumulator_start), (int)budget->strip,
		(int)(budget->halo_start - budget->buffer_start));
}

static void write_record(int32_t *record, const struct job *job, int64_t number, int64_t pass)
{
	const struct task *task = &job->tasks[number];
	const struct stencil_nest *nest = task->stage->nest;
	const struct stencil_csl_nest *kernel = nest->on_device;
	const int64_t *block = wafer.shape.block, accumulators = kernel->passes[pass].accumulators;
	struct budget budget = budget_pass(job, number, pass, &wafer.shape, wafer.shape.work_words);
	int64_t span = budget.end_z - budget.first_z;
	int32_t *at = write_fields(record + STENCIL_CSL_HEADING, task, budget.total_words);

	record[STENCIL_CSL_PASS] = (int32_t)kernel->passes[pass].number;
	record[STENCIL_CSL_RECORD_WORDS] = (int32_t)record_words(nest, pass);
	record[STENCIL_CSL_FIRST_Z] = (int32_t)budget.first_z;
	record[STENCIL_CSL_END_Z] = (int32_t)budget.end_z;
	record[STENCIL_CSL_CHUNK] = (int32_t)budget.chunk;
	record[STENCIL_CSL_STRIP] = (int32_t)budget.strip;
	record[STENCIL_CSL_BUFFER_START] = (int32_t)budget.buffer_start;
	record[STENCIL_CSL_HALO_START] = (int32_t)budget.halo_start;
	record[STENCIL_CSL_STATES] = (int32_t)nest->state_words;
	record[STENCIL_CSL_LINES] = (int32_t)budget.lines;
	record[STENCIL_CSL_GRIDS] = (int32_t)(nest->field_count + accumulators);
	for (int64_t i = 0; i < accumulators; i++)
		at = write_grid(at,
				budget.accumulator_start + i * block[AXIS_X] * block[AXIS_Y] * span,
				span, budget.first_z);
	memcpy(at, job->values[number] + STENCIL_CSL_RANGES + 2 * kernel->pass_count,
	       (size_t)kernel->scalar_count * sizeof *at);
	describe_record(task, &budget);
}

static bool send_script(int32_t *script, int64_t *words)
{
	int64_t started = now();

	script[AXIS_X] = (int32_t)wafer.hull.low[AXIS_X];
	script[AXIS_Y] = (int32_t)wafer.hull.low[AXIS_Y];
	script[*words] = -1;

	bool done = run_script(script, *words + CLOSING);

	wafer.record->kernel_nanoseconds += now() - started;
	*words = OPENING;
	return done;
}

bool run_job(const struct job *job)
{
	int32_t *script = allocate(wafer.shape.script_words, sizeof *script);
	int64_t words = OPENING;
	bool done = true;

	for (int64_t number = 0; number < job->count && done; number++) {
		const struct task *task = &job->tasks[number];

		for (int64_t pass = 0; pass < csl_nest_of(task)->pass_count && done; pass++) {
			int64_t more = record_words(task->stage->nest, pass);

			if (words + more + CLOSING > wafer.shape.script_words)
				done = send_script(script, &words);
			write_record(script + words, job, number, pass);
			words += more;
		}
	}
	done = done && send_script(script, &words);
	free(script);
	return done;
}
