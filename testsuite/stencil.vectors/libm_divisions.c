/* A row with many divisions speculates although it calls pow. Quotients that underflow make a tile
   run again.  */
#include "harness.h"

#include <math.h>

enum { ROWS = 6, N = 200, CELLS = ROWS * N };

static void press(double width, double (*a)[N], double (*p)[N])
{
#pragma stencil
	for (int i = 1; i < ROWS - 1; i++)
		for (int j = 2; j < N - 2; j++) {
			double along = a[i][j - 1] / 3 + a[i][j + 1] / 5 - a[i][j - 2] / 12 -
				       a[i][j + 2] / 7,
			       across = a[i - 1][j] / width + a[i + 1][j] / width;

			p[i][j] = pow(fabs(along) + 1, 1.4) * (across + a[i][j] / 9);
		}
}

int main(int argc, char **argv)
{
	double *a = random_doubles(CELLS), *p = random_doubles(CELLS);

	for (int i = 0; i < CELLS; i++)
		a[i] = ldexp(a[i], -arg(argc, argv, 1, 0));
	press(0.1, (void *)a, (void *)p);
	PRINT_ARRAY(p, CELLS);
}

/* { dg-final { runs-everywhere 0 1020; scan-dump kernels stencil_libm } } */
/* { dg-final { with-runs 0 {STENCIL_ISA=avx2} {scan-report {speculated=[1-9]\d* redone=0}} } } */
/* { dg-final { with-runs 1020 {STENCIL_ISA=avx2} {scan-report {redone=[1-9]}} } } */
