/* What OpenMP leaves in counters, and in the variable of a logical reduction. */
#include "harness.h"

static int global;

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 40), (*a)[n] = random_ints(n * n), i, j, fine = 5;

#pragma stencil tile(2, 3)
	{
#pragma omp parallel for simd collapse(2)
		for (i = 0; i < n; i++)
			for (j = 0; j < n; j++)
				a[i][j] += i - j;
		printf("%d %d\n", i, j);
#pragma omp parallel for collapse(2) lastprivate(i, j)
		for (i = 1; i < n; i += 2)
			for (j = 0; j < n - 1; j++)
				a[i][j] /= 2;
#pragma omp parallel for lastprivate(global) reduction(&& : fine)
		for (global = 0; global < n; global++)
			if (++a[global][0] > 5000)
				fine = 0;
	}
	printf("%d %d %d %d\n", i, j, global, fine);
	PRINT_ARRAY(a, n);
}

/* { dg-final { took-kernel-path } } */
