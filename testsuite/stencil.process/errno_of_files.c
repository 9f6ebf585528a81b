/* To ask why a file did not open is no test of libm, so the nest keeps its vectors and its tiles.
 */
/* { dg-final { took-kernel-path; scan-notes "stencil: time-tiled" } } */
#include "two_grids.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static void complain(const char *what)
{
	printf("%s: %s\n", what, strerror(errno));
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = exp(-sqrt(fabs(AVERAGE(a, i, j))));
		SWEEP(a, b);
	}
	if (!fopen("", "r") && errno == ENOENT)
		complain("no name");
}
