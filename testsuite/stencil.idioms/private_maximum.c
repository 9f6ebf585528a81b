/* The maximum as OpenMP spelled it before it had that reduction, over a shared stack array. */
/* { dg-options "-O0" "-O0 -fopenmp" "-O3 -fopenmp" } */
#include <math.h>

#include "harness.h"

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 37), steps = 0;
	double u[n][n], (*w)[n] = random_doubles(n * n), change = 1, mine;

#pragma stencil
	while (change > 0.01) {
#pragma omp parallel for collapse(2)
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				u[i][j] = w[i][j];
		change = 0;
#pragma omp parallel private(mine)
		{
			mine = 0;
#pragma omp for
			for (int i = 1; i < n - 1; i++)
				for (int j = 1; j < n - 1; j++) {
					w[i][j] = (u[i][j] + u[i - 1][j] + u[i + 1][j] +
						   u[i][j - 1] + u[i][j + 1]) /
						  5;
					if (mine < fabs(w[i][j] - u[i][j]))
						mine = fabs(w[i][j] - u[i][j]);
				}
#pragma omp critical
#ifdef __OPTIMIZE__
			if (change < mine)
				change = mine;
#else
			change = fmax(change, mine);
#endif
		}
		steps++;
	}
	printf("%d %a\n", steps, change);
	PRINT_ARRAY(w, n);
}

/* { dg-final { scan-notes {reduction on 'mine'} } } */
