/* Without memory for scratch rows or for the queue, the loops run as written. */
/* { dg-additional-sources support/scarce.c } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++) {
			double flux[n];

			for (int j = 0; j < n; j++)
				flux[j] = a[i + 1][j] - a[i - 1][j];
			for (int j = 1; j < n; j++)
				b[i][j] = flux[j] - flux[j - 1];
		}
		SWEEP(a, b);
	}
}

/* { dg-final { took-kernel-path } } */
/* { dg-final { with-runs {""} {FAIL=aligned_alloc} {fell-back "no memory for scratch arrays"; ran-generated-code} } } */
/* { dg-final { with-runs {""} {FAIL=reallocarray} {fell-back "no memory for the queue"} } } */
