/* A routine for one cell would be slow behind its fences. The function itself is soon called, from
   a copy of the loop, and the sweep beside it still runs generated code.  */
/* { dg-additional-sources "other/mix.c" } */
/* { dg-options "-O2 -fplugin-arg-stencil-routines" "-O0 -fplugin-arg-stencil-routines" } */
#include "two_grids.h"

void mix(const double *left, const double *right, double *out);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			for (int j = 1; j < n; j++) {
				double *cell = &a[i][j], half;

				if (j % 7 == 0)
					continue;
				mix(cell - 1, cell, &half);
				mix(&half, cell, &b[i][j]);
			}
		SWEEP(a, b);
	}
}

/* { dg-final { with-runs {"500 4"} {STENCIL_TARGET=} {ran-generated-code; fell-back "'mix' has too many accesses"} } } */
/* { dg-final { with-runs {"500 4"} {"STENCIL_TARGET= STENCIL_VERIFY=1"} ran-generated-code } } */
