/* 27 points, a clamped and a distant diagonal neighbour, borders, and a sum. */
/* { dg-options "-O2 -fplugin-arg-stencil-strict" } */
#include "float_cubes.h"

RUN
{
	int positive = 0;

#pragma stencil target(csl) chunks(5)
	FOR(t, 0, 3) {
		INSIDE(1) {
			float sum = 0;

			FOR(i, -1, 2) FOR(j, -1, 2) FOR(k, -1, 2) sum += a[x + i][y + j][z + k];
			b[x][y][z] = sum / 27;
		}
		FOR(y, 0, ny) FOR(z, 0, nz) {
			b[0][y][z] = b[1][y][z];
			b[nx - 1][y][z] = -b[nx - 2][y][z];
		}
		FOR(x, 0, nx) FOR(y, 3, ny - 1) FOR(z, 0, nz) {
			a[x][y][z] = b[x < 2 ? 0 : x - 2][y - 3][z] * 0.5f + c[x][y + 1][z];
			positive += a[x][y][z] > 0;
		}
	}
	return positive;
}

/* { dg-final { ran-on-csl } } */
/* { dg-final { scan-notes {prefetches 8 columns of 'a'} } } */
/* { dg-final { scan-notes {runs in 2 passes} } } */
