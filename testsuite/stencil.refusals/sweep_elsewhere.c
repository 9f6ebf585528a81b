/* The sweep is in another file. */
/* { dg-additional-sources other/sweep.c } */
#include "two_grids.h"

void sweep(int n, double *to, const double *from);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		sweep(n, b[1], a[1]); /* { dg-warning "done by 'sweep'.* inside 'sweep'" .:17 } */
		sweep(n, a[1], b[1]);
	}
}
