/* A line that drives a source changes at every step, by a nest and by the host. The sweeps that
   read it keep copies, so none of them runs early.  */
/* { dg-args "" "300 12" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *line = random_doubles(n), *other = random_doubles(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = AVERAGE(a, i, j) + line[i] * other[j] / 9;
		SWEEP(a, b);
		for (int i = 1; i < n; i++)
			line[i] = (line[i] + other[i - 1]) / 2;
		other[t % n] += line[n / 2];
	}
	PRINT_ARRAY(line, n);
	free(line), free(other);
}

/* { dg-final { with-runs {"300 12"} STENCIL_VERIFY=1 } } */
/* { dg-final { with-runs {"1500 12"} {"STENCIL_TARGET= OMP_NUM_THREADS=1"} {kept-tiles 10} } } */
