/* Under default settings, cones run for a few places on a large grid. A loop over many places, or a
   small grid, waits for the whole queue instead.  */
/* { dg-env STENCIL_TARGET= } */
/* { dg-args "1500 10" } */
#include "two_grids.h"

#define WATCHED_STEPS(size, stride)                                             \
	for (int t = 0; t < steps; t++) {                                       \
		EACH_INNER_CELL(i, j, size) v[i][j] = AVERAGE(u, i, j);         \
		EACH_INNER_CELL(i, j, size) u[i][j] = AVERAGE(v, i, j);         \
		for (int k = 0; k < (size) * (size) && seen < 1e9; k += stride) \
			seen += u[k / (size)][k % (size)];                      \
	}

void run(int n, int steps, double (*u)[n], double (*v)[n])
{
	double seen = 0;

#pragma stencil
	WATCHED_STEPS(n, n * n / 2 + 100)
#pragma stencil
	WATCHED_STEPS(n, 7)
#pragma stencil
	WATCHED_STEPS(60, 2000)
	printf("%a\n", seen);
}

/* { dg-final { kept-tiles 19; scan-report {:21: .* tile_steps=1\M}; scan-report-not {:23: .* cones=} } } */
