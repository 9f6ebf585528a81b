/* Regions in a nested function, and in one that a nested function jumps into. */
#include "two_grids.h"

#ifdef FIXED
void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = a[1][i];
}
#else
void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	__label__ out;

	void inner(void)
	{
#pragma stencil /* { dg-warning "its function is nested" } */
		for (int i = 0; i < n; i++)
			b[1][i] = a[1][i];
		if (steps < 0)
			goto out;
	}

	inner();
#pragma stencil /* { dg-warning "its function is nested" } */
	for (int i = 0; i < n; i++)
		b[2][i] = a[2][i];
out:;
}
#endif

/* { dg-final { fix-works -DFIXED } } */
