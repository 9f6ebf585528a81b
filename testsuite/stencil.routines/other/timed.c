/* A routine with a timer of its own. */
#include "tray.h"

#include <time.h>

double seconds;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + 1e-9 * time.tv_nsec;
}

void advance(struct tray *tray)
{
	double start = now();

	spread(tray, 0.24);
	flip(tray);
	seconds += now() - start;
}
