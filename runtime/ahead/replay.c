/* Leads from the values before a pass to those after the steps that the host has asked for. */
#include "../boxes.h"
#include "../copy_back.h"
#include "ahead.h"

#include <string.h>

static void replay(struct stencil_frame *frame, int source, int64_t first, int64_t count)
{
	run_pass(frame, &frame->ahead->relaxation, (struct pass){ source, first, count }, NULL);
}

/* Each pass has an odd number of steps, so that it ends in the array that the host would use. */
static void replay_swaps(struct stencil_frame *frame, int64_t served)
{
	int64_t first = served > 1 ? served % 2 : 0;

	if (first)
		replay(frame, 0, 0, 1);
	if (served > 1)
		replay(frame, (int)first, first, served - 1 - first);
	replay(frame, (int)((served - 1) % 2), served - 1, 1);
}

static void replay_copies(struct stencil_frame *frame, int source, int64_t served)
{
	if (source || served > 1)
		replay(frame, source, 0, served - 1);
	if (!source && served > 1)
		replay(frame, 1, 0, 0);
	replay(frame, 0, served - 1, 1);
}

static bool is_next_copy(struct stencil_frame *frame, const struct batch *batch)
{
	const struct relaxation *relaxation = &frame->ahead->relaxation;
	struct copy_back copy;

	return relaxation->copies && batch->first < batch->end &&
	       read_copy(frame, batch->first, &copy) && copy.to->rank == 2 &&
	       copy.to->view.base == relaxation->arrays[0].view.base &&
	       copy.from->view.base == relaxation->arrays[1].view.base &&
	       copy.to->tables == relaxation->arrays[0].tables &&
	       !memcmp(copy.to->view.stride, relaxation->arrays[0].view.stride,
		       2 * sizeof(int64_t)) &&
	       is_same_box(&copy.stage.box, &relaxation->sweep.box, 2);
}

void replay_served(struct stencil_frame *frame, struct batch *batch)
{
	const struct ahead *ahead = frame->ahead;
	struct pass pass = ahead->pass;

	if (is_next_copy(frame, batch)) {
		if (ahead->served < pass.count)
			replay(frame, pass.source, 0, ahead->served);
		replay(frame, !pass.source, 0, 0);
		batch->first++;
	} else if (pass.count > 1 || pass.source) {
		if (ahead->relaxation.copies)
			replay_copies(frame, pass.source, ahead->served);
		else
			replay_swaps(frame, ahead->served);
	}
}
