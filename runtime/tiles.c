/* Runs the queue in place, in skewed time tiles.

   In each tile the stages run in order, each on the tile moved down by its lag. Threads share one
   axis. Each first runs a trapezoid, whose edges close in by the stages' lags and leads, so that it
   needs nothing from its neighbours. After a barrier, each fills one wedge between trapezoids; the
   half wedges at the two ends of the grid count as one. No point is computed twice.  */
#include "internal.h"

#include <fenv.h>
#include <string.h>

#define FAR (INT64_C(1) << 61)

struct run {
	struct stencil_frame *frame;
	struct batch batch;
	struct tiling tiling;
	int rank;
	fenv_t environment;
};

/* The stages of one time tile, and their least shifts, from which the others count. */
struct slab {
	const struct stage *first, *end;
	int64_t lag[RANK], lead;
	/* The widest wedge. */
	int64_t spread;
};

/* Along the split axis, a trapezoid from LOW to HIGH, or the wedge at LOW. */
struct piece {
	int64_t low, high;
	bool is_wedge;
	stencil_word *state;
	void *scratch;
};

/* As many stages from FIRST as the depth and a thread's share allow. */
static struct slab slab_from(const struct run *run, const struct stage *first)
{
	const struct tiling *tiling = &run->tiling;
	const struct stage *end = run->batch.end;
	int split = tiling->split;
	int64_t share = (tiling->hull.high[split] - tiling->hull.low[split]) / tiling->threads;
	int64_t most_lag = -FAR, most_lead = -FAR;
	struct slab slab = { .first = first, .end = first, .lead = FAR };

	for (int d = 0; d < run->rank; d++)
		slab.lag[d] = FAR;
	for (; slab.end < end && slab.end - first < tiling->depth; slab.end++) {
		int64_t lag = lag_of(slab.end, split), lead = lead_of(slab.end, split);

		most_lag = larger(most_lag, lag);
		most_lead = larger(most_lead, lead);

		int64_t spread = most_lag - smaller(slab.lag[split], lag) + most_lead -
				 smaller(slab.lead, lead);

		if (tiling->threads > 1 && spread > share)
			break;
		slab.spread = spread;
		slab.lead = smaller(slab.lead, lead);
		for (int d = 0; d < run->rank; d++)
			slab.lag[d] = smaller(slab.lag[d], lag_of(slab.end, d));
	}
	return slab;
}

/* STAGE's points in PIECE, and its lags. */
static void place_stage(const struct run *run, const struct slab *slab, const struct piece *piece,
			const struct stage *stage, struct stencil_box *box, int64_t *lag)
{
	int split = run->tiling.split;
	int64_t lead = lead_of(stage, split) - slab->lead;

	*box = stage->box;
	for (int d = 0; d < run->rank; d++)
		lag[d] = lag_of(stage, d) - slab->lag[d];
	box->low[split] = larger(box->low[split],
				 piece->is_wedge ? piece->low - lag[split] : piece->low + lead);
	box->high[split] = smaller(box->high[split],
				   piece->is_wedge ? piece->low + lead : piece->high - lag[split]);
}

static void run_tile(const struct run *run, const struct slab *slab, const struct piece *piece,
		     const int64_t *origin)
{
	for (const struct stage *stage = slab->first; stage < slab->end; stage++) {
		struct stencil_tile tile;
		struct stencil_box *box = &tile.box;
		int64_t lag[RANK] = { 0 };

		/* Each nest's first turn in the tile. */
		tile.cold = run->tiling.spills &&
			    (run->tiling.stays_cold ||
			     stage->step - slab->first->step <= (stage->nest < slab->first->nest));
		tile.streams = run->tiling.streams;
		place_stage(run, slab, piece, stage, box, lag);
		for (int d = 0; d < run->rank; d++) {
			box->low[d] = larger(box->low[d], origin[d] - lag[d]);
			box->high[d] =
				smaller(box->high[d], origin[d] + run->tiling.size[d] - lag[d]);
		}
		if (!is_empty(box, run->rank))
			stage->kernel(stage->args, &tile, piece->state, piece->scratch);
	}
}

static void run_piece(const struct run *run, const struct slab *slab, const struct piece *piece)
{
	int64_t first[RANK], end[RANK], origin[RANK];

	for (int d = 0; d < RANK; d++) {
		first[d] = FAR;
		end[d] = -FAR;
	}
	for (const struct stage *stage = slab->first; stage < slab->end; stage++) {
		struct stencil_box box;
		int64_t lag[RANK] = { 0 };

		place_stage(run, slab, piece, stage, &box, lag);
		for (int d = 0; d < run->rank && !is_empty(&box, run->rank); d++) {
			first[d] = smaller(first[d], box.low[d] + lag[d]);
			end[d] = larger(end[d], box.high[d] + lag[d]);
		}
	}
	memcpy(origin, first, sizeof origin);
	for (int d = first[0] < end[0] ? 0 : run->rank; d < run->rank;) {
		run_tile(run, slab, piece, origin);
		for (d = 0; d < run->rank && (origin[d] += run->tiling.size[d]) >= end[d]; d++)
			origin[d] = first[d];
	}
}

