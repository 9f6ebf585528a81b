/* Convergence tests in their usual spellings keep their time tiles, and stop at the source's step.
 */
/* { dg-options "-O2 -fopenmp -fchecking" "-O3 -march=native -fopenmp" } */
/* { dg-env OMP_NUM_THREADS=1 } */
/* { dg-args "45 60" "45 7" } */
#include "two_grids.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#define CELLS EACH_INNER_CELL(i, j, n)
#define COPY CELLS u[i][j] = v[i][j]
#define RESIDUAL(a) (AVERAGE(a, i, j) - a[i][j])
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SOLVER(name) static int name(int n, int most, double(*u)[n], double(*v)[n])

static double change;

SOLVER(maximum_in_sweep)
{
	double most_change = 1;
	int t = 0;

#pragma stencil
	while (most_change > 0.007 && t < most) {
		most_change = 0;
		CELLS
		{
			v[i][j] = 0.5 * (u[i][j] + AVERAGE(u, i, j));
			most_change = fmax(most_change, fabs(v[i][j] - u[i][j]));
		}
		COPY;
		t++;
	}
	printf("%a\n", most_change);
	return t;
}

SOLVER(norm_in_own_loop)
{
	double norm, first = 0;
	int t = 0;

#pragma stencil
	do {
		double sum = 0;

		SWEEP(v, u);
		SWEEP(u, v);
		CELLS sum += RESIDUAL(u) * RESIDUAL(u) * n;
		norm = sqrt(sum / (n * n));
		if (!t)
			first = norm;
	} while (++t < most && norm > 0.15 * first);
	printf("%a\n", norm);
	return t;
}

SOLVER(global_and_copy_first)
{
	int t;

#pragma stencil
	for (t = 0; t < most; t++) {
		memcpy(v, u, n * sizeof *u);
		for (int j = 0; j < n; j++)
			v[0][j] = v[1][j];
		change = 0;
		CELLS
		{
			u[i][j] = AVERAGE(v, i, j);
			if (fabs(u[i][j] - v[i][j]) > change)
				change = fabs(u[i][j] - v[i][j]);
		}
		if (change < 0.17)
			break;
	}
	printf("%a\n", change);
	return t;
}

SOLVER(two_fields)
{
	int t;

#pragma stencil
	for (t = 0; t < most; t++) {
		float du = 0, dv = 0;

		CELLS u[i][j] = 0.5 * (u[i][j] + AVERAGE(v, i, j));
		CELLS v[i][j] = 0.5 * (v[i][j] + AVERAGE(u, i, j));
		CELLS du = MAX(du, (float)fabs(RESIDUAL(u)));
		CELLS dv = fmaxf(dv, fabsf((float)RESIDUAL(v)));
		if (fmaxf(du, dv) + 0.001f <= 0.006f)
			break;
	}
	return t;
}

SOLVER(changed_flag)
{
	bool changed = true;
	int t;

#pragma stencil
	for (t = 0; changed && t < most; t++) {
		changed = false;
		CELLS
		{
			v[i][j] = u[i][j] > u[i - 1][j] ? u[i][j] : u[i - 1][j];
			if (v[i][j] != u[i][j])
				changed = true;
		}
		COPY;
	}
	return t;
}

SOLVER(counted_cells)
{
	int t;

#pragma stencil
	for (t = 0; t < most; t++) {
		int moving = 0;

		SWEEP(v, u);
		CELLS
		{
			moving += fabs(v[i][j] - u[i][j]) > 0.12;
			u[i][j] = v[i][j];
		}
		if (moving == 0)
			break;
	}
	return t;
}

/* It diverges in one corner, and the NaN ends the loop. */
SOLVER(diverging)
{
	double sum = 1;
	int t;

	u[n - 3][n - 3] = 1e290;
#pragma stencil
	for (t = 0; sum > 1e-9 && t < most; t++) {
		CELLS v[i][j] = u[i][j] + 30 * RESIDUAL(u);
		COPY;
		sum = 0;
#pragma omp parallel for reduction(+ : sum)
		CELLS sum += fabs(RESIDUAL(u));
	}
	CELLS u[i][j] = v[i][j] = isnan(u[i][j]) + isnan(v[i][j]);
	return t;
}

/* The host plants the NaN, far from any probe. */
SOLVER(poisoned)
{
	double sum = 1;
	int t;

#pragma stencil
	for (t = 0; sum > 1e-9 && t < most; t++) {
		SWEEP(v, u);
		COPY;
		/* It stays as written. */
		for (int k = 1; t == 6 && k < 3 && u[k][1] < 9; k++)
			u[k][1] = NAN;
		sum = 0;
#pragma omp parallel for reduction(+ : sum)
		CELLS sum += fabs(RESIDUAL(u));
	}
	CELLS u[i][j] = v[i][j] = isnan(u[i][j]) + isnan(v[i][j]);
	return t;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int (*solvers[])(int, int, double(*)[n], double(*)[n]) = {
		maximum_in_sweep, norm_in_own_loop, global_and_copy_first,
		two_fields,	  changed_flag,	    counted_cells,
		diverging,	  poisoned
	};

	for (size_t k = 0; k < sizeof solvers / sizeof *solvers; k++) {
		CELLS a[i][j] = noise(), b[i][j] = noise();
		printf("%d steps\n", solvers[k](n, steps, a, b));
		PRINT_ARRAY(a, n);
		PRINT_ARRAY(b, n);
	}
}

/* On a smaller grid, the probe of the last test could run the whole queue. */
/* { dg-final { with-runs {"800 40"} {OMP_NUM_THREADS=1} {scan-report-not {^(?!.* tile_steps=([4-9]|\d\d+) .* probed_tests=)stencil}} } } */
/* { dg-final { with-runs {"45 60"} {"OMP_NUM_THREADS=1 STENCIL_VERIFY=1"} {took-kernel-path; scan-report { cones=}} } } */
/* { dg-final { with-runs {"1100 30"} {"OMP_NUM_THREADS=1 STENCIL_TARGET="} {scan-report { probed_tests=}} } } */
/* { dg-additional-options -w } */
