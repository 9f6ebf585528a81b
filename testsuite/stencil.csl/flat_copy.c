/* A flat array's memcpy is laid on the fabric as its rows are, also in a team of threads. Where the
   rows do not show, it stays on the CPU.  */
/* { dg-options "-O2 -fopenmp" } */
/* { dg-env "STENCIL_TARGET=cpu" } */
#include "harness.h"

#include <string.h>

struct grid {
	float *u, *next;
	size_t bytes;
	int width;
};

static void in_team(struct grid *g, int n, int m)
{
#pragma stencil target(csl)
#pragma omp parallel
	for (int t = 0; t < 2; t++) {
#pragma omp for
		for (int i = 1; i < n; i++)
			for (int j = 0; j < m; j++)
				g->next[i * m + j] = g->u[(i - 1) * m + j] + g->u[i * m + m - 1 - j];
#pragma omp single
		{
			memcpy(g->u, g->next, sizeof(float) * n * m);
			memcpy(g->next, g->u, sizeof(float) * n * m);
		}
	}
}

static void of_unknown_rows(struct grid *g, int n)
{
#pragma stencil target(csl)
	for (int t = 0; t < 2; t++) {
		for (int i = 1; i < n; i++)
			for (int j = 0; j < g->width; j++)
				g->next[i * g->width + j] = g->u[(i - 1) * g->width + j];
		memcpy(g->u, g->next, g->bytes); /* { dg-warning "the rows of 'g->next' does not show" } */
	}
}

int main(void)
{
	enum { N = 120, M = 110 };
	struct grid g = { random_floats(N * M), random_floats(N * M), sizeof(float[N][M]), M };

	in_team(&g, N, g.width);
	of_unknown_rows(&g, N);
	PRINT_ARRAY(g.u, N * M);
	free(g.u);
	free(g.next);
	return 0;
}

/* { dg-final { with-runs {{}} [list [on-csl]] {scan-report {flat_copy.c:17: target=csl runs=1 fallbacks=0}} } } */
