/* Helpers of the same file join the region: before or after it, static or not. */
/* { dg-options "-O0" "-O2 -fPIC" "-O2 -flto" } */
#include "two_grids.h"

#include <math.h>

double weight(double x);
void sweep_after(int n, double (*to)[n], double (*from)[n]);

static void swap(void **x, void **y)
{
	void *kept = *x;

	*x = *y;
	*y = kept;
}

static void sweep_before(int n, double (*to)[n], double (*from)[n])
{
	EACH_INNER_CELL(i, j, n) to[i][j] = weight(AVERAGE(from, i, j));
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	void *old = a, *new = b;

#pragma stencil
	for (int t = 0; t < steps; t++) {
		sweep_before(n, new, old);
		swap(&old, &new);
	}
#pragma stencil
	for (int t = 0; t < steps; t++) {
		sweep_after(n, b, a);
		sweep_after(n, a, b);
	}
}

void sweep_after(int n, double (*to)[n], double (*from)[n])
{
	SWEEP(to, from);
}

double weight(double x)
{
	if (x < 0)
		return sqrt(fabs(x));
	return x;
}

/* { dg-final { scan-notes {stencil: time-tiled(.|\n)*stencil: time-tiled}; scan-notes-not {not time-tiled} } } */
