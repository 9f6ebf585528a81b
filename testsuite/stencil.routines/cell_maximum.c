/* A loop that calls a function for each cell leaves its fences in mid-sweep, though it compares a
   real that began as a sum still to come.  */
/* { dg-additional-sources "other/mix.c" } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" "-O0 -fplugin-arg-stencil-routines" } */
#include "two_grids.h"

#include <math.h>

void mix(const double *left, const double *right, double *out);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		double most = 0;

		EACH_INNER_CELL(i, j, n) most = fmax(most, 0.5 * a[i][j]);
		for (int i = 0; i < n; i++)
			for (int j = 1; j < n; j++) {
				double half;

				mix(&a[i][j - 1], &a[i][j], &half);
				for (int k = 0; k < t; k++)
					half *= 1.01;
				if (i > n / 2 && j == 7 && half > most)
					most = half;
				mix(&half, &a[i][j], &b[i][j]);
			}
		printf("%a\n", most);
		SWEEP(a, b);
	}
}

/* { dg-final { with-runs {"500 4"} {STENCIL_TARGET=} {ran-generated-code; fell-back "'mix' has too many accesses"} } } */
