/* A scalar kernel on one thread is timed against its loop, unless their bits could differ. */
/* { dg-options -O2 } */
/* { dg-env "STENCIL_TARGET= OMP_NUM_THREADS=1" } */
#include "harness.h"

int main(void)
{
	enum { CELLS = 2000000 };
	double *u = random_doubles(CELLS), *v = random_doubles(CELLS), sum = 0;

#pragma stencil
	for (int t = 0; t < 6; t++)
		for (int i = 1; i < CELLS; i++)
			u[i] = 0.5 * u[i - 1] + 0.25 * u[i] * u[i] - 0.125 * v[i];
#pragma stencil reassociate
	for (int t = 0; t < 6; t++)
		for (int i = 1; i < CELLS; i++) {
			v[i] = 0.5 * v[i - 1] + 0.25 * v[i] * v[i] - 0.125 * u[i];
			sum += v[i] > 0;
		}
		/* The flag of an error check is no sum. */
#pragma stencil
	for (int t = 0; t < 6; t++)
		for (int i = 1; i < CELLS; i++) {
			if (v[i] > 100)
				abort();
			u[i] = 0.5 * u[i - 1] + 0.25 * u[i] * u[i] - 0.125 * v[i];
		}
	PRINT_ARRAY(u, CELLS);
	printf("%a\n", sum);
	PRINT_ARRAY(v, CELLS);
}

/* { dg-final { scan-report {:11: target=cpu runs=1 .* timed_speedup=} } } */
/* { dg-final { scan-report-not {:15: .*timed} } } */
/* { dg-final { scan-report {:22: target=cpu runs=1 .* timed_speedup=} } } */
