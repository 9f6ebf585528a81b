/* A main program for tests that define only `run`, over four grids of floats. The arguments are
   their sizes.  */
#ifndef FLOAT_CUBES_H
#define FLOAT_CUBES_H

#include "harness.h"

#include <math.h>

#define RUN                                                                                        \
	float run(int nx, int ny, int nz, float a[][ny][nz], float b[][ny][nz], float c[][ny][nz], \
		  float d[][ny][nz])
#define FOR(i, first, end) for (int i = first; i < end; i++)
#define INSIDE(r) FOR(x, r, nx - r) FOR(y, r, ny - r) FOR(z, r, nz - r)

#ifndef PRINTED
#define PRINTED 4
#endif

RUN;

int main(int argc, char **argv)
{
	int nx = arg(argc, argv, 1, 9), ny = arg(argc, argv, 2, 11), nz = arg(argc, argv, 3, 14);
	size_t cells = (size_t)nx * ny * nz;
	float *grid[4];

	for (int i = 0; i < 4; i++) {
		grid[i] = random_floats(cells);
#ifdef WHOLE_NUMBERS
		/* Their sums are exact in any order. */
		for (size_t k = 0; k < cells; k++)
			grid[i][k] = (float)(int)(100 * grid[i][k]);
#endif
	}
	printf("%a\n",
	       run(nx, ny, nz, (void *)grid[0], (void *)grid[1], (void *)grid[2], (void *)grid[3]));
	for (int i = 0; i < 4; i++) {
		if (i < PRINTED)
			PRINT_ARRAY(grid[i], cells);
		free(grid[i]);
	}
	return 0;
}

#endif
