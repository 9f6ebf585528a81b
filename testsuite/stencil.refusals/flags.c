/* Whether an unused quotient raises its flags is up to the optimiser, and kernels have no quiet
   ordering.  */
/* { dg-options -O0 -O2 } */
#include "two_grids.h"

#include <fenv.h>
#include <math.h>

#ifdef FIXED
#define TEST_OF_RESULTS isfinite(b[1][1])
#else
#define TEST_OF_RESULTS fetestexcept(FE_ALL_EXCEPT)
#endif

void run(int n, int steps, double (*a)[n], double (*b)[n])
{
	a[1][1] = 0;
	feclearexcept(FE_ALL_EXCEPT);
#pragma stencil
	for (int i = 0; i < n; i++) {
		double inverse = 1 / a[1][i]; /* { dg-warning "a result that is not always used" } */

		if (a[1][i] != 0)
			b[1][i] = inverse;
	}
	a[2][1] = NAN;
#pragma stencil
	for (int i = 0; i < n; i++)
		b[2][i] = isless(a[2][i], 0); /* { dg-warning "a quiet comparison" } */
	printf("%#x\n", TEST_OF_RESULTS);
}

/* { dg-final { fix-works -DFIXED } } */
