/* A struct's pointer is first read in a branch, and then outside it. That is one array. */
#include "two_grids.h"

struct grid {
	double *u, *v;
};

static __attribute__((noinline)) void relax(struct grid *g, int n, int steps)
{
#pragma stencil
	for (int t = 0; t < steps; t++)
		for (int i = 0; i < n - 1; i++)
			for (int j = 0; j < n; j++) {
				double above = 1;

				if (i > 0)
					above = g->v[(i - 1) * n + j];
				g->v[i * n + j] =
					0.3 * (g->u[i * n + j] + above + g->v[(i + 1) * n + j]);
			}
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	relax(&(struct grid){ *a, *b }, n, steps);
}

/* { dg-do run } */
/* { dg-final { took-kernel-path } } */
