/* A file without the pragma compiles to the same code. */
/* { dg-options "-O0" "-O2 -g -gno-record-gcc-switches -fopenmp" "-O3 -fPIC" } */
#include "two_grids.h"

static double average(int n, double (*a)[n], int i, int j)
{
	return AVERAGE(a, i, j);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	for (int t = 0; t < steps; t++) {
#pragma omp parallel for
		EACH_INNER_CELL(i, j, n) b[i][j] = average(n, a, i, j);
#pragma GCC unroll 2
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j];
	}
}

/* { dg-final { same-code-without-plugin } } */
