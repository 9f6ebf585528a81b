/* The entry points before the program's own calls of MPI. Each waits only for the bytes that the
   standard lets the call touch. A correct program leaves a buffer alone from the start of a
   non-blocking call to its completion, so the latter waits for nothing.  */
#include "base/datatypes.h"
#include "coherence/replicas.h"
#include "frame.h"

#include <errno.h>

/* Our own exchanges must not be held up behind the program's, and nor must a signal handler, or
 * output. */
static bool may_defer(struct stencil_frame *frame)
{
	return frame && !frame->region->ranks && !is_shared_frame(frame) &&
	       !frame->queue->futures.print_count &&
	       (frame->cadence.depth != 1 || !frame->pace.is_measured) &&
	       (has_replicas() ||
		(has_work(frame) && (frame->region->target || may_run_cones(frame)))) &&
	       only_passes_messages() && !catches_signals(&frame->queue->cpu.signals) &&
	       !frame->pace.shares_replicas && !shares_operands(&frame->queue->claims, true);
}

/* Passing a message maps none of the program's arrays anew. */
static void flush_for_message(struct stencil_frame *frame)
{
	bool keeps_mappings = frame && !is_shared_frame(frame) &&
			      frame->queue->claims.has_current_mappings && only_passes_messages();

	stencil_flush(frame);
	if (keeps_mappings)
		frame->queue->claims.has_current_mappings = true;
}

/* The clock must not decide where a reordered sum's queue ends. */
static void begin_passing(struct stencil_frame *frame)
{
	if (frame->pace.is_measured && counts_waits(&frame->cadence))
		frame->passing_since = now();
}

void stencil_passed(struct stencil_frame *frame)
{
	if (!frame || !frame->passing_since)
		return;
	if (counts_waits(&frame->cadence))
		frame->cadence.waited += now() - frame->passing_since;
	frame->passing_since = 0;
}

void stencil_step(struct stencil_frame *frame)
{
	if (!frame)
		return;
	weigh_step(&frame->profit);
	if (!frame->pace.is_measured || !begin_step(&frame->cadence))
		return;

	int error = errno;

	if (settings.report)
		frame->region->record->cadence = frame->cadence.depth;
	stencil_blame(frame, "keeping time with the other ranks");
	stencil_wait(frame);
	errno = error;
}

static void forget_request(struct requests *requests, struct request_note *note)
{
	*note = requests->at[--requests->count];
}

void forget_requests_in(struct requests *requests, struct span span)
{
	for (int i = requests->count; i--;)
		if (span.low <= requests->at[i].handle && requests->at[i].handle < span.high)
			forget_request(requests, &requests->at[i]);
}

/* MPI_PROC_NULL differs between libraries, but no other negative rank can be sent to. */
static bool is_nobody(int64_t peer, bool is_source)
{
	static atomic_llong null_rank;

	if (peer < 0 && !is_source)
		null_rank = peer;
	return peer < 0 && peer == null_rank;
}

void stencil_message(struct stencil_frame *frame, const void *address, int64_t count,
		     intptr_t datatype, int64_t writes, int64_t peer, const void *request)
{
	struct strided layouts[MOST_LAYOUTS];
	int error = errno, layout_count = 0;

	end_watch();
	if (is_nobody(peer, writes))
		count = 0;
	if (!may_defer(frame) ||
	    (count > 0 && !(layout_count = lay_out_message(address, count, datatype, layouts)))) {
		flush_for_message(frame);
		errno = error;
		return;
	}
	for (int i = 0; i < layout_count; i++)
		await_bytes(frame, &layouts[i], writes);

	struct requests *requests = &frame->requests;

	if (request && layout_count < 2 && requests->count < MOST_REQUESTS)
		requests->at[requests->count++] = (struct request_note){
			request, writes && layout_count ? layouts[0] : (struct strided){ .rank = 0 }
		};
	admit_signals(frame);
	begin_passing(frame);
	errno = error;
}

/* A device may have been given the bytes of a receive before they arrived. */
static bool forget_received(struct requests *requests, const char *handle)
{
	for (struct request_note *note = requests->at; note < requests->at + requests->count;
	     note++)
		if (note->handle == handle) {
			recall_bytes(&note->received, true);
			forget_request(requests, note);
			return true;
		}
	return false;
}

void stencil_complete(struct stencil_frame *frame, const void *handles, int64_t count,
		      int64_t handle_bytes)
{
	int error = errno;

	end_watch();
	if (!may_defer(frame)) {
		flush_for_message(frame);
	} else {
		for (int64_t i = 0; i < count; i++)
			if (!forget_received(&frame->requests,
					     (const char *)handles + i * handle_bytes))
				recall_all();
		admit_signals(frame);
		begin_passing(frame);
	}
	errno = error;
}
