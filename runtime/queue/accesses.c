/* The entry points before the host's own loads and stores. Each waits for its bytes, and not for
   the queue.  */
#include "coherence/replicas.h"
#include "frame.h"

#include <errno.h>
#include <string.h>

/* A host loop keeps its fences for so many turns; and for one more for each so many bytes on
   devices, which would otherwise have to move.  */
enum { MOST_IDLE_TURNS = 256, BYTES_FOR_TURN = 64 << 10 };
/* Each costs a cone. */
enum { MOST_ROW_RUNS = 16 };

static void forget_written(struct queue *queue, const struct strided *bytes)
{
	for (int64_t i = 0; i < queue->magnitudes.count; i++) {
		const struct buffer *buffer = queue->context.operands[i].buffer;

		if (!find_span(&buffer->data, span_around(bytes)))
			continue;

		struct stencil_box box = box_around(buffer, bytes);

		forget_magnitude(&queue->magnitudes, i, &box);
	}
}

void await_bytes(struct stencil_frame *frame, const struct strided *bytes, bool writes)
{
	struct claims *claims = &frame->queue->claims;
	struct span span = span_around(bytes);

	if (writes && share_bytes(span, claims->tables))
		claims->table_epoch++;
	/* Verification has the kernels work on copies meanwhile. */
	if (frame->awaited)
		return;
	if (has_work(frame) && writes)
		forget_written(frame->queue, bytes);
	if (has_work(frame) &&
	    (find_store(&frame->queue->futures, span) || may_reveal_work(claims, span))) {
		flush_queue(frame);
	} else if (has_work(frame) && awaits_work(claims, span, writes)) {
		int error = errno;

		/* The copies that verification compares would miss the store. */
		if (!run_cone_of_bytes(frame, bytes, writes) || (writes && settings.verify))
			flush_queue(frame);
		else
			errno = error;
	}
	if (frame->pace.shares_replicas && is_shared(&claims->mappings, span))
		recall_all();
	recall_bytes(bytes, writes);
}

static void await_span(struct stencil_frame *frame, struct span span, int64_t writes)
{
	if (!writes && !has_work(frame) && !has_replicas())
		return;

	struct later_store *store =
		writes == STENCIL_OVERWRITES ? find_store(&frame->queue->futures, span) : NULL;
	struct strided bytes;

	if (store && store->address == span.low &&
	    store->future->type.bytes == span.high - span.low)
		cancel_store(frame->queue, store);
	bytes.first = span;
	bytes.rank = 0;
	await_bytes(frame, &bytes, writes);
}

void stencil_touch(struct stencil_frame *frame, const void *address, int64_t bytes, int64_t writes,
		   const char *statement)
{
	struct span span = { (char *)address, (char *)address + bytes };

	if (!frame) {
		end_trust();
		recall_span(span, writes);
		return;
	}
	lock_frame(frame);
	frame->tolls.total.toll += FENCE_TOLL;
	if (statement)
		blame(&frame->queue->cpu, statement, NULL);
	await_span(frame, span, writes);
	if (writes && !frame->awaited) {
		forget_requests_in(&frame->requests, span);
		hide_deferred_work(frame);
	}
	admit_signals(frame);
	unlock_frame(frame);
}

/* Stale bytes may lack an end, so they give only a guess, and only within a page. */
int64_t stencil_touch_string(struct stencil_frame *frame, const char *text, int64_t limit,
			     const char *statement)
{
	enum { LEAST_PAGE = 4096 };
	size_t known = 0;

	while (known < (size_t)limit) {
		const char *rest = text + known;
		size_t room = LEAST_PAGE - (uintptr_t)rest % LEAST_PAGE,
		       left = (size_t)limit - known;
		size_t guess = strnlen(rest, (left < room ? left : room) - 1) + 1;

		stencil_touch(frame, rest, (int64_t)guess, false, statement);
		known += strnlen(rest, guess);
		if (known < (size_t)(rest - text) + guess)
			return (int64_t)known + 1;
	}
	return limit;
}

bool suits_host(struct stencil_frame *frame, int64_t operations)
{
	return has_work(frame) &&
	       operations <= frame->queue->work / (frame->queue->step + 1) / THIN &&
	       may_run_cones(frame) && charge_cones(frame, operations);
}

