/* A chain of ranks that exchange at every step, and whose cones give out at different depths. The
   clock is made up.  */
#include "schedule/cadence.h"

#include <stdio.h>

enum { MOST_RANKS = 64, STEPS = 6000, TILED = 1000000, UNTILED = 3 * TILED };

struct rank {
	struct cadence cadence;
	int64_t limit, held, clock;
};

static uint32_t seed = 1;

/* Each run varies by a tenth. */
static void run_queue(struct rank *rank)
{
	int64_t time = rank->held * TILED + UNTILED - TILED;

	seed = seed * 1103515245 + 12345;
	time += time * (seed >> 16 & 127) / 1280;
	rank->clock += time;
	rank->held = 0;
	note_run(&rank->cadence, time);
}

/* The time of a step, in units of a tiled one. Sets *DEPTH to the first rank's last. */
static double time_of(int count, const int *limits, int kinds, bool minds_waits, int64_t *depth)
{
	struct rank ranks[MOST_RANKS] = { 0 };
	int64_t sent[MOST_RANKS];

	for (int step = 0; step < STEPS; step++) {
		for (int i = 0; i < count; i++) {
			struct rank *rank = &ranks[i];

			if ((begin_step(&rank->cadence) || rank->cadence.depth == 1 ||
			     rank->held >= limits[i % kinds]) &&
			    rank->held)
				run_queue(rank);
			sent[i] = rank->clock;
		}
		for (int i = 0; i < count; i++) {
			struct rank *rank = &ranks[i];

			rank->clock =
				max(sent[i], max(sent[max(i - 1, 0)], sent[min(i + 1, count - 1)]));
			if (minds_waits && counts_waits(&rank->cadence))
				rank->cadence.waited += rank->clock - sent[i];
			rank->held++;
		}
	}
	*depth = ranks->cadence.depth;
	return (double)ranks->clock / STEPS / TILED;
}

int main(void)
{
	static const struct {
		int ranks, kinds, limits[8];
		double most;
	} cases[] = {
		{ 2, 2, { 13, 20 }, 1.5 },
		{ 8, 4, { 17, 23, 29, 40 }, 1.5 },
		{ 64, 8, { 21, 30, 30, 30, 19, 30, 30, 26 }, 1.5 },
		{ 4, 4, { 9, 1, 14, 20 }, 3.4 },
	};
	int64_t depth;

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		double alone = time_of(cases[i].ranks, cases[i].limits, cases[i].kinds, false,
				       &depth),
		       together = time_of(cases[i].ranks, cases[i].limits, cases[i].kinds, true,
					  &depth);

		printf("case %zu: %.2f, against %.2f; depth %lld\n", i, together, alone,
		       (long long)depth);
		if (together > cases[i].most || alone < 1.25 * together)
			quit("the ranks of case %zu still work in turn", i);
	}
	time_of(8, (const int[]){ 13 }, 1, true, &depth);
	if (depth)
		quit("ranks that run at the same steps have lost their own depth");
	return 0;
}
