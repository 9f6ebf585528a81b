/* Volatile and atomic accesses must happen as written. */
#include "two_grids.h"

volatile double gain = 0.5;
_Atomic int visits;

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = a[1][i]
			* gain; /* { dg-warning "'gain', which is volatile" } */
#pragma stencil
	for (int i = 0; i < n; i++) {
		b[2][i] = a[2][i];
		visits++; /* { dg-warning "an atomic access" } */
	}
}
