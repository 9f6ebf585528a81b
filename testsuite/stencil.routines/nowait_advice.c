/* The compiler names `nowait` as the fix for a clock, and doubts a name that is never called. */
#include "two_grids.h"

#include <time.h>

static double now(void)
{
	return (double)clock();
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double total = 0;

	/* { dg-warning "'noe' in 'nowait' is not called in this region" .+1:24 } */
#pragma stencil nowait(noe)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		total += now(); /* { dg-note {this clock waits .* add 'nowait\(now\)'} } */
	}
	printf("%d\n", total >= 0);
}

/* { dg-final { with-runs {"900 6"} {{}} {scan-report { tile_steps=1\M}} } } */
