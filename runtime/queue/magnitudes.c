/* `while (norm > tolerance)` also ends when a solver diverges and the norm is a NaN, which no probe
   elsewhere would see. A NaN needs an infinity or a NaN to come from. So we find the largest value
   in each operand, and let each stage's own interval arithmetic say how far that can grow.

   Cones may have run some points already. Their growth is then counted twice, which is safe.  */
#include "frame.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { SCANNED_CELLS = 1 << 15 };

struct scan {
	const struct buffer *buffer;
	struct stencil_box box;
	int64_t scalar_bytes;
	int tasks;
	/* The bits of a magnitude rise with it, and those of a NaN lie above all. */
	atomic_llong largest;
};

/* Of a double, only the high word counts: MASK is for those at even places. */
static uint32_t largest_word(const char *row, int64_t words, uint32_t mask)
{
	int32_t largest = 0;

#pragma omp simd reduction(max : largest)
	for (int i = 0; i < (int)words; i++) {
		uint32_t word;

		memcpy(&word, row + i * (int64_t)sizeof word, sizeof word);

		int32_t kept = (int32_t)(word & (mask | (-((uint32_t)i & 1) & INT32_MAX)));

		largest = kept > largest ? kept : largest;
	}
	return (uint32_t)largest;
}

static void scan_part(void *job, int task, int member)
{
	struct scan *scan = job;
	const struct buffer *buffer = scan->buffer;
	struct stencil_box piece = { 0 };
	int64_t last = buffer->rank - 1, at[RANK];

	(void)member;
	for (int turn = 0; next_piece(&piece, &scan->box, buffer->rank, SCANNED_CELLS); turn++) {
		if (turn % scan->tasks != task)
			continue;
		memcpy(at, piece.low, sizeof at);
		do
			raise_to(&scan->largest,
				 largest_word(element_at(buffer, at),
					      (piece.high[last] - piece.low[last]) *
						      buffer->view.stride[last] / 4,
					      scan->scalar_bytes == 4 ? INT32_MAX : 0));
		while (next_point(at, &piece, last));
	}
}

/* A stencil need not read the corners of its box, so those may lie outside its array. */
static bool has_corners(const struct buffer *buffer, const struct stencil_box *box)
{
	for (int64_t corner = 0, at[RANK]; !(corner >> buffer->rank); corner++) {
		for (int d = 0; d < buffer->rank; d++)
			at[d] = has_axis(corner, d) ? box->high[d] - 1 : box->low[d];

		char *element = element_at(buffer, at);

		if (!is_readable((struct span){ element,
						element + buffer->view.stride[buffer->rank - 1] }))
			return false;
	}
	return true;
}

/* The size of FIELD's scalars, if they are reals that fill its rows; or zero. */
static int64_t real_bytes_of(const struct stencil_field *field, const struct buffer *buffer)
{
	int64_t bytes = field->members[0].bytes;

	for (int64_t i = 0; i < field->member_count; i++)
		if (field->members[i].scalar != STENCIL_REAL || field->members[i].bytes != bytes ||
		    field->members[i].offset % bytes)
			return 0;
	return bytes <= 8 && buffer->tables < 2 && (!buffer->tables || buffer->rank == 2) &&
			       buffer->view.stride[buffer->rank - 1] == field->member_count * bytes
		       ? bytes
		       : 0;
}

static double largest_in(struct queue *queue, const struct stencil_field *field,
			 const struct buffer *buffer, const struct stencil_box *box)
{
	struct scan scan = { buffer, *box, real_bytes_of(field, buffer),
			     .tasks = (int)min(size_of_crew(&queue->cpu.crew),
					       volume_of(box, buffer->rank) / SCANNED_CELLS + 1) };

	if (!scan.scalar_bytes || !has_corners(buffer, box))
		return INFINITY;
	run_tasks(&queue->cpu.crew, scan.tasks, scan_part, &scan);

	uint64_t bits = scan.scalar_bytes == 4 ? (uint64_t)scan.largest
					       : (uint64_t)scan.largest << 32 | UINT32_MAX;

	return scalar_at((struct stencil_member){ 0, scan.scalar_bytes, STENCIL_REAL }, &bits);
}

/* A NaN wins. */
static double larger(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

static bool is_real(const struct stencil_field *field)
{
	for (int64_t i = 0; i < field->member_count; i++)
		if (field->members[i].scalar == STENCIL_REAL)
			return true;
	return false;
}

static void scan_inputs(struct queue *queue, const struct stage *stage)
{
	for (int64_t i = 0; i < stage->nest->field_count; i++) {
		const struct stencil_field *field = &stage->nest->fields[i];
		int32_t operand = stage->uses[i].buffer;

		if (operand < 0 || !(field->flags & STENCIL_READ) || !is_real(field))
			continue;

		struct magnitude *magnitude = &queue->magnitudes.at[operand];

		magnitude->scanned.rank = field->rank;

		struct boxes rest = part_outside(&stage->extents[i], &magnitude->scanned);

		each_box (box, rest)
			magnitude->largest =
				larger(magnitude->largest,
				       largest_in(queue, field,
						  queue->context.operands[operand].buffer, box));
		add_box(&magnitude->scanned, &stage->extents[i]);
		free_boxes(&rest);
	}
}

/* Raises LARGEST, which has an element for each operand, by what STAGE may store. */
static bool grow(const struct stage *stage, double *largest)
{
	int64_t count = stage->nest->field_count;
	double own[count + 1];

	for (int64_t i = 0; i < count; i++)
		own[i] = stage->uses[i].buffer == SNAPSHOT ? NAN
			 : stage->uses[i].buffer < 0	   ? 0
							   : largest[stage->uses[i].buffer];
	stage->nest->magnify(stage->args, own);
	for (int64_t i = 0; i < count; i++)
		if (stage->uses[i].buffer >= 0)
			largest[stage->uses[i].buffer] =
				larger(largest[stage->uses[i].buffer], own[i]);
	return own[count] < 1;
}

bool stays_finite(struct stencil_frame *frame)
{
	struct queue *queue = frame->queue;
	struct magnitudes *magnitudes = &queue->magnitudes;
	struct batch batch = batch_of(queue);
	int64_t count = queue->context.operand_count;
	double largest[count + 1];
	bool is_finite = true;
	fenv_t environment;

	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		if (!stage->nest->magnify)
			return false;
	if (!reserve(&magnitudes->at, &magnitudes->capacity, count, sizeof *magnitudes->at))
		return false;
	while (magnitudes->count < count)
		magnitudes->at[magnitudes->count++] = (struct magnitude){ .largest = 0 };
	fegetenv(&environment);
	for (const struct stage *stage = batch.first; stage < batch.end; stage++)
		scan_inputs(queue, stage);
	for (int64_t i = 0; i < count; i++)
		largest[i] = magnitudes->at[i].largest;
	for (const struct stage *stage = batch.first; stage < batch.end && is_finite; stage++)
		is_finite = grow(stage, largest);
	fesetenv(&environment);
	return is_finite;
}

void forget_magnitude(struct magnitudes *magnitudes, int64_t operand, const struct stencil_box *box)
{
	if (operand >= 0 && operand < magnitudes->count)
		remove_box(&magnitudes->at[operand].scanned, box);
}

void forget_magnitudes(struct magnitudes *magnitudes)
{
	while (magnitudes->count)
		free_boxes(&magnitudes->at[--magnitudes->count].scanned);
}
