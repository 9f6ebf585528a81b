/* Rows whose length is a power of two are found by a shift. */
#include "flat_grids.h"

void run(int n, int steps, double *u, double *v)
{
	int bits = 0;

	while (2 << bits <= n)
		bits++;
	STEPS(for (int i = 1; i < n - 1; i++) for (int j = 1; j < 1 << bits; j++)
		      v[(i << bits) + j] =
			      0.5 * (u[((i - 1) << bits) + j] + u[(i << bits) + j - 1]))
}
