/* Saves the copy in "sweep from U into V, test the result, copy V back to U", where the test keeps
   time tiles away and memory traffic is all that counts.

   The queue then holds a copy and the sweep after it. The first such pair runs as a sweep from V
   into U, which leaves the two arrays *exchanged* within the box. The second needs no copy, as U
   has the new values already, and its sweep overwrites V. Any other use of the queue puts the
   arrays right first. Nothing outside the box is written, or read in V.  */
#include "copy_back.h"
#include "replicas.h"

#include <stdlib.h>
#include <string.h>

/* The least extent, in reaches of the sweep, at which the rim costs little. */
enum { RIMS_IN_ROW = 768, RIMS_IN_COLUMN = 16 };

int field_with(const struct stencil_nest *nest, int64_t flag)
{
	for (int i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & flag)
			return i;
	return -1;
}

stencil_word *base_in(const struct stage *stage, int field)
{
	return &stage->args[stage->nest->fields[field].base_word];
}

int field_at(const struct stage *stage, stencil_word base)
{
	int found = -1, count = 0;

	for (int i = 0; i < stage->nest->field_count; i++)
		if (*base_in(stage, i) == base) {
			found = i;
			count++;
		}
	return count == 1 ? found : -1;
}

/* Null unless just one queued buffer has that base. */
static struct buffer *buffer_of(struct stencil_frame *frame, const struct stage *stage, int field)
{
	struct buffer *found = NULL;
	int count = 0;

	for (struct buffer *buffer = frame->buffers; buffer < frame->buffers + frame->buffer_count;
	     buffer++)
		if (buffer->queue.used &&
		    (stencil_word)buffer->view.base == *base_in(stage, field)) {
			found = buffer;
			count++;
		}
	return count == 1 ? found : NULL;
}

bool read_copy(struct stencil_frame *frame, const struct stage *stage, struct copy_back *copy)
{
	int from = field_with(stage->nest, STENCIL_COPIED),
	    to = field_with(stage->nest, STENCIL_FILLED);

	if (from < 0)
		return false;
	*copy = (struct copy_back){ .from = buffer_of(frame, stage, from),
				    .to = buffer_of(frame, stage, to),
				    .stage = *stage };
	return copy->from && copy->to && copy->from->tables == copy->to->tables &&
	       !memcmp(copy->from->view.stride, copy->to->view.stride,
		       (size_t)copy->to->rank * sizeof *copy->to->view.stride);
}

bool is_owed(const struct stencil_frame *frame, const struct copy_back *copy)
{
	const struct copy_back *owed = &frame->exchanged;

	return owed->from == copy->from && owed->to == copy->to &&
	       is_same_box(&owed->stage.box, &copy->stage.box, copy->to->rank);
}

bool only_fills(const struct stencil_nest *nest, int field)
{
	for (int i = 0; i < nest->field_count; i++)
		if (nest->fields[i].flags & STENCIL_WRITTEN && i != field)
			return false;
	return !nest->ordered && nest->fields[field].flags & STENCIL_FILLED;
}

/* How far SWEEP reads the copy's target, if it also overwrites all of its source; or else -1. The
   rim runs after the rest, so no point may use another one's stores.  */
static int64_t reach_of(const struct stage *sweep, const struct copy_back *copy)
{
	int from = field_at(sweep, (stencil_word)copy->from->view.base),
	    to = field_at(sweep, (stencil_word)copy->to->view.base);

	if (from < 0 || to < 0 || from == to || !only_fills(sweep->nest, from) ||
	    !is_same_box(&sweep->box, &copy->stage.box, copy->to->rank))
		return -1;
	return sweep->nest->fields[to].reach;
}

static bool has_interior(const struct stencil_box *box, int64_t rank, int64_t reach)
{
	for (int d = 0; d < rank; d++)
		if (box->high[d] - box->low[d] <= reach * (settings.forced ? 4
							   : d + 1 == rank ? RIMS_IN_ROW
									   : RIMS_IN_COLUMN))
			return false;
	return true;
}

