/* Gives a job's fields their cells, in the loaded program if they fit there, or else in a new one.
 */
#include "csl.h"

#include <string.h>

/* Marks the blocks of the job at hand. */
static int64_t offload_number;

static bool is_same_seat(const struct stencil_csl_seat *a, const struct stencil_csl_seat *b)
{
	return !memcmp(a, b, sizeof *a);
}

static bool is_wanted(const struct block *block)
{
	return block->offload == offload_number;
}

static bool note_wishes(const struct task *task)
{
	each_reach (reach, task) {
		struct block *block = block_of(task, reach->field);
		const struct stencil_csl_seat *seat = &csl_nest_of(task)->seats[reach->field];

		if (!block)
			continue;
		if (is_wanted(block) && !is_same_seat(block->wanted_seat, seat))
			return false;
		block->wanted = hull_of(is_wanted(block) ? &block->wanted : &reach->box,
					&reach->box, block->replica.buffer.rank);
		block->wanted_seat = seat;
		block->offload = offload_number;
	}
	return true;
}

int64_t agreeing_tasks(const struct job *job)
{
	int64_t count = 0;

	offload_number++;
	while (count < job->count && note_wishes(&job->tasks[count]))
		count++;
	/* The task that disagreed has left some of its wishes. */
	offload_number++;
	for (int64_t i = 0; i < count; i++)
		note_wishes(&job->tasks[i]);
	return count;
}

/* A repeated field is often a table that the steps walk along, so it keeps only what is wanted. */
static bool seat_block(struct block *block)
{
	const struct buffer *buffer = &block->replica.buffer;

	if (block->is_valid && is_same_seat(&block->seat, block->wanted_seat) &&
	    encloses(&block->box, &block->wanted, buffer->rank))
		return true;
	if (block->dirty.count && !bring_home())
		return false;
	block->is_valid = false;
	block->dirty.rank = buffer->rank;
	block->seat = *block->wanted_seat;
	block->box = block->seat.repeats ? block->wanted : buffer->view.box;
	if (depth_of(&block->seat, &block->box) > block->room)
		block->start = 0;
	return true;
}

static void widen_hull(struct stencil_box *hull, int axis, int64_t low, int64_t high)
{
	hull->low[axis] = min(hull->low[axis], low);
	hull->high[axis] = max(hull->high[axis], high);
}

/* Along Z it only serves to check the subscripts' size. */
static struct stencil_box hull_of_job(const struct job *job)
{
	struct stencil_box hull = { { INT64_MAX, INT64_MAX }, { INT64_MIN, INT64_MIN } };

	each_block (block)
		for (int axis = 0; axis < STENCIL_CSL_AXES && is_wanted(block); axis++) {
			int64_t d = block->seat.subscript[axis];

			if (d >= 0)
				widen_hull(&hull, axis, block->box.low[d], block->box.high[d]);
			else if (!(block->seat.repeats >> axis & 1))
				widen_hull(&hull, axis, 0, 1);
		}
	for (int axis = AXIS_X; axis < AXIS_Z; axis++) {
		for (int64_t i = 0; i < job->count; i++) {
			const int32_t *points =
				job->values[i] + STENCIL_CSL_POINTS + 2 * (int64_t)axis;

			if (points[0] < points[1])
				widen_hull(&hull, axis, points[0], points[1]);
		}
		if (hull.low[axis] >= hull.high[axis])
			widen_hull(&hull, axis, 0, 1);
	}
	return hull;
}

static bool check_hull(const struct stencil_box *hull)
{
	for (int axis = 0; axis < STENCIL_CSL_AXES; axis++)
		if (hull->low[axis] < -STENCIL_CSL_LARGEST ||
		    hull->high[axis] > STENCIL_CSL_LARGEST)
			return fail_wafer("subscripts from %lld to %lld do not fit the wafer's %d",
					  (long long)hull->low[axis],
					  (long long)hull->high[axis] - 1, STENCIL_CSL_LARGEST);
	return true;
}

static int64_t block_cells(void)
{
	return wafer.shape.block[AXIS_X] * wafer.shape.block[AXIS_Y];
}

/* Behind the last cell in use. */
static bool allot_cells(void)
{
	int64_t next = wafer.shape.work_words;

	each_block (block)
		if (block->start)
			next = max(next, block->start + block->room * block_cells());
	each_block (block) {
		int64_t depth = depth_of(&block->seat, &block->box);

		if (!is_wanted(block) || block->start)
			continue;
		if (next + depth * block_cells() > wafer.shape.work_words + wafer.shape.grid_words)
			return false;
		block->start = next;
		block->room = depth;
		next += depth * block_cells();
	}
	return true;
}

static bool holds_job(const struct job *job, const struct stencil_box *hull)
{
	struct stencil_box loaded = wafer.hull;

	loaded.low[AXIS_Z] = hull->low[AXIS_Z];
	loaded.high[AXIS_Z] = hull->high[AXIS_Z];
	return wafer.record == job->region->record && encloses(&wafer.hull, hull, AXIS_Z) &&
	       (wafer.shape.index_bits > 16 || allows_narrow(job, &loaded, &wafer.shape)) &&
	       script_words_for(job) <= wafer.shape.script_words &&
	       work_for(job, &wafer.shape) <= wafer.shape.work_words && allot_cells();
}

static int64_t column_words(bool of_all)
{
	int64_t words = 0;

	each_block (block)
		if (is_wanted(block) || (of_all && block->start))
			words += depth_of(&block->seat, &block->box);
	return words;
}

/* One that also holds what the loaded program does, so that batches which take turns share it. */
static bool choose_wider_shape(const struct job *job, struct stencil_box *hull, struct shape *shape)
{
	if (wafer.record != job->region->record)
		return false;

	struct stencil_box wider = hull_of(hull, &wafer.hull, AXIS_Z);
	int64_t words = max(column_words(true), wafer.shape.grid_words / block_cells());

	wider.low[AXIS_Z] = hull->low[AXIS_Z];
	wider.high[AXIS_Z] = hull->high[AXIS_Z];
	if (!choose_shape(job, &wider, words, shape))
		return false;
	*hull = wider;
	shape->index_bits = max(shape->index_bits, wafer.shape.index_bits);
	shape->work_words =
		max(shape->work_words, min(wafer.shape.work_words, room_in(job->region, shape)));
	return true;
}

static bool reload(const struct job *job, struct stencil_box hull)
{
	struct shape shape;

	if (!(choose_wider_shape(job, &hull, &shape) ||
	      choose_shape(job, &hull, column_words(false), &shape)) ||
	    !bring_home())
		return false;
	each_block (block) {
		block->is_valid = false;
		block->start = 0;
	}
	wafer.hull = hull;
	if ((wafer.record != job->region->record ||
	     memcmp(&shape, &wafer.shape, sizeof shape) != 0) &&
	    !load_program(job->region, &shape)) {
		abandon_wafer();
		return false;
	}
	return allot_cells();
}

bool place_job(const struct job *job)
{
	each_block (block)
		if (is_wanted(block) && !seat_block(block))
			return false;

	struct stencil_box hull = hull_of_job(job);

	if (!check_hull(&hull) || (!holds_job(job, &hull) && !reload(job, hull)))
		return false;
	each_block (block)
		if (is_wanted(block) && !block->is_valid && !upload_block(block)) {
			abandon_wafer();
			return false;
		}
	return true;
}
