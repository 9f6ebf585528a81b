/* A result that is only stored, summed, or read now and then, does not end the tiles. One that is
   overwritten unread is never computed. All work across files.  */
/* { dg-options "-O2 -fchecking" "-O0" } */
/* { dg-additional-sources other/measure.c } */
/* { dg-additional-options -fplugin-arg-stencil-routines } */
/* { dg-args "40 14" "40 1" "2 3" } */
#include "two_grids.h"

#include "other/measure.h"

#include <math.h>

void run(int n, int steps, double (*u)[n], double (*v)[n])
{
	double *history = random_doubles(2 * (size_t)steps + 1), total = 0, last = 0;
	struct solver solver = { n, *u, *v, 1 };
	int t;

#pragma stencil
	for (t = 0; t < steps; t++) {
		double top = 0;

		SWEEP(v, u);
		EACH_INNER_CELL(i, j, n) u[i][j] = v[i][j], top = fmax(top, fabs(v[i][j]));
		history[2 * t] = top;
		history[2 * t + 1] = 1 / (top - 2);
		total += 0.5 * top;
		if (t == 9)
			printf("%a\n", history[3]);
	}
#pragma stencil
	for (t = 0; t < steps; t++) {
		SWEEP(v, u);
		SWEEP(u, v);
		last = 0;
		EACH_INNER_CELL(i, j, n) last = fmax(last, fabs(u[i][j]));
		if (t % 8 == 7)
			printf("%a\n", last);
	}
	/* The next sweep reads what has been logged. */
#pragma stencil
	for (t = 0; t < steps; t++) {
		double top = 0;

		EACH_INNER_CELL(i, j, n)
		v[i][j] = u[i][j] * history[j % (steps + 1)], top = fmax(top, fabs(u[i][j]));
		history[t] = top;
		SWEEP(u, v);
	}
	EACH_INNER_CELL(i, j, n) u[i][j] = noise();
#pragma stencil
	for (t = 0; t < steps && 2 * relax(&solver) > 0.1; t++)
		continue;
	printf("%d\n", t);
#pragma stencil
	for (t = 0; t < steps; t++) {
		relax(&solver);
		clip(&solver);
		step_and_note(&solver);
		if (solver.change < 0.004)
			break;
	}
	printf("%a %a %a %d\n", total, last, solver.change, t);
	PRINT_ARRAY(history, 2 * steps + 1);
	free(history);
}

/* { dg-final { with-runs {"40 14"} {OMP_NUM_THREADS=1} {foreach line {19 31 51 55} {scan-report "results.c:$line: .* tile_steps=(\[4-9\]|\\d\\d)"}} } } */
/* { dg-final { with-runs {"40 14"} {""} {scan-report {:31: .* dropped_sweeps=12\M}; scan-report {:51: .* probed_tests=(.|\n)*:55: .* probed_tests=}} } } */
