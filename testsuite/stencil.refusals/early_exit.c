/* A sweep that stops on its data. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++) {
		b[1][i] = a[1][i];
		if (a[1][i] > 0.8) /* { dg-warning "leaves the loop in mid-sweep" .:20 } */
			break;
		b[2][i] = 0;
	}
}
