/* Runs a pass block by block. The steps between its first and last live in two planes of a thread's
   scratch memory, which the kernel takes for the arrays. Each step also computes the margin that
   later ones need, so blocks do not depend on each other.  */
#include "ahead.h"

#include <string.h>

enum { LEAST_ROWS = 40, MARGINS = 2 * MOST_STEPS, BEYOND_CACHES = 32 };

/* The size of a block, and where things lie in a task's scratch memory. That begins with a state
   for each step, and one for the margins.  */
struct shape {
	int64_t rows, columns, pitch;
	int64_t args_at, planes_at, table_bytes, plane_bytes;
};

struct job {
	const struct relaxation *relaxation;
	struct pass pass;
	struct shape shape;
	const struct cpu *cpu;
	int tasks;
};

static int64_t in_lines(int64_t bytes)
{
	return divide_up(bytes, CACHE_LINE) * CACHE_LINE;
}

static struct shape shape_for(const struct relaxation *relaxation)
{
	const struct stencil_nest *nest = relaxation->sweep.nest;
	const struct stencil_box *box = &relaxation->sweep.box;
	const struct buffer *array = &relaxation->arrays[0];
	int64_t cells = settings.machine.l2.bytes * 3 / 4 / relaxation->cell_bytes;
	const int64_t *most = settings.tuning.speculated_block;
	struct shape shape;

	shape.columns = min(min(max(cells / (LEAST_ROWS + MARGINS), CACHE_LINE), most[1]),
			    box->high[1] - box->low[1]);
	shape.rows = min(max(cells / (shape.columns + MARGINS) - MARGINS, LEAST_ROWS), most[0]);
	/* The kernel knows the stride of a flat array. */
	shape.pitch = array->tables ? in_lines((shape.columns + MARGINS) * array->view.stride[1])
				    : array->view.stride[0];
	shape.args_at = (MOST_STEPS + 1) * nest->state_words * (int64_t)sizeof(stencil_word);
	shape.planes_at =
		in_lines(shape.args_at + nest->word_count * (int64_t)sizeof(stencil_word));
	shape.table_bytes = in_lines((shape.rows + MARGINS) * (int64_t)sizeof(char *));
	shape.plane_bytes = shape.table_bytes + in_lines((shape.rows + MARGINS + 1) * shape.pitch +
							 MARGINS * array->view.stride[1]);
	return shape;
}

bool reserve_blocks(struct cpu *cpu, const struct relaxation *relaxation)
{
	struct shape shape = shape_for(relaxation);

	return reserve_scratch(cpu, shape.planes_at + 2 * shape.plane_bytes);
}

static struct stencil_box grown(struct stencil_box box, int64_t cells)
{
	for (int d = 0; d < 2; d++) {
		box.low[d] -= cells;
		box.high[d] += cells;
	}
	return box;
}

/* The base of a plane in MEMORY that holds the cells of BOX. */
static char *lay_plane(const struct job *job, char *memory, const struct stencil_box *box)
{
	const struct buffer *array = &job->relaxation->arrays[0];
	char **table = (char **)memory,
	     *row = memory + job->shape.table_bytes - box->low[1] * array->view.stride[1];

	if (!array->tables)
		return row - box->low[0] * job->shape.pitch;
	for (int64_t i = 0; i < box->high[0] - box->low[0]; i++)
		table[i] = row + i * job->shape.pitch;
	return (char *)(table - box->low[0]);
}

static char *row_of(const struct buffer *array, char *base, int64_t i)
{
	char *at = base + i * array->view.stride[0];

	return array->tables ? *(char **)at : at;
}

static void copy_cells(const struct job *job, char *to, char *from, struct stencil_box box)
{
	const struct buffer *array = &job->relaxation->arrays[0];
	int64_t offset = box.low[1] * array->view.stride[1],
		bytes = (box.high[1] - box.low[1]) * array->view.stride[1];

	for (int64_t i = box.low[0]; i < box.high[0] && bytes > 0; i++)
		memcpy(row_of(array, to, i) + offset, row_of(array, from, i) + offset,
		       (size_t)bytes);
}

/* One of the four parts of OUTER that lie outside INNER. The first two have the corners, if any. */
static struct stencil_box side_of(struct stencil_box outer, const struct stencil_box *inner,
				  int side, bool has_corners)
{
	int d = side / 2;

	if (d || !has_corners) {
		outer.low[!d] = max(outer.low[!d], inner->low[!d]);
		outer.high[!d] = min(outer.high[!d], inner->high[!d]);
	}
	if (side % 2)
		outer.low[d] = max(outer.low[d], inner->high[d]);
	else
		outer.high[d] = min(outer.high[d], inner->low[d]);
	return outer;
}

static char *border_at(const struct relaxation *relaxation, int64_t step)
{
	return relaxation->arrays[relaxation->copies ? 0 : step % 2].view.base;
}

/* Gives PLANE the cells of WANTED that STEP reads outside the sweep's box. */
static void copy_border(const struct job *job, char *plane, int64_t step,
			const struct stencil_box *wanted)
{
	const struct relaxation *relaxation = job->relaxation;
	struct stencil_box read = overlap_of(wanted, &relaxation->arrays[0].view.box);
	bool has_corners =
		relaxation->sweep.nest->fields[relaxation->fields[0]].flags & STENCIL_READS_SQUARE;

	for (int side = 0; side < 4; side++)
		copy_cells(job, plane, border_at(relaxation, step),
			   side_of(read, &relaxation->sweep.box, side, has_corners));
}

static stencil_word *state_in(const struct job *job, char *scratch, int64_t number)
{
	return (stencil_word *)scratch + number * job->relaxation->sweep.nest->state_words;
}

