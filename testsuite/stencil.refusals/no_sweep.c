/* Regions with nothing to gain. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil /* { dg-warning "no loop that sweeps an array" } */
	{
	}
#pragma stencil /* { dg-warning "no loop that sweeps an array" } */
	{
		b[1][1] = a[1][1];
	}
#pragma stencil /* { dg-warning "no loop that sweeps an array" } */
	for (int t = 0; t < steps; t++)
		n += t;
}
