/* A helper uses a static, a global, constant tables, a helper of its own file and one of a third.
 */
/* { dg-additional-sources "other/gas.c other/limiter.c" } */
#include "other/gas.h"
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		set_viscosity(0.2 + 0.01 * t);
		stiffness += 0.001;
		EACH_INNER_CELL(i, j, n) b[i][j] = smooth(n, a, i, j) + stiffness;
		EACH_INNER_CELL(i, j, n) a[i][j] = smooth(n, b, i, j);
	}
}

/* { dg-final { took-kernel-path; imported smooth limit } } */
/* { dg-final { scan-notes {nest accepted: 'i' parallel, 'j' parallel; \d+ lanes} } } */
/* { dg-final { with-runs {"67 12"} {OMP_NUM_THREADS=1} {scan-report {tile_steps=([2-9]|\d\d)}} } } */
/* { dg-final { with-runs {"67 12"} {STENCIL_VERIFY=1} took-kernel-path } } */
