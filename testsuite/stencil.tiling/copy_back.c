/* A copy by memcpy, of the whole grid or of each row, is a nest like any other. */
/* { dg-options "-O0" "-O2 -D_FORTIFY_SOURCE=2" } */
#include "two_grids.h"

#include <string.h>

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil tile(3, 4, 9)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		memcpy(a, b, n * sizeof *a);
	}
#pragma stencil tile(3, 4, 9)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		for (int i = 1; i < n - 1; i++)
			memcpy(&a[i][1], &b[i][1], (n - 2) * sizeof(double));
	}
}

/* { dg-final { scan-notes {fused(.|\n)*fused}; scan-notes-not {not time-tiled} } } */
/* { dg-final { foreach line {9 14} {scan-dump-not $line.*-region {host statement}}; runs-everywhere "3 2" "67 5" } } */
