/* Borders that see a grid in other shapes than the sweeps do move only their own cells. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *row = a[n / 2], *cells = a[0], (*window)[n] = (void *)&b[2][3];

#pragma stencil target(cuda)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		for (int i = 0; i < 4; i++)
			for (int j = 0; j < 2; j++)
				window[i][j] += 0.125 * t;
		SWEEP(a, b);
		for (int j = 1; j < n - 1; j++)
			row[j] = 0.5 * row[j] + 1;
		for (int i = 0; i < n; i++)
			cells[i * n] = cells[i * n + 1];
	}
}

/* { dg-args "100 20" } */
/* Each grid is 80,000 bytes, and moves once. The borders add less than as much again. */
/* { dg-final { ran-on-cuda; scan-report { bytes_to_device=1\d{5} bytes_from_device=[12]\d{5}\M} } } */
/* { dg-final { with-runs {"7 3" "37 9"} [list [on-cuda] [on-cuda STENCIL_VERIFY=1]] ran-on-cuda } } */
