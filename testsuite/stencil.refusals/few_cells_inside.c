/* A short loop that a refused sweep runs now and then is no nest, so it cannot hide the refusal. */
#include "two_grids.h"

static unsigned state[624], next;

static double draw(void)
{
	if (next++ % 624 == 0)
		for (int k = 0; k < 624; k++)
			state[k] = state[k] * 69069 + (unsigned)k;
	return state[next % 624];
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			b[i][j] = a[i][j] + rand() + draw(); /* { dg-warning "region left .* 'rand'" } */
}
