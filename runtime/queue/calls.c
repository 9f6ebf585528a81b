/* The entry points around a skeleton's calls. A routine, and each region in it, joins its caller:
   it submits to the same frame, and leaves its work in the queue when it returns.  */
#include "coherence/resident.h"
#include "frame.h"
#include "routines.h"

#include <string.h>

/* From stencil_call to the second entry that it has returned. */
static _Thread_local struct stencil_frame *caller;
static _Thread_local struct stencil_future **expected;

/* Each has a space after every name. */
static bool share_name(const char *these, const char *those)
{
	for (size_t length; *these; these += length) {
		length = strcspn(these, " ") + 1;
		for (const char *other = those; *other; other += strcspn(other, " ") + 1)
			if (!strncmp(these, other, length))
				return true;
	}
	return false;
}

/* The threads of a team must all take the same entry. */
static bool keeps_accounts(const struct stencil_frame *frame)
{
	return frame && !is_shared_frame(frame);
}

void stencil_nowait(struct stencil_frame *frame, const char *names)
{
	/* The user's promise does not cover the scalars that hold results. */
	if (frame && frame->queue->futures.store_count)
		stencil_wait(frame);
	/* Nor a new block that was a grid before. */
	if (keeps_accounts(frame) && has_unsettled_block(&frame->heap, &frame->queue->claims))
		stencil_flush(frame);
	stencil_output(frame);
	if (keeps_accounts(frame))
		forget_other_blocks(&frame->heap, &frame->queue->claims);
	/* The other threads of a team may be running loops as written. */
	if (!frame || !settings.verify || is_shared_frame(frame) ||
	    !begin_watch(frame->region->file, frame->region->line, names, "'nowait' names it"))
		return;

	const struct claims *claims = &frame->queue->claims;

	/* Those of earlier epochs may have been freed. */
	for (int64_t i = 0; i < claims->count; i++)
		if (claims->at[i]->epoch == claims->epoch)
			watch_array(claims->at[i]->buffer.name, &claims->at[i]->buffer.data);
	arm_watch();
}

static bool need_not_wait(struct stencil_frame *frame, const char *names)
{
	bool is_named = frame && frame->region->nowait && share_name(frame->region->nowait, names);

	if (is_named)
		stencil_nowait(frame, names);
	return is_named;
}

void stencil_clock(struct stencil_frame *frame, const char *names)
{
	if (!need_not_wait(frame, names))
		stencil_wait(frame);
}

static bool suits_caller(const struct stencil_routine *routine, bool together)
{
	return routine->kind == STENCIL_LEAF || together == (routine->kind == STENCIL_COLLECTIVE) ||
	       omp_get_num_threads() == 1;
}

/* While nests run as written unseen, a routine would only add its fences to them. */
static bool skips_routine(struct stencil_frame *frame, const void *function)
{
	int64_t nests =
		frame->fell_back && (frame->profit.window.skips || frame->profit.window.since)
			? nests_in_call(&frame->tolls, function)
			: 0;

	if (!nests || !skips_nests(&frame->profit, nests))
		return false;
	frame->tolls.total.nests += nests;
	stencil_flush(frame);
	return true;
}

static bool is_shunned(struct stencil_frame *frame, const void *function, const char *names)
{
	close_leaf(&frame->tolls);
	if (skips_routine(frame, function))
		return true;
	frame->tolls.total.toll += CALL_TOLL;
	if (!settings.tuning.profit_window || !costs_too_much(&frame->tolls, function))
		return false;
	stencil_flush(frame);
	frame->plain_calls.count++;
	if (!frame->fell_back)
		count_call(frame, "has too many accesses outside its nests to gain", names);
	frame->fell_back = true;
	return true;
}