static stencil_word *state_of(const struct stencil_frame *frame, int share, bool is_wedge)
{
	char *states = scratch_of(frame, share) + frame->scratch_bytes;

	return (stencil_word *)(states +
				is_wedge * (frame->private_bytes - frame->scratch_bytes) / 2);
}

static void run_share(const struct run *run, const struct slab *slab, int share, bool is_wedge)
{
	const struct stencil_frame *frame = run->frame;
	const struct tiling *tiling = &run->tiling;
	int64_t low = tiling->hull.low[tiling->split],
		extent = tiling->hull.high[tiling->split] - low;
	struct piece piece = { .low = low + extent * share / tiling->threads,
			       .high = low + extent * (share + 1) / tiling->threads,
			       .is_wedge = is_wedge };

	if (frame->private_memory) {
		piece.scratch = scratch_of(frame, share);
		piece.state = state_of(frame, share, is_wedge);
	}
	if (tiling->threads == 1) {
		piece.low = -FAR;
		piece.high = FAR;
	}
	run_piece(run, slab, &piece);
	if (is_wedge && !share) {
		piece.low = low + extent;
		run_piece(run, slab, &piece);
	}
	if (tiling->streams)
		atomic_thread_fence(memory_order_seq_cst);
}

/* With the rounding and flushing modes of the thread that would have run the loops. */
static void help(const struct run *run, const struct slab *slab, int share, bool is_wedge)
{
	fenv_t own;

	fegetenv(&own);
	fesetenv(&run->environment);
	run_share(run, slab, share, is_wedge);
	fesetenv(&own);
}

static void run_in_new_team(const struct run *run)
{
	const struct stage *end = run->batch.end;
	int threads = run->tiling.threads;

#pragma omp parallel num_threads(threads)
	for (const struct stage *next = run->batch.first; next < end;) {
		struct slab slab = slab_from(run, next);

		next = slab.end;
		for (int is_wedge = 0; is_wedge <= (slab.spread > 0); is_wedge++) {
#pragma omp for schedule(static) nowait
			for (int share = 0; share < threads; share++)
				help(run, &slab, share, is_wedge);
			if (next < end || is_wedge < (slab.spread > 0)) {
#pragma omp barrier
			}
		}
	}
}

/* The other threads of the user's team take these tasks while they wait at a barrier. */
static void run_in_users_team(const struct run *run)
{
	const struct stage *end = run->batch.end;
	int threads = run->tiling.threads;

	for (const struct stage *next = run->batch.first; next < end;) {
		struct slab slab = slab_from(run, next);

		next = slab.end;
		for (int is_wedge = 0; is_wedge <= (slab.spread > 0); is_wedge++) {
#pragma omp taskloop grainsize(1) shared(slab)
			for (int share = 0; share < threads; share++)
				help(run, &slab, share, is_wedge);
		}
	}
}

static void run_alone(const struct run *run)
{
	for (const struct stage *next = run->batch.first; next < run->batch.end;) {
		struct slab slab = slab_from(run, next);

		next = slab.end;
		run_share(run, &slab, 0, false);
	}
}

static void run_in_turn(const struct run *run)
{
	char *scratch = run->frame->private_memory;

	for (const struct stage *stage = run->batch.first; stage < run->batch.end; stage++)
		if (!is_empty(&stage->box, run->rank))
			stage->kernel(stage->args, &(struct stencil_tile){ .box = stage->box },
				      scratch ? state_of(run->frame, 0, false) : NULL, scratch);
}

/* Only the last stage can have accumulators, since the host waits for them. */
void run_stages(struct stencil_frame *frame, struct batch batch)
{
	const struct stage *last = batch.end - 1;
	size_t state_bytes = (size_t)last->nest->state_words * sizeof(stencil_word);
	bool in_team = (frame->region->team == STENCIL_OUTER_TEAM && frame->level) ||
		       omp_get_level() > frame->level;
	int threads =
		in_team ? (int)smaller(frame->threads, omp_get_num_threads()) : frame->threads;
	struct run run = { .frame = frame,
			   .batch = batch,
			   .tiling = choose_tiling(frame, batch,
						   frame->whole || settings.forked ? 1 : threads),
			   .rank = (int)last->nest->phase->rank };

	for (int d = 0; d < run.rank && frame->whole; d++)
		run.tiling.size[d] = FAR;
	for (int i = 0; i < 2 * run.tiling.threads && state_bytes; i++)
		memcpy(state_of(frame, i / 2, i % 2),
		       last->args + (i ? last->nest->state_words : 0), state_bytes);
	if (run.tiling.is_plain) {
		run_in_turn(&run);
	} else if (run.tiling.threads == 1) {
		run_alone(&run);
	} else {
		fegetenv(&run.environment);
		(in_team ? run_in_users_team : run_in_new_team)(&run);
	}
	if (!state_bytes)
		return;
	memcpy(last->args, state_of(frame, 0, false), state_bytes);
	for (int i = 1; i < 2 * run.tiling.threads && run.tiling.threads > 1; i++)
		last->nest->merge(last->args, state_of(frame, i / 2, i % 2));
}
