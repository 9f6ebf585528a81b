/* Each step rewrites the limits of the rows, while sweeps that read them are still queued. */
/* { dg-args "" "4 3" "90 8" } */
#include "flat_grids.h"

void run(int n, int steps, double *u, double *v)
{
	int *limit = random_ints(n);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			limit[i] = (i + t) % (n + 1);
		for (int i = 1; i < n - 1; i++)
			for (int j = 0; j < limit[i]; j++)
				u[i * n + j] += 1;
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			limit[i] = (3 * i + t) % n;
		for (int i = 1; i < n - 1; i++)
			for (int j = limit[i + 1]; j < n; j++)
				v[i * n + j] += 1;
	}
	free(limit);
}

/* { dg-final { took-kernel-path } } */
