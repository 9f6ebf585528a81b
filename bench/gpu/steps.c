#include "steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIALS = 3, STEPS_PER_TRIAL = 4, MAX_THREADS = 1024 };

static const struct shape candidates[] = {
	{ 32, 4, 1 },  { 32, 8, 1 },  { 32, 16, 1 }, { 64, 2, 1 },  { 64, 4, 1 },  { 64, 8, 1 },
	{ 128, 1, 1 }, { 128, 2, 1 }, { 128, 4, 1 }, { 256, 1, 1 }, { 256, 2, 1 }, { 512, 1, 1 },
	{ 32, 2, 2 },  { 32, 4, 2 },  { 32, 8, 2 },  { 32, 2, 4 },  { 32, 4, 4 },  { 32, 2, 8 },
	{ 64, 2, 2 },  { 64, 4, 2 },  { 64, 2, 4 },  { 128, 1, 2 }, { 128, 2, 2 }, { 128, 1, 4 },
};

static double least_seconds(step_function *step, struct shape block)
{
	double least = INFINITY;

	for (int trial = 0; trial < TRIALS; trial++) {
		start_timer();
		for (int i = 0; i < STEPS_PER_TRIAL; i++)
			step(0, block);
		least = fmin(least, timer_seconds() / STEPS_PER_TRIAL);
	}
	return least;
}

static struct shape best_block(step_function *step, int axes)
{
	struct shape best = candidates[0];
	double best_seconds = INFINITY;

	for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
		struct shape block = candidates[i];

		if (axes < 3 && block.z > 1)
			continue;

		double seconds = least_seconds(step, block);

		fprintf(stderr, "%u,%u,%u: %.6f s a step\n", block.x, block.y, block.z, seconds);
		if (seconds < best_seconds) {
			best = block;
			best_seconds = seconds;
		}
	}
	return best;
}

/* Moves *TEXT past a number and TERMINATOR. */
static unsigned read_extent(const char **text, char terminator)
{
	char *end;
	long extent = strtol(*text, &end, 10);

	if (extent < 1 || extent > MAX_THREADS || *end != terminator)
		fail("BASELINE_BLOCK must be X,Y,Z, each from 1 to %d", MAX_THREADS);
	*text = end + 1;
	return extent;
}

void run_steps(step_function *step, int count, int axes)
{
	const char *text = getenv("BASELINE_BLOCK");
	struct shape block;

	if (!text || !*text) {
		block = best_block(step, axes);
		printf("%u,%u,%u\n", block.x, block.y, block.z);
		exit(EXIT_SUCCESS);
	}
	block.x = read_extent(&text, ',');
	block.y = read_extent(&text, ',');
	block.z = read_extent(&text, '\0');
	if (axes < 3 && block.z > 1)
		fail("the grid has two axes, so BASELINE_BLOCK must end in 1");
	start_timer();
	for (int t = 0; t < count; t++)
		step(t, block);
	fprintf(stderr, "kernel_seconds=%.9f\n", timer_seconds());
}
