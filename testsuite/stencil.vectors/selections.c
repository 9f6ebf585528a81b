/* Rows that choose by comparisons are shuffled too, with NaNs and both zeros among their cells. */
/* { dg-args "" "131" "400" } */
#include "harness.h"

#include <math.h>

int main(int argc, char **argv)
{
	int m = arg(argc, argv, 1, 343);
	double *u = random_doubles(m), *v = random_doubles(m), limit = noise();
	float *a = random_floats(m), *b = random_floats(m), *c = random_floats(m);

	for (int j = 0; j + 3 < m; j += 11) {
		u[j] = a[j] = NAN;
		u[j + 1] = a[j + 1] = 0.0f;
		u[j + 3] = a[j + 3] = -0.0f;
	}
#pragma stencil
	for (int j = 1; j < m - 1; j++) {
		double flux = u[j + 1] - u[j - 1];

		v[j] = flux * u[j] > 0 ? 0 : limit < 2 ? flux : u[j];
	}
#pragma stencil
	for (int j = 1; j < m - 1; j++)
		b[j] = a[j - 1] <= a[j + 1] ? a[j - 1] : a[j + 1];
#pragma stencil
	for (int j = 1; j < m - 1; j++)
		c[j] = a[j - 1] != a[j + 1] ? a[j] : -a[j + 1];
	PRINT_ARRAY(v, m);
	PRINT_ARRAY(b, m);
	PRINT_ARRAY(c, m);
	free(u);
	free(v);
	free(a);
	free(b);
	free(c);
}

/* { dg-final { with-runs {343} $::every_isa took-kernel-path } } */
/* { dg-final { scan-dump kernels {valignd\(} } } */
