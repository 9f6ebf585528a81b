/* Timers and logs that `nowait` names end no tiles, in the region or in its routines. */
/* { dg-additional-sources "other/timed.c other/tray.c" } */
/* { dg-options "-O0 -fplugin-arg-stencil-routines" "-O2 -fopenmp -fplugin-arg-stencil-routines" } */
#include "harness.h"
#include "other/tray.h"

#include <time.h>

static void log_step(int step)
{
	char line[32];

	snprintf(line, sizeof line, "step %d", step);
	puts(line);
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67), steps = arg(argc, argv, 2, 12);
	struct tray tray = { n, 0, random_doubles(n * n), random_doubles(n * n) };
	clock_t ticks = 0;

#pragma stencil nowait(now, log_step) nowait(clock)
	for (int t = 0; t < steps; t++) {
		advance(&tray);
		log_step(t);
		ticks += clock();
	}
	PRINT_ARRAY(tray.dye, n * n);
	return ticks < 0;
}

/* { dg-final { took-kernel-path; with-runs {"900 12"} {{} STENCIL_VERIFY=1} tiled-in-time } } */
