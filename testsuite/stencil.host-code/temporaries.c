/* Arrays from alloca in a helper, and compound literals, live until their nests have run. */
#include "two_grids.h"

#include <alloca.h>

static void through_stack(int n, double (*to)[n], double (*from)[n])
{
	double(*kept)[n] = alloca(n * sizeof *kept);

	EACH_INNER_CELL(i, j, n) kept[i][j] = AVERAGE(from, i, j);
	EACH_INNER_CELL(i, j, n) to[i][j] = kept[i][j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		const double *weights = (double[]){ 0.01 * t, 0.5, 0.9 };

		through_stack(n, b, a);
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j] * weights[j % 3];
	}
}
