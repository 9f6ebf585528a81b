/* A timer around sweeps measures them, not their submission. */
/* { dg-args "300 30" } */
#include "two_grids.h"

#include <time.h>

static double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec + 1e-9 * now.tv_nsec;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double inside, start = seconds();

#pragma stencil
	{
		inside = -seconds();
		for (int t = 0; t < steps; t++) {
			SWEEP(b, a);
			SWEEP(a, b);
		}
		inside += seconds();
	}
	printf("the timer saw most of the work: %d\n", inside > 0.5 * (seconds() - start));
}

/* { dg-final { scan-notes {stencil: time-tiled}; scan-stdout {work: 1} } } */
