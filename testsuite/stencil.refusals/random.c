/* Random numbers are drawn in the order of the points. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil /* { dg-note "the region begins here" } */
	for (int i = 1; i < n; i++)
		b[1][i] = a[1][i - 1] + rand(); /* { dg-warning "it calls 'rand'" .:41 } */
}
