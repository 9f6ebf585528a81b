/* exp, log and pow run in vectors. The library keeps the lanes near a tie, unusual arguments and
   other rounding modes; and all of them, if it is not the C library.  */
/* { dg-options -O2 "-O3 -fno-pie -no-pie" "-O2 -DOWN_LOG" } */
/* { dg-additional-sources other/own_log.c } */
#include "harness.h"

#include <fenv.h>
#include <math.h>

static void react(int n, double power, double *rate, const double *heat, const double *mass)
{
#pragma stencil
	for (int i = 0; i < n; i++) {
		double held = heat[i] > 0.1 ? exp(-3 / heat[i]) : 0;

		rate[i] = held;
		rate[n + i] = log(mass[i]);
		rate[2 * n + i] = pow(mass[i], power) + pow(mass[i], 2.0);
		rate[3 * n + i] = pow(fabs(heat[i]), 9 * mass[i]);
	}
}

int main(int argc, char **argv)
{
	static const double special[] = { 0, 1, 0x1p-1060, 0x1p1000, 1e-30, 700, INFINITY };
	static const int modes[] = { FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO };
	enum { SPECIAL = sizeof special / sizeof *special };
	int n = arg(argc, argv, 1, 20000);
	double *heat = random_doubles(n), *mass = random_doubles(n), *rate = random_doubles(4 * n);

	for (int i = 0; i < n; i++) {
		heat[i] = i < SPECIAL * SPECIAL ? special[i / SPECIAL] : heat[i];
		mass[i] = i < SPECIAL * SPECIAL ? special[i % SPECIAL] : 2 * fabs(mass[i]);
	}
	for (int m = 0; m < 3; m++) {
		fesetround(modes[m]);
		react(n, 1.4, rate, heat, mass);
		fesetround(FE_TONEAREST);
		PRINT_ARRAY(rate, 4 * n);
	}
}

/* { dg-final { runs-everywhere 203 20000; scan-dump kernels stencil_libm; scan-notes "avx2 kernel: 8 lanes" } } */
