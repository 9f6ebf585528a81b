/* What the wafer cannot do exactly runs on the CPU, between loops that run there. */
#include "float_cubes.h"

RUN
{
	float sum = 0;

#pragma stencil target(csl)
	FOR(t, 0, 2) {
		INSIDE(1) b[x][y][z] = a[x - 1][y][z] + c[x][y + 1][z];
		INSIDE(1) c[x][y][z] = 0.1 * b[x + 1][y][z]; /* { dg-warning "not the wafer: it computes in 'double'" } */
		INSIDE(1) a[x][y][z] = sinf(c[x][y - 1][z]); /* { dg-warning "it calls 'sinf'" } */
		INSIDE(1) d[x][y][z] = a[nx - 1 - x][ny - 1 - y][z]; /* { dg-warning "at no fixed distance" } */
		INSIDE(1) d[x][y][z] = d[x - 1][y][z] + d[x][y - 1][z] + d[x][y][z - 1]; /* { dg-warning "just stored in another column" } */
		INSIDE(1) b[x][y][z] = sum += d[x][y][z]; /* { dg-warning "'sum' needs the points in order" 0 } */
	}
	return sum;
}

/* { dg-final { scan-report { target=csl .*a loop has no version for the wafer} } } */
/* { dg-final { scan-compiler-with -fplugin-arg-stencil-strict 1 {:11:\d+: error: .*'double'} } } */
