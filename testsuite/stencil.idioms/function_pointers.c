/* Calls through pointers: a parameter, a table indexed by the data, and one from another library.
 */
/* { dg-args "" "37 8" } */
#include "two_grids.h"
#include <math.h>

static double soften(double x)
{
	return x / (1 + fabs(x));
}

static double halve(double x)
{
	return 0.5 * x;
}

static double (*const laws[])(double) = { soften, halve };

static void apply(int n, double (*to)[n], double (*from)[n], double (*law)(double))
{
	EACH_INNER_CELL(i, j, n) to[i][j] = law(AVERAGE(from, i, j));
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double (*law)(double) = steps == 3 ? sin : laws[steps % 2];

#pragma stencil
	for (int t = 0; t < steps; t++) {
		apply(n, b, a, law);
		EACH_INNER_CELL(i, j, n) a[i][j] = laws[b[i][j] > 0](b[i - 1][j]);
	}
}

/* { dg-final { with-runs {"37 3"} {OMP_NUM_THREADS=2} {fell-back .} } } */
