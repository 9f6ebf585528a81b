#include "kernels.h"
#include "base/records.h"
#include "base/settings.h"

enum {
	/* Up to these, the portable kernel is the guess; and the kernels are timed. */
	SHORT_ROW_BYTES = 512,
	TIMED_ROW_BYTES = 1280,
	/* Beyond this cost, the portable kernel may not be vectorised. */
	LIGHT_POINT = 100,
	/* The clock is too coarse for fewer operations. */
	TIMED_WORK = 500,
	/* Each kernel is timed this often; or twice, if a call takes so many nanoseconds. */
	ROUNDS = 4,
	LONG_CALL = 50000,
	/* Of the guess's time: what another must stay under. */
	WINNING_PERCENT = 95,
	/* Of another's time: from where on a kernel gets no second long call. */
	LOSING_PERCENT = 150,
	PROBES = 4,
	/* Of a tile with so many operations, only one part in so many is timed. */
	SAMPLED_WORK = 1 << 26,
	SAMPLE_PARTS = 16,
};

static int64_t row_cells(const struct stencil_nest *nest, const struct stencil_box *box)
{
	return box->high[nest->phase->rank - 1] - box->low[nest->phase->rank - 1];
}

/* On short rows the portable kernel, which is GCC's own plain loop, has the least overhead. Failing
   that, rows that fill only a narrower vector need no masks there.  */
static enum stencil_isa isa_for(const struct stencil_region *region,
				const struct stencil_nest *nest, int64_t row)
{
	int64_t narrow = stencil_vector_bytes(STENCIL_AVX2);

	/* AVX-512 has part of a vector for narrow cells. Other vectors may have to leave out a
	   clamped or periodic one at each end.  */
	if (nest->lane_bytes < 4)
		return row - 2 * nest->lane_bytes < narrow && settings.isa != STENCIL_AVX512
			       ? STENCIL_PORTABLE
			       : settings.isa;
	if (region->wide_baseline && nest->cost <= LIGHT_POINT && !nest->state_words &&
	    row <= (nest->has_reciprocals ? 2 * narrow : SHORT_ROW_BYTES))
		return STENCIL_PORTABLE;
	return settings.isa == STENCIL_AVX512 && row >= narrow && row < 2 * narrow ? STENCIL_AVX2
										   : settings.isa;
}

stencil_kernel *guess_kernel(const struct stencil_region *region, const struct stencil_nest *nest,
			     const struct stencil_box *box)
{
	enum stencil_isa isa =
		settings.isa_is_fixed
			? settings.isa
			: isa_for(region, nest, row_cells(nest, box) * nest->lane_bytes);

	while (!nest->kernel[isa])
		isa--;
	return nest->kernel[isa];
}

void play_tape(const struct stage *stage, struct stencil_tape *tape, stencil_word *state)
{
	enum stencil_isa isa = settings.isa;

	while (!stage->nest->player[isa])
		isa--;
	stage->nest->player[isa](
		stage->args, &(struct stencil_tile){ .box.high = { tape->length }, .tape = tape },
		state, NULL);
	if (settings.report)
		stage->region->record->tapes++;
}

/* No bit may depend on the clock. */
static bool kernels_agree(const struct stencil_nest *nest)
{
	return !reorders_sums(nest) && nest->rounding != STENCIL_ANY_ROUNDING;
}

/* Null if there is no room. A slot is never taken back, since queued stages point to it. */
static struct trial *find_trial(struct trials *trials, const struct stage *stage, int64_t cells)
{
	const struct stencil_nest *nest = source_of(stage);

	for (int i = 0; i < PROBES; i++) {
		struct trial *trial = &trials->at[((uintptr_t)nest / 8 + cells + i) % TRIAL_SLOTS];

		if (!trial->nest) {
			trial->nest = nest;
			trial->guess = stage->kernel;
			trial->cells = cells;
		}
		if (trial->nest == nest && trial->guess == stage->kernel && trial->cells == cells)
			return trial;
	}
	return NULL;
}

void choose_kernel(struct trials *trials, struct stage *stage)
{
	const struct stencil_nest *nest = stage->nest;
	int64_t cells = row_cells(nest, &stage->box);

	stage->kernel = guess_kernel(stage->region, nest, &stage->box);
	stage->trial = settings.tuning.untimed_calls && !settings.isa_is_fixed &&
				       nest->lane_bytes &&
				       (cells * nest->lane_bytes <= TIMED_ROW_BYTES ||
					nest->has_scattered_lanes) &&
				       work_of(stage) >= TIMED_WORK && kernels_agree(nest)
			       ? find_trial(trials, stage, cells)
			       : NULL;
	if (stage->trial && stage->trial->winner) {
		stage->kernel = stage->trial->winner;
		stage->trial = NULL;
	}
}

