/* A function that `nowait` names gets a new block, which was a grid until it was freed. */
/* { dg-additional-sources "other/fill.c" } */
/* { dg-options "-O2" } */
#include "harness.h"

void fill(double *values, int count, int first);
void reset(double *values, int count);

int main(int argc, char **argv)
{
	int n = arg(argc, argv, 1, 67);
	double *u = random_doubles(n * n);

#pragma stencil nowait(fill, reset)
	for (int t = 0; t < 8; t++) {
		double *half = malloc(sizeof *half * n * n);

		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				half[i * n + j] = 0.5 * u[i * n + j];
		for (int i = 1; i < n; i++)
			for (int j = 0; j < n; j++)
				u[i * n + j] = half[i * n + j] + half[(i - 1) * n + j];
		free(half);

		double *log = t % 2 ? malloc(sizeof *log * n * n) : calloc(n * n, sizeof *log);

		if (t % 2)
			reset(log, n * n);
		fill(log, n * n, t);
		printf("%a\n", log[n + 5]);
		free(log);
	}
	PRINT_ARRAY(u, n * n);
	free(u);
}

/* { dg-final { took-kernel-path; with-runs {900} {{} STENCIL_VERIFY=1} took-kernel-path } } */
