/* Absorbing walls keep their last values in arrays of one dimension, along either axis. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *left = random_doubles(2 * n), *top = random_doubles(n), *end = random_doubles(n);

#pragma stencil tile(4, 5, 16)
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		for (int i = 0; i < n; i++) {
			b[i][0] = left[2 * i + 1] - (b[i][1] - left[2 * i]) / 3;
			for (int k = 0; k < 2; k++)
				left[2 * i + k] = b[i][k];
		}
		for (int j = 0; j < n; j++) {
			b[0][j] = top[j] - b[1][j] / 3;
			top[j] = b[1][j];
		}
		for (int j = 0; j < n; j++) {
			b[n - 1][j] = end[j] - b[n - 2][j] / 3;
			end[j] = b[n - 2][j];
		}
		SWEEP(a, b);
	}
	PRINT_ARRAY(left, 2 * n);
	PRINT_ARRAY(top, n);
	free(left), free(top), free(end);
}

/* { dg-final { with-runs {"90 8"} STENCIL_SCHEDULES=1 {scan-stderr block=5x16} } } */
