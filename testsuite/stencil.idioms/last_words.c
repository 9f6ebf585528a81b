/* An accessor that prints and exits on a bad subscript, and a search of a constant table. */
#include "two_grids.h"

static const double edges[6] = { -9, -0.4, 0, 0.1, 0.3, 9 };

static void die(const char *why)
{
	printf("%s\n", why);
	exit(0);
}

static double get(const double *u, int n, int i, int j)
{
	if (i < 0 || i >= n || j < 0 || j >= n)
		die("out of range");
	return u[i * n + j];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		printf("step %d\n", t);
		EACH_INNER_CELL(i, j, n)
		b[i][j] = 0.5 * (get(a[0], n, i - 1, j) + get(a[0], n, i, j + 1 + (t == 12)));
		EACH_INNER_CELL(i, j, n)
		{
			int k = 0;

			while (k < 4 && edges[k + 1] < b[i][j])
				k++;
			a[i][j] = b[i][j] + 0.01 * edges[k];
		}
	}
}

/* { dg-final { with-runs {"37 20"} {OMP_NUM_THREADS=3} {scan-stdout {step 12\nout of range\n\Z}} } } */
