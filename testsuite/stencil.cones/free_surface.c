/* A border loop that sees row tables shifted, and one row at a time, is left to the host. It must
   wait for just its own rows, however those lie in memory.  */
/* { dg-options "-O2" "-O3 -march=native -fopenmp" } */
/* { dg-args "61 14 0" "61 14 1" "61 14 2" "9 3 1" } */
#include "harness.h"

enum { GHOSTS = 3 };
enum layout { ONE_BLOCK, BACKWARDS, SCATTERED };

static float **new_grid(int n, enum layout layout)
{
	float **rows = allocate(n * sizeof *rows), *block = random_floats(2 * n * n);

	for (int i = 0; i < n; i++)
		rows[i] = layout == ONE_BLOCK	? block + i * n
			  : layout == BACKWARDS ? block + (n - 1 - i) * n
						: block + 2 * i * n + i * i % 7;
	return rows;
}

#pragma stencil routine
void relax(int n, float **to, float **from)
{
	for (int i = GHOSTS; i < n - 1; i++)
		for (int j = 1; j < n - 1; j++)
			to[i][j] = 0.25f * (from[i - 2][j] + from[i + 1][j] + from[i][j - 1] +
					    from[i][j + 1]);
}

#pragma stencil routine
void mirror(int n, int top, int reach, float **u, float **v)
{
	for (int j = GHOSTS; j < n - GHOSTS; j++) {
		float slope = 0;

		for (int m = 1; m <= reach; m++) {
			u[top - m][j] = -u[top + m][j];
			slope += v[top][j + m - 1] - v[top][j - m];
		}
		u[top][j] += 0.125f * slope;
	}
}

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 61), steps = arg(argc, argv, 2, 14);
	enum layout layout = arg(argc, argv, 3, 0);
	float **u = new_grid(n, layout), **v = new_grid(n, layout);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		relax(n, v, u);
		relax(n, u, v);
		mirror(n, GHOSTS, n > 9 ? GHOSTS : 2, u, v);
	}
	for (int i = 0; i < n; i++) {
		PRINT_ARRAY(u[i], n);
		PRINT_ARRAY(v[i], n);
	}
	return 0;
}

/* { dg-final { with-runs {"1200 14 0" "1200 14 1" "1200 14 2"} {OMP_NUM_THREADS=1} {kept-tiles 50} } } */
/* { dg-final { with-runs {"61 14 2"} {STENCIL_VERIFY=1} took-kernel-path } } */
