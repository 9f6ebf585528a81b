/* Works out how far each stage of a stream lags, and which cells of each buffer a block needs. The
   buffers are the actual ones, so any rotation of pointers between steps is followed.  */
#include "stream.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Coordinates are ints in the kernel. */
enum { FARTHEST = 1 << 29 };

static const struct area everywhere = { { -FARTHEST, -FARTHEST, -FARTHEST },
					{ FARTHEST, FARTHEST, FARTHEST } };

static int most(int64_t a, int64_t b)
{
	return (int)max(a, b);
}

static int least(int64_t a, int64_t b)
{
	return (int)min(a, b);
}

struct area area_of(const struct stencil_box *box, int64_t rank)
{
	struct area area = { { 0, 0, 0 }, { 1, 1, 1 } };

	for (int d = 0; d < rank; d++) {
		area.low[stencil_stream_axis(rank, d)] = (int)box->low[d];
		area.high[stencil_stream_axis(rank, d)] = (int)box->high[d];
	}
	return area;
}

static void extend(struct area *hull, struct area area)
{
	if (is_void(hull))
		*hull = area;
	for (int axis = 0; axis < AXES && !is_void(&area); axis++) {
		hull->low[axis] = least(hull->low[axis], area.low[axis]);
		hull->high[axis] = most(hull->high[axis], area.high[axis]);
	}
}

static bool is_near(const struct stencil_box *box, int64_t rank)
{
	for (int d = 0; d < rank; d++)
		if (box->low[d] < -FARTHEST || box->high[d] > FARTHEST)
			return false;
	return true;
}

static int number_of(const struct pipeline *pipeline, const struct mirror *mirror)
{
	int number = 0;

	while (number < pipeline->window_count && pipeline->windows[number].mirror != mirror)
		number++;
	return number;
}

/* Null for a field that is read straight from memory. */
static struct window *window_of(struct pipeline *pipeline, const struct task *task, int64_t field)
{
	return cuda_nest_of(task)->windows[field].type
		       ? &pipeline->windows[number_of(pipeline, mirror_of(task, field))]
		       : NULL;
}

static bool writes(const struct task *task, int64_t field)
{
	return task->stage->nest->fields[field].flags & STENCIL_WRITTEN;
}

static bool open_window(struct pipeline *pipeline, const struct task *task, int64_t field)
{
	const struct stencil_cuda_window *use = &cuda_nest_of(task)->windows[field];
	struct mirror *mirror = mirror_of(task, field);
	int number = number_of(pipeline, mirror);
	int64_t rank = task->stage->nest->phase->rank;

	if (!mirror || number == MOST_WINDOWS || !is_near(&mirror->box, rank) ||
	    (rank == AXES && mirror->array.stride[1] > UINT32_MAX))
		return false;

	struct window *window = &pipeline->windows[number];
	bool is_new = number == pipeline->window_count;

	if (is_new)
		pipeline->windows[pipeline->window_count++] =
			(struct window){ .mirror = mirror,
					 .type = use->type,
					 .cell_bytes = (int)mirror->array.stride[rank - 1],
					 .back = FARTHEST,
					 .front = -FARTHEST };
	each_reach (reach, task) {
		if (reach->field != field)
			continue;

		struct area area = area_of(&reach->box, rank);

		extend(&window->touched, area);
		if (reach->flags & STENCIL_STORES)
			extend(&window->written, area);
		if (is_new && !use->reads && overwrites_box(task, reach) && !is_void(&area))
			window->skipped = area;
	}
	return !strcmp(window->type, use->type);
}

bool may_share_stream(const struct stage *a, const struct stage *b)
{
	return a->nest->phase == b->nest->phase && (a->step == b->step || a->nest->phase->repeats);
}

int64_t argument_bytes_of(const struct pipeline *pipeline)
{
	int64_t bytes = (int64_t)(sizeof(struct tiles) +
				  (size_t)pipeline->window_count * sizeof(struct stream_buffer));

	for (const struct task *task = pipeline->first; task < pipeline->end; task++)
		bytes += 8 * argument_words(task->stage->nest);
	return bytes;
}

/* Blocks run in no order, so nothing else in the stream may depend on such a field. */
static bool may_stay_in_memory(const struct pipeline *pipeline, const struct task *task,
			       int64_t field)
{
	for (const struct task *other = pipeline->first; other < pipeline->end; other++)
		for (int64_t i = 0; i < other->stage->nest->field_count; i++)
			if ((other != task || i != field) && mirror_of(task, field) &&
			    mirror_of(other, i) == mirror_of(task, field) &&
			    (writes(other, i) || writes(task, field)))
				return false;
	return true;
}

bool writes_strips(const struct task *task)
{
	for (int64_t i = 0; i < task->stage->nest->field_count; i++)
		if (writes(task, i) && !cuda_nest_of(task)->windows[i].type)
			return true;
	return false;
}

