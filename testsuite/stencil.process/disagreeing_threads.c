/* A team's loop runs as written if a private value that it reads differs between the threads. */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" } */
/* { dg-args "37 0" } */
/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {"37 1" "37 2" "37 3"} {{}} {fell-back "the threads disagree"} } } */
#include "two_grids.h"

#include <omp.h>

static void sweep(int n, double (*a)[n], double (*b)[n], int seed, const double *bias, int how)
{
	double weights[2] = { 0.5, how == 3 ? omp_get_thread_num() : 1 };

#pragma stencil
	for (int t = 0; t < 3; t++) {
#pragma omp for schedule(static)
		EACH_INNER_CELL(i, j, n) b[i][j] += weights[1] * AVERAGE(a, i, j) + seed + *bias;
	}
}

void run(int n, int how, double (*a)[n], double (*b)[n])
{
	double biases[] = { 1, 2, 3 };

#pragma omp parallel num_threads(3)
	sweep(n, a, b, how == 1 ? omp_get_thread_num() : 7,
	      &biases[how == 2 ? omp_get_thread_num() : 0], how);
}
