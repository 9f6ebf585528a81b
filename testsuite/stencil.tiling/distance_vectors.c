/* A loop may be parallel, tileable or neither. Only tileable loops are interchanged. */
/* { dg-args "" "3" "40" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	{
		for (int q = 1; q < n; q++)
			for (int p = 1; p < n; p++)
				a[p][q] = 0.5 * (a[p - 1][q] + a[p][q - 1]) + steps;
		for (int s = 1; s < n; s++)
			for (int r = 0; r < n - 1; r++)
				b[r][s] = 0.5 * b[r + 1][s - 1];
		for (int x = n - 3; x >= 0; x--)
			for (int y = 0; y < n; y++)
				a[x][y] += a[x + 2][y];
	}
}

/* { dg-final { scan-dump model {loop p may be tiled\n  loop q may be tiled} } } */
/* { dg-final { scan-dump model {flow \(1, -1\)(.*\n)+  loop s may be tiled\n  loop r must stay whole} } } */
/* { dg-final { scan-dump model {flow \(2, 0\)(.*\n)+  loop x may be tiled\n  loop y is parallel} } } */
/* { dg-final { with-runs {200} {OMP_NUM_THREADS=3} took-kernel-path } } */
