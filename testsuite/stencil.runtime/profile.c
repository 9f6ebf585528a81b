/* STENCIL_REPORT=2 names what ends each nest's tiles, and how wide its vectors are. */
/* { dg-options -O2 } */
/* { dg-env "STENCIL_REPORT=2 STENCIL_ISA=avx2" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		SWEEP(b, a);
		srand(t);
		SWEEP(a, b);
		if (t > 1)
			system(NULL);
	}
#pragma stencil
	for (int i = 1; i < n; i++)
		a[1][i] += a[1][i - 1];
}

/* { dg-final { scan-stderr {^stencil:   nest at .*profile.c:10: share=\d+% lanes=4 ended_by="the call of 'srand' at .*profile.c:11"$} } } */
/* { dg-final { scan-stderr {nest at .*profile.c:12: .* ended_by="the call of 'system' at .*:14"} } } */
/* { dg-final { scan-stderr {nest at .*profile.c:17: .* lanes=1 ended_by="the end of the region"\nstencil:   the rest: share=} } } */
