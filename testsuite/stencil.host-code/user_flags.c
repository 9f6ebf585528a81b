/* Flags that change what GCC makes of the region before the plugin reads it. */
/* { dg-options "-Os" "-Og -g3" "-O2 -fwrapv -fno-strict-aliasing" "-O1 -ftrapv" "-O2 -fopenmp-simd" "-O1 -finstrument-functions" "-O1 --coverage" "-O2 -fstack-protector-all -fcf-protection" "-O2 -fnon-call-exceptions" "-O2 -fno-pie -no-pie -fno-builtin" "-O2 -Wall -Wextra -Wshadow -Wpedantic -Wconversion -Wno-sign-conversion -Wno-unknown-pragmas" } */
/* { dg-args "" } */
#include "two_grids.h"

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
#pragma stencil
	for (int t = 0; t < steps; t++) {
		for (int i = 1; i < n - 1; i++)
#pragma omp simd
			for (int j = 1; j < n - 1; j++) {
				double x = AVERAGE(a, i, j);

				b[i][j] = x * x;
			}
#pragma GCC ivdep
#pragma GCC unroll 2
		SWEEP(a, b);
	}
}
