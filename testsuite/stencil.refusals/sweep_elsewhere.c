/* The sweep is in another file, whose routines would not keep the flags that this one tests. */
/* { dg-additional-sources other/sweep.c } */
#include "two_grids.h"
#include <fenv.h>
void sweep(int n, double *to, const double *from);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		sweep(n, b[1], a[1]); /* { dg-warning "done by 'sweep'.* inside 'sweep'" .:17 } */
		sweep(n, a[1], b[1]);
	}
	printf("%d\n", fetestexcept(FE_OVERFLOW));
}