/* The pass's step NUMBER, for the block that TILE is, from the base FROM to the base TO. */
static void run_step(const struct job *job, char *scratch, const struct stencil_tile *tile,
		     int64_t number, char *from, char *to)
{
	const struct relaxation *relaxation = job->relaxation;
	const struct stage *sweep = &relaxation->sweep;
	const struct stencil_field *fields = sweep->nest->fields;
	stencil_word *args = (stencil_word *)(scratch + job->shape.args_at);
	int64_t later = job->pass.count - 1 - number;
	struct stencil_box needed = grown(tile->box, later * relaxation->reach);
	struct stencil_tile part = { tile->box, tile->cold && (!number || !later),
				     tile->streams && !later };

	memcpy(args, (job->pass.first + number) % 2 ? relaxation->odd_args : sweep->args,
	       (size_t)sweep->nest->word_count * sizeof *args);
	args[fields[relaxation->fields[0]].base_word] = (stencil_word)from;
	args[fields[relaxation->fields[1]].base_word] = (stencil_word)to;
	sweep->kernel(args, &part, state_in(job, scratch, number), NULL);
	for (int side = 0; side < 4; side++) {
		part.box = side_of(overlap_of(&needed, &sweep->box), &tile->box, side, true);
		if (!is_empty(&part.box, 2))
			sweep->kernel(args, &part, state_in(job, scratch, MOST_STEPS), NULL);
	}
}

static void run_block(const struct job *job, char *scratch, const struct stencil_tile *tile)
{
	const struct relaxation *relaxation = job->relaxation;
	struct pass pass = job->pass;
	struct stencil_box outer = grown(tile->box, pass.count * relaxation->reach);
	char *from = relaxation->arrays[pass.source].view.base, *planes[2];
	bool is_at_edge = !encloses(&relaxation->sweep.box, &outer, 2);

	for (int i = 0; i < 2; i++)
		planes[i] = lay_plane(
			job, scratch + job->shape.planes_at + i * job->shape.plane_bytes, &outer);
	for (int i = 0; i < 2 && is_at_edge; i++)
		copy_border(job, planes[i], pass.first + i + 1, &outer);
	if (is_at_edge && from != border_at(relaxation, pass.first)) {
		copy_cells(job, planes[1], from, overlap_of(&outer, &relaxation->sweep.box));
		from = planes[1];
	}
	for (int64_t number = 0; number + 1 < pass.count; number++) {
		run_step(job, scratch, tile, number, from, planes[number % 2]);
		from = planes[number % 2];
	}
	run_step(job, scratch, tile, pass.count - 1, from,
		 relaxation->arrays[!pass.source].view.base);
}

/* The part NUMBER of PARTS even ones along the axis D. */
static void cut_evenly(struct stencil_box *part, const struct stencil_box *box, int d,
		       int64_t number, int64_t parts)
{
	int64_t extent = box->high[d] - box->low[d];

	part->low[d] = box->low[d] + extent * number / parts;
	part->high[d] = box->low[d] + extent * (number + 1) / parts;
}

/* A task is a strip of rows, and has the scratch memory of its own number, whoever runs it. */
static void run_strip(void *argument, int task, int member)
{
	const struct job *job = argument;
	const struct relaxation *relaxation = job->relaxation;
	char *from = relaxation->arrays[job->pass.source].view.base,
	     *to = relaxation->arrays[!job->pass.source].view.base,
	     *scratch = scratch_of(job->cpu, task);
	struct stencil_tile strip = {
		relaxation->sweep.box, true,
		volume_of(&relaxation->sweep.box, 2) * relaxation->cell_bytes >
			job->tasks * settings.machine.l2.bytes * BEYOND_CACHES
	};

	(void)member;
	cut_evenly(&strip.box, &relaxation->sweep.box, 0, task, job->tasks);

	int64_t rows = divide_up(strip.box.high[0] - strip.box.low[0], job->shape.rows),
		columns = divide_up(strip.box.high[1] - strip.box.low[1], job->shape.columns);
	struct stencil_tile block = strip;

	if (!job->pass.count)
		copy_cells(job, to, from, strip.box);
	else if (job->pass.count == 1 && from == border_at(relaxation, job->pass.first))
		run_step(job, scratch, &strip, 0, from, to);
	else
		for (int64_t i = 0; i < rows * columns; i++) {
			cut_evenly(&block.box, &strip.box, 0, i / columns, rows);
			cut_evenly(&block.box, &strip.box, 1, i % columns, columns);
			run_block(job, scratch, &block);
		}
	atomic_thread_fence(memory_order_seq_cst);
}

void run_pass(struct cpu *cpu, const struct relaxation *relaxation, struct pass pass,
	      stencil_word *states)
{
	const struct stage *sweep = &relaxation->sweep;
	struct job job = { relaxation, pass, shape_for(relaxation), cpu,
			   (int)min(cpu->crew.threads, sweep->box.high[0] - sweep->box.low[0]) };
	int64_t words = sweep->nest->state_words;
	size_t bytes = (size_t)words * sizeof *states;

	for (int task = 0; task < job.tasks; task++)
		for (int number = 0; number <= MOST_STEPS; number++)
			memcpy(state_in(&job, scratch_of(cpu, task), number), sweep->args + words,
			       bytes);
	raise_to(&cpu->record->threads, run_tasks(&cpu->crew, job.tasks, run_strip, &job));
	raise_to(&cpu->record->tile_steps, pass.count);
	for (int64_t number = 0; states && number < pass.count; number++) {
		memcpy(states + number * words, state_in(&job, scratch_of(cpu, 0), number), bytes);
		for (int task = 1; task < job.tasks; task++)
			sweep->nest->merge(states + number * words,
					   state_in(&job, scratch_of(cpu, task), number));
	}
}
