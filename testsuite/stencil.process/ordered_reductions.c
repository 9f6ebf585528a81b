/* On one thread, the sums and products of a reduction clause have the plain build's bits: each
   starts from nothing, keeps its order, and joins its variable at the end.  */
/* { dg-options "-O0 -fopenmp" "-O3 -fopenmp" } */
/* { dg-args "203 3" "2 1" } */
/* { dg-env OMP_NUM_THREADS=1 "OMP_NUM_THREADS=1 STENCIL_VERIFY=1" } */
/* { dg-final { took-kernel-path } } */
#include "two_grids.h"

static double total = 0.1;

static double apply(int n, double (*p)[n], double (*w)[n])
{
	double dot = 1e3;

#pragma stencil
#pragma omp parallel for reduction(+ : dot)
	EACH_INNER_CELL(i, j, n)
	{
		w[i][j] = 1.01 * p[i][j] - AVERAGE(p, i, j);
		dot += w[i][j] * p[i][j];
	}
	return dot;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	float product = 3;

#pragma stencil
#pragma omp parallel
	for (int t = 0; t < steps; t++) {
#pragma omp for collapse(2) reduction(- : total) reduction(* : product)
		EACH_INNER_CELL(i, j, n)
		{
			total -= b[i][j] = AVERAGE(a, i, j);
			product *= 1 + 1e-3 * a[i][j];
		}
#pragma omp for
		SWEEP(a, b);
	}
	printf("%a %a %a\n", apply(n, a, b), total, product);
}
