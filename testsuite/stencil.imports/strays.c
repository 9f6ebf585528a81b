/* Where an import leads to no nest, the call comes back, and the message names the real obstacle.
 */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
#include "other/gas.h"
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	const char *liquid = phase_name(1);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n)
		{
			b[i][j] = pressure(a[i][j]);
			b[i][j] += rand() % 2; /* { dg-warning "it calls 'rand'" } */
		}
		EACH_INNER_CELL(i, j, n)
		b[i][j] += phase_name(a[i][j]) == liquid; /* { dg-warning "a string" } */
		EACH_INNER_CELL(i, j, n)
		b[i][j] = halve(b[i][j], j); /* { dg-warning "'halve', which is recursive" } */
		EACH_INNER_CELL(i, j, n) a[i][j] = limit(b[i - 1][j], pressure(0.1 * b[i][j]));
	}
}

/* { dg-final { ran-generated-code; imported limit pressure; scan-notes-not {'halve' is imported} } } */
