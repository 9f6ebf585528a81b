/* Rows of three cells cost more to list than to sweep, unless many steps share the list. A table
   that the host changes between two steps is walked again.  */
/* { dg-options -O2 } */
/* { dg-env STENCIL_TARGET= } */
/* { dg-args "9000 3 5" } */
#include "harness.h"

static double **rows_of(int n, int m)
{
	double **rows = malloc(n * sizeof *rows);

	for (int i = 0; i < n; i++)
		rows[i] = random_doubles(m);
	return rows;
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 0), m = arg(argc, argv, 2, 0), steps = arg(argc, argv, 3, 0);
	double **u = rows_of(n, m), **v = rows_of(n, m), most = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < m; j++) {
				v[i][j] = 0.5 * (u[i - 1][j] + u[i + 1][j]) + t;
				most = v[i][j] > most ? v[i][j] : most;
			}
		if (most > 0 && t == steps - 3)
			u[n / 2] = v[n / 2 - 1];
	}
	for (int i = 0; i < n; i += 7)
		PRINT_ARRAY(v[i], m);
	PRINT_ARRAY(v[n / 2 + 1], m);
}

/* { dg-final { scan-report {runs=0 .*'.' has rows too short} } } */
/* { dg-final { with-runs {"9000 3 900"} {STENCIL_TARGET=} ran-generated-code } } */
/* { dg-final { with-runs {"60 300 8"} {STENCIL_TARGET=} { fell-back "overlaps another" } } } */
