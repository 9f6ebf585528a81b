/* A long host loop over a line of receivers fetches that line, and the grids stay on the device. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int count = n / 4, *rows = malloc(count * sizeof *rows);

	for (int r = 0; r < count; r++)
		rows[r] = 1 + r * 7 % (n - 2);
#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		for (int r = 0; r < count; r++)
			printf("%a\n", a[rows[r]][5] - a[rows[r]][6]);
		a[n / 2][5] += 1;
	}
	free(rows);
}

/* { dg-args "1100 3" } */
/* A grid is 9.7 MB. One goes in, and both come out. */
/* { dg-final { ran-on-cuda; scan-report { bytes_to_device=97\d{5} bytes_from_device=19\d{6}\M} } } */
/* { dg-final { with-runs {"200 4"} [list [on-cuda] [on-cuda STENCIL_VERIFY=1]] ran-on-cuda } } */
