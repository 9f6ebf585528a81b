/* The host sums each step's results without waiting for them. Whenever it stops, looks or meddles,
   they and both arrays must be as the source leaves them.  */
/* { dg-options "-O2 -fopenmp" "-O3 -march=native" } */
/* { dg-args "37 23" "6 9" "83 13" } */
#include "two_grids.h"

#include <math.h>

#define CROSS(u) AVERAGE(u, i, j)
#define SQUARE(u) \
	(0.2 * (u[i - 1][j - 1] + u[i - 1][j + 1] + u[i][j] + u[i + 1][j - 1] + u[i + 1][j + 1]))
#define WIDE(u) (0.2 * (u[i - 2][j] + u[i + 1][j] + u[i][j] + u[i][j - 1] + u[i][j + 2]))
#define SLANTED(u) (0.5 * (u[i - 1][j - 1] + u[i + 1][j + 1]))

#define EACH_CELL                       \
	for (int i = 2; i < n - 1; i++) \
		for (int j = 1; j < n - 2; j++)

/* The count shows a cell that is missed, or that is counted in two blocks. */
#define MEASURED_SWEEP(STENCIL)                                                               \
	double change = 0;                                                                    \
	int rising = 0;                                                                       \
                                                                                              \
	EACH_CELL                                                                             \
	{                                                                                     \
		double mean = STENCIL(u) + weight * source[i][j], gap = fabs(mean - u[i][j]); \
                                                                                              \
		rising += mean > u[i][j];                                                     \
		v[i][j] = mean;                                                               \
		change = gap > change ? gap : change;                                         \
	}                                                                                     \
	total = 0.5 * total + change + (double)rising

#define COPY EACH_CELL u[i][j] = v[i][j]
#define SWAP                       \
	__typeof__(u) earlier = u; \
                                   \
	u = v;                     \
	v = earlier

static void show(int n, double (*a)[n], double (*b)[n])
{
	PRINT_ARRAY(a, n);
	PRINT_ARRAY(b, n);
}

enum event {
	NOTHING,
	LOOKS,
	CALLS,
	ALTERS_CELL,
	ALTERS_BORDER,
	ALTERS_SOURCE,
	ALTERS_WEIGHT,
	ALTERNATES,
	EVENTS
};

#define MEDDLE                                      \
	if (event == ALTERNATES)                    \
		weight = -weight;                   \
	if (t % 7 == 6) {                           \
		if (event == LOOKS)                 \
			total += u[3][2] - v[2][3]; \
		if (event == CALLS)                 \
			show(n, a, b);              \
		if (event == ALTERS_CELL)           \
			u[3][3] += v[2][2];         \
		if (event == ALTERS_BORDER)         \
			u[3][0] = v[1][2] = total;  \
		if (event == ALTERS_SOURCE)         \
			source[3][3] += 1;          \
		if (event == ALTERS_WEIGHT)         \
			weight *= 0.5;              \
	}

/* Every length of the loop, so that it ends at each step of a tile, before and after ADVANCE. */
#define SOLVE(STENCIL, ADVANCE)                                        \
	for (int trial = 0; trial < 2 * EVENTS * steps; trial++) {     \
		int event = trial % EVENTS, last = trial / EVENTS / 2; \
		double total = 0, weight = 0.125;                      \
                                                                       \
		_Pragma("stencil") for (int t = 0; t <= last; t++)     \
		{                                                      \
			MEASURED_SWEEP(STENCIL);                       \
			if (t == last && trial / EVENTS % 2)           \
				break;                                 \
			if (last % 2) {                                \
				MEDDLE                                 \
			}                                              \
			ADVANCE;                                       \
			if (!(last % 2)) {                             \
				MEDDLE                                 \
			}                                              \
		}                                                      \
		printf("%a\n", total);                                 \
		show(n, a, b);                                         \
	}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double(*source)[n] = (void *)random_doubles((size_t)n * n);
	{
		double(*u)[n] = a, (*v)[n] = b;

		SOLVE(CROSS, COPY);
		SOLVE(SQUARE, SWAP);
		SOLVE(WIDE, SWAP);
		SOLVE(SLANTED, COPY);
	}

	double **rows = allocate(2 * n * sizeof *rows), **u = rows, **v = rows + n;

	for (int i = 0; i < n; i++) {
		u[i] = a[n - 1 - i];
		v[i] = b[i];
	}
	SOLVE(CROSS, SWAP);
	SOLVE(SQUARE, COPY);
	SOLVE(WIDE, COPY);

	/* The host exchanges two rows. */
	double total = 0, weight = 0.125;

#pragma stencil
	for (int t = 0; t < 3 * steps; t++) {
		MEASURED_SWEEP(CROSS);
		COPY;
		if (t % 13 == 12) {
			double *row = u[2];

			u[2] = v[3];
			v[3] = row;
		}
	}
	printf("%a\n", total);
	free(rows);
	free(source);
}

/* { dg-final { runs-everywhere "37 14" } } */
/* { dg-final { with-runs {"37 14"} {OMP_NUM_THREADS=1} {kept-tiles 106 107 108 109 118 119 120} } } */
/* { dg-final { with-runs {"37 14"} {STENCIL_VERIFY=1} took-kernel-path } } */
