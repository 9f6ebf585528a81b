/* Helpers with narrow parameters, and a remainder that is mended where it is negative. */
/* { dg-args "" "64 5" } */
#include "two_grids.h"
#include <stdbool.h>

static int around(int at, int size)
{
	int r = at % size;

	if (r < 0)
		r += size;
	return r;
}

static short weigh(unsigned char level, short gain, bool is_odd)
{
	const short *kept = &gain;

	return is_odd ? level * *kept : -level;
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 0; i < n; i++)
			for (int j = 0; j < n; j++)
				b[i][j] = 0.4 * (a[around(i - 2, n)][j] + a[i][around(j - 1, n)] +
						 a[i][around(j + 1, n)]) +
					  1e-6 * weigh(i * 29 + j, 70000 + t, j & 1);

		double(*old)[n] = a;

		a = b;
		b = old;
	}
}

/* { dg-final { scan-notes {axis 0 wraps around}; scan-notes {time-tiled, with skew \(2, 1\)} } } */
