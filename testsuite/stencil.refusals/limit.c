/* Nine loops under one 'omp for', which cannot be split into smaller nests. */
/* { dg-options "-O2 -fopenmp" } */
#include "two_grids.h"

#ifdef FIXED
#define LOOP(i)
#else
#define LOOP(i) for (int i = 0; i < steps - 7; i++)
#endif

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
#pragma omp parallel for
	for (int i = 0; i < n; i++)
		LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h) LOOP(k)
			for (int j = 0; j < n; j++) /* { dg-warning "limit of 8 loops deep" } */
				b[i][j] += a[i][j];
}

/* { dg-final { fix-works -DFIXED } } */
