/* A main program for tests whose `run` takes flat grids of side `n`, which it may swap. Its
   arguments are that side and the steps.  */
#ifndef FLAT_GRIDS_H
#define FLAT_GRIDS_H

#include "harness.h"

#define MEAN(a, k) (0.25 * ((a)[(k)-1] + (a)[(k) + 1] + (a)[(k)-n] + (a)[(k) + n]))

/* A region whose steps each run the statements, and then swap `u` and `v`. */
#define STEPS(...)                                         \
	_Pragma("stencil") for (int t = 0; t < steps; t++) \
	{                                                  \
		__VA_ARGS__;                               \
		double *spare = u;                         \
		u = v;                                     \
		v = spare;                                 \
	}

#define EACH_FLAT_CELL(i, j)            \
	for (int i = 1; i < n - 1; i++) \
		for (int j = 1; j < n - 1; j++)

void run(int n, int steps, double *u, double *v);

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37);
	double *u = (double *)random_doubles((size_t)n * n);
	double *v = (double *)random_doubles((size_t)n * n);

	run(n, arg(argc, argv, 2, 9), u, v);
	PRINT_ARRAY(u, n * n);
	PRINT_ARRAY(v, n * n);
	free(u);
	free(v);
	return 0;
}

#endif