static void end_trial(const struct stage *stage)
{
	struct trial *trial = stage->trial;
	stencil_kernel *winner = trial->guess;
	int64_t best = INT64_MAX;

	for (int isa = 0; isa < STENCIL_ISAS; isa++) {
		stencil_kernel *kernel = stage->nest->kernel[isa];
		int64_t score = trial->pace[isa] * (kernel == trial->guess ? WINNING_PERCENT : 100);

		if (score && score < best) {
			best = score;
			winner = kernel;
		}
	}
	trial->winner = winner;
	if (settings.report && winner != trial->guess)
		stage->region->record->retuned++;
}

/* A cold tile among warm ones would time the memory, and a small one its edges. */
static bool is_typical(struct trial *trial, const struct stencil_tile *tile, int64_t points)
{
	if (trial->calls >= settings.tuning.untimed_calls)
		return trial->has_warm_calls != (tile->cold != 0) && points >= trial->points / 2;
	trial->calls++;
	trial->has_warm_calls |= !tile->cold;
	trial->points = max(trial->points, points);
	return false;
}

/* Whether one long call has shown the kernel of ISA to be far behind another. */
static bool is_outclassed(const struct stage *stage, int isa)
{
	const struct trial *trial = stage->trial;

	for (int other = 0; other < STENCIL_ISAS && stage->nest->kernel[isa] != trial->guess;
	     other++)
		if (trial->pace[other] &&
		    trial->pace[isa] > trial->pace[other] * LOSING_PERCENT / 100)
			return trial->has_long_calls;
	return false;
}

static void time_kernel(struct stage *stage, int isa, const struct stencil_tile *tile,
			stencil_word *state, void *scratch)
{
	struct trial *trial = stage->trial;
	int64_t started = now();

	stage->kernel = stage->nest->kernel[isa];
	run_tile_of(stage, tile, state, scratch);

	int64_t elapsed = now() - started,
		pace = 1 + 1024 * elapsed / max(volume_of(&tile->box, rank_of(stage)), 1);

	trial->pace[isa] = trial->pace[isa] ? min(trial->pace[isa], pace) : pace;
	trial->has_long_calls = elapsed >= LONG_CALL;
}

/* A slow kernel must not get a whole sweep of a large grid. The middle is the most typical part. */
static void time_sample(struct stage *stage, int isa, const struct stencil_tile *tile,
			stencil_word *state, void *scratch)
{
	const struct stage guessing = *stage;
	struct stencil_tile before = *tile, sample = *tile, after = *tile;
	int64_t layers = tile->box.high[0] - tile->box.low[0];

	before.box.high[0] = sample.box.low[0] = tile->box.low[0] + layers / 2;
	after.box.low[0] = sample.box.high[0] = sample.box.low[0] + layers / SAMPLE_PARTS;
	run_tile_of(&guessing, &before, state, scratch);
	time_kernel(stage, isa, &sample, state, scratch);
	run_tile_of(&guessing, &after, state, scratch);
}

static bool is_worth_sampling(const struct stage *stage, const struct stencil_tile *tile,
			      int64_t points)
{
	return capped_product(points, stage->nest->cost) >= SAMPLED_WORK && !stage->whole &&
	       !tile->tape && has_axis(stage->nest->parallel_axes, 0) &&
	       tile->box.high[0] - tile->box.low[0] >= 2 * (int64_t)SAMPLE_PARTS;
}

/* STAGE gets the kernel whose turn it is. Neighbouring calls have like shapes, and meet like noise.
 */
static void take_turn(struct stage *stage, const struct stencil_tile *tile, stencil_word *state,
		      void *scratch)
{
	struct trial *trial = stage->trial;
	int64_t points = max(volume_of(&tile->box, rank_of(stage)), 1);
	int turn = is_typical(trial, tile, points)
			   ? trial->calls++ - (int)settings.tuning.untimed_calls
			   : -1;
	int isa = turn % STENCIL_ISAS;
	bool is_timed = turn >= 0 && isa <= (int)settings.isa && stage->nest->kernel[isa] &&
			!is_outclassed(stage, isa);

	if (!is_timed)
		run_tile_of(stage, tile, state, scratch);
	else if (is_worth_sampling(stage, tile, points))
		time_sample(stage, isa, tile, state, scratch);
	else
		time_kernel(stage, isa, tile, state, scratch);
	if (turn + 1 >= STENCIL_ISAS * (trial->has_long_calls ? 2 : ROUNDS) &&
	    isa == STENCIL_ISAS - 1)
		end_trial(stage);
}

stencil_kernel *run_on_trial(const struct stage *stage, const struct stencil_tile *tile,
			     stencil_word *state, void *scratch)
{
	struct trial *trial = stage->trial;
	stencil_kernel *winner = trial->winner;

	if (winner == stage->kernel) {
		run_tile_of(stage, tile, state, scratch);
		return winner;
	}

	struct stage entrant = *stage;

	if (winner || atomic_exchange(&trial->is_busy, true)) {
		entrant.kernel = winner ? winner : stage->kernel;
		run_tile_of(&entrant, tile, state, scratch);
	} else {
		take_turn(&entrant, tile, state, scratch);
		trial->is_busy = false;
	}
	return entrant.kernel;
}
