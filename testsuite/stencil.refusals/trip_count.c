/* Loops whose length depends on what they compute. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 1; i < n; i *= 2) /* { dg-warning "number of iterations is not known" } */
		b[1][i] = a[1][i];
#pragma stencil
	for (int i = 0; i < n; i += a[2][i] > 0 ? 1 : 2) /* { dg-warning "number of iterations is not known" } */
		b[2][i] = a[2][i];
}
