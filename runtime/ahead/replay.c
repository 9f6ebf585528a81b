/* Leads from the values before a pass to those after the steps that the host has asked for. */
#include "ahead.h"

#include <string.h>

struct replayer {
	struct cpu *cpu;
	const struct relaxation *relaxation;
};

static void replay(const struct replayer *replayer, int source, int64_t first, int64_t count)
{
	run_pass(replayer->cpu, replayer->relaxation, (struct pass){ source, first, count }, NULL);
}

/* Each pass has an odd number of steps, so that it ends in the array that the host would use. */
static void replay_swaps(const struct replayer *replayer, int64_t served)
{
	int64_t first = served > 1 ? served % 2 : 0;

	if (first)
		replay(replayer, 0, 0, 1);
	if (served > 1)
		replay(replayer, (int)first, first, served - 1 - first);
	replay(replayer, (int)((served - 1) % 2), served - 1, 1);
}

static void replay_copies(const struct replayer *replayer, int source, int64_t served)
{
	if (source || served > 1)
		replay(replayer, source, 0, served - 1);
	if (!source && served > 1)
		replay(replayer, 1, 0, 0);
	replay(replayer, 0, served - 1, 1);
}

static bool is_next_copy(const struct ahead *ahead, const struct context *context,
			 const struct batch *batch)
{
	const struct relaxation *relaxation = &ahead->relaxation;
	struct copy_back copy;

	return relaxation->copies && batch->first < batch->end &&
	       read_copy(context, batch->first, &copy) && copy.to.rank == 2 &&
	       copy.to.view.base == relaxation->arrays[0].view.base &&
	       copy.from.view.base == relaxation->arrays[1].view.base &&
	       copy.to.tables == relaxation->arrays[0].tables &&
	       !memcmp(copy.to.view.stride, relaxation->arrays[0].view.stride,
		       2 * sizeof(int64_t)) &&
	       is_same_box(&copy.stage.box, &relaxation->sweep.box, 2);
}

void replay_served(const struct ahead *ahead, const struct context *context, struct batch *batch)
{
	const struct replayer *replayer = &(struct replayer){ context->cpu, &ahead->relaxation };
	struct pass pass = ahead->pass;

	if (is_next_copy(ahead, context, batch)) {
		if (ahead->served < pass.count)
			replay(replayer, pass.source, 0, ahead->served);
		replay(replayer, !pass.source, 0, 0);
		batch->first++;
	} else if (pass.count > 1 || pass.source) {
		if (ahead->relaxation.copies)
			replay_copies(replayer, pass.source, ahead->served);
		else
			replay_swaps(replayer, ahead->served);
	}
}
