/* Nests that get neither threads nor tiles soon stop waiting in the queue. Larger ones still do. */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=1" } */
#include "harness.h"

enum { SMALL = 80, LARGE = 2000, SMALL_STEPS = 1000, STEPS = SMALL_STEPS + 12 };

static void run(double *u, double *v)
{
#pragma stencil
	for (int t = 0; t < STEPS; t++) {
		int n = t < SMALL_STEPS ? SMALL : LARGE;
		double *old = u;

		for (int i = 1; i < n - 1; i++)
			for (int j = 1; j < n - 1; j++)
				v[i * LARGE + j] =
					0.3 * (u[(i - 1) * LARGE + j] + u[i * LARGE + j - 1] +
					       u[(i + 1) * LARGE + j]);
		for (int k = 0; k < 2; k++)
			v[5 * LARGE + 5 + k] += t;
		u = v;
		v = old;
	}
}

int main(void)
{
	double *u = random_doubles(LARGE * LARGE), *v = random_doubles(LARGE * LARGE);

	run(u, v);
	PRINT_ARRAY(u, LARGE * LARGE);
	PRINT_ARRAY(v, LARGE * LARGE);
}

/* { dg-final { scan-report {runs=1 .*tile_steps=\d\d .*unqueued=[1-9]\d\d\M} } } */
