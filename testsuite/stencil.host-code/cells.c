/* The host reads and writes single cells between the sweeps. */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	double probes[steps], *corner = &a[0][1];

#pragma stencil
	for (int t = 0; t < steps; t++) {
		a[n / 2][n / 2] += t;
		SWEEP(b, a);
		if (t % 3 == 0)
			printf("%a\n", b[1][1]);
		if (t % 4 == 1)
			*corner = rand() % 7;
		SWEEP(a, b);
		probes[t] = a[n / 2][1];
	}
	PRINT_ARRAY(probes, steps);
}

/* { dg-final { scan-notes {stencil: time-tiled} } } */
