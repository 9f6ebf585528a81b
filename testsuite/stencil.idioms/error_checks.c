/* Checks in a sweep and in its accessor. With many steps each kind fails, and then the program must
   have printed, and stored, just what it does without the plugin.  */
/* { dg-args "" "64 5" } */
#include "two_grids.h"
#include <assert.h>

static int side;
static double *watched;

static double *cell(double *grid, int i, int j)
{
	assert(i >= 0 && i < side && j >= 0 && j < side);
	assert(i * side + j < side * side);
	return &grid[i * side + j];
}

static void show(void)
{
	PRINT_ARRAY(watched, side * side);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *u = a[0], *v = b[0], heat = steps < 20 ? 0 : 0.3;

	side = n;
	watched = u;
#pragma stencil
	for (int t = 0; t < steps; t++) {
		printf("step %d\n", t);
		EACH_INNER_CELL(i, j, n)
		{
			*cell(v, i, j) = 0.5 * (*cell(u, i - 1, j) +
						*cell(u, i, j + 1 + (steps == 19 && t == 3)));
			if (steps == 20 && *cell(v, i, j) > 2)
				return;
			if (steps == 21 && *cell(v, i, j) > 2)
				printf("hot at %d %d\n", i, j);
		}
#pragma omp parallel for
		EACH_INNER_CELL(i, j, n)
		{
			a[i][j] = 0.1 * a[i][j] + 0.9 * b[i][j] + heat;
			assert(a[i][j] < 3 || steps < 900);
		}
		EACH_INNER_CELL(i, j, n)
		{
			a[i][j] += heat;
			if (steps == 22 && a[i][j] > 2) {
				printf("%a at %d %d\n", a[i][j], i, j);
				atexit(show);
				exit(0);
			}
		}
	}
}

/* { dg-final { with-runs {"37 20" "37 21" "37 22"} $::every_thread_count ran-generated-code } } */
/* { dg-final { with-runs {"37 21"} {OMP_NUM_THREADS=3} {fell-back "an error check may fail"} } } */
/* { dg-final { with-runs {"37 19"} {OMP_NUM_THREADS=3} {aborts-with {cell: Assertion .i >= 0}} } } */
/* { dg-final { with-runs {"37 900"} {OMP_NUM_THREADS=3} {aborts-with {run: Assertion .a.i..j. < 3}} } } */
