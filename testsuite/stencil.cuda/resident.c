/* Resident arrays cross the link once, whichever file's regions use them. */
/* { dg-additional-sources other/sweep.c } */
#include "two_grids.h"

void sweep_elsewhere(int n, double (*to)[n], double (*from)[n]);

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil resident(a, b)
	for (int t = 0; t < steps; t++) {
		sweep_elsewhere(n, b, a);
		sweep_elsewhere(n, a, b);
		if (t == 6) {
#pragma stencil
			SWEEP(a, b);
		}
		if (t == 8)
			break;
	}
}

/* { dg-args "20 5" } */
/* { dg-final { scan-report {sweep.c:3: target=cuda runs=10 fallbacks=0}; copied-bytes {8 * (18 * 18 + 35 + 36)} {8 * 2 * 18 * 18} } } */
/* A region on the CPU, a skipped one, and a jump out of the scope all see the latest values. */
/* { dg-final { with-runs {"20 12"} [list [on-cuda] [on-cuda STENCIL_SKIP=resident.c:14] [on-cuda STENCIL_VERIFY=1]] {scan-report {sweep.c:3: target=cuda runs=18 }} } } */
