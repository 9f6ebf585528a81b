/* GCC keeps the loop over taps rolled, and so contracts another product than the kernels do.
   STENCIL_VERIFY says so once and goes on, but still catches a wrong kernel.  */
/* { dg-options "-O2 -march=native -ffp-contract=fast" } */
/* { dg-additional-sources support/plant.c } */
/* { dg-env "STENCIL_VERIFY=1 OMP_NUM_THREADS=1" STENCIL_VERIFY=1 } */
#include "two_grids.h"

static const double weight[] = { 0.3, 0.11, 0.07, 0.05, 0.03 };

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double most = 0;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 2; i < n - 4; i++)
			for (int j = 4; j < n - 4; j++) {
				double sum = weight[0] * a[i][j];

#pragma GCC unroll 1
				for (int d = 1; d <= 4; d++)
					sum += weight[d] * (a[i][j - d] + a[i][j + d]);
				b[i][j] = sum;
			}
		for (int i = 2; i < n - 4; i++)
			for (int j = 4; j < n - 4; j++)
				a[i][j] = b[i][j] > 0.1 ? b[i][j] : 1 - b[i - 1][j];
		if (t % 3 == 2)
			EACH_INNER_CELL(i, j, n) most = b[i][j] > most ? b[i][j] : most;
	}
	printf("%a\n", most);
}

/* { dg-final { took-kernel-path; scan-stderr {\A(stencil: .* note: .* multiply-add allows.*\n)?stencil: .* tile_steps=\d+( \w+=\d+)*\n\Z} } } */
/* { dg-final { with-runs {""} {"STENCIL_VERIFY=1 STENCIL_ISA=avx2 OMP_NUM_THREADS=1 PLANT=vectors"} {fails-with {verification failed: .* from generated code$}} } } */