bool has_thin_fields(const struct stencil_frame *frame)
{
	const struct queue *queue = frame->queue;
	const struct submission *submission = &queue->submission;
	int64_t elements = 0, most = 0;

	for (int64_t i = 0; i < submission->nest->field_count; i++)
		elements = max(elements, volume_of(&submission->binding->views[i].box,
						   submission->nest->fields[i].rank));
	for (int64_t i = 0; i < queue->context.operand_count; i++)
		most = max(most, volume_of(&queue->context.operands[i].buffer->view.box,
					   queue->context.operands[i].buffer->rank));
	return elements <= most / THIN / 4;
}

/* Rows mostly lie evenly, in one allocation or in consecutive ones. */
static bool await_rows(struct stencil_frame *frame, const struct stencil_field *field,
		       const struct stencil_view *view)
{
	struct buffer rows = buffer_for(field, view);

	rows.speculative = field->flags & STENCIL_SPECULATIVE;

	bool is_known = map_buffer(&rows);
	const struct span *next = rows.data.at, *end = next + rows.data.count;

	for (int64_t i = 0; i < rows.table_spans.count; i++)
		is_known &= !awaits_work(&frame->queue->claims, rows.table_spans.at[i], false);
	for (int runs = 0; is_known && next < end && runs < MOST_ROW_RUNS; runs++) {
		struct strided bytes = take_even_spans(&next, end);

		await_bytes(frame, &bytes, field->flags & STENCIL_WRITTEN);
	}
	is_known &= next == end;
	free_buffer(&rows);
	return is_known;
}

bool await_fields(struct stencil_frame *frame)
{
	const struct submission *submission = &frame->queue->submission;
	const struct stencil_nest *nest = submission->nest;

	for (int64_t i = 0; i < nest->field_count; i++) {
		const struct stencil_field *field = &nest->fields[i];
		const struct stencil_view *view = &submission->binding->views[i];

		if (is_empty(&view->box, field->rank))
			continue;
		if (field->tables) {
			if (!await_rows(frame, field, view))
				return false;
			continue;
		}

		struct strided bytes = bytes_of(field, view);

		await_bytes(frame, &bytes, field->flags & STENCIL_WRITTEN);
	}
	hide_deferred_work(frame);
	frame->cones.is_ready = nest->has_fences && !is_shared_frame(frame);
	return true;
}

static bool repays_fences(struct stencil_frame *frame)
{
	if (frame->region->target || frame->region->ranks)
		return (has_work(frame) || has_replicas()) &&
		       frame->cones.idle_turns++ <
			       MOST_IDLE_TURNS + bytes_on_devices() / BYTES_FOR_TURN;
	return has_work(frame) && may_run_cones(frame) && charge_cones(frame, TURN_COST);
}

int64_t stencil_keeps_fences(struct stencil_frame *frame)
{
	if (!frame) {
		stencil_flush(frame);
		return false;
	}
	lock_frame(frame);

	bool is_ready = frame->awaited || frame->cones.is_ready,
	     keeps = !is_ready && repays_fences(frame), flushes = !keeps && !is_ready;

	unlock_frame(frame);
	if (flushes)
		stencil_flush(frame);
	return keeps;
}

void stencil_inspect(struct stencil_frame *frame, const struct stencil_view *view, int64_t rank,
		     int64_t tables)
{
	struct buffer buffer = { .rank = rank,
				 .element_bytes = view->stride[rank - 1],
				 .view = *view };

	if (tables && has_work(frame))
		flush_queue(frame);
	if (tables)
		recall_span((struct span){ NULL, (char *)UINTPTR_MAX }, false);
	else if (!is_empty(&view->box, rank))
		await_span(frame, level_span(&buffer, view->base, 0), false);
}

void stencil_use_cell(struct stencil_frame *frame, const void *address, int64_t bytes,
		      int64_t writes)
{
	struct submission *submission = &frame->queue->submission;
	struct span span = { (char *)address, (char *)address + bytes };

	await_span(frame, span, writes);
	submission->cells[submission->cell_count++] = (struct cell){ span, writes };
}
