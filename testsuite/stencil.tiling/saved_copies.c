/* A copy back after a convergence test is saved by exchanging the arrays. Whenever the host looks,
   and however the loop ends, both must be as the source leaves them, borders and all.  */
/* { dg-args "37 1" "37 2" "37 3" "38 8" "150 9" } */
#include "two_grids.h"

#include <math.h>

#define MEASURED_SWEEP(to, from, change)                                            \
	EACH_INNER_CELL(i, j, n)                                                    \
	{                                                                           \
		double mean = AVERAGE(from, i, j), gap = fabs(mean - (from)[i][j]); \
                                                                                    \
		(to)[i][j] = mean;                                                  \
		(change) = gap > (change) ? gap : (change);                         \
	}

#define COPY(to, from) EACH_INNER_CELL(i, j, n)(to)[i][j] = (from)[i][j]

static void show(int n, double (*a)[n], double (*b)[n])
{
	PRINT_ARRAY(a, n);
	PRINT_ARRAY(b, n);
}

static void with_row_tables(int n, int steps, double **u, double **v)
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double change = 0;

		COPY(u, v);
		MEASURED_SWEEP(v, u, change);
		if (change < 1e-9)
			break;
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double sum = 0, **u = allocate(n * sizeof *u), **v = allocate(n * sizeof *v);

	/* It ends after a copy. */
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double change = 0;

		MEASURED_SWEEP(b, a, change);
		COPY(a, b);
		sum += change;
	}
	show(n, a, b);

	/* It ends after a sweep. */
#pragma stencil
	for (int t = 0;; t++) {
		double change = 0;

		MEASURED_SWEEP(b, a, change);
		if (t == steps || change < 1e-9)
			break;
		COPY(a, b);
	}
	show(n, a, b);

	/* The host reads and writes while they are exchanged, before or after the copy. */
	for (int early = 0; early < 2; early++) {
#pragma stencil
		for (int t = 0; t < steps; t++) {
			double change = 0;

			MEASURED_SWEEP(b, a, change);
			if (early && t % 4 == 3)
				b[n / 2][1] += a[1][n / 2];
			COPY(a, b);
			if (t % 3 == 2)
				a[0][5] = a[2][2] + b[n / 2][n / 2] + change;
			if (t == 5)
				show(n, a, b);
		}
		show(n, a, b);
	}

	for (int i = 0; i < n; i++) {
		u[i] = a[n - 1 - i];
		v[i] = b[i];
	}
	with_row_tables(n, steps, u, v);
	printf("%a\n", sum);
	free(u);
	free(v);
}

/* { dg-final { with-runs {"38 8"} $::every_thread_count {scan-report {:27: .* copies_saved=8}} } } */
/* { dg-final { with-runs {"38 8"} $::every_isa {scan-report {:43: .* copies_saved=7}} } } */
/* { dg-final { with-runs {"38 8"} {""} {scan-report {:54: .* copies_saved=8}} } } */
/* { dg-final { with-runs {"38 8"} {""} {scan-report {:67: .* copies_saved=[1-9]}} } } */
