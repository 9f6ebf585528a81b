/* Both time levels lie in one flat array. The border sees them as one grid and the sweep as two,
   so after two steps the border's grid has grown over the sweep's.  */
/* { dg-env "STENCIL_TARGET=cpu" } */
#include "harness.h"

static void advance(float *u, int n, int m, int steps)
{
	float change = 1;

#pragma stencil target(csl)
	for (int t = 0; t < steps && change > 0; t++) {
		for (int j = 0; j < m; j++) {
			u[((1 - t % 2) * n + 0) * m + j] = u[((1 - t % 2) * n + 1) * m + j];
			u[((1 - t % 2) * n + n - 1) * m + j] = u[((1 - t % 2) * n + n - 2) * m + j];
		}
		change = 0;
		for (int i = 1; i < n; i++)
			for (int j = 1; j < m; j++) {
				float value = 0.5f * u[((1 - t % 2) * n + i - 1) * m + j] +
					      0.25f * u[((1 - t % 2) * n + i) * m + j - 1];

				if (value > change)
					change = value;
				u[(t % 2 * n + i) * m + j] = value;
			}
	}
}

int main(int argc, char **argv)
{
	int n = 4 + argc, m = 8 + argc;
	float *u = random_floats(2 * n * m);

	advance(u, n, m, 4 + argc);
	PRINT_ARRAY(u, 2 * n * m);
	free(u);
	return 0;
}

/* { dg-final { with-runs {{}} [list [on-csl]] {scan-report {levels.c:10: target=csl runs=1 fallbacks=0}} } } */
