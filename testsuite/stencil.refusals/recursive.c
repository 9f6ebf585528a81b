/* Helpers that cannot be read in place of their calls. */
#include "two_grids.h"

static double power(double x, int k) { return k ? x * power(x, k - 1) : 1; }
static double first(double x, ...) { return x; }
__attribute__((weak)) double replaceable(double x) { return 2 * x; }

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][i] = power(a[1][i], steps); /* { dg-warning "it calls 'power', which is recursive" 4 } */
#pragma stencil
	for (int i = 0; i < n; i++)
		b[2][i] = first(a[2][i], 1); /* { dg-warning "it calls 'first'" .:27 } */
#pragma stencil
	for (int i = 0; i < n; i++)
		b[3][i] = replaceable(a[3][i]); /* { dg-warning "it calls 'replaceable'" .:27 } */
}
