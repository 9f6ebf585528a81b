/* Loops that the user has cut into blocks run as whole sweeps, in time tiles. */
#include "two_grids.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static void variable_blocks(int n, int size, double (*to)[n], double (*from)[n])
{
	for (int ib = 1; ib < n - 1; ib += size) /* { dg-note "loops over blocks removed" } */
		for (int jb = 1; jb < n - 1; jb += size + 3)
			for (int i = ib; i < MIN(n - 1, ib + size); i++)
				for (int j = jb; j < jb + size + 3 && j < n - 1; j++)
					to[i][j] = AVERAGE(from, i, j);
}

static void clipped_at_both_ends(int n, double (*to)[n], double (*from)[n])
{
	for (int jb = 0; jb < n; jb += 16) { /* { dg-note "loops over blocks removed" } */
		int last = jb + 15;

		if (last > n - 2)
			last = n - 2;
		for (int i = 1; i < n - 1; i++)
			for (int j = MAX(jb, 1); j <= last; j++)
				to[i][j] = AVERAGE(from, i, j) + j;
	}
}

static void numbered_blocks(size_t n, size_t size, double *to, const double *from)
{
	size_t count = (n - 2 + size - 1) / size;

	for (size_t b = 0; b < count; b++) /* { dg-note "loops over blocks removed" } */
		for (size_t i = 1; i < n - 1; i++) {
			size_t first = 1 + b * size, end = MIN(first + size, n - 1);

			for (size_t j = first; j < end; j++)
				to[i * n + j] = (from[i * n + j - 1] + from[(i + 1) * n + j]) / 2;
		}
}

static void counted_from_zero(int n, int size, double *to, const double *from)
{
#pragma omp parallel for collapse(2) /* { dg-note "loops over blocks removed" } */
	for (int ib = 1; ib < n - 1; ib += size)
		for (int jb = 1; jb < n - 1; jb += size) {
			int rows = MIN(ib + size, n - 1), length = MIN(size, n - 1 - jb);

			for (int i = ib; i < rows; i++) {
				const double *in = from + i * n + jb;
				double *out = to + i * n + jb;

				for (int j = 0; j < length; j++)
					out[j] = (in[j - n] + in[j + 1] + (jb + j)) / 3;
			}
		}
}

static void two_levels_in_place(unsigned n, double (*u)[n])
{
	for (unsigned jj = 1; jj < n - 1; jj += 32) /* { dg-note "loops over blocks removed" } */
		for (unsigned jb = jj; jb < MIN(jj + 32, n - 1); jb += 8)
			for (unsigned i = 1; i < n - 1; i++)
				for (unsigned j = jb; j < MIN(jb + 8, n - 1); j++)
					u[i][j] = AVERAGE(u, i, j);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int size = 3 + n / 7;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		variable_blocks(n, size, b, a);
		clipped_at_both_ends(n, a, b);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		numbered_blocks(n, size, *b, *a);
		counted_from_zero(n, size, *a, *b);
	}
#pragma stencil
	for (int t = 0; t < steps; t++)
		two_levels_in_place(n, a);
}

/* { dg-additional-options "-fopenmp -fplugin-arg-stencil-report=all -fplugin-arg-stencil-strict=all" } */
/* { dg-args "3 2" "18 3" "34 2" } */
/* { dg-final { with-runs {"2 2"} {{}} {} } } */
/* { dg-final { runs-everywhere "5 2" "131 5" } } */
/* { dg-final { with-runs {"600 12"} {{}} {scan-report-not {tile_steps=[0-3]\M}} } } */
