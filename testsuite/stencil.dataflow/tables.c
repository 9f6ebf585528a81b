/* Neighbours come from tables that clamp or wrap; or, with negative steps, from a shuffled one. */
#include "two_grids.h"

static void creep(int n, int steps, double (*a)[n], double (*b)[n], const int *less,
		  const long *more)
{
#pragma stencil tile(4, 5, 24)
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				b[i][j] = (a[more[i]][j] + a[i][more[j]] + a[less[i]][less[j]]) / 3;
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				a[i][j] -= (b[i][j] - b[less[i]][j] + b[i][less[j]]) / 4;
	}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int less[n];
	long more[n];

	for (int wraps = 0; wraps < 2; wraps++) {
		for (int i = 0; i < n; i++) {
			less[i] = i ? i - 1 : wraps * (n - 1);
			more[i] = steps < 0 ? 7 * i % n : i + 2 < n ? i + 2 : wraps ? i + 2 - n : i;
		}
		if (steps < 0)
			less[n / 2] = n / 2 + wraps;
		creep(n, abs(steps), a, b, less, more);
	}
}

/* { dg-final { with-runs {"90 -6" "19 -9"} $::every_thread_count took-kernel-path } } */
