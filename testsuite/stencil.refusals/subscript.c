/* An array of more dimensions than the limit. */
#include "two_grids.h"

#define LOOP(i) for (int i = 0; i < m; i++)

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int m = steps / 3;
	double (*six)[m][m][m][m][m] = (void *)b;

#pragma stencil
#pragma omp parallel for
	LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h)
#ifdef FIXED
		((double (*)[m][m][m][m])six)[c][d][e][f][g] = a[g][h];
#else
		six[c][d][e][f][g][h] = a[g][h]; /* { dg-warning "subscripts of 'six' do not form a grid" } */
#endif
}

/* { dg-options "-O2 -fopenmp" } */
/* { dg-final { fix-works -DFIXED } } */