static void exchange_cells(const stencil_word *args, const struct stencil_tile *tile,
			   stencil_word *state, void *scratch)
{
	const struct copy_back *copy = (const struct copy_back *)args;
	const struct stencil_box *box = &tile->box;
	int last = (int)copy->to->rank - 1;
	int64_t bytes = (box->high[last] - box->low[last]) * copy->to->view.stride[last], at[RANK];
	char held[1024];

	(void)state, (void)scratch;
	memcpy(at, box->low, sizeof at);
	for (int d = 0; d >= 0;) {
		char *a = element_at(copy->from, at), *b = element_at(copy->to, at);

		for (int64_t done = 0; done < bytes; done += sizeof held) {
			size_t size = (size_t)smaller(bytes - done, sizeof held);

			memcpy(held, a + done, size);
			memcpy(a + done, b + done, size);
			memcpy(b + done, held, size);
		}
		for (d = last - 1; d >= 0 && ++at[d] == box->high[d]; d--)
			at[d] = box->low[d];
	}
}

static struct stage exchange_for(struct copy_back *copy)
{
	struct stage stage = copy->stage;

	stage.kernel = exchange_cells;
	stage.args = (stencil_word *)copy;
	return stage;
}

static void run_stage(struct stencil_frame *frame, const struct stage *stage)
{
	run_stages(frame, (struct batch){ stage, stage + 1 });
}

/* Runs STAGE on the points within WIDTH of the edges of its box. */
static void run_rim(struct stencil_frame *frame, struct stage stage, int64_t width)
{
	for (int d = 0; d < stage.nest->phase->rank && width; d++) {
		struct stage low = stage, high = stage;

		stage.box.low[d] = low.box.high[d] = stage.box.low[d] + width;
		stage.box.high[d] = high.box.low[d] = stage.box.high[d] - width;
		run_stage(frame, &low);
		run_stage(frame, &high);
	}
}

static void run_reversed(struct stencil_frame *frame, struct stage stage,
			 const struct copy_back *copy)
{
	stencil_word *from = base_in(&stage, field_at(&stage, (stencil_word)copy->from->view.base)),
		     *to = base_in(&stage, field_at(&stage, (stencil_word)copy->to->view.base)),
		     base = *from;

	*from = *to;
	*to = base;
	run_stage(frame, &stage);
	*to = *from;
	*from = base;
}

/* Points on the rim read the borders, which only the copy's target has. So they run the usual way
   round, with the cells that they read exchanged for the while.  */
static void sweep_reversed(struct stencil_frame *frame, const struct stage *sweep, int64_t reach)
{
	struct copy_back *copy = &frame->exchanged;
	struct stage interior = *sweep;

	for (int d = 0; d < copy->to->rank; d++) {
		interior.box.low[d] += reach;
		interior.box.high[d] -= reach;
	}
	run_reversed(frame, interior, copy);
	run_rim(frame, exchange_for(copy), 2 * reach);
	run_rim(frame, *sweep, reach);
	run_rim(frame, exchange_for(copy), 2 * reach);
}

bool run_without_copy(struct stencil_frame *frame, struct batch batch)
{
	struct copy_back copy;

	if (batch.end - batch.first != 2 || frame->keeps_copies || frame->whole ||
	    settings.verify || frame->region->target || frame->region->ranks ||
	    !read_copy(frame, batch.first, &copy))
		return false;

	const struct stage *sweep = batch.first + 1;
	int64_t reach = reach_of(sweep, &copy);

	if (reach < 0 || !has_interior(&sweep->box, copy.to->rank, reach) ||
	    (frame->exchanged.to && !is_owed(frame, &copy)))
		return false;
	recall_buffers(frame, NULL);
	if (frame->exchanged.to) {
		run_stage(frame, sweep);
		frame->exchanged = (struct copy_back){ 0 };
	} else {
		frame->exchanged = copy;
		sweep_reversed(frame, sweep, reach);
	}
	if (settings.report)
		frame->region->record->copies_saved++;
	return true;
}

void undo_exchange(struct stencil_frame *frame, struct batch *batch)
{
	struct copy_back copy;

	if (batch->first < batch->end && read_copy(frame, batch->first, &copy) &&
	    is_owed(frame, &copy)) {
		recall_buffers(frame, NULL);
		run_reversed(frame, *batch->first++, &copy);
	} else {
		struct stage exchange = exchange_for(&frame->exchanged);

		run_stage(frame, &exchange);
		/* That cost more than it saved, and the next step would probably do the same. */
		frame->keeps_copies = true;
	}
	frame->exchanged = (struct copy_back){ 0 };
}
