/* STENCIL_VERIFY is quiet on a right program, whose side effects happen once. */
/* { dg-options "-O0" "-O2 -fopenmp" } */
/* { dg-args "" "3 2" "67 150" } */
/* { dg-env "STENCIL_VERIFY=1 OMP_NUM_THREADS=1" "STENCIL_VERIFY=1" } */
#include "two_grids.h"

int calls;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *rows[n], most = 0;

	for (int i = 0; i < n; i++)
		rows[i] = b[n - 1 - i];
	a[1][0] = __builtin_nan("");
#pragma stencil
	for (int t = 0; t < steps; t++) {
#pragma omp parallel for
		EACH_INNER_CELL(i, j, n) rows[i][j] += AVERAGE(a, i, j);
		printf("%d %d\n", ++calls, rand());
		EACH_INNER_CELL(i, j, n) a[i][j] = rows[i][j] > 0 ? rows[i][j] / 8 : 1;
		if (t % 4 == 3)
			EACH_INNER_CELL(i, j, n) most = a[i][j] > most ? a[i][j] : most;
	}
	EACH_INNER_CELL(i, j, n) b[i][j] = b[i][j] == b[i][j] ? b[i][j] : most;
}

/* { dg-final { took-kernel-path; scan-stderr {\Astencil: .* tile_steps=\d+( \w+=\d+)*\n\Z} } } */
