/* Blocks may stop short of the end of the grid. A step that is not positive runs as written. */
#include "two_grids.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int size = 5, count = n / size;

#pragma stencil
	for (int k = 0; k < count; k++)
		for (int i = 0; i < n; i++)
			for (int j = k * size; j < MIN(k * size + size, n); j++)
				b[i][j] += a[i][j] * steps;
#pragma stencil
	for (int jb = steps ? 0 : n; jb < n; jb += steps)
		for (int i = 0; i < n; i++)
			for (int j = jb; j < MIN(jb + steps, n); j++)
				a[i][j] += b[i][j];
}

/* { dg-args "40 2" "43 7" } */
/* { dg-final { took-kernel-path; with-runs {"43 0"} {{}} {fell-back "may wrap"} } } */
/* { dg-final { scan-notes {:11:.*blocks removed}; scan-notes {:16:.*blocks removed} } } */
