/* A loop that writes where its own results say. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		b[1][(int)(8 + 8 * b[1][i])] = a[1][i]; /* { dg-warning "it writes 'b' at a computed index" } */
}