static void *call(struct stencil_frame *frame, const void *function, const char *names,
		  bool together)
{
	end_watch();
	if ((function && keeps_accounts(frame) && is_shunned(frame, function, names)) ||
	    need_not_wait(frame, names))
		return NULL;

	/* A scope has no frame, but its routines fence their accesses all the same. */
	bool is_trusted = !frame && function && is_in_scope();
	const struct stencil_routine *routine =
		function && (frame || is_trusted) ? find_routine(function) : NULL;

	if (routine && suits_caller(routine, together)) {
		end_trust();
		if (keeps_accounts(frame)) {
			open_call(&frame->tolls, function, routine->kind == STENCIL_LEAF);
			frame->plain_calls.loop_count = 0;
		}
		caller = frame;
		expected = NULL;
		return routine->entry;
	}
	if (is_trusted) {
		stencil_trust(names);
		return NULL;
	}
	stencil_flush(frame);
	if (keeps_accounts(frame))
		frame->plain_calls.count++;
	if (frame && function && !frame->region->nest_count && !frame->missed &&
	    !is_shared_frame(frame))
		frame->missed = names;
	return NULL;
}

void *stencil_call(struct stencil_frame *frame, const void *function, const char *names)
{
	return call(frame, function, names, false);
}

void *stencil_call_together(struct stencil_frame *frame, const void *function, const char *names)
{
	return call(frame, function, names, true);
}

static struct calling_loop *loop_at(struct plain_calls *calls, const void *head)
{
	for (int64_t i = 0; i < min(calls->loop_count, MOST_CALLING_LOOPS); i++)
		if (calls->loops[i].head == head)
			return &calls->loops[i];

	struct calling_loop *loop = &calls->loops[calls->loop_count++ % MOST_CALLING_LOOPS];

	*loop = (struct calling_loop){ head, 0, calls->count };
	return loop;
}

int64_t stencil_keeps_calls(struct stencil_frame *frame)
{
	enum { MOST_PLAIN_TURNS = 8 };

	if (!keeps_accounts(frame))
		return true;

	struct calling_loop *loop = loop_at(&frame->plain_calls, __builtin_return_address(0));

	loop->turns +=
		frame->plain_calls.count > loop->earlier_calls || frame->profit.window.resting;
	loop->earlier_calls = frame->plain_calls.count;
	if (loop->turns < MOST_PLAIN_TURNS)
		return true;
	loop->turns = 0;
	stencil_flush(frame);
	return false;
}

struct stencil_frame *stencil_caller(void)
{
	return caller;
}

void stencil_expect(struct stencil_future **slot)
{
	expected = slot;
}

struct stencil_future **stencil_expected(const struct stencil_frame *frame)
{
	return frame == caller ? expected : NULL;
}

/* Otherwise it keeps a frame of its own, as when nothing calls it from a region. */
static bool may_join(const struct stencil_frame *frame, const struct stencil_region *region)
{
	const struct stencil_region *root = frame->region;

	if (!region->record || region->record->disabled || region->record->has_temporaries)
		return false;
	if (region->team == STENCIL_OUTER_TEAM && !is_shared_frame(frame) &&
	    omp_get_num_threads() > 1)
		return false;
	if (!region->nest_count)
		return true;
	if ((region->target &&
	     (region->target != root->target || region->fast_math != root->fast_math)) ||
	    (region->ranks && region->ranks != root->ranks))
		return false;
	return region->is_routine || region->target || region->ranks ||
	       !(root->target || root->ranks);
}

struct stencil_frame *stencil_join(struct stencil_frame *frame, struct stencil_region *region)
{
	/* The caller is a `resident` scope, whose fences need no frame. */
	if (!frame)
		return region->is_routine && !region->nest_count ? NULL : stencil_enter(region);
	if (!may_join(frame, region)) {
		stencil_flush(frame);
		return stencil_enter(region);
	}
	if (region->team != STENCIL_OUTER_TEAM || !omp_get_thread_num()) {
		lock_frame(frame);
		admit_guest(frame, region);
		unlock_frame(frame);
	}
	if (region->team == STENCIL_INNER_TEAM)
		frame->team.guests++;
	return frame;
}

void stencil_part(struct stencil_frame *joined, struct stencil_frame *frame,
		  const struct stencil_region *region)
{
	if (frame != joined)
		stencil_leave(frame);
	else if (frame && region->team == STENCIL_INNER_TEAM)
		frame->team.guests--;
	if (region->is_routine && keeps_accounts(joined))
		close_call(&joined->tolls);
}
