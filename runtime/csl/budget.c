/* Divides the grid among PEs, and a PE's memory among fields, accumulators, buffers and chunks. */
#include "csl.h"

/* The work area is also the host's port, which should not be tiny. */
enum { PE_BYTES = 48 << 10, WORD = 4, LEAST_WORK = 16, AMPLE_PORT = 512 };
/* A control wavelet has commands for the sender's router, and for this many more. */
enum { MOST_HOPS = 6 };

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

/* The columns that side.csl keeps for ARM. */
static int64_t columns_of(const struct stencil_csl_arm *arm, const struct shape *shape)
{
	int axis = arm->side < STENCIL_CSL_NORTH ? AXIS_X : AXIS_Y;
	int64_t block = shape->block[axis], hops = shape->hops[arm->side];
	int64_t distance = min(shape->block[AXIS_X] > 1 ? arm->wide_distance : arm->distance,
			       (shape->pes[axis] - 1) * block);

	return divide_up(distance, block * hops) * (hops > 1 ? hops + 1 : 1) *
	       min(distance, block) * (arm->lateral ? 1 : shape->block[!axis]);
}

static bool can_stream(const struct shape *shape)
{
	for (int side = 0; side < STENCIL_CSL_SIDES; side++)
		if (shape->hops[side] > 1)
			return false;
	return shape->block[AXIS_X] == 1 && shape->block[AXIS_Y] == 1;
}

/* Divides SPAN into that many chunks, or strips if the pass has no chunks. */
static void fit_buffers(struct budget *budget, const struct task *task,
			const struct stencil_csl_pass *pass, const struct shape *shape,
			int64_t span, int64_t chunks)
{
	bool streams = pass->streams && can_stream(shape);
	int64_t words = 0;

	budget->strip = max(divide_up(span, max(chunks, 1)), 1);
	budget->chunk = pass->arm_count ? budget->strip : 0;
	budget->chunks = divide_up(max(budget->end_z - budget->first_z, 1), budget->strip);
	budget->halo_start = budget->buffer_start + pass->buffers * budget->strip;
	budget->halo_columns = 0;
	for (const struct stencil_csl_arm *arm = pass->arms; arm < pass->arms + pass->arm_count;
	     arm++) {
		int64_t depth = field_depth(task, arm->field), columns = columns_of(arm, shape);
		int64_t more = times(columns, arm->chunked ? min(budget->chunk + arm->margin, depth)
							   : depth);

		budget->halo_columns += columns;
		words = streams ? max(words, more) : words + more;
	}
	budget->end = budget->halo_start + words;
}

/* No loop of the task has more iterations on a PE. */
static int64_t longest_loop(const struct task *task, const struct shape *shape)
{
	int64_t longest = max(shape->block[AXIS_X], shape->block[AXIS_Y]);

	for (int64_t field = 0; field < task->stage->nest->field_count; field++)
		longest = max(longest, field_depth(task, field));
	return longest;
}

struct budget budget_pass(const struct job *job, int64_t task_number, int64_t pass_number,
			  const struct shape *shape, int64_t room)
{
	const struct stencil_csl_region *program = job->region->on_device;
	const struct task *task = &job->tasks[task_number];
	const struct stencil_nest *nest = task->stage->nest;
	const struct stencil_csl_pass *pass = &csl_nest_of(task)->passes[pass_number];
	const int32_t *range = job->values[task_number] + STENCIL_CSL_RANGES + 2 * pass_number;
	const int64_t *block = shape->block;
	struct budget budget = { .first_z = range[0],
				 .end_z = max(range[0], range[1]),
				 .lines = csl_nest_of(task)->keeps_lines ? block[AXIS_X] : 1 };
	int64_t chunked = budget.end_z - budget.first_z;
	int64_t span = chunked ? chunked : longest_loop(task, shape), most = span;

	/* Its own totals, and those that arrive. */
	budget.accumulator_start = budget.total_words = 2 * budget.lines * nest->state_words;
	for (int64_t field = 0; field < nest->field_count; field++)
		budget.accumulator_start += is_private(task, field) ? field_depth(task, field) : 0;
	budget.buffer_start = budget.accumulator_start + times(times(block[AXIS_X], block[AXIS_Y]),
							       pass->accumulators * chunked);

	/* A record holds the length of a strip in 16 bits. */
	int64_t fewest = max(divide_up(span, PE_BYTES / WORD), 1);

	if (program->chunks && chunked)
		fewest = most = max(fewest, program->chunks);
	while (fewest < most) {
		int64_t middle = (fewest + most) / 2;

		fit_buffers(&budget, task, pass, shape, span, middle);
		if (budget.end <= room)
			most = middle;
		else
			fewest = middle + 1;
	}
	fit_buffers(&budget, task, pass, shape, span, most);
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
			words = max(words, budget_pass(job, task, pass, shape, room).end);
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

bool allows_narrow(const struct job *job, const struct stencil_box *hull, const struct shape *shape)
{
	const struct stencil_csl_region *program = job->region->on_device;

	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++) {
		int64_t high = axis == AXIS_Z
				       ? hull->high[axis]
				       : hull->low[axis] + shape->pes[axis] * shape->block[axis];

		if (hull->low[axis] < -program->largest_narrow || high > program->largest_narrow)
			return false;
	}
	for (int64_t task = 0; task < job->count; task++)
		if (!job->values[task][STENCIL_CSL_NARROW])
			return false;
	return program->largest_narrow;
}

static void choose_hops(const struct stencil_csl_region *program, struct shape *shape)
{
	for (int side = 0; side < STENCIL_CSL_SIDES; side++) {
		int axis = side < STENCIL_CSL_NORTH ? AXIS_X : AXIS_Y;
		int64_t wanted = min(divide_up(program->farthest[side], shape->block[axis]),
				     shape->pes[axis] - 1);

		/* The fewest rounds, and then the fewest slots. */
		shape->hops[side] = max(divide_up(wanted, max(divide_up(wanted, MOST_HOPS), 1)), 1);
	}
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
		choose_hops(job->region->on_device, shape);
		shape->index_bits = allows_narrow(job, hull, shape) ? 16 : 32;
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
