/* A jump into the middle of a region. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int i = 3;

	if (steps > 2)
		goto resume;
#pragma stencil
	for (i = 0; i < n; i++) {
		b[1][i] = a[1][i];
resume: /* { dg-warning "a jump enters it" .:1 } */
		b[2][i] = a[2][i];
	}
}
