/* More arrays pass through one entry, and more steps, than the queue has room for. */
/* { dg-args "400 350" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		const double *from = a[t];
		double *to = a[t + 1];

		for (int j = 1; j < n - 1; j++)
			to[j] = 0.5 * (from[j - 1] + from[j + 1]);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int j = 1; j < n - 1; j++)
			b[0][j] = 0.5 * (a[0][j - 1] + a[0][j + 1]);
		for (int j = 1; j < n - 1; j++)
			a[0][j] = b[0][j];
	}
}

/* { dg-final { took-kernel-path } } */
