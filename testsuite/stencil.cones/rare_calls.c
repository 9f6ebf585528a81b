/* A loop over sources has calls that it seldom makes. Only those end the tiles. */
/* { dg-additional-options -w } */
/* { dg-args "90 24" } */
#include "two_grids.h"

static __attribute__((noipa)) void tell(const double *cell)
{
	printf("%a\n", *cell);
}

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int places[] = { n / 3, n / 2 }, sources = 1 + (n > 9);

#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		for (int s = 0; s < sources; s++) {
			if (t == steps - 2)
				tell(&b[n - 2][s + 1]);
			b[places[s]][places[s]] += t;
		}
		SWEEP(a, b);
	}
}

/* { dg-final { kept-tiles 15 } } */
