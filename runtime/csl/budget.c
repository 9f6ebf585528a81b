/* Divides the grid among PEs, and a PE's memory among fields, accumulators and chunks. */
#include "csl.h"

/* The work area is also the host's port, which should not be tiny. */
enum { PE_BYTES = 48 << 10, WORD = 4, LEAST_WORK = 16, AMPLE_PORT = 512 };

/* Sizes saturate here, so that a sum of many cannot overflow. */
#define VAST (INT64_C(1) << 44)

static int64_t times(int64_t a, int64_t b)
{
	return b && a > VAST / b ? VAST : a * b;
}

static bool is_private(const struct task *task, int64_t field)
{
	return task->stage->nest->fields[field].flags & STENCIL_PRIVATE;
}

int64_t field_depth(const struct task *task, int64_t field)
{
	const struct stencil_csl_seat *seat = &csl_nest_of(task)->seats[field];
	const struct stencil_box *box = &task->views[field].box;

	if (is_private(task, field))
		return is_empty(box, task->stage->nest->fields[field].rank) ? 0
									    : depth_of(seat, box);
	return block_of(task, field) ? depth_of(seat, &block_of(task, field)->box) : 0;
}

static void fit_halos(struct budget *budget, const struct task *task,
		      const struct stencil_csl_pass *pass, const int64_t *block, int64_t chunks)
{
	int64_t span = max(budget->end_z - budget->first_z, 1);

	budget->chunk = divide_up(span, chunks);
	budget->chunks = divide_up(span, budget->chunk);
	budget->end = budget->halo_start;
	budget->halo_columns = 0;
	for (int64_t i = 0; i < pass->piece_count; i++) {
		const struct stencil_csl_piece *piece = &pass->pieces[i];
		int64_t columns = !piece->y ? block[AXIS_Y] : !piece->x ? block[AXIS_X] : 1;
		int64_t depth = field_depth(task, piece->field);

		if (block[AXIS_X] < piece->least_width)
			continue;
		budget->halo_columns += columns;
		budget->end +=
			times(columns,
			      piece->chunked ? min(budget->chunk + piece->margin, depth) : depth);
	}
}

struct budget budget_pass(const struct job *job, int64_t task_number, int64_t pass_number,
			  const int64_t *block, int64_t room)
{
	const struct stencil_csl_region *program = job->region->on_device;
	const struct task *task = &job->tasks[task_number];
	const struct stencil_nest *nest = task->stage->nest;
	const struct stencil_csl_pass *pass = &csl_nest_of(task)->passes[pass_number];
	const int32_t *range = job->values[task_number] + STENCIL_CSL_RANGES + 2 * pass_number;
	struct budget budget = { .first_z = range[0],
				 .end_z = max(range[0], range[1]),
				 .lines = csl_nest_of(task)->keeps_lines ? block[AXIS_X] : 1 };
	int64_t span = budget.end_z - budget.first_z, fewest = 1, most = max(span, 1);

	/* Its own totals, and those that arrive. */
	budget.accumulator_start = budget.total_words = 2 * budget.lines * nest->state_words;
	for (int64_t field = 0; field < nest->field_count; field++)
		budget.accumulator_start += is_private(task, field) ? field_depth(task, field) : 0;
	budget.halo_start = budget.accumulator_start +
			    times(times(block[AXIS_X], block[AXIS_Y]), pass->accumulators * span);
	if (program->chunks)
		fewest = most = program->chunks;
	while (fewest < most) {
		int64_t middle = (fewest + most) / 2;

		fit_halos(&budget, task, pass, block, middle);
		if (budget.end <= room)
			most = middle;
		else
			fewest = middle + 1;
	}
	fit_halos(&budget, task, pass, block, most);
	return budget;
}

int64_t room_in(const struct stencil_region *region, const struct shape *shape)
{
	const struct stencil_csl_region *program = region->on_device;

	return (PE_BYTES - program->reserved_bytes) / WORD - shape->script_words -
	       shape->grid_words;
}

int64_t work_for(const struct job *job, const struct shape *shape)
{
	int64_t room = room_in(job->region, shape), words = max(min(room, AMPLE_PORT), LEAST_WORK);

	for (int64_t task = 0; task < job->count; task++)
		for (int64_t pass = 0; pass < csl_nest_of(&job->tasks[task])->pass_count; pass++)
			words = max(words, budget_pass(job, task, pass, shape->block, room).end);
	return words;
}

static bool refuse_shape(const struct job *job, const int64_t *extent, const struct shape *shape)
{
	const struct stencil_csl_region *program = job->region->on_device;
	long long fields = WORD * shape->grid_words, buffers = WORD * shape->work_words;
	long long code = program->reserved_bytes + WORD * shape->script_words;

	return fail_wafer(
		"%lld x %lld columns do not fit %lld x %lld PEs: with %lld x %lld on each, a PE needs "
		"%lld bytes (%lld for fields, %lld for buffers%s, %lld kept for code) and has %d",
		(long long)extent[AXIS_X], (long long)extent[AXIS_Y], (long long)sdk.most[AXIS_X],
		(long long)sdk.most[AXIS_Y], (long long)shape->block[AXIS_X],
		(long long)shape->block[AXIS_Y], fields + buffers + code, fields, buffers,
		program->chunks ? " under the clause 'chunks'" : "", code, PE_BYTES);
}

bool choose_shape(const struct job *job, const struct stencil_box *hull, int64_t column_words,
		  struct shape *shape)
{
	int64_t extent[2];

	for (int64_t growth = 1;; growth *= 2) {
		bool is_finest = true;

		for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
			int64_t limit = min(growth * sdk.preferred[axis], sdk.most[axis]);

			extent[axis] = hull->high[axis] - hull->low[axis];
			shape->block[axis] = divide_up(extent[axis], limit);
			shape->pes[axis] = divide_up(extent[axis], shape->block[axis]);
			is_finest &= limit == sdk.most[axis];
		}
		shape->script_words = script_words_for(job);
		shape->grid_words = times(times(shape->block[AXIS_X], shape->block[AXIS_Y]),
					  max(column_words, 1));
		shape->work_words = work_for(job, shape);
		if (shape->work_words <= room_in(job->region, shape))
			return true;
		if (is_finest)
			return refuse_shape(job, extent, shape);
	}
}
