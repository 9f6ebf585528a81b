/* A cleanup must run once for each point. */
#include "two_grids.h"

static double total;

static void add_up(double *x)
{
	total += *x;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++) {
		__attribute__((cleanup(add_up))) double x = a[1][i]; /* { dg-warning "or a cleanup" } */

		b[1][i] = x;
	}
	printf("%a\n", total);
}
