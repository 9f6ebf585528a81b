/* STENCIL_VERIFY reports a function in `nowait` that reads or writes a grid. */
/* { dg-args "90 1" "90 2" "90 3" } */
/* { dg-env STENCIL_VERIFY=1 } */
/* { dg-final { fails-with {nowait_broken.c:\d+: verification failed: 'probe' touches .*, but 'nowait' names it} } } */
#include "two_grids.h"

#include <unistd.h>

static void probe(int n, double (*b)[n], int how)
{
	int ends[2];

	if (how == 1)
		printf("%a\n", b[n / 2][n / 2]);
	else if (how == 2)
		b[n - 2][n - 2] = 7;
	else if (pipe(ends) || write(ends[1], b[n / 2], sizeof **b) < 0)
		puts("not written");
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil nowait(probe)
	for (int t = 0; t < 4; t++) {
		SWEEP(b, a);
		probe(n, b, steps);
		SWEEP(a, b);
	}
}
