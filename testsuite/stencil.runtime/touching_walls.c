/* Walls of one loop that meet keep the source's order: at the corners, and on a thin grid. */
#include "harness.h"

static void with_corners(int n, int steps, double (*u)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int k = 0; k < n; k++) {
			u[0][k] = u[1][k] + 1;
			u[k][0] = u[k][1] + 2;
			u[n - 1][k] = u[n - 2][k] + 3;
			u[k][n - 1] = u[k][n - 2] + 4;
		}
}

static void far_mirror(int n, int steps, double (*u)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int k = 1; k < n - 1; k++) {
			u[0][k] += u[3][k];
			u[k][n - 1] += u[k][n - 4];
			u[k][0] += u[k][3];
			u[n - 1][k] += u[n - 4][k];
		}
}

int main(void)
{
	for (int n = 40; n >= 4; n -= 9) {
		double *u = random_doubles((size_t)n * n);

		with_corners(n, 3, (void *)u);
		far_mirror(n, 3, (void *)u);
		PRINT_ARRAY(u, (size_t)n * n);
		free(u);
	}
}

/* { dg-final { scan-report {:6: target=cpu runs=5 fallbacks=0}; scan-report {:18: target=cpu runs=4 fallbacks=1} } } */
