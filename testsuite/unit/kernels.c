/* Which of a nest's kernels runs its rows. The kernels only move a clock that is made up. */
#include "base/settings.h"
#include "exec/kernels.h"

#include <time.h>

enum { CALLS = 200, ROWS = 100 };

struct settings settings;
static int64_t nanoseconds, costs[STENCIL_ISAS], calls[STENCIL_ISAS], points[STENCIL_ISAS],
	stalled_call;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): it stands in for libc's. */
int clock_gettime(clockid_t clock, struct timespec *time)
{
	(void)clock;
	*time = (struct timespec){ nanoseconds / 1000000000, nanoseconds % 1000000000 };
	return 0;
}

#define KERNEL(name, isa)                                                                       \
	static void name(const stencil_word *args, const struct stencil_tile *tile,             \
			 stencil_word *state, void *scratch)                                    \
	{                                                                                       \
		(void)args, (void)state, (void)scratch;                                         \
		nanoseconds += costs[isa] * volume_of(&tile->box, 2) / (tile->cold ? 10 : 100); \
		points[isa] += volume_of(&tile->box, 2);                                        \
		nanoseconds += ++calls[isa] == stalled_call ? 1000000 : 0;                      \
	}
KERNEL(portable, STENCIL_PORTABLE)
KERNEL(avx2, STENCIL_AVX2)
KERNEL(avx512, STENCIL_AVX512)

static const struct scenario {
	const char *claim;
	int64_t cells;
	/* For a hundred points. */
	int64_t portable, avx2, avx512;
	enum stencil_isa winner;
	/* Others may run this often in all. */
	int others;
	bool reorders, lacks_avx512, has_scattered_lanes;
	/* Of four tiles: those that are cold, and ten times as slow. */
	int cold_tiles;
	/* Each kernel's call of this number is interrupted. */
	int stalled_call;
} scenarios[] = {
	{ "a wrong guess is replaced", 60, 80, 70, 40, STENCIL_AVX512, .others = 45 },
	{ "so it is on longer rows", 100, 30, 70, 40, STENCIL_PORTABLE, .others = 45 },
	{ "a right one stays", 100, 80, 70, 40, STENCIL_AVX512, .others = 10 },
	{ "a close call keeps the guess", 100, 98, 99, 100, STENCIL_AVX512, .others = 10 },
	{ "an interruption misleads nothing", 60, 80, 70, 40, STENCIL_AVX512, 45,
	  .stalled_call = 2 },
	{ "long rows are not timed", 1000, 30, 70, 40, STENCIL_AVX512, .others = 0 },
	{ "unless their lanes are scattered", 1000, 30, 70, 40, STENCIL_PORTABLE, 45,
	  .has_scattered_lanes = true },
	{ "tiles that are all cold are timed", 100, 30, 70, 40, STENCIL_PORTABLE, 45,
	  .cold_tiles = 4 },
	{ "cold ones among warm ones are not", 100, 30, 70, 40, STENCIL_PORTABLE, 60,
	  .cold_tiles = 1 },
	{ "the clock moves no sum", 100, 30, 70, 40, STENCIL_AVX512, .reorders = true },
	{ "only what the processor has", 60, 80, 70, 40, STENCIL_AVX2, 45, .lacks_avx512 = true },
};

static bool holds(const struct scenario *scenario)
{
	struct trials trials = { 0 };
	struct stencil_nest nest = {
		.phase = &(struct stencil_phase){ .rank = 2 },
		.cost = 10,
		.lane_bytes = 8,
		.has_scattered_lanes = scenario->has_scattered_lanes,
		.kernel = { [STENCIL_PORTABLE] = portable,
			    [STENCIL_AVX2] = avx2,
			    [STENCIL_AVX512] = avx512 },
		.result_count = 1,
		.results = &(struct stencil_result){ .approximate = scenario->reorders },
	};
	struct stencil_tile tile = { .box.high = { ROWS, scenario->cells } };
	struct stage stage = { &(struct stencil_region){ .wide_baseline = true }, &nest,
			       .box = tile.box };

	settings.isa = scenario->lacks_avx512 ? STENCIL_AVX2 : STENCIL_AVX512;
	stalled_call = scenario->stalled_call;
	costs[STENCIL_PORTABLE] = scenario->portable;
	costs[STENCIL_AVX2] = scenario->avx2;
	costs[STENCIL_AVX512] = scenario->avx512;
	for (int isa = 0; isa < STENCIL_ISAS; isa++)
		calls[isa] = 0;
	for (int i = 0; i < CALLS; i++) {
		if (i % (CALLS / 2) == 0)
			choose_kernel(&trials, &stage);
		tile.cold = i % 4 < scenario->cold_tiles;
		run_best_kernel(&stage, &tile, NULL, NULL);
	}
	return calls[STENCIL_PORTABLE] + calls[STENCIL_AVX2] + calls[STENCIL_AVX512] == CALLS &&
	       calls[scenario->winner] >= CALLS - scenario->others &&
	       !(scenario->lacks_avx512 && calls[STENCIL_AVX512]);
}

/* Each point of a huge tile runs once, and the losers get only samples of it. */
static bool samples_huge_tiles(void)
{
	enum { SIDE = 4000 };
	struct trials trials = { 0 };
	struct stencil_nest nest = {
		.phase = &(struct stencil_phase){ .rank = 2 },
		.parallel_axes = 3,
		.cost = 10,
		.lane_bytes = 8,
		.has_scattered_lanes = true,
		.kernel = { [STENCIL_PORTABLE] = portable, [STENCIL_AVX2] = avx2 }
	};
	struct stencil_tile tile = { .box.high = { SIDE, SIDE } };
	struct stage stage = { &(struct stencil_region){ 0 }, &nest, .box = tile.box };
	int64_t all = volume_of(&tile.box, 2);

	settings.isa = STENCIL_AVX2;
	stalled_call = points[STENCIL_PORTABLE] = points[STENCIL_AVX2] = 0;
	costs[STENCIL_PORTABLE] = 80;
	costs[STENCIL_AVX2] = 70;
	choose_kernel(&trials, &stage);
	for (int i = 0; i < CALLS; i++)
		run_best_kernel(&stage, &tile, NULL, NULL);
	return points[STENCIL_PORTABLE] + points[STENCIL_AVX2] == CALLS * all &&
	       points[STENCIL_PORTABLE] && points[STENCIL_PORTABLE] < all / 4;
}

int main(void)
{
	settings.tuning = default_tuning;
	for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
		if (!holds(&scenarios[i]))
			quit("false: %s", scenarios[i].claim);
	if (!samples_huge_tiles())
		quit("false: a huge tile is only sampled");
	return 0;
}
