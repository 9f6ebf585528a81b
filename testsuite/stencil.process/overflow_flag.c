/* An unstable scheme stops at the first test of the flags after it overflows. */
/* { dg-options "-O0" "-O2" "-O2 -DBY_REGISTER" } */
/* { dg-args "300 400" } */
/* { dg-final { took-kernel-path; scan-stdout "stopped at step 159" } } */
#include "two_grids.h"

#include <fenv.h>

#if defined BY_REGISTER && defined __SSE2__
#define OVERFLOWED() (__builtin_ia32_stmxcsr() & FE_OVERFLOW)
#else
#define OVERFLOWED() fetestexcept(FE_OVERFLOW)
#endif

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	int t;

	feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
	for (t = 0; t < steps; t++) {
		EACH_INNER_CELL(i, j, n) b[i][j] = (i == n - 2 ? 100 : 1) * a[i][j];
		EACH_INNER_CELL(i, j, n) a[i][j] = b[i][j];
		if (t % 10 == 9 && OVERFLOWED())
			break;
	}
	printf("stopped at step %d\n", t);
}

/* { dg-final { scan-notes "gets no vectors: this file tests" } } */
