/* Routines that start a team, that share their loops in their caller's, and that one thread calls.
 */
/* { dg-options "-O0 -fopenmp" "-O2 -fopenmp" "-O2" } */
#include "two_grids.h"

#define ROUTINE _Pragma("stencil routine") __attribute__((noipa)) static void

ROUTINE orphaned(int n, double (*to)[n], double (*from)[n])
{
#pragma omp for
	SWEEP(to, from);
}

ROUTINE with_team(int n, double (*a)[n], double (*b)[n])
{
#pragma omp parallel
	{
		orphaned(n, b, a);
#pragma omp for
		SWEEP(a, b);
	}
}

ROUTINE serial(int n, double (*a)[n])
{
	EACH_INNER_CELL(i, j, n) a[i][j] *= 1.01;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		with_team(n, a, b);
		orphaned(n, b, a);
	}
#pragma stencil
#pragma omp parallel
	for (int t = 0; t < steps; t++) {
		orphaned(n, b, a);
#pragma omp single
		serial(n, b);
		orphaned(n, a, b);
	}
}

/* { dg-final { took-kernel-path; with-runs {"900 6"} {{} STENCIL_VERIFY=1} tiled-in-time } } */