static bool open_windows(struct pipeline *pipeline)
{
	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		const struct stage *stage = task->stage;

		if (!may_stream(task) || !may_share_stream(pipeline->first->stage, stage) ||
		    !is_near(&stage->box, stage->nest->phase->rank))
			return false;
		for (int64_t i = 0; i < stage->nest->field_count; i++)
			if (cuda_nest_of(task)->windows[i].type && !open_window(pipeline, task, i))
				return false;
	}
	for (const struct task *task = pipeline->first; task < pipeline->end; task++)
		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if (!window_of(pipeline, task, i) && !may_stay_in_memory(pipeline, task, i))
				return false;
	return argument_bytes_of(pipeline) <= ARGUMENT_BYTES;
}

/* A stage reads only layers that earlier ones have written, and overwrites only those that they
   have finished reading. A line has no axis to stream along.  */
static void find_lags(struct pipeline *pipeline)
{
	struct batch batch = { pipeline->first->stage, pipeline->end[-1].stage + 1 };
	struct shift *shifts = allocate(batch.end - batch.first, sizeof *shifts);

	find_rising_shifts(batch, rank_of(batch.first) > 1, shifts);
	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		const struct stencil_cuda_window *uses = cuda_nest_of(task)->windows;
		int lag = pipeline->lag[task - pipeline->first] =
			(int)shifts[task - pipeline->first].lag[0];
		struct window *window;

		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if ((window = window_of(pipeline, task, i))) {
				window->back = least(window->back, uses[i].low[STENCIL_Z] - lag);
				window->front = most(window->front, uses[i].high[STENCIL_Z] - lag);
			}
	}
	free(shifts);
}

static void widen(struct area *margin, const struct area *base,
		  const struct stencil_cuda_window *use)
{
	for (int axis = 0; axis < AXES; axis++) {
		margin->low[axis] =
			most(margin->low[axis], base->low[axis] - (use ? use->low[axis] : 0));
		margin->high[axis] =
			most(margin->high[axis], base->high[axis] + (use ? use->high[axis] : 0));
	}
}

/* Backwards from the block's own cells: a stage must be right wherever what it writes is needed.
   False if that would take one that writes strips beyond them.  */
static bool find_margins(struct pipeline *pipeline)
{
	for (const struct task *task = pipeline->end; task-- > pipeline->first;) {
		const struct stencil_cuda_window *uses = cuda_nest_of(task)->windows;
		struct area computed = { 0 };
		struct window *window;

		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if ((window = window_of(pipeline, task, i)) && writes(task, i))
				widen(&computed, &window->margin, NULL);
		if (writes_strips(task) &&
		    memcmp(&computed, &(struct area){ 0 }, sizeof computed) != 0)
			return false;
		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if ((window = window_of(pipeline, task, i)) && uses[i].reads)
				widen(&window->margin, &computed, &uses[i]);
	}
	return true;
}

static bool is_live(const struct pipeline *pipeline, const struct mirror *mirror,
		    const struct task *last)
{
	struct boxes left = { .rank = mirror->array.rank };
	bool is_read = false;

	for (const struct task *task = pipeline->first;
	     task < last && task < pipeline->end + LOOK_AHEAD && !is_read &&
	     (task < pipeline->end || left.count);
	     task++)
		each_reach (reach, task) {
			if (mirror_of(task, reach->field) != mirror)
				continue;
			if (task < pipeline->end && reach->flags & STENCIL_STORES)
				add_box(&left, &reach->box);
			else if (task >= pipeline->end && overwrites_box(task, reach))
				remove_box(&left, &reach->box);
			else if (task >= pipeline->end && !(reach->flags & STENCIL_STORES))
				each_box (box, left)
					is_read |= boxes_meet(box, &reach->box, left.rank);
		}
	is_read |= left.count > 0;
	free_boxes(&left);
	return is_read;
}

bool needs_spare(const struct window *window)
{
	bool is_shared = false, is_loaded = false;

	for (int axis = 0; axis < AXES; axis++) {
		is_shared |= window->margin.low[axis] || window->margin.high[axis];
		is_loaded |= window->written.low[axis] < window->skipped.low[axis] ||
			     window->written.high[axis] > window->skipped.high[axis];
	}
	return window->is_live && is_shared && is_loaded;
}

static void find_tiles(struct pipeline *pipeline)
{
	struct tiles *tiles = &pipeline->tiles;
	int64_t rank = pipeline->first->stage->nest->phase->rank;

	*tiles = (struct tiles){ .interior = everywhere, .warm_up = -FARTHEST };
	for (const struct window *window = pipeline->windows;
	     window < pipeline->windows + pipeline->window_count; window++) {
		widen(&pipeline->halo, &window->margin, NULL);
		tiles->warm_up =
			most(tiles->warm_up, window->margin.low[STENCIL_Z] + window->front);
		if (!window->is_live)
			continue;
		tiles->cool_down = most(tiles->cool_down, -window->back);
		extend(&tiles->all,
		       needs_spare(window) ? area_of(&window->mirror->box, rank) : window->written);
	}
	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		struct area points = area_of(&task->stage->box, rank);

		if (writes_strips(task)) {
			extend(&tiles->all, points);
			tiles->cool_down =
				most(tiles->cool_down, pipeline->lag[task - pipeline->first]);
		}
		for (int axis = 0; axis < AXES && cuda_nest_of(task)->dense; axis++) {
			int lag = axis == STENCIL_Z ? pipeline->lag[task - pipeline->first] : 0;

			tiles->interior.low[axis] =
				most(tiles->interior.low[axis], points.low[axis] + lag);
			tiles->interior.high[axis] =
				least(tiles->interior.high[axis], points.high[axis] + lag);
		}
	}
}

