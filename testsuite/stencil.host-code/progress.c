/* A printf every few steps appears once and in order, and does not end the time tile. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		if (t % 4 == 0)
			printf("step %d of %d\n", t, steps);
		SWEEP(a, b);
	}
}

/* { dg-final { scan-notes {stencil: time-tiled}; scan-notes fused } } */
/* { dg-final { scan-dump-not region {host statement .* ends the phase$} } } */
/* { dg-final { with-runs {""} {{}} {scan-stdout {\Astep 0 of 9\nstep 4 of 9\nstep 8 of 9\na }} } } */
