/* Thousands of tiny nests in each step do not make the large one too small. */
#include "two_grids.h"

#pragma stencil routine
void scale(int count, double *cells)
{
	for (int i = 0; i < count; i++)
		cells[i] *= 0.5;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double *other = random_doubles(n);
	void (*volatile each_row)(int, double *) = scale;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		SWEEP(a, b);
		for (int i = 0; i < n / 3 * 2; i++)
			each_row(1, other + i);
	}
	PRINT_ARRAY(other, n);
	free(other);
}

/* { dg-final { with-runs {"3900 3"} {STENCIL_TARGET=} { scan-report-not "too small"; ran-generated-code } } } */
