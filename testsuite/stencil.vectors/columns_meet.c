/* The iterations are independent, but on a narrow grid two statements of one meet in a cell. GCC's
   vectoriser must not be told that nothing overlaps.  */
#include "harness.h"

static void damp(int n, int (*u)[n], double (*v)[n])
{
#pragma stencil
	for (int i = 0; i < 40; i++)
		for (int k = 1; k < 4; k++) {
			u[i][k] = u[i][k] / 2 + 1;
			u[i][n - 5 + k] = u[i][n - 5 + k] / 2 + 1;
		}
#pragma stencil
	for (int i = 0; i < 40; i++)
		for (int k = 1; k < 3; k++) {
			double near = v[i][k] / 4;

			v[i][3 - k] = v[i][3 - k] / 2 + near;
			v[i][n - 1 - k] = v[i][n - 1 - k] / 2 + i;
		}
}

int main(void)
{
	for (int n = 4; n < 10; n++) {
		int u[40 * n];
		double *v = random_doubles(40 * n);

		for (int i = 0; i < 40 * n; i++)
			u[i] = 1000 * i;
		damp(n, (void *)u, (void *)v);
		PRINT_ARRAY(u, 40 * (size_t)n);
		PRINT_ARRAY(v, 40 * (size_t)n);
	}
}

/* { dg-final { with-runs {{}} $::every_isa took-kernel-path } } */