bool plan_pipeline(struct pipeline *pipeline, const struct task *first, const struct task *end,
		   const struct task *last)
{
	*pipeline = (struct pipeline){ .first = first, .end = end };
	if (end - first > MOST_STAGES || !open_windows(pipeline))
		return false;
	find_lags(pipeline);
	if (!find_margins(pipeline))
		return false;
	for (int i = 0; i < pipeline->window_count; i++)
		pipeline->windows[i].is_live = is_live(pipeline, pipeline->windows[i].mirror, last);
	find_tiles(pipeline);
	return true;
}

void adopt_variant(struct pipeline *pipeline, const struct variant *variant)
{
	for (int i = 0; i < pipeline->window_count; i++) {
		pipeline->windows[i].back = variant->back[i];
		pipeline->windows[i].front = variant->front[i];
	}
	find_tiles(pipeline);
	/* An empty stage has a point nowhere. */
	if (pipeline->end - pipeline->first < variant->stage_count)
		pipeline->tiles.interior = (struct area){ 0 };
}

/* Records are exchanged a member at a time. */
static int widest_scalar(const struct pipeline *pipeline)
{
	int bytes = 1;

	for (int i = 0; i < pipeline->window_count; i++)
		bytes = most(bytes, min(pipeline->windows[i].cell_bytes, sizeof(double)));
	return bytes;
}

int64_t shared_bytes_of(const struct pipeline *pipeline, struct shape shape)
{
	int64_t cell_bytes = shape.warps > 1 ? 2 * widest_scalar(pipeline) : 0;

	for (int i = 0; i < pipeline->window_count; i++)
		cell_bytes += (int64_t)RING * pipeline->windows[i].cell_bytes;
	return cell_bytes * WARP * shape.cells_x * shape.warps * shape.cells_y;
}

static FILE *open_text(char **text, size_t *length)
{
	FILE *out = open_memstream(text, length);

	if (!out)
		quit("there is no memory left");
	return out;
}

/* Whether a stage should compute at the edge without asking if it has points there. That lets the
   stages of a plane overlap, and wastes little unless the stage is narrow.  */
static bool runs_blindly(const struct task *task)
{
	const struct stage *stage = task->stage;
	int64_t rank = stage->nest->phase->rank;

	for (int64_t i = 0; i < stage->nest->field_count; i++)
		if (cuda_nest_of(task)->windows[i].type &&
		    2 * volume_of(&stage->box, rank) < volume_of(&mirror_of(task, i)->box, rank))
			return false;
	return rank < AXES;
}

char *stages_text(const struct pipeline *pipeline)
{
	char *text = NULL;
	size_t length = 0;
	FILE *out = open_text(&text, &length);

	for (const struct task *task = pipeline->first; task < pipeline->end; task++) {
		fprintf(out, " X(stage_%td, %s, %d, %d", task - pipeline->first,
			cuda_nest_of(task)->name, pipeline->lag[task - pipeline->first],
			runs_blindly(task));
		for (int64_t i = 0; i < task->stage->nest->field_count; i++)
			if (cuda_nest_of(task)->windows[i].type)
				fprintf(out, ", buffer_%d",
					number_of(pipeline, mirror_of(task, i)));
		fputc(')', out);
	}
	fclose(out);
	return text;
}

char *pipeline_text(const struct pipeline *pipeline, struct shape shape)
{
	char *text = NULL, *stages = stages_text(pipeline);
	size_t length = 0;
	FILE *out = open_text(&text, &length);

	fprintf(out,
		"\n#define CELLS_X %d\n#define CELLS_Y %d\n#define WARPS %d\n#define CELL_BYTES %d\n#define UNROLLING %d\n#define RING %d\n#define BUFFERS(X)",
		shape.cells_x, shape.cells_y, shape.warps, widest_scalar(pipeline),
		unrolling_of(pipeline, shape), RING);
	for (int i = 0; i < pipeline->window_count; i++) {
		const struct window *window = &pipeline->windows[i];

		fprintf(out, " X(buffer_%d, %s, %d, %d, %d)", i, window->type, window->back,
			window->front, !is_void(&window->written));
	}
	fprintf(out, "\n#define STAGES(X)%s\n", stages);
	fclose(out);
	free(stages);
	return text;
}
